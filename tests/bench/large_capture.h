#pragma once

#include <cstdint>

#include "core/base/files.h"
#include "core/trace/capture.h"

namespace overlapse::bench {

inline constexpr std::int64_t kOperations = 10'000'000;
inline constexpr std::uint32_t kStreams = 16;

/// A generated file of kOperations on kStreams: kernels of twelve names and copies, 2 to 60 µs long with gaps
/// between them, interleaved as CUPTI delivers them. With `calls`, each has its call too. It is written on
/// first use and removed at exit.
const fs::path& largeCapture(bool calls);

/// The like, with calls, in memory. Another seed puts other operations on other streams.
std::shared_ptr<const Capture> generatedCapture(std::int64_t operations, std::uint64_t seed);

inline constexpr std::int64_t kLongOperations = 100'000'000;

/// A records folder with that many operations and their calls in one spool, as the tracer writes it.
fs::path generatedRecords(const fs::path& capture, std::int64_t operations);
/// A file of kLongOperations with their calls, saved as a recording is.
const fs::path& longCapture();

inline constexpr std::int64_t kBlocks = 1'000'000;

/// Two generated kernels, one after the other, with kBlocks of 10 to 14 µs between them, eight at a time on
/// each of 132 SMs.
Capture captureOfBlocks();

/// The bytes that this process has allocated and not freed.
std::size_t bytesInUse();
/// The most that was resident since the last call.
double takePeakResident();

}  // namespace overlapse::bench
