# Writes the fatbin INPUT as the C++ file OUTPUT, so that the host compiler never sees CUDA syntax.
file(READ ${INPUT} bytes HEX)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
file(WRITE ${OUTPUT} "#include \"kernels/device/fatbin.h\"
alignas(16) static const unsigned char kBytes[] = {${bytes}};
const void* overlapse::kernelFatbin() { return kBytes; }
")
