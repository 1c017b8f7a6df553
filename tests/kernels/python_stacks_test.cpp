#include "core/trace/names/labels.h"
#include "kernels/tracer/stacks/python_layout.h"
#include "tests/kernels/recording_with_double.h"

namespace overlapse::test {
namespace {

using namespace std::chrono_literals;

/// Where ./dev test puts that release.
fs::path pythonOf(const std::string& release) {
  return release == "system" ? "/usr/bin/python3"
                             : fs::path(variable("OVERLAPSE_PYTHONS")) / release / "bin/python3";
}

class PythonStacks : public testing::TestWithParam<std::string> {
protected:
  void SetUp() override {
    if (!fs::exists(pythonOf(GetParam()))) GTEST_SKIP() << "This Python is not installed.";
  }

  const Trace& record(const std::string& mode, int status = 0) {
    const Recording recording =
        recordWithDouble({{pythonOf(GetParam()), {"subject.py", mode}, {}, fixture("python")}});
    EXPECT_EQ(recording.ending.kind, Ending::Kind::Exited);
    EXPECT_EQ(recording.ending.code, status);
    trace_ = recording.capture.value().runs.at(0).trace;
    return *trace_;
  }

  [[nodiscard]] std::string lineOf(StackId stack) const {
    return sourceOfSite(*trace_, stack, fixture("python"));
  }
  [[nodiscard]] const Frame& siteOf(StackId stack) const {
    return trace_->stacks[trace_->sites.of(stack).line];
  }

  /// The state that the main thread was in longest, on the line with that text.
  [[nodiscard]] ThreadState stateOn(std::string_view text) const {
    std::map<ThreadState, Nanos> times;
    for (Row row = 0; row < trace_->samples.size(); ++row) {
      const HostSample& sample = trace_->samples.info[row];
      if (threadLabel(*trace_, sample.thread) == "main" && lineOf(sample.stack) == text) {
        times[sample.state] += trace_->samples.time(row).length();
      }
    }
    if (times.empty()) throw std::runtime_error("No sample has " + std::string(text));
    return std::ranges::max_element(times, {}, [](const auto& entry) { return entry.second; })->first;
  }

private:
  std::shared_ptr<const Trace> trace_;
};

TEST_P(PythonStacks, EachCallHasItsOwnLineEveryTime) {
  const Trace& trace = record("lines");
  for (const std::string kernel :
       {"first", "second", "in a generator", "in a method", "in other letters", "in a handler"}) {
    std::set<std::string> lines;
    for (const StackId stack : stacksOfKernel(trace, kernel)) lines.insert(lineOf(stack));
    EXPECT_THAT(lines, testing::ElementsAre("launch(b\"" + kernel + "\")"));
  }
  EXPECT_EQ(siteOf(stacksOfKernel(trace, "in other letters").at(0)).function, "größe_μ");
  EXPECT_THAT(siteOf(stacksOfKernel(trace, "in a method").at(0)).function, testing::EndsWith("forward"));
  EXPECT_EQ(siteOf(stacksOfKernel(trace, "first").at(0)).file, "subject.py");
  const std::vector<StackId> deep = trace.stacks.pathTo(stacksOfKernel(trace, "deep").at(0));
  EXPECT_EQ(std::ranges::count(deep, "recurse", [&](StackId level) { return trace.stacks[level].function; }),
            301);
  EXPECT_EQ(trace.stacks[deep.front()].function, "<module>");
  EXPECT_EQ(trace.stacks[deep.back()].kind, FrameKind::Native);
}

TEST_P(PythonStacks, CodeThatTakesTheAddressOfFreedCodeIsNotTakenForIt) {
  std::uint32_t i = 0;
  for (const StackId stack : stacksOfKernel(record("generated"), "generated")) {
    ASSERT_EQ(siteOf(stack).line, (3 * ++i) + 1);
  }
  EXPECT_EQ(i, 199);
}

TEST_P(PythonStacks, SamplesTellWhatAThreadDoes) {
  const Trace& trace = record("states");
  EXPECT_EQ(stateOn("sum(range(20_000))"), ThreadState::Running);
  EXPECT_EQ(stateOn("gc.collect()"), ThreadState::Collecting);
  EXPECT_EQ(stateOn("event.wait()"), ThreadState::Waiting);
  if (fs::exists("/proc/self/syscall")) {
    EXPECT_EQ(stateOn("time.sleep(0.2)"), ThreadState::Sleeping);
    EXPECT_EQ(stateOn("os.read(reading, 1)"), ThreadState::InIo);
  }
  std::map<std::string, Nanos> byHolder;
  for (Row row = 0; row < trace.samples.size(); ++row) {
    if (const auto holder = trace.samples.info[row].gilHolder) {
      byHolder[threadLabel(trace, *holder)] += trace.samples.time(row).length();
    }
  }
  EXPECT_THAT(byHolder, testing::Contains(testing::Pair(testing::AnyOf(testing::HasSubstr("hold_the_gil"),
                                                                       testing::StartsWith("Thread-")),
                                                        testing::Gt(10ms))));
}

TEST_P(PythonStacks, ALongCallIntoALibraryHasItsNativeFrames) {
  if (!fs::exists("/proc/self/syscall")) GTEST_SKIP() << "This system has no safe timer.";
  const Trace& trace = record("long_call");
  Nanos onLine{};
  Nanos named{};
  for (Row row = 0; row < trace.samples.size(); ++row) {
    const std::vector<StackId> path = trace.stacks.pathTo(trace.samples.info[row].stack);
    const auto has = [&](std::string_view function) {
      return std::ranges::count(path, function, [&](StackId level) { return trace.stacks[level].function; }) >
             0;
    };
    if (has("long_call")) onLine += trace.samples.time(row).length();
    if (has("long_call") && has("computeFor")) named += trace.samples.time(row).length();
  }
  EXPECT_GT(2 * named, onLine);
}

TEST_P(PythonStacks, TheLineOfALibraryIsFoundHereAndStoredOnlyOnRequest) {
  for (const bool stores : {false, true}) {
    const Recording recording = recordWithDouble(
        {.command = {pythonOf(GetParam()), {"subject.py", "in_a_library"}, {}, fixture("python")},
         .storesSources = stores});
    const Trace& trace = *recording.capture.value().runs.at(0).trace;
    const std::vector<StackId> path = trace.stacks.pathTo(stacksOfKernel(trace, "called back").at(0));
    const auto found =
        std::ranges::find(path, "sched.py", [&](StackId level) { return trace.stacks[level].file; });
    const Frame& frame = trace.stacks[path.at(static_cast<std::size_t>(found - path.begin()))];
    EXPECT_EQ(SourceFinder(fixture("python")).lineOf(trace, frame), "action(*argument, **kwargs)");
    EXPECT_EQ(SourceFinder().lineOf(trace, frame), stores ? "action(*argument, **kwargs)" : "");
    EXPECT_THAT(trace.sources.at("sched.py").text.value_or(""),
                testing::Not(testing::HasSubstr("class scheduler")));
  }
}

TEST_P(PythonStacks, ASampleInAGeneratorKeepsItsCallers) {
  const Trace& trace = record("yielding");
  EXPECT_GT(trace.samples.size(), 0);
  for (const HostSample& sample : trace.samples.info) {
    if (sample.stack == StackId::None) continue;
    EXPECT_NE(trace.stacks[trace.stacks.pathTo(sample.stack).front()].function, "nested");
  }
}

TEST_P(PythonStacks, TheProgramDoesNotNotice) {
  EXPECT_GE(stacksOfKernel(record("churn", 7), "deep").size(), 320);
}

INSTANTIATE_TEST_SUITE_P(Release, PythonStacks,
                         testing::Values("system", "3.9", "3.10", "3.11", "3.12", "3.13", "3.14", "3.15"),
                         [](const auto& release) {
                           return release.index == 0 ? release.param : "3_" + release.param.substr(2);
                         });

TEST(UnknownPython, GetsANoteAndNativeStacks) {
  const fs::path python = pythonOf("3.8");
  if (!fs::exists(python)) GTEST_SKIP() << "Python 3.8 is not installed.";
  const Recording recording = recordWithDouble({{python, {"subject.py", "lines"}, {}, fixture("python")}});
  EXPECT_TRUE(recording.ending.succeeded());
  const Trace& trace = *recording.capture->runs.at(0).trace;
  EXPECT_THAT(recording.capture->notes,
              testing::ElementsAre(testing::Field(&Note::text, testing::HasSubstr("and this is 3.8."))));
  EXPECT_EQ(std::ranges::count(trace.stacks.frames(), FrameKind::Python, &Frame::kind), 0);
  EXPECT_NE(trace.stackOf(0), StackId::None);
}

TEST(UnknownPython, HasNoLayout) {
  for (const char* version :
       {"2.7.18 (default)", "3.16.0 (main)", "3.12.0b1 (main)", "3.13.1 (no table at that address)", ""}) {
    EXPECT_FALSE(tracer::layoutOfPython(version, 0)) << version;
  }
  const std::array<std::uint64_t, 3> freeThreaded{0x7970'6775'6265'6478, 0, 1};
  EXPECT_FALSE(
      tracer::layoutOfPython("3.13.1 (main)", reinterpret_cast<tracer::Address>(freeThreaded.data())));
  EXPECT_TRUE(tracer::layoutOfPython("3.12.0rc1+ (main, built by a bot)", 0));
}

}  // namespace
}  // namespace overlapse::test
