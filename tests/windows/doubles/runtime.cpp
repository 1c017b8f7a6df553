// With kernels/runtime/over_driver.cpp, this stands in for a toolkit's cudart64_12.dll.

extern "C" int releaseOfTheDouble(int* version) {
  *version = 12080;
  return 0;
}
