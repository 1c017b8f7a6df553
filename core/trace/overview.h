#pragma once

#include "core/trace/records.h"

namespace overlapse {

/// A batch with about one span for every `factor` operations and calls of this one, to draw where those are
/// far narrower than a pixel. A span begins with its first record, lasts as long as they all do together, and
/// is named for the one in the middle of that time, which gives each name its share. Ranges that are too
/// short to be seen are left out.
///
/// It sorts `batch` into lanes, for which `tables` has the streams and threads.
Records overviewOf(Records& batch, const Records& tables, std::uint32_t factor);

}  // namespace overlapse
