#pragma once

#include <ctime>
#include <optional>
#include <string>

#include "kernels/tracer/stacks/address.h"

// What Linux tells about one thread of this process.
namespace overlapse::tracer {

/// Of a file in its folder in /proc. Empty if there is none.
std::string beginningOfTaskFile(std::uint32_t thread, const char* name);

/// Decimal, or hexadecimal after "0x". 0 if there is none.
std::uint64_t numberAtStart(std::string_view text);

bool blocksSignal(std::uint32_t thread, int signal);

/// Where a thread has entered the kernel.
struct KernelEntry {
  Address stackPointer = 0;
  Address programCounter = 0;
};

/// Nothing if it runs, or the system does not say.
std::optional<KernelEntry> kernelEntryOf(std::uint32_t thread);

/// As the kernel numbers them.
enum class CpuClock : std::uint8_t { InUserMode = 1, All = 2 };

/// pthread_getcpuclockid gives only the one for all its time.
clockid_t clockOfThread(std::uint32_t thread, CpuClock clock);

}  // namespace overlapse::tracer
