#pragma once

namespace overlapse::tracer {

/// Points NVTX's functions at the log of this process. `exportTable` is what NVTX hands an injection library.
///
/// CUPTI could record them too, but it then has to start with the first of them, and it hangs in a child that
/// is forked between that and the start of CUDA.
bool hookNvtx(void* exportTable);
/// The same for the functions of an extension, if it is the one for payloads.
void hookNvtxExtension(void* moduleInfo);

}  // namespace overlapse::tracer
