// Stands in for overlapse-runner and the tracer where a test is about launching and not about a GPU. Every
// call of the plan takes 10 ns and every operation 1000. The scenario's description picks a mishap.

#include <csignal>
#include <cstdlib>
#include <iostream>
#include <thread>

#include "core/base/overloaded.h"
#include "core/formats/ovl/record_writer.h"
#include "core/launch/messages.h"
#include "core/launch/spool_protocol.h"
#include "core/scenario/plan.h"
#include "core/scenario/scenario_file.h"
#include "tests/support/trace_builder.h"

namespace overlapse::test {
namespace {

void say(const Message& message) {
  std::cout << toLine(message) + "\n" << std::flush;
}

const char* variable(const char* name) {
  return std::getenv(name);  // NOLINT(concurrency-mt-unsafe): there is one thread.
}

int probe(std::string_view device) {
  if (device != "0") {
    say(message::Failed{"device = " + std::string(device) + ", but this machine has 1 GPU."});
    return static_cast<int>(ExitStatus::BadInput);
  }
  Machine machine{
      .platform = {.toolkit = "13.0", .gpus = {{.name = "Test double"}}},
      .capacity = {.freeDeviceBytes = 3 * kGiB, .sharedPerBlock = 96 * kKiB, .highestPriority = -5},
      .otherProcesses = 0};
  machine.capacity.threadsPerBlock.fill(1024);
  say(machine);
  return 0;
}

void addRepeat(const Scenario& scenario, std::int64_t start, std::int64_t end, TraceBuilder& builder) {
  builder.range(kMeasuredRange, start, end);
  std::vector<std::int64_t> idleAt(scenario.streams.count + 1, start + 10);
  std::int64_t host = start;
  for (const Action& action : planOf(scenario).actions) {
    std::int64_t& from = idleAt[action.stream];
    const auto issue = [&](std::string_view name) -> TraceBuilder& {
      host += 10;
      from = std::max(from, host);
      return builder.call(name, host - 10, host);
    };
    std::visit(Overloaded{[&](const step::Launch& s) {
                            issue("cudaLaunchKernel");
                            builder.kernel(action.stream, from, from + 1000, spell(s.kernels[action.slot]));
                            from += 1000;
                          },
                          [&](const step::Copy& s) {
                            issue("cudaMemcpyAsync");
                            builder.copy(
                                action.stream, from, from + 1000,
                                s.memory == HostMemory::Pinned ? MemoryKind::Pinned : MemoryKind::Pageable);
                            from += 1000;
                          },
                          [&](const step::RecordEvent&) {
                            issue("cudaEventRecord").sync(SyncKind::EventRecord, action.stream, action.slot);
                          },
                          [](const auto&) {}},
               scenario.steps[action.step].work);
  }
}

void writeSpool(const Scenario& scenario, const fs::path& folder, bool finishes) {
  constexpr std::int64_t kPeriod = 100'000;
  TraceBuilder builder;
  for (std::uint32_t i = 0; i < scenario.repeats; ++i) {
    addRepeat(scenario, i * kPeriod, (i * kPeriod) + 20'000 + i, builder);
  }
  try {
    OutputFile file(folder / "1.spool", "the records");
    ovl::BlockWriter blocks(file);
    ovl::RecordWriter(blocks).write(builder.records());
    if (finishes) blocks.write(ovl::Tag::End, 0, {});
    file.flush();
  } catch (const RunError& error) {
    std::cerr << kTracerPrefix << error.what() << '\n';
  }
}

int execute(const fs::path& path) {
  const Scenario scenario = loadScenario(path).scenario;
  const std::string& mishap = scenario.description;
  const char* spool = variable(kSpoolVariable);
  if (spool != nullptr && mishap != "loads no tracer") {
    writeSpool(scenario, spool, mishap != "is killed" && mishap != "hangs");
  }
  const char* connections = variable("CUDA_DEVICE_MAX_CONNECTIONS");
  const Nanos wall((spool == nullptr ? 20'000 : 22'000) +
                   (connections == nullptr ? 0 : std::stoi(connections)));
  for (std::uint32_t i = 0; i < scenario.repeats; ++i) say(Repeat{wall, Nanos(100)});

  if (mishap == "is killed") return std::raise(SIGKILL);
  if (mishap == "hangs") std::this_thread::sleep_for(std::chrono::minutes(2));
  if (mishap == "faults") {
    say(message::Failed{"cudaDeviceSynchronize failed: an illegal memory access was encountered."});
    return static_cast<int>(ExitStatus::RunFailed);
  }
  say(message::Finished{ResultCheck::Correct, mishap == "has company" ? 1 : 0});
  return 0;
}

}  // namespace
}  // namespace overlapse::test

int main(int argc, char** argv) {
  try {
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    return arguments.at(0) == "--probe" ? overlapse::test::probe(arguments.at(1))
                                        : overlapse::test::execute(arguments[0]);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
