#pragma once

#include "core/explain/knowledge/knowledge.h"

namespace overlapse::explain {

/// The known activity that each stack of a trace is in. Threads share it.
class Activities {
public:
  struct Found {
    /// Null if there is none.
    const KnownActivity* known = nullptr;
    /// Down to the outermost frame that shows it. What lies below is the library's own business.
    StackId stack = StackId::None;

    /// Whether its remedy removes all that is done in it, calls and operations too, and not only pauses.
    [[nodiscard]] bool goesWhole() const;
    /// For one that does.
    [[nodiscard]] PlaceId place() const;
  };

  explicit Activities(const Stacks& stacks);

  [[nodiscard]] const Found& of(StackId stack) const { return found_[number(stack)]; }

private:
  std::vector<Found> found_{1};
};

/// By StackId: whether a library compiles or autotunes there.
std::vector<bool> preparingStacksOf(const Stacks& stacks);

/// The reverse of Found::place().
const KnownActivity& activityAt(PlaceId place);

}  // namespace overlapse::explain
