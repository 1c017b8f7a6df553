#include "core/run/recording.h"
#include "tests/gpu/built_program.h"
#include "tests/gpu/gpu_test.h"
#include "tests/support/recorded_orders.h"

namespace overlapse::test {
namespace {

TEST_F(OnGpu, TheRarerOrdersMemoryBatchesAndDomainsAreRecorded) {
  const BuiltProgram program(contentsOf(fixture("orders/orders.cu")), "-arch=native", {"-lcuda"});
  if (outcomeOf(program.command()).status != 0) GTEST_SKIP() << "Its program needs CUDA 13.";
  const auto run = [](const Command& command) {
    return runProcess(command, [](std::string_view line) { ADD_FAILURE() << line; });
  };
  const auto recordCase = [&](const std::string& name) {
    return recordProgram({{program.command().program, {name}}}, Installation::current(), run).capture.value();
  };
  expectWaitsOfOrders(recordCase);
  expectOtherRecordsOfOrders(recordCase);
}

}  // namespace
}  // namespace overlapse::test
