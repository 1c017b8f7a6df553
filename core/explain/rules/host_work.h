#pragma once

#include "core/explain/rules/host_pieces.h"

namespace overlapse::explain {

/// What the issuing threads did with the time in which no call blocked them. It is one of three things, each
/// with its own remedy: building a CUDA graph again, a long stretch of other work, or the cost of launching.
class HostWork {
public:
  /// From the first call of capturing or instantiating a graph to its launch, on one thread.
  struct Rebuild {
    NodeIndex first = kNoNode;
    NodeIndex launch = kNoNode;
    NodeIndex instantiation = kNoNode;
  };

  /// `blocking` are the waits of calls, which are none of the three.
  HostWork(const Model& model, std::span<const Wait> blocking);

  [[nodiscard]] const std::vector<Stretch>& stretches() const { return stretches_; }
  /// In order of start.
  [[nodiscard]] const std::vector<Piece>& pieces() const { return pieces_; }
  /// The pieces that end at a time which is set from outside. Shortening the rest only lengthens them.
  [[nodiscard]] const std::vector<Piece>& waitsForInput() const { return waitsForInput_; }
  [[nodiscard]] const std::vector<Rebuild>& rebuilds() const { return rebuilds_; }
  /// Whether a CUDA graph could take the place of that call.
  [[nodiscard]] bool isLaunching(NodeIndex call) const { return !taken_[call]; }

  /// Adds the waits of an operation that could have run from `late.start` on, and was issued at its end.
  void addWaits(const Situation& s, Interval late, std::vector<Wait>& waits) const;
  /// Adds only those for the host's own work, and returns the rest of the time.
  std::vector<Interval> addWaitsForWork(const Situation& s, Interval time, std::vector<Wait>& waits) const;

private:
  struct Unions {
    IntervalUnion blocked;
    IntervalUnion rebuilding;
    IntervalUnion working;
    /// The pieces that make up `working`, cut so that those of several threads do not overlap.
    std::vector<Piece> pieces;
  };

  void findRebuilds();
  void findStretches();
  void addStretchesOf(NodeIndex node, Interval within);
  void findWaitsForInput();
  void addPieces(const Unions& own, const Situation& s, Interval time, std::vector<Wait>& waits) const;

  const Model* model_;
  std::vector<Stretch> stretches_;
  std::vector<Piece> pieces_;
  std::vector<Piece> waitsForInput_;
  std::vector<Rebuild> rebuilds_;
  /// By node: calls that block, or that rebuild a graph.
  std::vector<bool> taken_;
  std::map<std::uint32_t, Unions> processes_;
};

/// Takes the times in which a call's thread had no core out of the waits of calls. Those are host work.
std::vector<Wait> withoutCoreWaits(const Model& model, std::vector<Wait> blocking);

}  // namespace overlapse::explain
