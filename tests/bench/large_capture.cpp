#include "tests/bench/large_capture.h"

#include <fstream>
#include <map>
#include <random>

#include <fmt/core.h>
#include <malloc.h>

#include "core/run/spooled_run.h"
#include "core/storage/ovl/record_writer.h"
#include "core/storage/ovl/spool_protocol.h"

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

class Launches {
public:
  Launches(Records& records, std::uint64_t seed) : records_(&records), random_(seed) {
    addTables(records);
    launch_ = records.names.intern("cudaLaunchKernel");
  }

  void add(std::int64_t operations, bool calls) {
    for (; operations > 0; --operations) {
      const Correlation correlation{++issued_};
      const auto stream = static_cast<std::uint32_t>(between(0, kStreams - 1));
      const Interval call{host_, host_ + Nanos(between(1500, 2500))};
      host_ = call.end + Nanos(between(100, 600));
      const Nanos start = std::max(idleAt_.at(stream), call.end) + Nanos(between(500, 3000));
      idleAt_.at(stream) = start + Nanos(between(2000, 60'000));
      records_->operations.add({start, idleAt_.at(stream)},
                               {StreamId{stream}, static_cast<ShapeId>(between(0, kKernels + 1)), correlation,
                                QueueId{stream % 8}});
      if (calls) records_->calls.add(call, {ThreadId{0}, launch_, correlation});
    }
  }

private:
  std::int64_t between(std::int64_t least, std::int64_t most) {
    return std::uniform_int_distribution(least, most)(random_);
  }

  Records* records_;
  std::mt19937_64 random_;
  NameId launch_{};
  std::uint32_t issued_ = 0;
  Nanos host_{1'790'000'000'000'000'000};
  std::array<Nanos, kStreams> idleAt_{};
};

// The trace is not indexed before it is saved, so opening has all the sorting to do.
Capture generate(bool calls, std::int64_t operations = kOperations, std::uint64_t seed = 1) {
  const auto records = std::make_shared<Trace>();
  Launches(*records, seed).add(operations, calls);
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

fs::path generatedRecords(const fs::path& capture, std::int64_t operations) {
  constexpr std::int64_t kInBatch = 20'000;
  fs::path folder = makeRecordsFolder(capture, {{.title = "Generated for a benchmark"}});
  OutputFile file(folder / (std::string("1") + kSpoolEnding), "a spool");
  ovl::BlockWriter blocks(file);
  ovl::RecordWriter writer(blocks);
  Records batch;
  Launches launches(batch, 1);
  for (; operations > 0; operations -= kInBatch) {
    launches.add(kInBatch, true);
    writer.write(batch);
    batch.operations.clear();
    batch.calls.clear();
  }
  blocks.write(ovl::Tag::End, 0, {});
  file.flush();
  return folder;
}

const fs::path& longCapture() {
  static const TemporaryFolder kFolder;
  static const fs::path kPath = [] {
    fs::path path = kFolder.path() / "long.ovl";
    const fs::path records = generatedRecords(path, kLongOperations);
    SpooledRun(records, infoOfRecords(records), false).save(path, {});
    fs::remove_all(records);
    return path;
  }();
  return kPath;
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

double takePeakResident() {
  std::ifstream status("/proc/self/status");
  double kibibytes = 0;
  for (std::string word; status >> word && word != "VmHWM:";) {
  }
  status >> kibibytes;
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << 5;
  return kibibytes * 1024;
}

std::size_t bytesInUse() {
  const auto info = mallinfo2();
  return info.uordblks + info.hblkhd;
}

}  // namespace overlapse::bench
