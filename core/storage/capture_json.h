#pragma once

#include "core/storage/json.h"

// The payloads of a capture file's INFO and RUN blocks. Reading throws Json::exception and ovl::Damage.
namespace overlapse {

Json infoOf(const Capture& capture);
/// All but the runs.
Capture captureFromInfo(const Json& json);

Json headerOf(const Run& run);
/// All but the trace.
Run runFromHeader(const Json& json, const Capture& capture);

}  // namespace overlapse
