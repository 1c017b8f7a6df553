#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/base/interval.h"
#include "core/base/spelling.h"

namespace overlapse {

inline constexpr std::uint64_t kKiB = 1024;
inline constexpr std::uint64_t kMiB = 1024 * kKiB;
inline constexpr std::uint64_t kGiB = 1024 * kMiB;

// For reading: rounded to about three figures.
std::string formatDuration(Nanos duration);
std::string formatBytes(std::uint64_t bytes);
std::string formatBandwidth(double gigabytesPerSecond);
std::string formatBandwidth(std::uint64_t bytes, Nanos duration);
std::string formatCount(std::uint64_t count);
/// "1 kernel", "2,048 kernels".
std::string formatCount(std::uint64_t count, std::string_view one, std::string_view many);
/// Shows 0% and 100% only when they are exact.
std::string formatShare(double share);
/// An offset in the unit that suits `largest`, with the decimals needed to tell `step` apart.
std::string formatOffset(Nanos offset, Nanos largest, Nanos step);

// For files: the matching parse function gives the same value back.
std::string exactDuration(Nanos duration);
std::string exactBytes(std::uint64_t bytes);
std::string exactCount(std::uint64_t count);

// These throw InputError with the end of a sentence that begins "KEY = TEXT, but ".
Nanos parseDuration(std::string_view text);
std::uint64_t parseBytes(std::string_view text);
std::uint64_t parseCount(std::string_view text);

/// What a number stands for, where that is known only at run time. A duration is in nanoseconds.
enum class Quantity : std::uint8_t { None, Count, Bytes, Duration };
template <>
inline constexpr auto kSpellings<Quantity> = spellings("none", "count", "bytes", "duration");

std::string formatQuantity(Quantity quantity, std::uint64_t value);
std::string exactQuantity(Quantity quantity, std::uint64_t value);
std::uint64_t parseQuantity(Quantity quantity, std::string_view text);

}  // namespace overlapse
