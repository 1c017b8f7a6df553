#include "kernels/tracer/mapped_memory.h"

#include <bit>

#include <gmock/gmock.h>

namespace overlapse::test {
namespace {

class MappedMemoryCalls : public testing::Test {
protected:
  template <typename Parameters>
  void call(CUpti_CallbackId function, Parameters arguments, CUresult result = CUDA_SUCCESS) {
    const CUpti_CallbackData data{
        .functionParams = &arguments, .functionReturnValue = &result, .correlationId = ++calls_};
    memory_.callBegins(function, data);
    memory_.callEnds(function, data);
  }

  /// 100 bytes, which are mapped at 100 times the handle.
  void createAndMap(CUmemGenericAllocationHandle handle, CUresult result = CUDA_SUCCESS) {
    const CUmemAllocationProp onGpu{.location = {CU_MEM_LOCATION_TYPE_DEVICE, 2}};
    call(CUPTI_DRIVER_TRACE_CBID_cuMemCreate, cuMemCreate_params{&handle, 100, &onGpu}, result);
    call(CUPTI_DRIVER_TRACE_CBID_cuMemMap, cuMemMap_params{100 * handle, 100, 0, handle}, result);
  }

  void release(CUmemGenericAllocationHandle handle) {
    call(CUPTI_DRIVER_TRACE_CBID_cuMemRelease, cuMemRelease_params{handle});
  }

  void unmap(CUdeviceptr start, std::size_t size) {
    call(CUPTI_DRIVER_TRACE_CBID_cuMemUnmap, cuMemUnmap_params{start, size});
  }

  std::vector<std::int64_t> changes() {
    std::vector<std::int64_t> bytes;
    for (const MemoryChange& change : memory_.take().changes) {
      EXPECT_EQ(std::pair(change.device, change.memory), std::pair(2U, MemoryKind::Device));
      bytes.push_back(change.bytes);
    }
    return bytes;
  }

private:
  tracer::MappedMemory memory_;
  std::uint32_t calls_ = 0;
};

TEST_F(MappedMemoryCalls, MemoryIsFreedWithTheLastOfItsHandleAndItsMapping) {
  for (const unsigned handle : {1U, 2U, 3U, 4U}) createAndMap(handle);
  EXPECT_THAT(changes(), testing::ElementsAre(100, 100, 100, 100));
  for (const unsigned handle : {1U, 2U, 4U}) release(handle);
  EXPECT_THAT(changes(), testing::IsEmpty());
  unmap(100, 300);
  EXPECT_THAT(changes(), testing::ElementsAre(-200));
  release(3);
  EXPECT_THAT(changes(), testing::ElementsAre(-100));
}

TEST_F(MappedMemoryCalls, ARetainedHandleKeepsIt) {
  createAndMap(1);
  CUmemGenericAllocationHandle again = 1;
  call(CUPTI_DRIVER_TRACE_CBID_cuMemRetainAllocationHandle,
       cuMemRetainAllocationHandle_params{&again, std::bit_cast<void*>(std::uintptr_t{150})});
  release(1);
  unmap(100, 100);
  EXPECT_THAT(changes(), testing::ElementsAre(100));
  release(1);
  EXPECT_THAT(changes(), testing::ElementsAre(-100));
}

TEST_F(MappedMemoryCalls, WhatFailedOrIsAnotherProcesssDoesNotCount) {
  createAndMap(1, CUDA_ERROR_OUT_OF_MEMORY);
  call(CUPTI_DRIVER_TRACE_CBID_cuMemMap, cuMemMap_params{500, 100, 0, 5});
  unmap(100, 500);
  release(5);
  EXPECT_THAT(changes(), testing::IsEmpty());
}

}  // namespace
}  // namespace overlapse::test
