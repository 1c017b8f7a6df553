#pragma once

#include <cstdint>
#include <map>
#include <string_view>

#include "core/trace/capture.h"

namespace overlapse::test {

/// Builds records by hand. Times are nanoseconds after an epoch beyond 2^53, as CUPTI's are.
class TraceBuilder {
public:
  static constexpr Nanos kEpoch{1'790'000'000'000'000'001};

  static constexpr Interval at(std::int64_t start, std::int64_t end) {
    return {kEpoch + Nanos(start), kEpoch + Nanos(end)};
  }

  /// For what is added from here on.
  TraceBuilder& onDevice(std::uint32_t device);
  TraceBuilder& inProcess(std::uint32_t process);

  /// The next operation or sync belongs to this call.
  TraceBuilder& call(std::string_view name, std::int64_t start, std::int64_t end, std::uint32_t thread = 1);
  TraceBuilder& range(std::string_view name, std::int64_t start, std::int64_t end);
  TraceBuilder& kernel(std::uint32_t stream, std::int64_t start, std::int64_t end,
                       std::string_view name = "kernel");
  TraceBuilder& copy(std::uint32_t stream, std::int64_t start, std::int64_t end,
                     MemoryKind source = MemoryKind::Pinned);
  TraceBuilder& memset(std::uint32_t stream, std::int64_t start, std::int64_t end);
  TraceBuilder& graph(std::uint32_t stream, std::int64_t start, std::int64_t end);
  TraceBuilder& sync(SyncKind kind, std::uint32_t stream, std::uint64_t recording);

  [[nodiscard]] Records& records() { return records_; }
  [[nodiscard]] std::shared_ptr<const Trace> build() const { return indexRecords(records_); }
  [[nodiscard]] Capture capture() const { return {.title = "Built by a test", .runs = {{build()}}}; }

private:
  TraceBuilder& operation(std::uint32_t stream, Interval time, Shape shape);
  StreamId streamOf(std::uint32_t id);
  ThreadId threadOf(std::uint32_t id);

  Records records_;
  std::uint32_t device_ = 0;
  std::uint32_t process_ = 100;
  Correlation pending_ = Correlation::None;
  std::map<std::uint32_t, std::uint32_t> callsOfProcess_;
  std::map<Shape, ShapeId> shapes_;
};

inline constexpr auto kAt = TraceBuilder::at;

}  // namespace overlapse::test
