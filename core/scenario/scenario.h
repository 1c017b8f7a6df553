#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/scenario/steps.h"

namespace overlapse {

// Limits of any scenario. A GPU has its own, which checks.h applies.
inline constexpr std::uint32_t kMaxStreams = 128;
inline constexpr std::uint32_t kMaxSteps = 256;
inline constexpr std::uint32_t kMaxRounds = 1'000'000;
inline constexpr std::uint32_t kMaxRepeats = 1000;
inline constexpr std::uint32_t kMaxEventsPerStep = 1'000'000;
inline constexpr std::uint32_t kMaxIterations = 1'000'000'000;
inline constexpr std::uint32_t kMaxGrid = 2'147'483'647;
inline constexpr std::uint64_t kMaxBufferBytes = 1024 * kGiB;
inline constexpr std::uint64_t kMaxCallsPerRepeat = 4'000'000;
inline constexpr std::uint64_t kMaxCallsPerRun = 40'000'000;

enum class IssueOrder : std::uint8_t { DepthFirst, BreadthFirst };
template <>
inline constexpr auto kSpellings<IssueOrder> = spellings("depth-first", "breadth-first");

enum class ModuleLoading : std::uint8_t { Lazy, Eager };
template <>
inline constexpr auto kSpellings<ModuleLoading> = spellings("lazy", "eager");

/// What to run. fields.cpp explains each member.
struct Scenario {
  struct Streams {
    std::uint32_t count = 2;
    bool blocking = true;
    std::vector<std::int32_t> priorities;

    bool operator==(const Streams&) const = default;
  };

  /// One that is not set is inherited from the environment.
  struct Driver {
    std::optional<ModuleLoading> moduleLoading;
    std::optional<std::uint32_t> maxConnections;
    std::optional<bool> launchBlocking;

    bool operator==(const Driver&) const = default;
  };

  std::string title;
  std::string group;
  std::string description;
  std::uint32_t device = 0;
  std::uint32_t rounds = 1;
  IssueOrder order = IssueOrder::DepthFirst;
  std::uint32_t warmup = 1;
  std::uint32_t repeats = 5;
  bool cold = false;
  Nanos timeLimit = std::chrono::minutes(2);
  Streams streams;
  Driver driver;
  std::vector<Step> steps;

  bool operator==(const Scenario&) const = default;
};

/// What is wrong with one field, which is named as for --set: "rounds", "steps.2.block", or "steps.2".
struct Problem {
  std::string field;
  std::string message;

  bool operator==(const Problem&) const = default;
};

/// "steps.2.block" for (1, "block").
std::string stepField(std::size_t index, std::string_view key = {});

/// The environment variables that the scenario sets.
std::map<std::string, std::string> driverVariables(const Scenario::Driver& driver);

/// One kernel of a launch step, with the defaults filled in.
struct LaunchSize {
  std::uint64_t grid = 0;
  std::uint64_t elements = 0;
  std::uint64_t shared = 0;
};

LaunchSize sizeOf(const step::Launch& launch, Kernel kernel);

}  // namespace overlapse
