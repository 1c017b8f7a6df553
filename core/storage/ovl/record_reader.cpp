#include "core/storage/ovl/record_reader.h"

#include <algorithm>
#include <optional>
#include <type_traits>
#include <utility>

#include "core/storage/ovl/columns.h"
#include "core/storage/ovl/layout.h"

namespace overlapse::ovl {
namespace {

// Any instant until the year 2116, and any sum or difference of two, fits an int64.
constexpr std::int64_t kLatestInstant = (std::int64_t{1} << 62U) - 1;

[[noreturn]] void outOfRange() {
  throw Damage("a record holds a value out of range");
}

template <typename Integer>
Integer integer(std::int64_t field) {
  if (!std::in_range<Integer>(field)) outOfRange();
  return static_cast<Integer>(field);
}

template <typename Integer>
std::optional<Integer> optionalInteger(std::int64_t field) {
  return field == kAbsent ? std::nullopt : std::optional(integer<Integer>(field));
}

std::size_t below(std::int64_t field, std::size_t limit) {
  if (integer<std::size_t>(field) >= limit) outOfRange();
  return static_cast<std::size_t>(field);
}

template <typename Enum>
Enum enumerator(std::int64_t field) {
  return static_cast<Enum>(below(field, kSpellings<Enum>.size()));
}

Correlation correlation(std::int64_t field) {
  return Correlation{integer<std::uint32_t>(field)};
}

std::optional<Dim3> dim(std::int64_t x, std::int64_t y, std::int64_t z) {
  if (x == kAbsent) return std::nullopt;
  return Dim3{integer<std::uint32_t>(x), integer<std::uint32_t>(y), integer<std::uint32_t>(z)};
}

template <ColumnCount Count, typename Take>
void readRows(std::string_view payload, std::size_t rows, const Take& take) {
  const auto encoded = splitStrings(payload);
  if (encoded.size() < Count.required) throw Damage("a block lacks columns");
  Columns<Count.known> table(rows);
  for (std::size_t i = 0; i < Count.known; ++i) {
    if (i < encoded.size()) {
      decodeColumn(encoded[i], table.column(i));
    } else {
      std::ranges::fill(table.column(i), kAbsent);
    }
  }
  for (std::size_t row = 0; row < rows; ++row) take(table.get(row));
}

/// Turns the writer's ids, which count from zero, into those of the records that are being added to.
class Reader {
public:
  explicit Reader(Records& records) : records_(&records) {}

  void read(const Block& block, std::string_view payload) {
    const std::size_t rows = block.rows;
    bounds_ = block.time;
    switch (block.tag) {
      case Tag::Names:
        for (const auto text : splitStrings(payload)) names_.push_back(records_->names.intern(text));
        break;
      case Tag::Shapes: readShapes(payload, rows); break;
      case Tag::Streams: readStreams(payload, rows); break;
      case Tag::Threads: readThreads(payload, rows); break;
      case Tag::Processes: readProcesses(payload, rows); break;
      case Tag::Gpus: readGpus(payload, rows); break;
      case Tag::Operations: readOperations(payload, rows); break;
      case Tag::Calls: readCalls(payload, rows); break;
      case Tag::Ranges: readHostSpans(payload, rows, records_->ranges); break;
      case Tag::Overheads: readHostSpans(payload, rows, records_->overheads); break;
      case Tag::Syncs: readSyncs(payload, rows); break;
      case Tag::MemoryChanges: readMemoryChanges(payload, rows); break;
      case Tag::BlockRuns: readBlockRuns(payload, rows); break;
      case Tag::Migrations:
        readRows<kMigrationColumns>(payload, rows, [&](const auto& f) {
          records_->migrations.add(interval(f[0], f[1]),
                                   {static_cast<DeviceId>(below(f[2], kMaxDevices)), lookUp(shapes_, f[3])});
        });
        break;
      case Tag::Texts:
        for (const auto text : splitStrings(payload)) texts_.emplace_back(text);
        break;
      case Tag::Frames: readFrames(payload, rows); break;
      case Tag::Stacks: readStacks(payload, rows); break;
      case Tag::Samples: readSamples(payload, rows); break;
      case Tag::GraphNodes: readGraphNodes(payload, rows); break;
      case Tag::GraphEdges: readGraphEdges(payload, rows); break;
      case Tag::Sources: readSources(payload, rows); break;
      case Tag::Restart:
        names_.clear();
        shapes_.clear();
        break;
      case Tag::Dropped:
        readRows<kDroppedColumns>(payload, rows,
                                  [&](const auto& f) { records_->dropped += integer<std::uint64_t>(f[0]); });
        break;
      default: break;
    }
  }

private:
  [[nodiscard]] Interval interval(std::int64_t start, std::int64_t length) const {
    if (start < 0 || length < 0 || length > kLatestInstant - start) outOfRange();
    const Interval time{Nanos(start), Nanos(start + length)};
    if (time.start < bounds_.start || time.end > bounds_.end) {
      throw Damage("a record lies outside the times of its block");
    }
    return time;
  }

  template <typename Id>
  static Id lookUp(const std::vector<Id>& ids, std::int64_t field) {
    return ids[below(field, ids.size())];
  }

  template <typename Id>
  static std::optional<Id> optionalLookUp(const std::vector<Id>& ids, std::int64_t field) {
    return field == kAbsent ? std::nullopt : std::optional(lookUp(ids, field));
  }

  template <typename Id, typename Value>
  static void addOrReplace(Table<Id, Value>& table, std::vector<Id>& ids, std::int64_t field,
                           const Value& value) {
    if (below(field, ids.size() + 1) == ids.size()) ids.push_back(table.add({}));
    table[lookUp(ids, field)] = value;
  }

  void readShapes(std::string_view payload, std::size_t rows) {
    readRows<kShapeColumns>(payload, rows, [&](const auto& f) {
      shapes_.push_back(records_->shapes.add(
          {enumerator<OperationKind>(f[0]), lookUp(names_, f[1]), dim(f[2], f[3], f[4]),
           dim(f[5], f[6], f[7]), optionalInteger<std::uint32_t>(f[8]), optionalInteger<std::uint32_t>(f[9]),
           optionalInteger<std::uint32_t>(f[10]), optionalInteger<std::uint64_t>(f[11]),
           enumerator<CopyDirection>(f[12]), enumerator<MemoryKind>(f[13]), enumerator<MemoryKind>(f[14]),
           optionalInteger<std::uint64_t>(f[15])}));
    });
  }

  void readStreams(std::string_view payload, std::size_t rows) {
    readRows<kStreamColumns>(payload, rows, [&](const auto& f) {
      addOrReplace(records_->streams, streams_, f[0],
                   Stream{integer<std::uint32_t>(f[1]), integer<std::uint32_t>(f[2]),
                          integer<std::uint32_t>(f[3]), integer<std::uint32_t>(f[4]),
                          enumerator<StreamKind>(f[5]), optionalInteger<std::int32_t>(f[6]),
                          optionalLookUp(names_, f[7]), optionalInteger<std::uint32_t>(f[8])});
    });
  }

  void readThreads(std::string_view payload, std::size_t rows) {
    readRows<kThreadColumns>(payload, rows, [&](const auto& f) {
      addOrReplace(
          records_->threads, threads_, f[0],
          Thread{integer<std::uint32_t>(f[1]), integer<std::uint32_t>(f[2]), optionalLookUp(names_, f[3])});
    });
  }

  void readProcesses(std::string_view payload, std::size_t rows) {
    readRows<kProcessColumns>(payload, rows, [&](const auto& f) {
      Process& process = records_->processes[integer<std::uint32_t>(f[0])];
      process.rank = optionalInteger<std::uint32_t>(f[1]);
      process.cuptiVersion = optionalInteger<std::uint32_t>(f[2]);
    });
  }

  void readGpus(std::string_view payload, std::size_t rows) {
    readRows<kGpuColumns>(payload, rows, [&](const auto& f) {
      records_->processes[integer<std::uint32_t>(f[0])].gpus[integer<std::uint32_t>(f[1])] = {
          static_cast<std::uint64_t>(f[2]), static_cast<std::uint64_t>(f[3])};
    });
  }

  void readOperations(std::string_view payload, std::size_t rows) {
    readRows<kSpanColumns>(payload, rows, [&](const auto& f) {
      const auto queue = f[5] == kAbsent ? QueueId::Unknown : QueueId{integer<std::uint32_t>(f[5])};
      records_->operations.add(interval(f[0], f[1]),
                               {lookUp(streams_, f[2]), lookUp(shapes_, f[3]), correlation(f[4]), queue});
    });
  }

  void readHostSpans(std::string_view payload, std::size_t rows, Spans<HostSpan>& spans) {
    readRows<kSpanColumns>(payload, rows, [&](const auto& f) {
      spans.add(interval(f[0], f[1]), {lookUp(threads_, f[2]), lookUp(names_, f[3]), correlation(f[4]),
                                       integer<std::uint32_t>(f[5])});
    });
  }

  void readCalls(std::string_view payload, std::size_t rows) {
    readRows<kCallColumns>(payload, rows, [&](const auto& f) {
      records_->calls.add(interval(f[0], f[1]), {lookUp(threads_, f[2]), lookUp(names_, f[3]),
                                                 correlation(f[4]), integer<std::uint32_t>(f[5]),
                                                 optionalLookUp(stacks_, f[6]).value_or(StackId::None)});
    });
  }

  /// Many rows can refer to one long text, and each gets a copy.
  std::string copyOfText(std::int64_t field) {
    constexpr std::uint64_t kMostCopied = 1024 * kMiB;
    const std::string& text = texts_[below(field, texts_.size())];
    copied_ += text.size();
    if (copied_ > kMostCopied) throw Damage("its frames hold over 1 GiB of text");
    return text;
  }

  void readFrames(std::string_view payload, std::size_t rows) {
    readRows<kFrameColumns>(payload, rows, [&](const auto& f) {
      frames_.push_back(
          records_->stacks.intern({enumerator<FrameKind>(f[0]), enumerator<Owner>(f[1]), copyOfText(f[2]),
                                   copyOfText(f[3]), integer<std::uint32_t>(f[4]), copyOfText(f[5]),
                                   static_cast<std::uint64_t>(f[6]), copyOfText(f[7])}));
    });
  }

  void readStacks(std::string_view payload, std::size_t rows) {
    readRows<kStackColumns>(payload, rows, [&](const auto& f) {
      stacks_.push_back(records_->stacks.push(lookUp(stacks_, f[0]), lookUp(frames_, f[1])));
    });
  }

  void readSamples(std::string_view payload, std::size_t rows) {
    readRows<kSpanColumns>(payload, rows, [&](const auto& f) {
      records_->samples.add(interval(f[0], f[1]),
                            {lookUp(threads_, f[2]), lookUp(stacks_, f[3]), enumerator<ThreadState>(f[4]),
                             optionalLookUp(threads_, f[5])});
    });
  }

  void readGraphNodes(std::string_view payload, std::size_t rows) {
    readRows<kGraphNodeColumns>(payload, rows, [&](const auto& f) {
      records_->graphNodes.push_back({integer<std::uint32_t>(f[0]), integer<std::uint64_t>(f[1]),
                                      optionalInteger<std::uint64_t>(f[2]), lookUp(stacks_, f[3])});
    });
  }

  void readGraphEdges(std::string_view payload, std::size_t rows) {
    readRows<kGraphEdgeColumns>(payload, rows, [&](const auto& f) {
      records_->graphEdges.push_back(
          {integer<std::uint32_t>(f[0]), integer<std::uint64_t>(f[1]), integer<std::uint64_t>(f[2])});
    });
  }

  void readSources(std::string_view payload, std::size_t rows) {
    readRows<kSourceColumns>(payload, rows, [&](const auto& f) {
      records_->sources[copyOfText(f[0])] = {
          integer<std::uint32_t>(f[1]), f[2] == kAbsent ? std::nullopt : std::optional(copyOfText(f[2]))};
    });
  }

  void readSyncs(std::string_view payload, std::size_t rows) {
    readRows<kSyncColumns>(payload, rows, [&](const auto& f) {
      records_->syncs.push_back({enumerator<SyncKind>(f[0]), integer<std::uint32_t>(f[1]), correlation(f[2]),
                                 optionalLookUp(streams_, f[3]), optionalInteger<std::uint32_t>(f[4]),
                                 optionalInteger<std::uint64_t>(f[5])});
    });
  }

  void readMemoryChanges(std::string_view payload, std::size_t rows) {
    constexpr std::int64_t kLargestChange = std::int64_t{1} << 56U;
    readRows<kMemoryColumns>(payload, rows, [&](const auto& f) {
      if (f[5] < -kLargestChange || f[5] > kLargestChange) outOfRange();
      records_->memoryChanges.push_back({interval(f[0], 0).start, integer<std::uint32_t>(f[1]),
                                         integer<std::uint32_t>(f[2]), correlation(f[3]),
                                         enumerator<MemoryKind>(f[4]), f[5]});
    });
  }

  void readBlockRuns(std::string_view payload, std::size_t rows) {
    readRows<kSpanColumns>(payload, rows, [&](const auto& f) {
      records_->blocks.add(interval(f[0], f[1]),
                           {static_cast<SmId>(below(f[2], kMaxSms)), lookUp(streams_, f[3]),
                            lookUp(shapes_, f[4]), correlation(f[5])});
    });
  }

  Records* records_;
  Interval bounds_;
  std::vector<NameId> names_;
  std::vector<ShapeId> shapes_;
  std::vector<StreamId> streams_;
  std::vector<ThreadId> threads_;
  std::vector<std::string> texts_;
  std::uint64_t copied_ = 0;
  std::vector<FrameId> frames_;
  std::vector<StackId> stacks_{StackId::None};
};

std::size_t rowsOf(std::span<const Block> blocks, Tag tag) {
  std::size_t rows = 0;
  for (const Block& block : blocks) rows += block.tag == tag ? block.rows : 0;
  return rows;
}

}  // namespace

bool holdsRecords(Tag tag) {
  constexpr std::array kTags{
      Tag::Names,      Tag::Shapes,     Tag::Streams,    Tag::Threads,    Tag::Processes, Tag::Gpus,
      Tag::Operations, Tag::Calls,      Tag::Ranges,     Tag::Overheads,  Tag::Syncs,     Tag::MemoryChanges,
      Tag::BlockRuns,  Tag::Migrations, Tag::Restart,    Tag::Dropped,    Tag::Texts,     Tag::Frames,
      Tag::Stacks,     Tag::Samples,    Tag::GraphNodes, Tag::GraphEdges, Tag::Sources};
  return std::ranges::count(kTags, tag) > 0;
}

void readRecords(BlockReader& file, std::span<const Block> blocks, Records& records, const Watch& watch) {
  records.operations.reserve(records.operations.size() + rowsOf(blocks, Tag::Operations));
  records.calls.reserve(records.calls.size() + rowsOf(blocks, Tag::Calls));
  Reader reader(records);
  for (const Block& block : blocks) {
    watch.throwIfStopped();
    watch.report(static_cast<double>(block.offset) / static_cast<double>(file.blocks().back().offset),
                 "Reading records");
    if (holdsRecords(block.tag)) reader.read(block, file.payload(block));
  }
}

}  // namespace overlapse::ovl
