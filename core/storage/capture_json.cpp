#include "core/storage/capture_json.h"

#include <algorithm>

#include "core/base/version.h"
#include "core/storage/ovl/blocks.h"

namespace overlapse {
namespace {

/// Far beyond any time limit, and far enough below the end of an int64 that such times can be added up.
constexpr Nanos kLongestTime = std::chrono::hours(24 * 365);

void requireTime(Nanos time) {
  if (time < Nanos{} || time > kLongestTime) throw ovl::Damage("it holds an impossible time");
}

Axis axisFrom(const Json& json) {
  Axis axis{json.at("key"), json.at("label"),
            fromSpelling<Quantity>(json.at("quantity").get<std::string>()).value_or(Quantity::None),
            json.at("values").get<std::vector<std::string>>()};
  try {
    for (std::size_t i = 0; i < axis.values.size(); ++i) static_cast<void>(axis.shown(i));
  } catch (const InputError&) {
    throw ovl::Damage("a value of its sweep is no number");
  }
  return axis;
}

void readSweep(const Json& json, Capture& capture) {
  constexpr std::size_t kMostAxes = 3;
  constexpr std::size_t kMostPoints = 10'000;
  bool possible = json.at("axes").size() <= kMostAxes && json.at("points").size() <= kMostPoints;
  for (const Json& axis : json.at("axes")) {
    possible = possible && axis.at("values").size() <= kMostPoints;
    if (possible) capture.grid.axes.push_back(axisFrom(axis));
  }
  for (const Json& point : json.at("points")) {
    capture.points.push_back({point.at("scenario"), point.at("obstacle")});
  }
  if (!possible || capture.grid.axes.empty() || capture.points.empty() ||
      capture.points.size() != capture.grid.size()) {
    throw ovl::Damage("its points do not match its sweep");
  }
}

Json callsJson(const CallTimes& times) {
  Json batches = Json::array();
  for (const auto& [calls, total, level] : times.batches) batches.push_back({calls, total.count(), level});
  return {{"step", times.step},
          {"call", times.call},
          {"role", spell(times.role)},
          {"batches", std::move(batches)}};
}

CallTimes callsFrom(const Json& json) {
  CallTimes times{json.at("step"), json.at("call"),
                  fromSpelling<CallRole>(json.at("role").get<std::string>()).value_or(CallRole::Other)};
  for (const Json& batch : json.at("batches")) {
    const auto& added = times.batches.emplace_back(
        CallTimes::Batch{batch.at(0), Nanos(batch.at(1).get<std::int64_t>()), batch.at(2)});
    requireTime(added.total);
    if (added.calls == 0) throw ovl::Damage("a batch has no calls");
  }
  if (times.batches.empty()) throw ovl::Damage("a timed step has no calls");
  return times;
}

}  // namespace

Json infoOf(const Capture& capture) {
  Json json{{"writer", version()},
            {"title", capture.title},
            {"recorded_at", capture.recordedAt},
            {"complete", capture.complete},
            {"platform", toJson(capture.platform)},
            {"notes", toJson(capture.notes)}};
  if (capture.scenario) json["scenario"] = *capture.scenario;
  if (!capture.source.empty()) json["source"] = capture.source;
  if (capture.isSweep()) json["sweep"]["axes"] = toJson(capture.grid);
  for (const auto& [scenario, obstacle] : capture.points) {
    json["sweep"]["points"].push_back({{"scenario", scenario}, {"obstacle", obstacle}});
  }
  return json;
}

Capture captureFromInfo(const Json& json) {
  Capture capture{.title = json.at("title"),
                  .recordedAt = json.at("recorded_at"),
                  .platform = platformFromJson(json.at("platform")),
                  .complete = json.at("complete"),
                  .source = json.value("source", "")};
  if (json.contains("scenario")) capture.scenario = json.at("scenario").get<std::string>();
  for (const Json& note : json.at("notes")) {
    const auto severity = fromSpelling<Severity>(note.at("severity").get<std::string>());
    capture.notes.push_back({severity.value_or(Severity::Warning), note.at("text")});
  }
  if (json.contains("sweep")) readSweep(json.at("sweep"), capture);
  return capture;
}

Json headerOf(const Run& run) {
  Json json{{"point", run.point},
            {"traced", run.trace != nullptr},
            {"results", spell(run.results)},
            {"repeats", Json::array()}};
  for (const Repeat& repeat : run.repeats) json["repeats"].push_back(toJson(repeat));
  for (const CallTimes& times : run.calls) json["calls"].push_back(callsJson(times));
  return json;
}

Run runFromHeader(const Json& json, const Capture& capture) {
  Run run{
      .results =
          fromSpelling<ResultCheck>(json.at("results").get<std::string>()).value_or(ResultCheck::NotChecked),
      .point = json.value("point", std::size_t{0})};
  if (run.point >= capture.grid.size()) throw ovl::Damage("a run is of no point");
  for (const Json& entry : json.at("repeats")) {
    const Repeat& repeat = run.repeats.emplace_back(repeatFromJson(entry));
    if (repeat.wall <= Nanos{}) throw ovl::Damage("a repeat took no time");
    requireTime(repeat.wall);
    if (repeat.startUp) std::ranges::for_each(repeat.startUp->phases, requireTime);
  }
  for (const Json& times : json.value("calls", Json::array())) run.calls.push_back(callsFrom(times));
  return run;
}

}  // namespace overlapse
