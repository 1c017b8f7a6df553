#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/scenario/scenario.h"

namespace overlapse {

/// Stream 0 is the default stream; the scenario's own count from 1.
using StreamNumber = std::uint16_t;

/// One CUDA call.
struct Action {
  std::uint16_t step = 0;
  StreamNumber stream = 0;
  /// By the step's kind: the position in its kernel mix, in Plan::events or in Plan::allocations.
  std::uint32_t slot = 0;

  bool operator==(const Action&) const = default;
};

/// The buffers that one stream's steps need, in bytes. No other stream touches them.
struct StreamBuffers {
  std::uint64_t device = 0;
  std::uint64_t scratch = 0;                 ///< Where copies on the device go.
  std::array<std::uint64_t, 2> downloads{};  ///< By HostMemory.
};

/// A scenario worked out to the single call, so that the runner decides nothing while it is being timed.
struct Plan {
  struct Event {
    bool timing = false;
    Api api = Api::Runtime;
    bool createdByStep = false;  ///< Else it is created before the repeat.
  };

  /// The actions [first, last) of one timed step, around which the clock is read.
  struct Batch {
    std::uint32_t first = 0;
    std::uint32_t last = 0;
    /// As it begins: the live events for a step that creates them, else the device bytes that steps hold.
    std::uint64_t level = 0;

    bool operator==(const Batch&) const = default;
  };

  /// One repeat, in the order of issue.
  std::vector<Action> actions;
  std::vector<Batch> batches;
  std::vector<Event> events;
  std::vector<step::Allocate> allocations;
  std::vector<StreamBuffers> buffers;      ///< By StreamNumber.
  std::array<std::uint64_t, 2> uploads{};  ///< By HostMemory. All streams read the same source.

  /// The most that is in use at once, allocate steps included.
  std::uint64_t deviceBytes = 0;
  std::uint64_t hostBytes = 0;
  /// The part of `deviceBytes` that is allocated only during a repeat.
  std::uint64_t allocatedBytes = 0;
  /// The one block that all allocate steps with reused memory get.
  std::uint64_t reusedBytes = 0;
  /// Of all kernels of a repeat.
  std::uint64_t blocks = 0;

  /// If there is one, the rest of the plan is unfinished.
  std::vector<Problem> problems;
};

/// The scenario must be concrete().
Plan planOf(const Scenario& scenario);

}  // namespace overlapse
