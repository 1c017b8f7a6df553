#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/scenario/reference.h"
#include "kernels/runner/checked.h"

namespace overlapse::runner {

/// The memory that a plan's steps work on. All of it is allocated and touched before anything is timed.
class Buffers {
public:
  explicit Buffers(const Plan& plan);

  /// Gives the device buffers the contents that reference.h starts from.
  void reset();

  [[nodiscard]] void* device(StreamNumber stream) const { return streams_[stream].device.get(); }
  [[nodiscard]] void* scratch(StreamNumber stream) const { return streams_[stream].scratch.get(); }
  [[nodiscard]] const void* uploadSource(HostMemory memory) const {
    return uploads_.at(static_cast<std::size_t>(memory)).floats.data();
  }
  [[nodiscard]] float* downloadTarget(StreamNumber stream, HostMemory memory) const {
    return streams_[stream].downloads.at(static_cast<std::size_t>(memory)).floats.data();
  }

  /// Describes the first sample that is not as expected.
  [[nodiscard]] std::optional<std::string> firstMismatch(std::span<const Sample> expected) const;

private:
  struct Host {
    PinnedMemory pinned;
    std::vector<float> pageable;
    std::span<float> floats;
  };
  using HostPair = std::array<Host, 2>;

  struct OfStream {
    std::size_t deviceBytes;
    DeviceMemory device;
    DeviceMemory scratch;
    HostPair downloads;
  };

  static HostPair allocateHost(const std::array<std::uint64_t, 2>& bytes);

  HostPair uploads_;
  std::vector<OfStream> streams_;
};

}  // namespace overlapse::runner
