#include <fmt/core.h>

#include "core/import/importers.h"
#include "core/import/string_table.h"
#include "core/trace/kernel_names.h"

// The SQLite export of Nsight Systems, 2021 to 2026.
namespace overlapse::import {
namespace {

using Row = Database::Row;

constexpr std::int64_t kIdMask = 0xffffff;
constexpr std::int64_t kNotApplicable = 0xffffffff;

/// A global id holds the process in its second 24 bits, and the thread in its first.
std::uint32_t processOf(Number globalId) {
  return idOf((globalId.value_or(0) >> 24U) & kIdMask);
}

MemoryKind nsysMemoryKind(Number kind) {
  using enum MemoryKind;
  constexpr std::array kByKind{Pageable, Pinned, Device, Array, Managed, Device, Managed};
  return kind && *kind >= 0 && *kind < std::ssize(kByKind) ? kByKind.at(idOf(kind)) : Unknown;
}

/// From four columns that begin with the global process id.
Builder::Place placeAt(const Row& row, int first) {
  return {processOf(row[first]), idOf(row[first + 1]), idOf(row[first + 2]), idOf(row[first + 3])};
}

class NsysReader {
public:
  NsysReader(Database& database, Builder& out)
      : database_(&database), out_(&out), strings_(database, "StringIds", "id", out) {}

  void readOperations() {
    database_->each(
        "CUPTI_ACTIVITY_KIND_KERNEL",
        {"start", "end", "globalPid", "deviceId", "contextId", "streamId", "correlationId", "demangledName",
         "gridX", "gridY", "gridZ", "blockX", "blockY", "blockZ", "registersPerThread", "staticSharedMemory",
         "dynamicSharedMemory", "shortName"},
        [&](const Row& r) {
          out_->addOperation(
              r[0], stamp(r[1]), placeAt(r, 2),
              {OperationKind::Kernel, strings_.name(r[7] ? r[7] : r[17], demangled), dimOf(r[8], r[9], r[10]),
               dimOf(r[11], r[12], r[13]), narrowed<std::uint32_t>(r[14]), narrowed<std::uint32_t>(r[15]),
               narrowed<std::uint32_t>(r[16])},
              r[6]);
        });
    database_->each("CUPTI_ACTIVITY_KIND_MEMCPY",
                    {"start", "end", "globalPid", "deviceId", "contextId", "streamId", "correlationId",
                     "bytes", "copyKind", "srcKind", "dstKind"},
                    [&](const Row& r) { addCopy(r); });
    database_->each("CUPTI_ACTIVITY_KIND_MEMSET",
                    {"start", "end", "globalPid", "deviceId", "contextId", "streamId", "correlationId",
                     "bytes", "memKind"},
                    [&](const Row& r) {
                      out_->addOperation(r[0], stamp(r[1]), placeAt(r, 2),
                                         {.kind = OperationKind::Memset,
                                          .bytes = narrowed<std::uint64_t>(r[7]),
                                          .destination = nsysMemoryKind(r[8])},
                                         r[6]);
                    });
    database_->each(
        "CUDA_GPU_MEMORY_USAGE_EVENTS",
        {"start", "globalPid", "deviceId", "correlationId", "memKind", "bytes", "memoryOperationType"},
        [&](const Row& r) {
          const std::int64_t bytes = std::max<std::int64_t>(r[5].value_or(0), 0);
          out_->addMemoryChange(r[0], {{},
                                       processOf(r[1]),
                                       idOf(r[2]),
                                       Correlation{idOf(r[3])},
                                       nsysMemoryKind(r[4]),
                                       r[6] == 1 ? -bytes : bytes});
        });

    std::uint64_t graphs = 0;
    database_->each("CUPTI_ACTIVITY_KIND_GRAPH_TRACE", {"start"}, [&](const Row&) { ++graphs; });
    if (graphs == 0) return;
    out_->capture().notes.push_back(
        {Severity::Warning,
         fmt::format(
             "{} traced as a whole, so their kernels are in no figure. Record with --cuda-graph-trace=node.",
             formatCount(graphs, "graph launch was", "graph launches were"))});
  }

  void readHost() {
    Records& records = out_->records();
    database_->each("CUPTI_ACTIVITY_KIND_RUNTIME",
                    {"start", "end", "globalTid", "nameId", "correlationId", "returnValue"},
                    [&](const Row& r) {
                      const NameId name = strings_.name(r[3], callNameWithoutVersion);
                      out_->addHostSpan(records.calls, r[0], r[1],
                                        {threadOf(r[2]), name, Correlation{idOf(r[4])}, idOf(r[5])});
                      if (const auto kind = syncKindOfCall(records.names[name])) {
                        syncCalls_[{processOf(r[2]), idOf(r[4])}] = *kind;
                      }
                    });
    database_->each("CUPTI_ACTIVITY_KIND_OVERHEAD", {"start", "end", "globalTid", "nameId", "correlationId"},
                    [&](const Row& r) {
                      out_->addHostSpan(records.overheads, r[0], r[1],
                                        {threadOf(r[2]), strings_.name(r[3]), Correlation{idOf(r[4])}});
                    });
    database_->each("NVTX_EVENTS", {"start", "end", "globalTid", "eventType", "text", "textId"},
                    [&](const Row& r) { addNvtx(r); });
    std::map<std::pair<std::uint32_t, std::uint32_t>, Number> threadNames;
    database_->each("ThreadNames", {"globalTid", "nameId"}, [&](const Row& r) {
      threadNames[{processOf(r[0]), idOf(r[0].value_or(0) & kIdMask)}] = r[1];
    });
    for (std::uint32_t i = 0; i < records.threads.size(); ++i) {
      Thread& thread = records.threads[ThreadId{i}];
      const std::string_view name = strings_.text(threadNames[{thread.process, thread.id}]);
      if (!thread.name && !name.empty()) thread.name = out_->name(fmt::format("{} {}", name, thread.id));
    }
  }

  void readSyncs() {
    const auto recording = [](Number id) { return id == kNotApplicable ? std::nullopt : id; };
    database_->each(
        "CUPTI_ACTIVITY_KIND_CUDA_EVENT",
        {"globalPid", "deviceId", "contextId", "streamId", "correlationId", "eventId", "eventSyncId"},
        [&](const Row& r) {
          out_->addSync(SyncKind::EventRecord, placeAt(r, 0), r[4], r[5], recording(r[6]));
        });
    database_->each(
        "CUPTI_ACTIVITY_KIND_SYNCHRONIZATION",
        {"globalPid", "deviceId", "contextId", "streamId", "correlationId", "eventId", "eventSyncId"},
        [&](const Row& r) {
          const auto call = syncCalls_.find({processOf(r[0]), idOf(r[4])});
          if (call != syncCalls_.end()) {
            out_->addSync(call->second, placeAt(r, 0), r[4], r[5], recording(r[6]));
          }
        });
  }

  void describeStreams() {
    Records& records = out_->records();
    std::map<std::tuple<std::uint32_t, std::uint32_t, std::uint32_t>, Stream*> streams;
    for (std::uint32_t i = 0; i < records.streams.size(); ++i) {
      Stream& stream = records.streams[StreamId{i}];
      streams[{stream.process, stream.context, stream.id}] = &stream;
    }
    const auto describe = [&](const Row& r, StreamKind kind) {
      const auto stream = streams.find({idOf(r[0]), idOf(r[1]), idOf(r[2])});
      if (stream == streams.end()) return;
      stream->second->kind = kind;
      if (r[4]) stream->second->priority = static_cast<std::int32_t>(*r[4]);
    };
    database_->each("TARGET_INFO_CUDA_STREAM", {"processId", "contextId", "streamId", "flag", "priority"},
                    [&](const Row& r) {
                      describe(r, idOf(r[3]) < kSpellings<StreamKind>.size()
                                      ? static_cast<StreamKind>(idOf(r[3]))
                                      : StreamKind::Unknown);
                    });
    const auto markDefault = [&](const Row& r) { describe(r, StreamKind::Default); };
    database_->each("TARGET_INFO_CUDA_NULL_STREAM", {"processId", "contextId", "streamId", "", ""},
                    markDefault);
    database_->each("TARGET_INFO_CUDA_CONTEXT_INFO", {"processId", "contextId", "nullStreamId", "", ""},
                    markDefault);
  }

private:
  ThreadId threadOf(Number globalId) {
    return out_->thread(processOf(globalId), idOf(globalId.value_or(0) & kIdMask));
  }

  void addCopy(const Row& r) {
    constexpr std::int64_t kFirstMigration = 11;
    constexpr std::array kMigrations{CopyDirection::HostToDevice, CopyDirection::DeviceToHost,
                                     CopyDirection::DeviceToDevice};
    if (const std::int64_t kind = r[8].value_or(0);
        kind >= kFirstMigration && kind < kFirstMigration + std::ssize(kMigrations)) {
      out_->addMigration(r[0], r[1], idOf(r[3]), kMigrations.at(idOf(kind - kFirstMigration)), r[7]);
      return;
    }
    out_->addOperation(r[0], stamp(r[1]), placeAt(r, 2),
                       {.kind = OperationKind::Copy,
                        .bytes = narrowed<std::uint64_t>(r[7]),
                        .direction = directionOfCopyKind(r[8]),
                        .source = nsysMemoryKind(r[9]),
                        .destination = nsysMemoryKind(r[10])},
                       r[6]);
  }

  void addNvtx(const Row& r) {
    constexpr std::int64_t kMark = 34;
    constexpr std::int64_t kThreadName = 39;
    constexpr std::int64_t kPushPop = 59;
    constexpr std::int64_t kStartEnd = 60;
    const Number type = r[3];
    // A range that was still open when the recording stopped has no end.
    if (type != kMark && type != kThreadName && !((type == kPushPop || type == kStartEnd) && r[1])) return;
    const NameId name = r.bytes(4).empty() ? strings_.name(r[5]) : out_->name(r.bytes(4));
    const ThreadId thread = threadOf(r[2]);
    if (type == kThreadName) {
      out_->records().threads[thread].name = name;
    } else {
      out_->addHostSpan(out_->records().ranges, r[0], type == kMark ? r[0] : r[1], {thread, name});
    }
  }

  Database* database_;
  Builder* out_;
  StringTable strings_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, SyncKind> syncCalls_;
};

}  // namespace

void readNsys(Database& database, Builder& out) {
  readNsysPlatform(database, out);
  NsysReader reader(database, out);
  reader.readOperations();
  reader.readHost();
  reader.readSyncs();
  reader.describeStreams();
}

}  // namespace overlapse::import
