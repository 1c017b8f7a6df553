#include "kernels/tracer/nccl_calls.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

namespace overlapse::tracer {

NcclPayload::Member NcclPayload::memberFor(std::string_view entry) {
  if (entry == "NCCL communicator ID") return &NcclPayload::communicator;
  if (entry == "Message size [bytes]") return &NcclPayload::bytes;
  return entry == "No. of ranks" || entry == "No. of devices" ? &NcclPayload::ranks : nullptr;
}

Shape NcclLaunch::describe(Shape kernel, NameTable& names) const {
  kernel.group = names.intern(fmt::format("{:#x}", communicator));
  kernel.groupSize = ranks;
  kernel.bytes = bytes;
  return kernel;
}

void NcclCalls::begin(std::string_view call, const NcclPayload& payload) {
  // Far beyond any real ones, and small enough that their product fits.
  constexpr std::uint64_t kMostRanks = 1U << 20U;
  constexpr std::uint64_t kMostBytes = std::uint64_t{1} << 40U;
  if (call == "ncclGroupStart") ++groups_;
  if (depth_++ > 0 || !payload.communicator || !payload.bytes) return;
  if (!work_) work_ = Work{.communicator = *payload.communicator};
  if (payload.ranks && *payload.ranks <= kMostRanks) {
    work_->ranks = static_cast<std::uint32_t>(*payload.ranks);
  }
  if (work_->communicator != *payload.communicator) work_->isMixed = true;

  // These give the size of one rank's piece.
  const bool hasPieces = std::ranges::any_of(spellings("Gather", "Scatter", "AlltoAll"), [&](auto word) {
    return call.find(word) != std::string_view::npos;
  });
  const std::uint64_t bytes = *payload.bytes * (hasPieces ? work_->ranks.value_or(0) : 1);
  if (call != "ncclRecv") work_->input += bytes;
  if (call != "ncclSend") work_->output += bytes;
  if ((hasPieces && !work_->ranks) || *payload.bytes > kMostBytes ||
      std::max(work_->input, work_->output) > kMostBytes * kMostRanks) {
    work_->hasSize = false;
  }
}

void NcclCalls::launch(Correlation correlation) {
  if (depth_ > 0 && work_) work_->launches.push_back(correlation);
}

std::vector<NcclLaunch> NcclCalls::end(std::string_view call) {
  if ((call == "ncclGroupEnd" || call == "ncclGroupSimulateEnd") && groups_ > 0) --groups_;
  if (depth_ > 0) --depth_;
  if (!isIdle() || !work_) return {};
  const Work work = *std::exchange(work_, std::nullopt);
  if (work.isMixed) return {};
  std::vector<NcclLaunch> launches;
  launches.reserve(work.launches.size());
  for (const Correlation correlation : work.launches) {
    launches.push_back({correlation, work.communicator, work.ranks});
  }
  if (work.hasSize && launches.size() == 1) launches.front().bytes = std::max(work.input, work.output);
  return launches;
}

}  // namespace overlapse::tracer
