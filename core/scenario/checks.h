#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/scenario/scenario.h"

namespace overlapse {

/// What one GPU and its host can give a scenario at this moment.
struct Capacity {
  std::uint32_t device = 0;
  std::uint64_t freeDeviceBytes = 0;
  std::optional<std::uint64_t> freeHostBytes;
  std::uint64_t sharedPerBlock = 0;
  std::int32_t highestPriority = 0;  ///< The lowest is 0.
  /// By Kernel: registers can bring it below the GPU's own limit.
  std::array<std::uint32_t, kKernelCount> threadsPerBlock{};
};

/// Left free on the device for the driver, the tracer and the display.
inline constexpr std::uint64_t kDeviceMargin = 256 * kMiB;

/// Everything that keeps the scenario from running: anywhere, or with `capacity` on that GPU.
/// Steps that may shrink are judged at the size that they would shrink to.
std::vector<Problem> checkScenario(const Scenario& scenario, const std::optional<Capacity>& capacity);

/// Halves the elements of steps that allow it until the scenario fits, and fixes them at that size.
Scenario shrunkToFit(Scenario scenario, const Capacity& capacity);

}  // namespace overlapse
