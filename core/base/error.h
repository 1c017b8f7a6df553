#pragma once

#include <cstdint>
#include <new>
#include <stdexcept>

namespace overlapse {

// Each of these carries a sentence for the user: the thing, the cause and the way out.

/// An argument, a scenario or a file cannot be used.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// This machine, or this build, cannot run CUDA work.
struct NoGpuError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Work was started and could not be finished: a GPU fault, a full disk.
struct RunError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Unwinds work whose result is no longer wanted.
struct Cancelled : std::runtime_error {
  Cancelled() : std::runtime_error("Cancelled.") {}
};

/// What to tell the user.
inline const char* messageOf(const std::exception& error) {
  if (dynamic_cast<const std::bad_alloc*>(&error) == nullptr) return error.what();
  return "There is not enough memory. Close other programs, raise the memory limit, or use a shorter "
         "capture.";
}

/// Of every program. Scripts rely on these numbers.
enum class ExitStatus : std::uint8_t { Done = 0, Exceeded = 1, BadInput = 2, NoGpu = 3, RunFailed = 4 };

inline ExitStatus exitStatusOf(const std::exception& error) {
  if (dynamic_cast<const InputError*>(&error) != nullptr) return ExitStatus::BadInput;
  return dynamic_cast<const NoGpuError*>(&error) != nullptr ? ExitStatus::NoGpu : ExitStatus::RunFailed;
}

}  // namespace overlapse
