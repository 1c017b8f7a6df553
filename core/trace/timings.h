#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/base/interval.h"
#include "core/base/spelling.h"

// What the runner measures with the host's clock, traced or not.
namespace overlapse {

enum class Phase : std::uint8_t { Process, Init, Context, Modules, Allocation, Kernel, Exit };
template <>
inline constexpr auto kSpellings<Phase> =
    spellings("process", "init", "context", "modules", "allocation", "kernel", "exit");
inline constexpr auto kPhaseLabels = spellings("Process start", "cuInit", "Context", "Module load",
                                               "First allocation", "First kernel", "Exit");

/// A small task from nothing, in phases. One that was not gone through takes no time.
struct StartUp {
  std::array<Nanos, kSpellings<Phase>.size()> phases{};
  /// Resident, and taken from the device's free memory, once the kernel has run.
  std::optional<std::uint64_t> hostBytes;
  std::optional<std::uint64_t> deviceBytes;

  Nanos& operator[](Phase phase) { return phases.at(static_cast<std::size_t>(phase)); }
  Nanos operator[](Phase phase) const { return phases.at(static_cast<std::size_t>(phase)); }
  bool operator==(const StartUp&) const = default;
};

struct Repeat {
  Nanos wall{};   ///< From the first call until the device is idle; for a start-up, all its phases.
  Nanos issue{};  ///< From the first call until the last has returned.
  std::optional<StartUp> startUp;

  bool operator==(const Repeat&) const = default;
};

enum class CallRole : std::uint8_t { Other, CreateEvent, Allocate, Free };
template <>
inline constexpr auto kSpellings<CallRole> = spellings("other", "create-event", "allocate", "free");

/// The calls of one timed step, over all repeats.
struct CallTimes {
  struct Batch {
    std::uint32_t calls = 1;
    Nanos total{};
    /// As it began: the live events for CreateEvent, else the bytes of device memory in use.
    std::uint64_t level = 0;

    [[nodiscard]] double nanosPerCall() const { return static_cast<double>(total.count()) / calls; }
    bool operator==(const Batch&) const = default;
  };

  std::uint32_t step = 0;  ///< Counted from 1.
  std::string call;
  CallRole role = CallRole::Other;
  std::vector<Batch> batches;

  bool operator==(const CallTimes&) const = default;
};

}  // namespace overlapse
