#include <gmock/gmock.h>

#include "core/explain/explanation.h"
#include "tests/core/explain/program.h"

// Host functions, values, and the events of contexts and graphs, where the file says what they were about.
namespace overlapse::test {
namespace {

class MarkedProgram : public Program {
public:
  MarkedProgram& mark(std::string_view name, SyncKind kind, std::uint32_t stream,
                      std::uint64_t recording = 0) {
    call(name, 1);
    builder().sync(kind, stream, recording);
    if (recording == 0) records().syncs.back().recording.reset();
    return *this;
  }

  /// Launches into the stream 1 a graph of four nodes in a row: a kernel, the record 2, a wait for the record
  /// 1, and a kernel. The kernels run from 30 to 2,000 and from 4,002 to 4,500.
  void launchGraphWithEvents(bool whole) {
    call("cudaGraphLaunch");
    const Correlation launch = records().calls.info.back().correlation;
    const auto addNode = [&](std::uint64_t id, std::int64_t start, std::int64_t end) {
      kernel(1, start, end).records().operations.info.back().correlation = launch;
      records().shapes[records().operations.info.back().shape].graphNode = id;
    };
    if (whole) {
      builder().graph(1, 30 * kUs, 4500 * kUs);
    } else {
      addNode(10, 30, 2000);
      addNode(13, 4002, 4500);
    }
    const StreamId stream = records().operations.info.back().stream;
    records().syncs.push_back({SyncKind::EventRecord, 100, launch, stream, 2, 2, 11});
    records().syncs.push_back({SyncKind::StreamWaitEvent, 100, launch, stream, 1, 1, 12});
    for (std::uint64_t id = 10; id < 14; ++id) {
      records().graphNodes.push_back({100, id});
      if (id > 10) records().graphEdges.push_back({100, id - 1, id});
    }
  }

  /// Of the operation that started then: the cause and the confidence of its longest wait, and when what it
  /// waited for began.
  [[nodiscard]] std::string waitOf(std::int64_t start) const {
    const Explanation explanation = explained();
    const Trace& trace = *explanation.part->trace;
    // The graph gives back the trace, whatever edges it has.
    EXPECT_LT(abs(explanation.simulated - explanation.part->window.length()), Nanos(100));
    std::optional<Wait> longest;
    for (const auto& [track, waits] : explanation.waits) {
      for (const Wait& wait : waits) {
        const bool isOwn = trace.operations.start[wait.operation] == kAt(start * kUs, 0).start;
        if (isOwn && (!longest || wait.time.length() > longest->time.length())) longest = wait;
      }
    }
    if (!longest) return "none";
    const std::string cause = fmt::format("{}, {}", spell(longest->cause), spell(longest->confidence));
    return longest->blocker().row == kNoRow
               ? cause
               : fmt::format("{}, for {}", cause,
                             (trace.timeOf(longest->blocker()).start - TraceBuilder::kEpoch).count() / kUs);
  }

  /// When each mark of the stream lies.
  [[nodiscard]] std::vector<std::int64_t> marksOf(std::uint32_t stream) {
    const auto trace = builder().build();
    std::vector<std::int64_t> times;
    for (Row row = 0; row < trace->eventMarks.size(); ++row) {
      if (trace->streams[trace->eventMarks.info[row].stream].id != stream) continue;
      times.push_back((trace->eventMarks.start[row] - TraceBuilder::kEpoch).count() / kUs);
    }
    return times;
  }
};

TEST_F(MarkedProgram, AHostFunctionHoldsUpOnlyItsOwnStream) {
  launch(1, 8, 100).launch(2, 13, 100);
  mark("cudaLaunchHostFunc", SyncKind::HostFunction, 1).launch(1, 3000, 3100).launch(2, 5000, 5100);
  EXPECT_EQ(waitOf(3000), "host-function, observed, for 10");
  EXPECT_EQ(waitOf(5000), "unexplained, inferred");
  records().syncs.clear();
  EXPECT_EQ(waitOf(3000), "host-function, inferred, for 10");
}

TEST_F(MarkedProgram, AHostFunctionHoldsUpAStreamThatWaitsForAnEventBehindIt) {
  launch(1, 8, 100);
  mark("cudaLaunchHostFunc", SyncKind::HostFunction, 1).event(SyncKind::EventRecord, 1);
  mark("cudaStreamAddCallback", SyncKind::HostFunction, 3)
      .event(SyncKind::StreamWaitEvent, 2)
      .launch(2, 3000, 3100);
  EXPECT_EQ(waitOf(3000), "host-function, observed, for 5");
}

TEST_F(MarkedProgram, AHostFunctionThatTheHostHasWaitedForOrOnlyCapturedHoldsNothing) {
  launch(1, 8, 100);
  mark("cudaLaunchHostFunc", SyncKind::HostFunction, 1).call("cudaDeviceSynchronize", 200);
  mark("cudaLaunchHostFunc", SyncKind::Captured, 1).launch(1, 3000, 3100);
  records().syncs.back().stream.reset();
  EXPECT_EQ(waitOf(3000), "unexplained, inferred");
}

TEST_F(MarkedProgram, AWaitForAValueIsForItsWriteAndNotForWhatEndedLast) {
  launch(1, 8, 2000).launch(3, 13, 2001);
  mark("cuStreamWriteValue32", SyncKind::ValueWrite, 1, 1)
      .mark("cuStreamWaitValue32", SyncKind::ValueWait, 2, 1);
  launch(2, 2003, 4000);
  EXPECT_EQ(waitOf(2003), "event-wait, observed, for 8");
  EXPECT_THAT(explained().findings.at(0).summary, testing::HasSubstr("a value that was written after"));
  EXPECT_NEAR(gainOf(Remedy::NarrowEventWait), 1980, 20);
}

TEST_F(MarkedProgram, AWaitForAValueCanBeIssuedBeforeItsWrite) {
  mark("cuStreamWaitValue32", SyncKind::ValueWait, 2, 1).launch(1, 9, 2000);
  mark("cuStreamBatchMemOp", SyncKind::ValueWrite, 1, 1).launch(2, 2003, 4000);
  EXPECT_EQ(waitOf(2003), "event-wait, observed, for 9");
  EXPECT_THAT(marksOf(2), testing::ElementsAre(2000));
}

TEST_F(MarkedProgram, WorkThatIsIssuedBeforeTheWriteWaitsForTheCall) {
  launch(2, 8, 20);
  mark("cuStreamWaitValue32", SyncKind::ValueWait, 2, 1).launch(2, 2003, 4000).launch(1, 20, 2000);
  mark("cuStreamWriteValue32", SyncKind::ValueWrite, 1, 1);
  EXPECT_EQ(waitOf(2003), "event-wait, observed, for 5");
}

TEST_F(MarkedProgram, APrimaryContextIncludesItsGreenOnesAndNotTheOtherWayRound) {
  launch(1, 8, 1000).launch(2, 13, 2000);
  mark("cuCtxRecordEvent", SyncKind::ContextRecord, 1, 1)
      .mark("cuGreenCtxWaitEvent", SyncKind::ContextWait, 3, 1);
  launch(3, 2002, 3000).launch(1, 1001, 6000);
  mark("cuGreenCtxRecordEvent", SyncKind::ContextRecord, 3, 2)
      .mark("cuCtxWaitEvent", SyncKind::ContextWait, 1, 2);
  launch(4, 3002, 7000);
  Stream& green = records().streams[StreamId{2}];
  std::tie(green.context, green.sms) = std::pair(9U, 4U);
  EXPECT_EQ(waitOf(2002), "event-wait, observed, for 13");
  EXPECT_EQ(waitOf(3002), "event-wait, observed, for 2002");
  EXPECT_THAT(marksOf(4), testing::ElementsAre(3000));
}

TEST_F(MarkedProgram, AGraphRecordsAndWaitsAtItsNodes) {
  launch(3, 8, 4000).event(SyncKind::EventRecord, 3);
  launchGraphWithEvents(false);
  mark("cudaStreamWaitEvent", SyncKind::StreamWaitEvent, 2, 2).launch(2, 2002, 2500);
  EXPECT_EQ(waitOf(2002), "event-wait, observed, for 30");
  EXPECT_EQ(waitOf(4002), "event-wait, observed, for 8");
  EXPECT_THAT(marksOf(1), testing::ElementsAre(2000, 4000));
}

TEST_F(MarkedProgram, WhenAWholeGraphRecordedIsNotKnown) {
  launch(3, 8, 4000).event(SyncKind::EventRecord, 3);
  launchGraphWithEvents(true);
  mark("cudaStreamWaitEvent", SyncKind::StreamWaitEvent, 2, 2).launch(2, 4502, 5000);
  EXPECT_EQ(waitOf(4502), "event-wait, inferred, for 30");
}

TEST_F(MarkedProgram, AStreamWaitsForTheGraphsThatItsGraphLaunches) {
  call("cudaGraphLaunch")
      .builder()
      .graph(1, 10 * kUs, 20 * kUs)
      .graph(0, 17 * kUs, 2000 * kUs)
      .graph(0, 2000 * kUs, 3000 * kUs);
  launch(1, 3001, 3500, 8000);
  builder().graph(0, 9000 * kUs, 9100 * kUs);
  EXPECT_EQ(waitOf(3001), "none");
  const auto trace = builder().build();
  EXPECT_EQ(trace->linkedTo({SpanKind::Call, 0}, 9).size(), 3);
  EXPECT_EQ(std::ranges::count(trace->issuingCall, kNoRow), 1);
}

TEST_F(MarkedProgram, AnUnmapIsAFreeThatWaitsOnlyWhereItIsSeenTo) {
  launch(1, 8, 3000).call("cuMemUnmap", 3010).launch(2, 3023, 6000);
  EXPECT_EQ(waitOf(3023), "implicit-sync, inferred, for 5");
  EXPECT_GT(gainOf(Remedy::ReuseMemory), 2900);
}

TEST_F(MarkedProgram, BatchesAreNotToldToBeBatched) {
  for (int i = 0; i < 20; ++i) call("cudaMemcpyBatchAsync", 20).copy(1, now() + 2, now() + 7);
  EXPECT_GE(gainOf(Remedy::BatchCopies), 0);
  for (const Operation& copy : records().operations.info) records().shapes[copy.shape].copies = 32;
  EXPECT_EQ(gainOf(Remedy::BatchCopies), -1);
}

TEST_F(MarkedProgram, AFindingIsInTheProgramsRangeAndNotInALibrarys) {
  launch(1, 8, 2000).call("cudaDeviceSynchronize", 2000).launch(2, 2013, 4000);
  builder().range("outer", 0, 5000 * kUs).range("solve", 1, 4000 * kUs).range("reduce", 2, 3000 * kUs);
  const auto rangeWith = [&](std::array<const char*, 3> domains) {
    for (Row row = 0; row < 3; ++row) {
      records().ranges.info[row].domain =
          domains.at(row) == nullptr ? NameId::None : records().names.intern(domains.at(row));
    }
    return records().names[explained().findings.at(0).range.value()];
  };
  EXPECT_EQ(rangeWith({}), "reduce");
  EXPECT_EQ(rangeWith({"framework", nullptr, "library"}), "solve");
  EXPECT_EQ(rangeWith({"program", "program", "library"}), "solve");
}

}  // namespace
}  // namespace overlapse::test
