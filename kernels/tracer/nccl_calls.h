#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "core/trace/records.h"

namespace overlapse::tracer {

/// NCCL puts a range of this NVTX domain around each of its calls.
inline constexpr std::string_view kNcclDomain = "NCCL";

/// What the payload of such a range says, from NCCL 2.25 on.
struct NcclPayload {
  using Member = std::optional<std::uint64_t> NcclPayload::*;

  /// A hash that is the same on all its ranks.
  std::optional<std::uint64_t> communicator;
  std::optional<std::uint64_t> bytes;
  std::optional<std::uint64_t> ranks;

  /// By the name of an entry in NCCL's schemas. Null for one that is not needed.
  static Member memberFor(std::string_view entry);
  /// Whether it tells the size of its communicator. A split or a shrink gives that of the parent.
  [[nodiscard]] bool tellsSize(std::string_view call) const {
    return communicator && ranks && call.starts_with("ncclCommInit");
  }
};

/// A kernel that NCCL launched.
struct NcclLaunch {
  Correlation correlation = Correlation::None;
  std::uint64_t communicator = 0;
  std::optional<std::uint32_t> ranks;
  std::optional<std::uint64_t> bytes;

  /// The kernel's shape, with its group and size.
  [[nodiscard]] Shape describe(Shape kernel, NameTable& names) const;

  bool operator==(const NcclLaunch&) const = default;
};

/// Follows the calls of NCCL on one thread, to tell which kernel does what they asked for. Between
/// ncclGroupStart and ncclGroupEnd they only queue their work, and the outermost end launches all of it.
class NcclCalls {
public:
  /// `ranks` in the payload is the size of its communicator, if that is known.
  void begin(std::string_view call, const NcclPayload& payload);
  /// For each kernel that the thread launches.
  void launch(Correlation correlation);
  /// Returns the kernels that this call is the last to launch, if they are all of one communicator. They have
  /// a size only if there is one of them, since NCCL does not say how it divides the work.
  std::vector<NcclLaunch> end(std::string_view call);

  [[nodiscard]] bool isIdle() const { return depth_ == 0 && groups_ == 0; }

private:
  struct Work {
    std::uint64_t communicator = 0;
    std::optional<std::uint32_t> ranks;
    std::uint64_t input = 0;
    std::uint64_t output = 0;
    bool hasSize = true;
    bool isMixed = false;
    std::vector<Correlation> launches;
  };

  std::size_t depth_ = 0;
  std::size_t groups_ = 0;
  std::optional<Work> work_;
};

}  // namespace overlapse::tracer
