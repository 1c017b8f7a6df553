#pragma once

#include <unordered_map>

#include "core/explain/explanation.h"

namespace overlapse::explain {

/// The waits of one remedy at one place or several, on their way to a finding.
class Tally {
public:
  void add(const Trace& trace, const Wait& wait);
  void add(const Tally& other);

  /// It has to have a wait. The gain, and what goes with the remedy, are left to the caller.
  [[nodiscard]] Finding finding(const Trace& trace) &&;

private:
  struct Blocker {
    /// Site::key.
    StackId site = StackId::None;
    Cause cause = Cause::Unexplained;
    /// Or, for a straggler, its place.
    std::uint32_t name = 0;

    auto operator<=>(const Blocker&) const = default;
  };

  struct Share {
    Nanos total{};
    Wait longest;

    void add(Nanos time, const Wait& wait);
  };

  [[nodiscard]] StackId commonCaller(const Trace& trace) const;
  /// The lines that `caller` has called on the way to the waits, with their time.
  [[nodiscard]] std::map<StackId, Nanos> linesUnder(const Trace& trace, StackId caller) const;
  void placeAtCommonCaller(const Trace& trace, Finding& finding) const;
  [[nodiscard]] std::vector<StackId> otherLines(const Trace& trace, StackId leading) const;

  std::vector<Interval> times_;
  std::uint64_t count_ = 0;
  std::map<Blocker, Share> byBlocker_;
  /// By the stack of the call that was blocked, or else of the wait.
  std::unordered_map<StackId, std::pair<Nanos, std::uint64_t>> byStack_;
};

}  // namespace overlapse::explain
