#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <vector>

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
  };

  struct Batch {
    /// Those that have ended. A mark takes no time.
    std::vector<Range> ranges;
    std::map<std::uint32_t, std::string> threadNames;
    /// By CUPTI's ids.
    std::map<std::uint32_t, std::string> streamNames;
    std::uint64_t dropped = 0;
  };

  /// It tells `recorded` of each range, and keeps only those that lie within that.
  explicit NvtxLog(RecordedTime& recorded) : recorded_(&recorded) {}

  void mark(Nanos now, std::uint32_t thread, std::string name);
  /// Each thread has a stack for each domain. As in NVTX, they return the range's depth from 0, or -1.
  int push(std::uint64_t domain, Nanos now, std::uint32_t thread, std::string name);
  int pop(std::uint64_t domain, Nanos now, std::uint32_t thread);
  /// Any thread can end it.
  std::uint64_t start(Nanos now, std::uint32_t thread, std::string name);
  void end(std::uint64_t id, Nanos now);

  void nameThread(std::uint32_t id, std::string name);
  void nameStream(std::uint32_t id, std::string name);

  Batch take();
  [[nodiscard]] bool hasRanges();

private:
  void close(Range range, Nanos now);

  std::mutex mutex_;
  RecordedTime* recorded_;
  Batch batch_;
  std::map<std::pair<std::uint32_t, std::uint64_t>, std::vector<Range>> stacks_;
  std::map<std::uint64_t, Range> started_;
  std::uint64_t lastId_ = 0;
};

}  // namespace overlapse::tracer
