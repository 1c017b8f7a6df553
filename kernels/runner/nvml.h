#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/base/system.h"
#include "kernels/runner/checked.h"

namespace overlapse::runner {

/// The driver's management library. It is loaded at run time, because not every toolkit has its header and
/// not every container has the library; without it the answers are absent.
class Nvml {
public:
  Nvml();
  ~Nvml();
  Nvml(const Nvml&) = delete;
  Nvml& operator=(const Nvml&) = delete;

  [[nodiscard]] std::string driverVersion() const;

  /// The processes with a CUDA context on the device. Process ids differ inside a container, so callers
  /// allow for themselves by count.
  [[nodiscard]] std::optional<std::uint32_t> computeProcesses(int device) const;

  [[nodiscard]] std::optional<std::uint32_t> graphicsProcesses(int device) const;
  [[nodiscard]] std::optional<bool> persistenceMode(int device) const;
  /// Empty on Linux.
  [[nodiscard]] std::string driverModel(int device) const;
  [[nodiscard]] std::optional<std::uint64_t> freeBytes(int device) const;

  /// Whether graphics keep the device busy, which a desktop at rest does not.
  [[nodiscard]] bool busyWithGraphics(int device) const;

private:
  template <typename... Arguments>
  int call(const char* name, Arguments... arguments) const;
  [[nodiscard]] void* handleOf(int device) const;
  [[nodiscard]] std::optional<std::uint32_t> countProcesses(const char* function, int device) const;

  SharedLibrary library_;
};

}  // namespace overlapse::runner
