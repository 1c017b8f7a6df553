#pragma once

#include "core/trace/stacks/sites.h"

// What a line of the program calls, among the many frames of the platform.
namespace overlapse {

/// All frames of the user's and of packages. Of the platform's: operators, modules, and the Python functions
/// that the program calls itself.
bool isWorthShowing(const Stacks& stacks, StackId stack);

/// The native function by which a stack enters the library that it ends in: `cblas_dgemm` or `std::sort`. The
/// C library and its like count only where C++ of the user's calls them itself. None if there is no such
/// function, and within an operator or a CUDA call, whose names say more.
StackId libraryCallIn(const Stacks& stacks, const Sites& sites, StackId stack);

/// The frame that best names what `caller` calls on the way to `stack`, or None.
StackId calleeOf(const Stacks& stacks, const Sites& sites, StackId caller, StackId stack);

}  // namespace overlapse
