#pragma once

#include <nlohmann/json.hpp>

#include "core/trace/capture.h"

namespace overlapse {

/// Keeps keys in the order written, for people who read the output.
using Json = nlohmann::ordered_json;

/// Leaves out what is unknown.
Json toJson(const Platform& platform);
/// Throws Json::exception.
Platform platformFromJson(const Json& json);

Json toJson(const std::vector<Note>& notes);

Json toJson(const Repeat& repeat);
/// Throws Json::exception.
Repeat repeatFromJson(const Json& json);

Json toJson(const SweepGrid& grid);

/// Replaces bytes that are not UTF-8, which names from other programs can hold. `indent` -1 gives one line.
std::string toText(const Json& json, int indent = -1);

/// Throws Json::exception, and InputError for nesting that no file of ours has.
Json parseJson(std::string_view text);

}  // namespace overlapse
