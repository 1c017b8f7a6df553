#include "tests/bench/large_capture.h"

#include <map>
#include <random>

#include <fmt/core.h>
#include <malloc.h>

#include "core/storage/capture_file.h"

namespace overlapse::bench {
namespace {

constexpr std::uint32_t kKernels = 12;

void addTables(Records& records) {
  for (std::uint32_t i = 0; i < kKernels; ++i) {
    records.shapes.add({.name = records.names.intern(fmt::format("kernel_{}", i)),
                        .grid = Dim3{64, 1, 1},
                        .block = Dim3{256, 1, 1}});
  }
  for (const CopyDirection direction : {CopyDirection::HostToDevice, CopyDirection::DeviceToHost}) {
    Shape shape{.kind = OperationKind::Copy, .bytes = 1U << 20U, .direction = direction};
    shape.name = records.names.intern(transferName(shape));
    records.shapes.add(shape);
  }
  for (std::uint32_t i = 0; i < kStreams; ++i) records.streams.add({.id = i + 1});
  records.threads.add({.id = 1});
}

// The trace is not indexed before it is saved, so opening has all the sorting to do.
Capture generate(bool calls, std::int64_t operations = kOperations, std::uint64_t seed = 1) {
  const auto records = std::make_shared<Trace>();
  addTables(*records);
  const NameId launch = records->names.intern("cudaLaunchKernel");
  std::mt19937_64 random(seed);
  const auto between = [&](std::int64_t least, std::int64_t most) {
    return std::uniform_int_distribution(least, most)(random);
  };

  Nanos host(1'790'000'000'000'000'000);
  std::array<Nanos, kStreams> idleAt{};
  for (std::uint32_t i = 1; std::cmp_less_equal(i, operations); ++i) {
    const auto stream = static_cast<std::uint32_t>(between(0, kStreams - 1));
    const Interval call{host, host + Nanos(between(1500, 2500))};
    host = call.end + Nanos(between(100, 600));
    const Nanos start = std::max(idleAt.at(stream), call.end) + Nanos(between(500, 3000));
    idleAt.at(stream) = start + Nanos(between(2000, 60'000));
    records->operations.add({start, idleAt.at(stream)},
                            {StreamId{stream}, static_cast<ShapeId>(between(0, kKernels + 1)), Correlation{i},
                             QueueId{stream % 8}});
    if (calls) records->calls.add(call, {ThreadId{0}, launch, Correlation{i}});
  }
  return {.title = "Generated for a benchmark", .runs = {{records}}};
}

}  // namespace

const fs::path& largeCapture(bool calls) {
  static const TemporaryFolder kFolder;
  static std::map<bool, fs::path> paths;
  const auto [entry, isNew] =
      paths.try_emplace(calls, kFolder.path() / (calls ? "with-calls.ovl" : "operations.ovl"));
  if (isNew) saveCapture(generate(calls), entry->second);
  return entry->second;
}

std::shared_ptr<const Capture> generatedCapture(std::int64_t operations, std::uint64_t seed) {
  Capture capture = generate(true, operations, seed);
  capture.runs[0].trace = indexRecords(
      *capture.runs[0].trace);  // NOLINT(cppcoreguidelines-slicing): only the records are wanted.
  return std::make_shared<const Capture>(std::move(capture));
}

Capture captureOfBlocks() {
  constexpr std::size_t kSlotsPerSm = 8;
  // NOLINTNEXTLINE(bugprone-random-generator-seed,cert-*): every run must draw the same blocks.
  std::mt19937_64 random(3);
  Records records;
  std::vector<Nanos> freeAt(132 * kSlotsPerSm, Nanos(1));
  for (const char* name : {"square", "cube"}) {
    const Operation kernel{records.streams.add({.id = records.operations.size()}),
                           records.shapes.add({.name = records.names.intern(name)})};
    const Nanos start = std::ranges::min(freeAt);
    for (std::size_t i = 0; i < kBlocks / 2; ++i) {
      const std::size_t slot = i % freeAt.size();
      const Nanos begins = freeAt[slot] + Nanos(500);
      freeAt[slot] = begins + Nanos(10'000 + (random() % 4000));
      records.blocks.add({begins, freeAt[slot]},
                         {static_cast<SmId>(slot / kSlotsPerSm), kernel.stream, kernel.shape});
    }
    records.operations.add({start, std::ranges::max(freeAt)}, kernel);
  }
  return {.runs = {{indexRecords(std::move(records))}}};
}

std::size_t bytesInUse() {
  const auto info = mallinfo2();
  return info.uordblks + info.hblkhd;
}

}  // namespace overlapse::bench
