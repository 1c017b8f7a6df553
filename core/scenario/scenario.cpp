#include "core/scenario/scenario.h"

#include <fmt/core.h>

namespace overlapse {

std::string stepField(std::size_t index, std::string_view key) {
  return fmt::format("steps.{}{}{}", index + 1, key.empty() ? "" : ".", key);
}

std::map<std::string, std::string> driverVariables(const Scenario::Driver& driver) {
  std::map<std::string, std::string> variables;
  if (driver.moduleLoading) {
    variables["CUDA_MODULE_LOADING"] = *driver.moduleLoading == ModuleLoading::Lazy ? "LAZY" : "EAGER";
  }
  if (driver.maxConnections) {
    variables["CUDA_DEVICE_MAX_CONNECTIONS"] = std::to_string(*driver.maxConnections);
  }
  if (driver.launchBlocking) variables["CUDA_LAUNCH_BLOCKING"] = *driver.launchBlocking ? "1" : "0";
  return variables;
}

LaunchSize sizeOf(const step::Launch& launch, Kernel kernel) {
  // The most that every GPU gives a block without being asked.
  constexpr std::uint64_t kDefaultTile = 48 * kKiB;
  LaunchSize size{.grid = launch.grid.value_or(1),
                  .shared = launch.shared.value_or(kernel == Kernel::Shared ? kDefaultTile : 0)};
  if (!traitsOf(kernel).computes()) return size;
  size.elements = launch.elements.value_or(size.grid * launch.block);
  if (!launch.grid) size.grid = (size.elements + launch.block - 1) / launch.block;
  return size;
}

}  // namespace overlapse
