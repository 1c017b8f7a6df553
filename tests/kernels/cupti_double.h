#pragma once

#include <cstdint>

// How a test tells the stand-in for CUPTI what happened.
extern "C" {

void noteKernel(const char* name, unsigned blocks, std::uint64_t start, std::uint64_t end);
/// This process's GPU 0 is the one whose UUID repeats that letter.
void noteGpu(char uuid);
void noteContextUnderMps();
void noteInvalidRecord();

// These act as the calls do: they tell the subscriber, and leave the records that are switched on.
void launchKernel(const char* name);
/// It begins when the one before has ended.
void launchLongKernel(const char* name, unsigned microseconds);
void synchronizeStream();
void recordEvent();
void switchCapture(bool on);
void getDevice();
/// Any call of the driver, with its arguments. The work, if there is any, is done inside it.
void callDriver(std::uint32_t function, const void* arguments, void (*work)());
/// The stream is never ready.
void queryStream();
void switchProfiler(bool on);

// These two run the work once, on the calling thread.
/// Between the callbacks for the beginning and the end of its next call.
void duringNextCall(void (*work)());
/// Inside the tracer, when that next asks for the time.
void duringNextTimestamp(void (*work)());

/// Ids have their graph in the upper half. Of the other nodes 0 is none.
void addGraphNode(std::uint64_t id, std::uint64_t cloneOf, std::uint64_t after);
void runGraphNode(std::uint64_t id);
}
