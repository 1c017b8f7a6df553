#pragma once

#include <string>
#include <utility>

#include "core/base/block_report.h"
#include "core/base/files.h"
#include "kernels/runner/checked.h"

namespace overlapse::runner {

/// Room on the device for the reports of one repeat's blocks, in the order of launch.
class BlockLog {
public:
  /// With no blocks it takes no memory, and gives kernels nowhere to report to.
  explicit BlockLog(std::uint64_t blocks) : reports_(allocateDevice(blocks * sizeof(BlockReport))) {}

  void rewind() { used_ = 0; }

  /// Where the next launch, of so many blocks, reports; null if it is not to.
  BlockReport* take(std::uint64_t blocks) {
    return reports_ ? static_cast<BlockReport*>(reports_.get()) + std::exchange(used_, used_ + blocks)
                    : nullptr;
  }

  void appendTo(OutputFile& file) const {
    std::string bytes(used_ * sizeof(BlockReport), '\0');
    check(cudaMemcpy(bytes.data(), reports_.get(), bytes.size(), cudaMemcpyDeviceToHost), "cudaMemcpy");
    file.write(bytes);
    file.flush();
  }

private:
  DeviceMemory reports_;
  std::uint64_t used_ = 0;
};

}  // namespace overlapse::runner
