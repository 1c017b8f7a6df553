#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "kernels/tracer/nccl_calls.h"
#include "kernels/tracer/recorded_time.h"

namespace overlapse::tracer {

/// What a program has told NVTX since it was last taken. Any thread may call it.
class NvtxLog {
public:
  /// In a process that does not start CUDA, nobody takes them until it exits.
  static constexpr std::size_t kMostWaiting = 1'000'000;

  struct Range {
    Interval time;
    std::uint32_t thread = 0;
    std::string name;
    /// Its name, which has to last. Empty for the default one.
    std::string_view domain;
  };

  struct Batch {
    /// Those that have ended. A mark takes no time.
    std::vector<Range> ranges;
    std::map<std::uint32_t, std::string> threadNames;
    /// By CUPTI's ids.
    std::map<std::uint32_t, std::string> streamNames;
    std::vector<NcclLaunch> ncclLaunches;
    std::uint64_t dropped = 0;
  };

  /// It tells `recorded` of each range, and keeps only those that lie within that.
  explicit NvtxLog(RecordedTime& recorded) : recorded_(&recorded) {}

  void mark(std::string_view domain, Nanos now, std::uint32_t thread, std::string name);
  /// Each thread has a stack for each domain. As in NVTX, they return the range's depth from 0, or -1.
  int push(std::string_view domain, Nanos now, std::uint32_t thread, std::string name, NcclPayload nccl = {});
  int pop(std::string_view domain, Nanos now, std::uint32_t thread, const NcclPayload& nccl = {});
  /// Any thread can end it.
  std::uint64_t start(std::string_view domain, Nanos now, std::uint32_t thread, std::string name);
  void end(std::uint64_t id, Nanos now);

  /// Whether any thread is in a call or a group of NCCL. Only then does it need to be told of launches.
  [[nodiscard]] bool followsNccl() const { return followsNccl_.load(std::memory_order_relaxed); }
  void kernelIsLaunched(std::uint32_t thread, Correlation correlation);

  void nameThread(std::uint32_t id, std::string name);
  void nameStream(std::uint32_t id, std::string name);

  Batch take();
  [[nodiscard]] bool hasRanges();

private:
  void close(Range range, Nanos now);
  void endNcclCall(std::uint32_t thread, std::string_view call);

  std::mutex mutex_;
  RecordedTime* recorded_;
  Batch batch_;
  std::map<std::pair<std::uint32_t, std::string_view>, std::vector<Range>> stacks_;
  std::map<std::uint64_t, Range> started_;
  std::uint64_t lastId_ = 0;
  /// By thread.
  std::map<std::uint32_t, NcclCalls> nccl_;
  std::atomic<bool> followsNccl_ = false;
};

}  // namespace overlapse::tracer
