#include "core/explain/explanation.h"
#include "core/run/recording.h"
#include "tests/gpu/built_program.h"
#include "tests/gpu/gpu_test.h"

namespace overlapse::test {
namespace {

using testing::ElementsAre;

/// A recording of one case of tests/fixtures/orders/orders.cu.
class RecordedOrders {
public:
  RecordedOrders(const BuiltProgram& program, const std::string& name)
      : capture_(recordProgram({{program.command().program, {name}}}, Installation::current(),
                               [](const Command& command) {
                                 return runProcess(command,
                                                   [](std::string_view line) { ADD_FAILURE() << line; });
                               })
                     .capture.value()) {}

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

void expectWaits(const BuiltProgram& program) {
  const auto waitsIn = [&](const char* name) { return RecordedOrders(program, name).waitsOf("consume"); };
  EXPECT_THAT(waitsIn("host-functions"), ElementsAre("cudaLaunchHostFunc"));
  EXPECT_THAT(waitsIn("values"), ElementsAre("produce", "produce", "cuStreamWaitValue32"));
  EXPECT_THAT(waitsIn("contexts"), ElementsAre("produce", "produce"));
  for (const char* name : {"captured-events", "event-nodes"}) {
    EXPECT_THAT(waitsIn(name), ElementsAre("produce", "other", "produce", "other")) << name;
  }
}

TEST_F(OnGpu, TheRarerOrdersMemoryBatchesAndDomainsAreRecorded) {
  const BuiltProgram program(contentsOf(fixture("orders/orders.cu")), "-arch=native", {"-lcuda"});
  if (outcomeOf(program.command()).status != 0) GTEST_SKIP() << "Its program needs CUDA 13.";
  expectWaits(program);
  EXPECT_THAT(RecordedOrders(program, "mapped-memory").allocations(),
              ElementsAre("cuMemCreate 64", "cuMemCreate 64", "cuMemUnmap -64", "cuMemRelease -64"));
  EXPECT_EQ(RecordedOrders(program, "batches").trace().shapeOf(0).copies, 32);

  const RecordedOrders domains(program, "domains");
  const HostSpan& inner = domains.trace().ranges.info.at(1);
  ASSERT_NE(inner.domain, NameId::None);
  EXPECT_EQ(domains.trace().names[inner.domain] + ": " + domains.trace().names[inner.name],
            "library: reduce");

  const RecordedOrders graphs(program, "device-graphs");
  EXPECT_EQ(graphs.trace().operations.size(), 12);
  EXPECT_EQ(std::ranges::count(graphs.trace().issuingCall, kNoRow), 0);
}

}  // namespace
}  // namespace overlapse::test
