#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

#include "core/sweep/topics.h"

namespace overlapse::topic {
namespace {

struct Spreading {
  Row kernel = kNoRow;
  std::vector<Nanos> starts;
  Nanos end = Nanos::min();
  std::set<SmId> sms;
};

/// The first kernel of the part and the first one on another stream, if both have their blocks.
std::optional<std::pair<Spreading, Spreading>> rivalsOf(const Part& part) {
  const Trace& trace = *part.trace;
  std::map<Correlation, Spreading> kernels;
  std::vector<Row> order;
  for (const Row row : part.operations) {
    const Operation& operation = trace.operations.info[row];
    if (trace.shapeOf(row).kind != OperationKind::Kernel || order.size() == 2) continue;
    if (!order.empty() && trace.operations.info[order.front()].stream == operation.stream) continue;
    order.push_back(row);
    kernels[operation.correlation].kernel = row;
  }
  for (Row row = 0; row < trace.blocks.size(); ++row) {
    const auto own = kernels.find(trace.blocks.info[row].correlation);
    if (own == kernels.end()) continue;
    own->second.starts.push_back(trace.blocks.start[row]);
    own->second.end = std::max(own->second.end, trace.blocks.end[row]);
    own->second.sms.insert(trace.blocks.info[row].sm);
  }
  if (kernels.size() < 2 ||
      std::ranges::any_of(kernels, [](const auto& entry) { return entry.second.starts.empty(); })) {
    return std::nullopt;
  }
  return std::pair(kernels[trace.operations.info[order[0]].correlation],
                   kernels[trace.operations.info[order[1]].correlation]);
}

std::string sentenceOn(const Trace& trace, const Spreading& first, const Spreading& second) {
  const auto name = [&](const Spreading& s) { return trace.shownName(trace.shapeOf(s.kernel).name); };
  const Nanos began = std::ranges::min(first.starts);
  const Nanos entry = std::ranges::min(second.starts);
  const std::string blocks =
      fmt::format("{}'s {} on {}", name(first), formatCount(first.starts.size(), "block", "blocks"),
                  formatCount(first.sms.size(), "SM", "SMs"));
  if (entry >= first.end) {
    return fmt::format("{} got its first SM only after all of {} had ended.", name(second), blocks);
  }
  const auto started = std::ranges::count_if(first.starts, [&](Nanos start) { return start <= entry; });
  return fmt::format(
      "{} got its first SM after {}, when {} of {} had started. They shared the GPU for {} of {}.",
      name(second), formatDuration(std::max(entry - began, Nanos{})),
      started == std::ssize(first.starts) ? "all" : formatCount(static_cast<std::uint64_t>(started)), blocks,
      formatDuration(std::min(first.end, second.end) - std::max(entry, began)),
      formatDuration(std::max(first.end, second.end) - std::min(entry, began)));
}

}  // namespace

void blocks(const Results& results, Answer& answer) {
  constexpr std::size_t kMostSentences = 4;
  if (results.points().size() > kMostSentences) return;
  for (const PointResult& point : results.points()) {
    if (!point.part || point.part->trace->blocks.size() == 0) continue;
    if (const auto rivals = rivalsOf(*point.part)) {
      answer.conclusion.push_back((point.label.empty() ? "" : point.label + ": ") +
                                  sentenceOn(*point.part->trace, rivals->first, rivals->second));
    }
  }
}

}  // namespace overlapse::topic
