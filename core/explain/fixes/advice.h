#pragma once

#include "core/explain/explanation.h"

namespace overlapse::explain {

/// Fills in the fix, its code and what its gain assumes, in the terms of the library that its stack shows, or
/// else of the framework. It leaves out what the program does already. Where the remedy has a title of its
/// own, that replaces the cause's.
void addAdvice(Finding& finding, const Records& records, const Platform& platform, Framework framework);

}  // namespace overlapse::explain
