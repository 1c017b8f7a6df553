#include "core/scenario/fields.h"

#include "core/scenario/codecs.h"

namespace overlapse {
namespace {

using namespace std::chrono_literals;
using codec::field;

codec::Codec<std::int32_t> priority() {
  const auto parse = [](std::string_view word) {
    const bool negative = word.starts_with('-');
    const auto size = static_cast<std::int32_t>(codec::count(0U, 1000U).parse(word.substr(negative ? 1 : 0)));
    return negative ? -size : size;
  };
  return {parse, [](std::int32_t value) { return std::to_string(value); }};
}

std::vector<Field> runFields(Scenario& s) {
  return {
      field("title", "Title", s.title, codec::text(), "The name of the scenario and of its captures."),
      field("group", "Question", s.group, codec::text(),
            "The question that it answers. Presets are grouped by it."),
      field("description", "Description", s.description, codec::text(),
            "What it does, and what to look for."),
      field("device", "Device", s.device, codec::count(0U, 255U),
            "The CUDA device ordinal. `overlapse doctor` lists them."),
      field("rounds", "Rounds", s.rounds, codec::count(1U, kMaxRounds),
            "How often one repeat goes through the steps."),
      field("order", "Issue order", s.order, codec::choice<IssueOrder>(),
            "Depth first gives one stream all its steps before the next stream. Breadth first gives one step "
            "to all streams before the next step."),
      field("warmup", "Warm-up", s.warmup, codec::count(0U, kMaxRepeats),
            "Repeats that run first and are not measured. With none, the first repeat pays for loading the "
            "kernels."),
      field("repeats", "Repeats", s.repeats, codec::count(1U, kMaxRepeats),
            "Measured repeats. Views and statistics show the median one."),
      field("cold", "Cold", s.cold, codec::flag(),
            "Gives each repeat a fresh process, after that process's own warm-up."),
      field("time_limit", "Time limit", s.timeLimit, codec::duration(100ms, 24h),
            "The whole run is stopped after this long, and keeps what it recorded."),
  };
}

std::vector<Field> streamFields(Scenario::Streams& s) {
  return {
      field("count", "Count", s.count, codec::count(1U, kMaxStreams),
            "The number of streams, besides the default stream."),
      field("blocking", "Blocking", s.blocking, codec::flag(),
            "Blocking streams (cudaStreamCreate) take turns with the default stream. Non-blocking ones "
            "ignore it."),
      field("priorities", "Priorities", s.priorities, codec::list(priority(), kMaxStreams, "all 0"),
            "Dealt to the streams in turn, such as 0, -1. A lower number is a higher priority."),
  };
}

std::vector<Field> driverFields(Scenario::Driver& d) {
  constexpr std::string_view kInherited = "inherited";
  return {
      field("module_loading", "Module loading", d.moduleLoading,
            codec::orEmpty(codec::choice<ModuleLoading>(), kInherited),
            "CUDA_MODULE_LOADING. Lazy loads a kernel at its first launch, which can wait for running work."),
      field(
          "max_connections", "Connections", d.maxConnections,
          codec::orEmpty(codec::count(1U, 32U), kInherited),
          "CUDA_DEVICE_MAX_CONNECTIONS: the hardware queues that streams share. The driver's default is 8."),
      field("launch_blocking", "Launch blocking", d.launchBlocking, codec::orEmpty(codec::flag(), kInherited),
            "CUDA_LAUNCH_BLOCKING. Each launch returns only when its kernel has ended."),
  };
}

}  // namespace

std::vector<Section> sectionsOf(Scenario& scenario) {
  return {{"", "Run", runFields(scenario)},
          {"streams", "Streams", streamFields(scenario.streams)},
          {"driver", "Driver", driverFields(scenario.driver)}};
}

}  // namespace overlapse
