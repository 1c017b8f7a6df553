#include "core/explain/blocking_groups.h"

#include "core/explain/rules.h"

namespace overlapse::explain {
namespace {

using Times = std::array<Nanos, kRemedyCount>;

void addTime(Nanos time, Remedies remedies, Times& times) {
  for (std::size_t i = 0; i < kRemedyCount; ++i) times.at(i) += remedies[i] ? time : Nanos{};
}

Remedies othersOverAQuarter(const Times& times, std::size_t own) {
  Remedies others;
  for (std::size_t i = 0; i < kRemedyCount; ++i) others[i] = i != own && 4 * times.at(i) > times.at(own);
  return others;
}

bool mendsBlockingCall(Remedy remedy) {
  using enum Remedy;
  return remedy == PinMemory || remedy == AsyncCopy || remedy == SyncLater || remedy == ReadLater ||
         remedy == ReuseMemory || remedy == MoveSyncingCall;
}

/// The calls from `first` on that can wait, up to the next kernel or the next long work of the host.
std::vector<NodeIndex> groupFrom(const Model& model, NodeIndex first) {
  const Graph& graph = model.graph();
  const Nanos longestPause =
      std::max<Nanos>(model.whole().shortestHostWork(), std::chrono::microseconds(200));
  std::vector<NodeIndex> group{first};
  // An allocation that did not wait for the GPU has no wait to pass on.
  if (remedyOfCall(model, first) == Remedy::None) return group;
  for (NodeIndex node = model.nextOnThread(first); node != kNoNode; node = model.nextOnThread(node)) {
    const NodeIndex operation = model.operationOf(node);
    if (graph.hostWorkBefore(node).length() > longestPause || model.operationAfter(node) == kNoNode ||
        (operation != kNoNode && model.trace().shapeOf(graph[operation].row).kind == OperationKind::Kernel)) {
      break;
    }
    if (mendsBlockingCall(remedyOfCall(model, node))) group.push_back(node);
  }
  return group;
}

}  // namespace

BlockingGroups::BlockingGroups(const Model& model, std::span<Wait> waitsOfCalls) {
  Times totals{};
  std::vector<Wait*> waitOf(waitsOfCalls.empty() ? 0 : model.graph().size());
  for (Wait& wait : waitsOfCalls) {
    if (!mendsBlockingCall(wait.remedy)) continue;
    totals.at(indexOf(wait.remedy)) += wait.time.length();
    waitOf[wait.node] = &wait;
  }
  // For each remedy, the time of its groups that also call for each other one.
  std::array<Times, kRemedyCount> together{};
  for (Wait& first : waitsOfCalls) {
    if (waitOf[first.node] == nullptr) continue;
    const std::vector<NodeIndex> group = groupFrom(model, first.node);
    Remedy chosen = first.remedy;
    Remedies all;
    Nanos time{};
    for (const NodeIndex node : group) {
      const Wait* wait = waitOf[node];
      all.set(indexOf(wait != nullptr ? wait->remedy : remedyOfCall(model, node)));
      if (wait != nullptr) time += wait->time.length();
      if (wait != nullptr && totals.at(indexOf(wait->remedy)) > totals.at(indexOf(chosen))) {
        chosen = wait->remedy;
      }
    }
    addTime(time, all, together.at(indexOf(chosen)));
    for (const NodeIndex node : group) {
      calls_.at(indexOf(chosen)).push_back(node);
      if (Wait* wait = std::exchange(waitOf[node], nullptr)) wait->remedy = chosen;
    }
  }
  for (std::size_t i = 0; i < kRemedyCount; ++i) alongWith_.at(i) = othersOverAQuarter(together.at(i), i);
  joinAllocationsToTheirFrees(model, waitsOfCalls);
  addLastReads(model);
}

// The last pass of a loop reads its result as the others do. That holds no work back, but the same line is
// changed.
void BlockingGroups::addLastReads(const Model& model) {
  std::vector<NodeIndex>& reads = calls_.at(indexOf(Remedy::ReadLater));
  if (reads.size() < 2) return;
  for (NodeIndex node = model.nextOnThread(reads.back()); node != kNoNode; node = model.nextOnThread(node)) {
    if (model.operationAfter(node) == kNoNode && remedyOfCall(model, node) == Remedy::ReadLater) {
      reads.push_back(node);
    }
  }
}

// A buffer that is no longer freed is no longer allocated either.
void BlockingGroups::joinAllocationsToTheirFrees(const Model& model, std::span<Wait> waits) {
  const auto frees = [&](const std::vector<NodeIndex>& calls) {
    return std::ranges::count_if(calls, [&](NodeIndex node) {
      return model.whole().kindOf(model.graph()[node].row) == CallKind::Release;
    });
  };
  auto& owner = *std::ranges::max_element(calls_, {}, frees);
  std::vector<NodeIndex>& allocations = calls_.at(indexOf(Remedy::ReuseMemory));
  if (frees(owner) == 0 || frees(allocations) > 0) return;
  owner.insert(owner.end(), allocations.begin(), allocations.end());
  allocations.clear();
  for (Wait& wait : waits) {
    if (wait.remedy == Remedy::ReuseMemory) wait.remedy = static_cast<Remedy>(&owner - calls_.data());
  }
}

}  // namespace overlapse::explain
