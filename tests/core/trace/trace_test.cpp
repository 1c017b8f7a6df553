#include "core/trace/trace.h"

#include <gmock/gmock.h>

#include "tests/support/properties.h"

namespace overlapse::test {
namespace {

using testing::ElementsAre;

TEST(Lanes, HoldEveryOperationOnceAndNeverOverlap) {
  checkProperty([] {
    const auto operations = anyOperations();
    const auto trace = builderOf(operations).build();
    std::multiset<std::tuple<std::uint32_t, std::int64_t, std::int64_t>> given;
    for (const auto& o : operations) given.emplace(o.stream, o.start, o.end);

    decltype(given) found;
    for (const Lane& lane : trace->operationLanes.lanes) {
      for (Row row = lane.first; row < lane.last; ++row) {
        const Interval time = trace->operations.time(row);
        RC_ASSERT(number(trace->operations.info[row].stream) == lane.track);
        RC_ASSERT((row == lane.first || trace->operations.end[row - 1] <= time.start));
        found.emplace(trace->streamOf(row).id, (time.start - TraceBuilder::kEpoch).count(),
                      (time.end - TraceBuilder::kEpoch).count());
      }
    }
    RC_ASSERT(found == given);
  });
}

TEST(Lanes, SearchingTogetherEqualsSearchingAlone) {
  checkProperty(
      [] {
        TraceBuilder builder;
        for (std::uint32_t stream = 0; stream < 3; ++stream) {
          for (std::int64_t i = anyOf(1, 150), time = 0; i > 0; --i, time += anyOf(0, 3)) {
            builder.kernel(stream, time, time);
          }
        }
        const auto trace = builder.build();
        std::vector<Nanos> instants{kAt(anyOf(-5, 100), 0).start};
        for (std::int64_t i = anyOf(0, 60); i > 0; --i) {
          instants.push_back(instants.back() + Nanos(anyOf(1, 9)));
        }
        const auto& starts = trace->operations.start;
        for (const Lane& lane : trace->operationLanes.lanes) {
          std::vector<Row> rows(instants.size());
          trace->operationLanes.firstRowsFrom(trace->operations, lane, instants, rows);
          for (std::size_t i = 0; i < rows.size(); ++i) {
            RC_ASSERT(rows[i] ==
                      std::lower_bound(starts.begin() + lane.first, starts.begin() + lane.last, instants[i]) -
                          starts.begin());
          }
        }
      },
      100);
}

TEST(Lanes, OnlyOverlapTakesAnotherLane) {
  const auto trace = TraceBuilder()
                         .kernel(1, 10, 20)
                         .kernel(1, 0, 10)
                         .kernel(1, 10, 10)
                         .kernel(2, 0, 10)
                         .kernel(2, 5, 15)
                         .kernel(2, 10, 20)
                         .build();
  EXPECT_EQ(trace->operationLanes.ofTrack(0).size(), 1);
  EXPECT_EQ(trace->operationLanes.ofTrack(1).size(), 2);
}

TEST(Lanes, AnOuterRangeLiesAboveThoseInsideIt) {
  const auto trace = TraceBuilder().range("inner", 0, 5).range("outer", 0, 50).build();
  EXPECT_EQ(trace->names[trace->ranges.info[trace->rangeLanes.lanes.at(0).first].name], "outer");
}

TEST(Trace, JoinsOperationsToCallsWithinTheirProcess) {
  TraceBuilder builder;
  builder.inProcess(1).call("first", 0, 5).kernel(1, 10, 20).kernel(1, 30, 40);
  builder.inProcess(2).call("second", 1, 6).kernel(1, 11, 21);
  const auto trace = builder.build();
  std::vector<std::string> calls;
  for (const Row call : trace->issuingCall) {
    calls.push_back(call == kNoRow ? "" : trace->names[trace->calls.info[call].name]);
  }
  EXPECT_THAT(calls, ElementsAre("first", "", "second"));
  EXPECT_THAT(trace->linkedTo({SpanKind::Call, trace->issuingCall[2]}, 10),
              ElementsAre(Item{SpanKind::Operation, 2}));
}

TEST(Trace, FindsEveryCallWhateverTheOrderOfStreams) {
  checkProperty(
      [] {
        TraceBuilder builder;
        for (std::int64_t i = 0, count = anyOf(1, 150); i < count; ++i) {
          builder.call("launch", i, i + 1, static_cast<std::uint32_t>(anyOf(1, 3)));
          builder.kernel(static_cast<std::uint32_t>(anyOf(1, 9)), i + 500, i + 501);
        }
        const auto trace = builder.build();
        for (Row row = 0; row < trace->operations.size(); ++row) {
          RC_ASSERT((trace->operations.start[row] - trace->issuedAt(row)).count() == 500);
        }
      },
      60);
}

TEST(EventMarks, FollowStreamOrder) {
  TraceBuilder builder;
  builder.call("launch", 0, 1).kernel(1, 5, 100);
  builder.call("record", 2, 3).sync(SyncKind::EventRecord, 1, 7);
  builder.call("launch", 4, 5).kernel(1, 100, 300);
  builder.call("record again", 6, 7).sync(SyncKind::EventRecord, 1, 8);
  builder.call("wait", 8, 9).sync(SyncKind::StreamWaitEvent, 2, 7);
  builder.call("record behind the wait", 10, 11).sync(SyncKind::EventRecord, 2, 9);
  builder.call("wait for nothing", 12, 13).sync(SyncKind::StreamWaitEvent, 3, 99);
  const auto trace = builder.build();

  std::vector<std::int64_t> times;
  for (const Nanos time : trace->eventMarks.start) times.push_back((time - TraceBuilder::kEpoch).count());
  EXPECT_THAT(times, ElementsAre(100, 300, 100, 100, 12));
  const EventMark& wait = trace->eventMarks.info[2];
  EXPECT_EQ(wait.reached, kAt(8, 8).start);
  ASSERT_TRUE(wait.source);
  EXPECT_EQ(wait.source->time, kAt(100, 100).start);
  EXPECT_EQ(trace->streams[wait.source->stream].id, 1);
  EXPECT_FALSE(trace->eventMarks.info[4].source);
}

}  // namespace
}  // namespace overlapse::test
