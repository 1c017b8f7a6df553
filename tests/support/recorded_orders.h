#pragma once

#include <functional>

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "core/explain/explanation.h"
#include "core/trace/capture.h"

namespace overlapse::test {

/// A recording of one case of tests/fixtures/orders/orders.cu.
class RecordedOrders {
public:
  explicit RecordedOrders(Capture capture) : capture_(std::move(capture)) {}

  [[nodiscard]] const Trace& trace() const { return *capture_.runs.at(0).trace; }

  /// In order, the observed waits of over 1 ms that the kernels of that name had on the GPU, each with what
  /// it was for.
  [[nodiscard]] std::vector<std::string> waitsOf(std::string_view kernel) const {
    const auto part = std::make_shared<const Part>(wholePart(capture_.runs.at(0).trace, ""));
    std::map<Nanos, std::string> byStart;
    for (const auto& [track, waits] : explainPart(part, capture_.platform).waits) {
      for (const Wait& wait : waits) {
        if ((wait.cause == Cause::EventWait || wait.cause == Cause::HostFunction) &&
            wait.confidence == Confidence::Observed && wait.time.length() > std::chrono::milliseconds(1) &&
            nameOf({SpanKind::Operation, wait.operation}) == kernel) {
          byStart[trace().operations.start[wait.operation]] = nameOf(wait.blocker());
        }
      }
    }
    std::vector<std::string> names;
    names.reserve(byStart.size());
    for (const auto& [start, name] : byStart) names.push_back(name);
    return names;
  }

  /// Each call that changed the memory in use, with the MiB.
  [[nodiscard]] std::vector<std::string> allocations() const {
    std::vector<std::string> texts;
    for (Row row = 0; row < trace().calls.size(); ++row) {
      for (const MemoryChange& change : trace().memoryChanges) {
        if (change.correlation != trace().calls.info[row].correlation || std::abs(change.bytes) < (1 << 20)) {
          continue;
        }
        texts.push_back(fmt::format("{} {}", nameOf({SpanKind::Call, row}), change.bytes / (1 << 20)));
      }
    }
    return texts;
  }

private:
  [[nodiscard]] std::string nameOf(Item item) const { return trace().shownName(trace().nameOf(item)); }

  Capture capture_;
};

/// It gives the capture of the case of that name.
using OrdersRecorder = std::function<Capture(const std::string&)>;

inline void expectWaitsOfOrders(const OrdersRecorder& record) {
  using testing::ElementsAre;
  const auto waitsIn = [&](const char* name) { return RecordedOrders(record(name)).waitsOf("consume"); };
  EXPECT_THAT(waitsIn("host-functions"), ElementsAre("cudaLaunchHostFunc"));
  EXPECT_THAT(waitsIn("values"), ElementsAre("produce", "produce", "cuStreamWaitValue32"));
  EXPECT_THAT(waitsIn("contexts"), ElementsAre("produce", "produce"));
  for (const char* name : {"captured-events", "event-nodes"}) {
    EXPECT_THAT(waitsIn(name), ElementsAre("produce", "other", "produce", "other")) << name;
  }
}

inline void expectOtherRecordsOfOrders(const OrdersRecorder& record) {
  using testing::ElementsAre;
  EXPECT_THAT(RecordedOrders(record("mapped-memory")).allocations(),
              ElementsAre("cuMemCreate 64", "cuMemCreate 64", "cuMemUnmap -64", "cuMemRelease -64"));
  EXPECT_EQ(RecordedOrders(record("batches")).trace().shapeOf(0).copies, 32);

  const RecordedOrders domains(record("domains"));
  const HostSpan& inner = domains.trace().ranges.info.at(1);
  ASSERT_NE(inner.domain, NameId::None);
  EXPECT_EQ(domains.trace().names[inner.domain] + ": " + domains.trace().names[inner.name],
            "library: reduce");

  const RecordedOrders graphs(record("device-graphs"));
  EXPECT_EQ(graphs.trace().operations.size(), 12);
  EXPECT_EQ(std::ranges::count(graphs.trace().issuingCall, kNoRow), 0);
}

}  // namespace overlapse::test
