#include <fmt/format.h>

#include "tests/kernels/recording_with_double.h"

namespace overlapse::test {
namespace {

std::shared_ptr<const Trace> traceOfOrders(const std::string& mode) {
  return recordWithDouble({{helper("orders-program"), {mode}}}).capture.value().runs.at(0).trace;
}

/// Each sync's kind, CUPTI's id of its stream, and the position of the first that has its recording.
std::vector<std::string> syncsIn(const std::string& mode) {
  const auto trace = traceOfOrders(mode);
  std::vector<std::string> texts;
  for (const Sync& sync : trace->syncs) {
    std::string& text = texts.emplace_back(spell(sync.kind));
    if (sync.stream) text += fmt::format(" in {}", trace->streams[*sync.stream].id);
    if (sync.graphNode) text += fmt::format(" at node {:x}", *sync.graphNode);
    if (!sync.recording) continue;
    text += fmt::format(
        " #{}", std::ranges::find(trace->syncs, sync.recording, &Sync::recording) - trace->syncs.begin());
  }
  return texts;
}

TEST(TracedOrders, HostFunctionsAndValuesHaveTheirStreamsAndAWaitItsWrite) {
  EXPECT_THAT(syncsIn("values"), testing::ElementsAre("host function in 8", "value wait in 9 #1",
                                                      "value write in 10 #2", "value write in 10 #1"));
}

TEST(TracedOrders, AContextIsNamedByOneOfItsStreams) {
  EXPECT_THAT(syncsIn("contexts"), testing::ElementsAre("context record in 7 #0", "context wait in 9 #0"));
}

TEST(TracedOrders, EachLaunchOfAGraphWaitsForAndRecordsItsPresentEvents) {
  EXPECT_THAT(
      syncsIn("graph"),
      testing::ElementsAre("event record in 8 #0", "captured", "stream wait in 9 at node 200000000 #0",
                           "event record in 9 at node 200000001 #3", "event sync #3",
                           "stream wait in 9 at node 200000000 #0", "event record in 9 at node 200000001 #6",
                           "event sync #6"));
}

#if __has_include(<nvtx3/nvToolsExtPayload.h>)
TEST(TracedPayloads, AKernelOfNcclGetsItsGroupAndSize) {
  const auto trace = traceOfOrders("nccl");
  const Shape& gather = trace->shapeOf(0);
  EXPECT_EQ(trace->names[gather.group.value()], "0xabc");
  EXPECT_EQ(gather.groupSize, 4);
  EXPECT_EQ(gather.bytes, 4000);
  EXPECT_EQ(trace->shapeOf(1).group, std::nullopt);
  ASSERT_EQ(trace->ranges.size(), 2);
  EXPECT_EQ(trace->names[trace->ranges.info[0].name], "ncclCommInitRank");
  EXPECT_EQ(trace->names[trace->ranges.info[0].domain], "NCCL");
}

TEST(TracedPayloads, ARangeCanHaveItsNameInOne) {
  const auto trace = traceOfOrders("payload");
  EXPECT_EQ(trace->names[trace->ranges.info.at(0).name], "in the payload");
  EXPECT_EQ(trace->ranges.info[0].domain, NameId::None);
}
#endif

}  // namespace
}  // namespace overlapse::test
