#include <gmock/gmock.h>

#include "core/trace/trace.h"
#include "tests/support/trace_builder.h"

namespace overlapse::test {
namespace {

using testing::ElementsAre;
using testing::Pair;
using testing::SizeIs;

/// All times are in microseconds.
class Flames : public testing::Test {
protected:
  using Times = std::vector<std::pair<std::int64_t, std::int64_t>>;

  /// A frame without a line is an operator.
  StackId in(std::initializer_list<std::pair<const char*, std::uint32_t>> frames, Owner owner = Owner::User) {
    StackId stack = StackId::None;
    for (const auto& [function, line] : frames) {
      stack =
          records().stacks.push(stack, line == 0 ? Frame{.kind = FrameKind::Operator, .function = function}
                                                 : Frame{FrameKind::Python, owner, function, "net.py", line});
    }
    return stack;
  }

  StackId native(StackId caller, const char* function, const char* binary) {
    return records().stacks.push(caller, Frame{.function = function, .binary = binary});
  }

  /// It takes 10, and the next begins after 100.
  void launch(StackId stack) {
    builder_.call("cudaLaunchKernel", now_ * 1000, (now_ + 10) * 1000);
    records().calls.info.back().stack = native(stack, "cudaLaunchKernel", "libcudart.so");
    now_ += 100;
  }

  void wait(std::int64_t time) { now_ += time; }

  void sample(std::int64_t start, std::int64_t end, StackId stack, bool isSeenAtEnd = false) {
    records().samples.add(kAt(start * 1000, end * 1000), {.stack = stack, .isSeenAtEnd = isSeenAtEnd});
  }

  [[nodiscard]] Times timesOf(std::string_view name, SpanKind kind = SpanKind::Frame,
                              ThreadState state = ThreadState::Running) const {
    const auto trace = builder_.build();
    const Spans<FrameSpan>& spans = trace->frameSpans(kind);
    Times times;
    for (Row row = 0; row < spans.size(); ++row) {
      if (trace->names[spans.info[row].name] != name || spans.info[row].state != state) continue;
      times.emplace_back((spans.start[row] - TraceBuilder::kEpoch).count() / 1000,
                         (spans.end[row] - TraceBuilder::kEpoch).count() / 1000);
    }
    return times;
  }

  Records& records() { return builder_.records(); }

private:
  TraceBuilder builder_;
  std::int64_t now_ = 0;
};

TEST_F(Flames, AnEarlierSampleInTheCallerDoesNotBreakAFrame) {
  launch(in({{"main", 1}}));
  sample(50, 1000, in({{"main", 2}}));
  for (const std::uint32_t line : {7U, 8U, 9U}) launch(in({{"main", 2}, {"mlp", line}}));
  EXPECT_THAT(timesOf("mlp"), ElementsAre(Pair(100, 310)));
}

TEST_F(Flames, NorDoesASampleThatLostItsCallers) {
  launch(in({{"main", 1}}));
  sample(0, 2000, in({{"main", 2}}));
  sample(2000, 3000, in({{"named_modules", 9}}, Owner::Platform));
  sample(3000, 5000, in({{"main", 3}}));
  EXPECT_THAT(timesOf("main"), ElementsAre(Pair(0, 5000)));
}

TEST_F(Flames, EightLayersFromOneLineAreEight) {
  for (int layer = 0; layer < 8; ++layer) {
    launch(in({{"Net.forward", 3}, {"Block.forward", 7}, {"aten::layer_norm", 0}}));
    launch(in({{"Net.forward", 3}, {"Block.forward", 8}, {"Mlp.forward", 20}, {"aten::mm", 0}}));
  }
  for (int layer = 0; layer < 3; ++layer) {
    launch(in({{"Net.forward", 4}, {"Sequential.forward", 30}, {"Linear.forward", 40}, {"aten::addmm", 0}}));
  }
  EXPECT_THAT(timesOf("Block.forward"), testing::AllOf(SizeIs(8), testing::Contains(Pair(200, 310))));
  EXPECT_THAT(timesOf("Linear.forward"), SizeIs(3));
  EXPECT_THAT(timesOf("Sequential.forward"), SizeIs(1));
  EXPECT_THAT(timesOf("Net.forward"), SizeIs(1));
}

TEST_F(Flames, AFunctionWithALoopInItIsOneCall) {
  for (int step = 0; step < 4; ++step) {
    launch(in({{"train", 1}, {"Rnn.forward", 7}, {"aten::mm", 0}}));
    launch(in({{"train", 1}, {"Rnn.forward", 8}, {"aten::tanh", 0}}));
  }
  launch(in({{"train", 1}, {"Rnn.forward", 9}, {"aten::cat", 0}}));
  for (int step = 0; step < 8; ++step) launch(in({{"train", 2 + static_cast<std::uint32_t>(step % 2)}}));
  EXPECT_THAT(timesOf("Rnn.forward"), SizeIs(1));
  EXPECT_THAT(timesOf("train"), SizeIs(1));
}

TEST_F(Flames, ALongCallShowsWhereItEntersItsLibrary) {
  launch(in({{"main", 1}}));
  StackId stack = native(native(in({{"main", 2}}), "ffi_call", "libffi.so.8"), "solve", "libmesh.so");
  stack = native(native(stack, "refine", "libmesh.so"), "memcpy", "libc.so.6");
  sample(5000, 9000, stack);
  EXPECT_THAT(timesOf("solve"), ElementsAre(Pair(5000, 9000)));
  EXPECT_THAT(timesOf("refine"), testing::IsEmpty());
}

TEST_F(Flames, ASampleThatWasSeenAtItsEndFillsOnlyTheTimeBetweenItsCalls) {
  wait(1000);
  launch(in({{"main", 1}}));
  wait(4900);
  launch(in({{"main", 3}}));
  sample(0, 4000, in({{"main", 2}, {"sort", 7}}), true);
  sample(4000, 8000, in({{"main", 4}, {"print", 9}}), true);
  EXPECT_THAT(timesOf("sort"), ElementsAre(Pair(1010, 6000)));
  EXPECT_THAT(timesOf("print"), ElementsAre(Pair(6010, 8000)));
}

TEST_F(Flames, TheRowOfSitesShowsWhenTheThreadHadNoCore) {
  launch(in({{"main", 1}}));
  sample(10, 9000, in({{"main", 2}}));
  records().coreWaits.add(kAt(3'000'000, 7'000'000), {.state = ThreadState::Throttled});
  EXPECT_THAT(timesOf("main:2", SpanKind::Site), ElementsAre(Pair(10, 3000), Pair(7000, 9000)));
  EXPECT_THAT(timesOf("main:2", SpanKind::Site, ThreadState::Throttled), ElementsAre(Pair(3000, 7000)));
}

}  // namespace
}  // namespace overlapse::test
