#include "core/statistics/loops.h"

#include <fmt/core.h>

#include "core/output/findings_output.h"
#include "core/output/stats_output.h"
#include "tests/support/environment.h"
#include "tests/support/properties.h"
#include "tests/support/trace_builder.h"

namespace overlapse::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

Frame inScript(const char* function, std::uint32_t line) {
  return {FrameKind::Python, Owner::User, function, "train.py", line};
}

Frame inTorch(const char* function, std::uint32_t line) {
  return {FrameKind::Python, Owner::Platform, function, "torch/nn/modules.py", line};
}

/// A program whose operations take 1 ms each, and follow each other.
class Script {
public:
  using Stack = std::vector<Frame>;

  void launch(const Stack& stack, std::string_view kernel = "kernel", std::uint32_t thread = 1) {
    issue(stack, thread).kernel(1, now_ + 10, now_ + kEach, kernel);
    now_ += kEach;
  }

  void upload(const Stack& stack) {
    issue(stack, 1).copy(1, now_ + 10, now_ + kEach);
    now_ += kEach;
  }

  /// Five operations: an upload, two layers, and a backward pass of which a second thread launches half.
  void train(Stack stack) {
    const auto on = [&](std::uint32_t line) {
      stack.push_back(inScript("train", line));
      return std::exchange(stack, Stack(stack.begin(), stack.end() - 1));
    };
    upload(on(10));
    launch(on(11), "gemm");
    launch(on(12), "relu");
    launch(on(13), "fill");
    launch(on(13), "gemm", 2);
  }

  TraceBuilder& issue(const Stack& stack, std::uint32_t thread) {
    Records& records = builder_.call("cudaLaunchKernel", now_, now_ + 5, thread).records();
    StackId id = StackId::None;
    for (const Frame& frame : stack) id = records.stacks.push(id, frame);
    records.calls.info.back().stack = id;
    return builder_;
  }

  void wait(Nanos time) { now_ += time.count(); }
  [[nodiscard]] std::int64_t now() const { return now_; }
  [[nodiscard]] TraceBuilder& builder() { return builder_; }
  [[nodiscard]] Analysis analysis() const { return Analysis(builder_.capture()); }
  /// The source, the number of all steps, and the median one.
  [[nodiscard]] std::tuple<std::string_view, std::size_t, Nanos> steps() const {
    const Steps found = analysis().steps().value();
    return {spell(found.source), found.all.size(), found.spread.median};
  }

private:
  static constexpr std::int64_t kEach = 1'000'000;

  TraceBuilder builder_;
  std::int64_t now_ = 0;
};

TEST(Loops, APassIsAStepEvenIfItLaunchesOneKernelFromEachLine) {
  Script script;
  for (int i = 0; i < 10; ++i) {
    for (const std::uint32_t line : {5U, 6U, 7U}) script.launch({inScript("<module>", line)});
  }
  EXPECT_EQ(script.steps(), std::tuple("loop", 9, 3ms));
}

TEST(Loops, APassCanEndWhereTheNextBegins) {
  Script script;
  for (int i = 0; i < 10; ++i) {
    for (const char* function : {"matmul", "relu", "matmul"}) {
      script.launch({inScript("<module>", 5), inTorch(function, 1)}, function);
    }
  }
  const Steps steps = script.analysis().steps().value();
  EXPECT_EQ(std::tuple(steps.all.size(), steps.all.front().length(), steps.spread.most),
            std::tuple(9, 3ms, 3ms));
}

TEST(Loops, AreNamedByTheirHeaderWhereTheSourceIsAtHand) {
  Script script;
  for (int i = 0; i < 10; ++i) {
    for (const std::uint32_t line : {3U, 4U}) {
      script.launch({inScript("<module>", 9), inScript("step", line)});
    }
  }
  EXPECT_THAT(findingsText(script.analysis()), HasSubstr("by the loop through train.py:3)"));
  script.builder().records().sources["train.py"] = {1,
                                                    "def step():\n"
                                                    "    for layer in layers:\n"
                                                    "        x = layer(x)\n"
                                                    "    x.sum()\n"
                                                    "\n"
                                                    "for batch in loader:\n"
                                                    "# while waiting\n"
                                                    "    with amp():\n"
                                                    "        step()\n"};
  EXPECT_THAT(findingsText(script.analysis()), HasSubstr("by the loop at train.py:6)"));
  EXPECT_EQ(stepsJson(script.analysis())["loop"], Json({{"file", "train.py"},
                                                        {"line", 6},
                                                        {"function", "<module>"},
                                                        {"is_header", true},
                                                        {"library_function", nullptr}}));
}

TEST(Loops, OfAFrameworkAreNamedByTheLineThatItCalls) {
  Script script;
  for (int i = 0; i < 10; ++i) {
    for (const std::uint32_t line : {3U, 4U}) script.launch({inTorch("run", line), inScript("handle", 7)});
  }
  EXPECT_THAT(findingsText(script.analysis()), HasSubstr("by the loop through train.py:7)"));
}

TEST(Loops, TheStepIsTheBatchWhateverLiesAroundIt) {
  checkProperty(
      [] {
        const auto epochs = anyOf(1, 8);
        const auto batches = anyOf(12, 30);
        const auto logEvery = anyOf(2, 40);
        const auto warmUps = anyOf(0, 5);
        Script script;
        for (int i = 0; i < 50; ++i) script.upload({inScript("<module>", 20)});
        for (std::int64_t i = 0; i < warmUps; ++i) script.train({inScript("<module>", 22)});
        for (std::int64_t epoch = 0; epoch < epochs; ++epoch) {
          for (std::int64_t batch = 0; batch < batches; ++batch) {
            script.train({inScript("<module>", 30), inScript("epoch", 16)});
            if ((batch + 1) % logEvery == 0) {
              script.launch({inScript("<module>", 30), inScript("epoch", 18)}, "mean");
            }
          }
          for (int i = 0; i < 6; ++i) script.launch({inScript("<module>", 31)}, "gemm");
        }
        const Steps steps = script.analysis().steps().value();
        RC_ASSERT(std::ssize(steps.all) == (epochs * batches) - 1);
        RC_ASSERT(steps.spread.least == 5ms);
      },
      40);
}

TEST(Loops, AnEvaluationNeitherBendsTheStepNorVanishes) {
  checkProperty(
      [] {
        const auto every = anyOf(4, 12);
        const auto rounds = anyOf(2, 7);
        const auto batches = anyOf(4, 30);
        // Both loops can be in one function.
        const bool ownFunction = anyOf(0, 2) > 0;
        const auto at = [&](std::uint32_t line) {
          return ownFunction ? Script::Stack{inScript("train", 15), inScript("evaluate", line)}
                             : Script::Stack{inScript("train", line)};
        };
        Script script;
        for (std::int64_t step = 1; step <= (every * rounds) + 3; ++step) {
          script.train({});
          for (std::int64_t i = 0; step % every == 0 && i < batches; ++i) {
            script.upload(at(20));
            script.launch(at(21), "gemm");
          }
        }
        const Analysis analysis = script.analysis();
        RC_ASSERT(analysis.loops().size() == 2U);
        const Steps& training = analysis.loops()[0];
        const Steps& evaluation = analysis.loops()[1];
        RC_ASSERT(std::ssize(training.all) == (every * rounds) + 2);
        RC_ASSERT(training.spread.least == 5ms);
        RC_ASSERT(training.spread.most == 5ms);
        RC_ASSERT(std::ssize(evaluation.all) == (batches * rounds) - 1);
        RC_ASSERT(evaluation.spread.least == 2ms);
        RC_ASSERT(evaluation.spread.most == 2ms);
      },
      40);
}

TEST(Loops, AnEvaluationBetweenMarkedStepsIsLeftOutOfThem) {
  Script script;
  for (int step = 1; step <= 20; ++step) {
    const std::int64_t start = script.now();
    script.train({});
    script.builder().range("step", start, script.now() - 1);
    for (int i = 0; step % 8 == 0 && i < 10; ++i) script.launch({inScript("evaluate", 20)}, "gemm");
  }
  EXPECT_EQ(script.steps(), std::tuple("range", 19, 5ms));
  EXPECT_EQ(script.analysis().steps()->spread.most, 5ms);
  EXPECT_EQ(script.analysis().loops().size(), 2U);
}

TEST(Loops, WhoseStepsARangeMarksWithoutHoldingThemAreNoOtherLoop) {
  Script script;
  for (int step = 0; step < 10; ++step) {
    script.builder().range("next batch", script.now(), script.now() + 900'000);
    script.wait(1ms);
    script.train({});
  }
  EXPECT_EQ(script.steps(), std::tuple("range", 8, 6ms));
  EXPECT_EQ(script.analysis().loops().size(), 1U);
}

TEST(Loops, ThatWarmUpOrRunInEachStepAreNoLoopsOfTheirOwn) {
  Script script;
  script.builder().call("cudaMalloc", 0, 5);
  script.wait(100ms);
  for (int i = 0; i < 8; ++i) script.train({inScript("<module>", 2)});
  for (int i = 0; i < 30; ++i) script.train({inScript("<module>", 4)});
  EXPECT_EQ(script.analysis().loops().size(), 1U);
  EXPECT_THAT(findingsText(script.analysis()),
              HasSubstr("Before it: 101 ms of start-up and 39.0 ms of first-time work."));

  Script averaging;
  for (int i = 0; i < 30; ++i) {
    averaging.train({inScript("<module>", 4)});
    for (int tensor = 0; tensor < 5; ++tensor) averaging.launch({inScript("<module>", 6)}, "lerp");
  }
  EXPECT_EQ(averaging.analysis().loops().size(), 1U);
  EXPECT_EQ(averaging.analysis().steps()->spread.median, 10ms);
}

TEST(Loops, NothingInTheMiddleOfARunIsStartUp) {
  Script script;
  script.launch({inScript("<module>", 2)}, "solve");
  for (int i = 0; i < 30; ++i) script.train({inScript("<module>", 4)});
  const Phases phases = script.analysis().phases().value();
  EXPECT_EQ(phases.startUp, 0ms);
  EXPECT_NEAR(ratio(phases.otherWork, 1ms), 1, 0.001);
}

TEST(Loops, AStepIsDividedByItsRangesOrElseByItsLines) {
  for (const bool marked : {false, true}) {
    Script script;
    for (int i = 0; i < 10; ++i) {
      for (const auto& [name, line, kernels] : {std::tuple("predict", 5U, 3), std::tuple("correct", 6U, 2)}) {
        const std::int64_t start = script.now();
        for (int k = 0; k < kernels; ++k) {
          script.launch({inScript("main", 9), inScript("advance", line), inScript("helper", 1)});
        }
        if (marked) script.builder().range(name, start, script.now());
      }
    }
    const Json parts = phasesJson(script.analysis())["step_parts"];
    EXPECT_EQ(parts.at(0)["name"], marked ? "predict" : "train.py:5");
    EXPECT_EQ(parts.at(1)["name"], marked ? "correct" : "train.py:6");
    EXPECT_EQ(parts.at(0)["gpu_ns"], 3 * 999'990);
    EXPECT_EQ(parts.at(1)["gpu_ns"], 2 * 999'990);
  }
}

TEST(Loops, TheLayersOfAModelAreNoSteps) {
  Script script;
  for (int i = 0; i < 8; ++i) {
    for (int layer = 0; layer < 6; ++layer) {
      for (std::uint32_t line = 100; line < 120; ++line) {
        script.launch(
            {inScript("<module>", 5), inTorch("Encoder.forward", 50), inTorch("Block.forward", line)});
      }
    }
    script.launch({inScript("<module>", 6)}, "mean");
  }
  EXPECT_EQ(script.steps(), std::tuple("loop", 7, 121ms));
}

TEST(Loops, AContainerOfLayersIsGuessedByItsKernels) {
  Script script;
  const auto run = [&](const char* layer) {
    script.launch({inScript("<module>", 5), inTorch("Sequential.forward", 50), inTorch(layer, 9)}, layer);
  };
  for (int i = 0; i < 20; ++i) {
    for (const char* layer :
         {"Linear.forward", "ReLU.forward", "Linear.forward", "ReLU.forward", "Linear.forward"}) {
      run(layer);
    }
  }
  EXPECT_EQ(script.steps(), std::tuple("launches", 19, 5ms));
  EXPECT_THAT(findingsText(script.analysis()), HasSubstr("a guess, by the period of the launches"));
}

TEST(Loops, CompilingThatComesBackBelongsToTheSteps) {
  Script script;
  for (std::uint32_t i = 0; i < 40; ++i) {
    const auto generated = [&](std::uint32_t line) {
      return Frame{FrameKind::Python, Owner::User, "call", fmt::format("{}.py", i / 10), line + (i / 10)};
    };
    if (i % 10 == 0) script.wait(1s);
    script.launch({inScript("<module>", 5), generated(200)}, "gemm");
    for (int trial = 0; i % 10 == 0 && trial < 100; ++trial) {
      script.launch({inScript("<module>", 5), generated(210), inTorch("bench", 1)}, "fill");
      script.launch({inScript("<module>", 5), generated(210), inTorch("bench", 2)}, "fused");
    }
    script.launch({inScript("<module>", 5), generated(210)}, "fused");
  }
  EXPECT_EQ(script.steps(), std::tuple("loop", 39, 2ms));
  const Steps steps = script.analysis().steps().value();
  EXPECT_EQ(std::tuple(steps.warmUp, steps.spread.most), std::tuple(1, 1002ms));
}

TEST(Loops, EachReplayOfAGraphIsAStepWithOrWithoutStacks) {
  for (const Script::Stack& stack : {Script::Stack{inScript("<module>", 5)}, Script::Stack()}) {
    Script script;
    // A library autotunes on threads of its own, for longer than the loop runs.
    for (int i = 0; i < 500 && !stack.empty(); ++i) script.launch({}, "trial", 2);
    for (int i = 0; i < 12; ++i) {
      Records& records = script.issue(stack, 1).records();
      for (std::int64_t node = 0; node < 50; ++node) {
        const std::int64_t start = script.now() + 10 + (node * 1000);
        script.builder().kernel(1, start, start + 900, "add");
        records.operations.info.back().correlation = records.calls.info.back().correlation;
      }
      script.wait(1ms);
    }
    EXPECT_EQ(script.steps(), std::tuple(stack.empty() ? "launches" : "loop", 11, 1ms));
  }
}

TEST(Loops, ThatDealOutWorkToStreamsOrHoldLittleOfItAreNoSteps) {
  Script chunks;
  for (std::uint32_t stream = 1; stream <= 8; ++stream) {
    chunks.issue({inScript("main", 5)}, 1).kernel(stream, chunks.now() + 10, chunks.now() + 100'000);
    chunks.wait(1us);
  }
  EXPECT_FALSE(chunks.analysis().steps());

  Script checked;
  checked.issue({inScript("main", 5)}, 1).kernel(1, 10, 1'000'000'000, "solve");
  checked.wait(1s);
  for (int i = 0; i < 10; ++i) checked.launch({inScript("main", 7)}, "check");
  EXPECT_FALSE(checked.analysis().steps());
}

}  // namespace
}  // namespace overlapse::test
