#pragma once

// cupti.h packs its records with pragmas of Visual Studio's, which MinGW needs in its own spelling. Without
// them it still compiles, with other layouts than the DLL has.
#ifdef __MINGW32__
#include <cupti_common.h>
#undef START_PACKED_ALIGNMENT
#undef PACKED_ALIGNMENT
#undef END_PACKED_ALIGNMENT
#define START_PACKED_ALIGNMENT _Pragma("pack(push, 1)")
#define PACKED_ALIGNMENT __attribute__((aligned(8)))
#define END_PACKED_ALIGNMENT _Pragma("pack(pop)")
#endif

#include <cupti.h>
