#pragma once

#include <string_view>

// What the tracer and its launcher agree on.
namespace overlapse {

/// Names the tracer, which the driver then loads.
inline constexpr const char* kInjectionVariable = "CUDA_INJECTION64_PATH";

/// Names the folder in which each traced process keeps a spool: record blocks, closed by an End block.
inline constexpr const char* kSpoolVariable = "OVERLAPSE_SPOOL";

/// The NVTX mark that the runner sets between two points that share its process.
inline constexpr const char* kNextPointMark = "next point";

/// Beside the spools, the runner leaves the BlockReports of its Nth point's repeats in the file "N" plus
/// this.
inline constexpr const char* kBlockReportsEnding = ".blocks";

/// Begins each line that the tracer writes to standard error. It writes only when something is wrong.
inline constexpr std::string_view kTracerPrefix = "overlapse-tracer: ";

}  // namespace overlapse
