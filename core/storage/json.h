#pragma once

#include <concepts>
#include <optional>
#include <utility>

#include <nlohmann/json.hpp>

#include "core/trace/capture.h"

namespace overlapse {

template <typename Value, typename = void>
struct JsonConversion : nlohmann::adl_serializer<Value> {};

/// The library would cast any number to any integer, also one that does not fit.
template <std::integral Integer>
  requires(!std::same_as<Integer, bool>)
struct JsonConversion<Integer> : nlohmann::adl_serializer<Integer> {
  template <typename Source>
  static void from_json(const Source& json, Integer& value) {  // NOLINT(readability-identifier-naming)
    const auto* large = json.template get_ptr<const std::uint64_t*>();
    const auto* any = json.template get_ptr<const std::int64_t*>();
    if (large != nullptr ? !std::in_range<Integer>(*large)
                         : any == nullptr || !std::in_range<Integer>(*any)) {
      throw Source::out_of_range::create(406, "a whole number is missing, or too large", &json);
    }
    value = large != nullptr ? static_cast<Integer>(*large) : static_cast<Integer>(*any);
  }
};

/// Keeps keys in the order written, for people who read the output.
using Json = nlohmann::basic_json<nlohmann::ordered_map, std::vector, std::string, bool, std::int64_t,
                                  std::uint64_t, double, std::allocator, JsonConversion>;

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

template <typename Value>
Json orNull(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

}  // namespace overlapse
