#pragma once

#include "core/base/spelling.h"
#include "core/trace/records.h"

namespace overlapse {

/// In whose terms a program's author thinks.
enum class Framework : std::uint8_t { Cuda, PyTorch, Jax, CuPy, TensorFlow };
template <>
inline constexpr auto kSpellings<Framework> = spellings("cuda", "pytorch", "jax", "cupy", "tensorflow");

/// By the names of its kernels and ranges.
Framework frameworkOf(const Records& records);

/// Whether a kernel of that name comes from a maths or communication library, so that the program's author
/// did not write its launch.
bool isLibraryKernel(std::string_view name);

}  // namespace overlapse
