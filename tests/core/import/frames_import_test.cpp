#include "tests/core/import/import_test.h"
#include "tests/core/import/nsys_sample.h"

namespace overlapse::test {
namespace {

using testing::ElementsAre;

std::vector<std::string> functionsOf(const Trace& trace, StackId stack) {
  std::vector<std::string> functions;
  for (const StackId level : trace.stacks.pathTo(stack)) functions.push_back(trace.stacks[level].function);
  return functions;
}

TEST_F(Import, PyTorchsFunctionsModulesAndOperatorsBecomeTheStackOfALaunch) {
  const Capture capture = open(R"json({"traceEvents": [
    {"ph": "X", "cat": "kernel", "name": "gemm", "pid": 0, "tid": 7, "ts": 150, "dur": 20,
     "args": {"device": 0, "stream": 7, "correlation": 5}},
    {"ph": "X", "cat": "cuda_runtime", "name": "cudaLaunchKernel", "pid": 9, "tid": 9, "ts": 140, "dur": 5,
     "args": {"correlation": 5}},
    {"ph": "X", "cat": "cpu_op", "name": "aten::addmm", "pid": 9, "tid": 9, "ts": 130, "dur": 20,
     "args": {"Input Dims": [[512], [8, 512], []]}},
    {"ph": "X", "cat": "python_function", "name": "nn.Module: Linear_3", "pid": 9, "tid": 9, "ts": 110, "dur": 50},
    {"ph": "X", "cat": "python_function", "name": "torch/nn/modules/linear.py(124): forward", "pid": 9, "tid": 9,
     "ts": 120, "dur": 35},
    {"ph": "X", "cat": "python_function", "name": "train.py(52): step", "pid": 9, "tid": 9, "ts": 100, "dur": 90}
  ]})json");
  const Trace& trace = traceOf(capture);
  const StackId stack = trace.stackOf(Row{0});
  EXPECT_THAT(functionsOf(trace, stack), ElementsAre("step", "Linear_3", "forward", "aten::addmm"));
  EXPECT_EQ(placeLabel(trace.stacks[trace.sites.of(stack).line]), "train.py:52");
  EXPECT_EQ(trace.stacks[trace.sites.of(stack).operatorFrame].shapes, "[[512], [8, 512], []]");
}

TEST_F(Import, NsightsCallChainsSystemCallsAndMpiAreKept) {
  const Capture capture = open(database(std::string(kNsys) + R"(;
    INSERT INTO StringIds VALUES (20, 'main'), (21, 'solve(float*)'), (22, '/home/someone/app'),
      (23, 'nanosleep'), (24, 'MPI_Allreduce');
    CREATE TABLE CUDA_CALLCHAINS(id, stackDepth, symbol, module);
    INSERT INTO CUDA_CALLCHAINS VALUES (1, 0, 21, 22), (1, 1, 20, 22);
    ALTER TABLE CUPTI_ACTIVITY_KIND_RUNTIME ADD callchainId;
    UPDATE CUPTI_ACTIVITY_KIND_RUNTIME SET callchainId = 1 WHERE correlationId = 13;
    CREATE TABLE OSRT_API(start, [end], globalTid, nameId);
    INSERT INTO OSRT_API VALUES (60, 90, 83886086, 23);
    CREATE TABLE MPI_COLLECTIVES_EVENTS(start, [end], globalTid, textId);
    INSERT INTO MPI_COLLECTIVES_EVENTS VALUES (95, 99, 83886086, 24))"));
  const Trace& trace = traceOf(capture);
  const auto launched = std::ranges::find(trace.operations.info, Correlation{13}, &Operation::correlation);
  const StackId stack = trace.stackOf(static_cast<Row>(launched - trace.operations.info.begin()));
  EXPECT_THAT(functionsOf(trace, stack), ElementsAre("main", "solve"));
  EXPECT_EQ(trace.stacks[stack].binary, "app");
  EXPECT_EQ(std::ranges::count(trace.samples.info, ThreadState::Sleeping, &HostSample::state), 1);
  EXPECT_THAT(namesOf(capture), testing::Contains("MPI_Allreduce"));
}

}  // namespace
}  // namespace overlapse::test
