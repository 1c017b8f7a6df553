#pragma once

#include <cstdint>

// How a test tells the stand-in for CUPTI what happened.
extern "C" {

void noteKernel(const char* name, unsigned blocks, std::uint64_t start, std::uint64_t end);
void noteCall();
/// This process's GPU 0 is the one whose UUID repeats that letter.
void noteGpu(char uuid);
void noteInvalidRecord();
}
