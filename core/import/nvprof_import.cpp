#include <algorithm>

#include "core/import/callback_names.h"
#include "core/import/importers.h"
#include "core/import/string_table.h"
#include "core/trace/kernel_names.h"

// nvprof's database: CUPTI's activity records of one process, a table for each kind.
namespace overlapse::import {
namespace {

using Row = Database::Row;

// Values of CUpti_ActivityObjectKind.
constexpr std::int64_t kThreadObject = 2;
constexpr std::int64_t kStreamObject = 5;

/// An object's id is the bytes of a union: process and thread, or device, context and stream.
std::array<std::uint32_t, 3> wordsOf(std::string_view objectId) {
  std::array<std::uint32_t, 3> words{};
  std::ranges::copy(objectId.substr(0, sizeof words), reinterpret_cast<char*>(words.data()));
  return words;
}

MemoryKind nvprofMemoryKind(Number kind) {
  using enum MemoryKind;
  constexpr std::array kByKind{Unknown, Pageable, Pinned, Device, Array, Managed, Device, Managed};
  return idOf(kind) < kByKind.size() ? kByKind.at(idOf(kind)) : Unknown;
}

class NvprofReader {
public:
  NvprofReader(Database& database, Builder& out)
      : database_(&database), out_(&out), strings_(database, "StringTable", "_id_", out) {}

  /// First, since only calls name the process.
  void readCalls() {
    for (const auto& [table, own] : {std::pair("CUPTI_ACTIVITY_KIND_RUNTIME", CallbackDomain::Runtime),
                                     {"CUPTI_ACTIVITY_KIND_DRIVER", CallbackDomain::Driver}}) {
      std::map<std::uint32_t, NameId> names;
      database_->each(table,
                      {"start", "end", "processId", "threadId", "cbid", "correlationId", "returnValue"},
                      [&, domain = own](const Row& r) {
                        if (process_ == 0) process_ = idOf(r[2]);
                        const auto [known, isNew] = names.try_emplace(idOf(r[4]));
                        if (isNew) known->second = out_->name(callbackName(domain, idOf(r[4])));
                        out_->addHostSpan(
                            out_->records().calls, stamp(r[0]), r[1],
                            {threadOf(r[3].value_or(0)), known->second, Correlation{idOf(r[5])}, idOf(r[6])});
                        if (const auto kind = syncKindOfCall(out_->records().names[known->second])) {
                          syncCalls_[idOf(r[5])] = *kind;
                        }
                      });
    }
  }

  void readOperations() {
    for (const char* table : {"CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL", "CUPTI_ACTIVITY_KIND_KERNEL",
                              "CUPTI_ACTIVITY_KIND_CDP_KERNEL"}) {
      database_->each(table,
                      {"start", "end", "deviceId", "contextId", "streamId", "correlationId", "channelID",
                       "name", "gridX", "gridY", "gridZ", "blockX", "blockY", "blockZ", "registersPerThread",
                       "staticSharedMemory", "dynamicSharedMemory"},
                      [&](const Row& r) {
                        add(r,
                            {OperationKind::Kernel, strings_.name(r[7], demangled), dimOf(r[8], r[9], r[10]),
                             dimOf(r[11], r[12], r[13]), narrowed<std::uint32_t>(r[14]),
                             narrowed<std::uint32_t>(r[15]), narrowed<std::uint32_t>(r[16])});
                      });
    }
    for (const char* table : {"CUPTI_ACTIVITY_KIND_MEMCPY", "CUPTI_ACTIVITY_KIND_MEMCPY2"}) {
      database_->each(table,
                      {"start", "end", "deviceId", "contextId", "streamId", "correlationId", "channelID",
                       "bytes", "copyKind", "srcKind", "dstKind"},
                      [&](const Row& r) {
                        add(r, {.kind = OperationKind::Copy,
                                .bytes = narrowed<std::uint64_t>(r[7]),
                                .direction = directionOfCopyKind(r[8]),
                                .source = nvprofMemoryKind(r[9]),
                                .destination = nvprofMemoryKind(r[10])});
                      });
    }
    database_->each("CUPTI_ACTIVITY_KIND_MEMSET",
                    {"start", "end", "deviceId", "contextId", "streamId", "correlationId", "channelID",
                     "bytes", "memoryKind"},
                    [&](const Row& r) {
                      add(r, {.kind = OperationKind::Memset,
                              .bytes = narrowed<std::uint64_t>(r[7]),
                              .destination = nvprofMemoryKind(r[8])});
                    });
  }

  void readMemory() {
    database_->each("CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER",
                    {"start", "end", "counterKind", "srcId", "dstId", "value"}, [&](const Row& r) {
                      // The other counters are of faults and thrashing.
                      if (r[2] == 1) {
                        out_->addMigration(stamp(r[0]), r[1], idOf(r[4]), CopyDirection::HostToDevice, r[5]);
                      }
                      if (r[2] == 2) {
                        out_->addMigration(stamp(r[0]), r[1], idOf(r[3]), CopyDirection::DeviceToHost, r[5]);
                      }
                      if (r[2] == 8) {
                        out_->addMigration(stamp(r[0]), r[1], idOf(r[4]), CopyDirection::DeviceToDevice,
                                           r[5]);
                      }
                    });
    database_->each(
        "CUPTI_ACTIVITY_KIND_MEMORY", {"start", "end", "deviceId", "memoryKind", "bytes"}, [&](const Row& r) {
          const std::int64_t bytes = std::max<std::int64_t>(r[4].value_or(0), 0);
          if (stamp(r[0])) {
            out_->addMemoryChange(r[0], {{}, process_, idOf(r[2]), {}, nvprofMemoryKind(r[3]), bytes});
          }
          if (stamp(r[0]) && stamp(r[1])) {
            out_->addMemoryChange(r[1], {{}, process_, idOf(r[2]), {}, nvprofMemoryKind(r[3]), -bytes});
          }
        });
  }

  void readStreams() {
    std::vector<Builder::Place> defaults;
    database_->each("CUPTI_ACTIVITY_KIND_CONTEXT", {"contextId", "deviceId", "nullStreamId"},
                    [&](const Row& r) {
                      deviceOfContext_[idOf(r[0])] = idOf(r[1]);
                      defaults.push_back(placeOf(r[0], r[2]));
                    });
    database_->each("CUPTI_ACTIVITY_KIND_STREAM", {"contextId", "streamId", "flag", "priority"},
                    [&](const Row& r) {
                      Stream& stream = streamAt(placeOf(r[0], r[1]));
                      if (idOf(r[2]) < kSpellings<StreamKind>.size()) {
                        stream.kind = static_cast<StreamKind>(idOf(r[2]));
                      }
                      if (r[3]) stream.priority = static_cast<std::int32_t>(*r[3]);
                    });
    for (const Builder::Place& place : defaults) streamAt(place).kind = StreamKind::Default;
    database_->each(
        "CUPTI_ACTIVITY_KIND_CUDA_EVENT", {"contextId", "streamId", "correlationId", "eventId"},
        [&](const Row& r) { out_->addSync(SyncKind::EventRecord, placeOf(r[0], r[1]), r[2], r[3], {}); });
    database_->each("CUPTI_ACTIVITY_KIND_SYNCHRONIZATION",
                    {"contextId", "streamId", "correlationId", "cudaEventId"}, [&](const Row& r) {
                      if (const auto call = syncCalls_.find(idOf(r[2])); call != syncCalls_.end()) {
                        out_->addSync(call->second, placeOf(r[0], r[1]), r[2], r[3], {});
                      }
                    });
  }

  void readNvtx() {
    constexpr unsigned kInstant = 1;
    constexpr unsigned kStart = 2;
    struct Range {
      Number start;
      Number end;
      HostSpan span;
    };
    std::map<Number, Range> ranges;
    database_->each("CUPTI_ACTIVITY_KIND_MARKER", {"id", "flags", "timestamp", "objectId", "name"},
                    [&](const Row& r) {
                      Range& range = ranges[r[0]];
                      if ((idOf(r[1]) & kStart) == 0) range.end = r[2];
                      if ((idOf(r[1]) & (kStart | kInstant)) == 0) return;
                      range.start = stamp(r[2]);
                      range.span = {threadOf(wordsOf(r.bytes(3))[1]), strings_.name(r[4])};
                    });
    for (const auto& [id, range] : ranges) {
      if (range.start && range.end) {
        out_->addHostSpan(out_->records().ranges, range.start, range.end, range.span);
      }
    }
    database_->each("CUPTI_ACTIVITY_KIND_NAME", {"objectKind", "objectId", "name"}, [&](const Row& r) {
      const auto words = wordsOf(r.bytes(1));
      if (r[0] == kThreadObject) out_->records().threads[threadOf(words[1])].name = strings_.name(r[2]);
      if (r[0] == kStreamObject) streamAt(placeOf(words[1], words[2])).name = strings_.name(r[2]);
    });
  }

  void readGpus() {
    database_->each(
        "CUPTI_ACTIVITY_KIND_DEVICE",
        {"id", "name", "computeCapabilityMajor", "computeCapabilityMinor", "numMultiprocessors",
         "globalMemorySize", "numMemcpyEngines", "maxWarpsPerMultiprocessor", "maxBlocksPerMultiprocessor",
         "maxRegistersPerMultiprocessor", "maxSharedMemoryPerMultiprocessor", "isCudaVisible"},
        [&](const Row& r) {
          Platform& platform = out_->capture().platform;
          if (r[11] == 0 || platform.gpu(idOf(r[0])) != nullptr) return;
          platform.gpus.push_back({idOf(r[0]), std::string(strings_.text(r[1])), capabilityOf(r[2], r[3]),
                                   figureOf(r[4]), figureOf(r[5]), figureOf(r[6]),
                                   figureOf(std::int64_t{idOf(r[7])} * 32), figureOf(r[8]), figureOf(r[9]),
                                   figureOf(r[10])});
        });
  }

private:
  /// Thread ids are the low half of a pthread_t, which some releases write as negative.
  ThreadId threadOf(std::int64_t id) { return out_->thread(process_, static_cast<std::uint32_t>(id)); }
  Builder::Place placeOf(Number context, Number stream) {
    return {process_, deviceOfContext_[idOf(context)], idOf(context), idOf(stream)};
  }
  Stream& streamAt(Builder::Place place) { return out_->records().streams[out_->stream(place)]; }

  void add(const Row& r, const Shape& shape) {
    deviceOfContext_.emplace(idOf(r[3]), idOf(r[2]));
    out_->addOperation(stamp(r[0]), r[1], {process_, idOf(r[2]), idOf(r[3]), idOf(r[4])}, shape, r[5], r[6]);
  }

  Database* database_;
  Builder* out_;
  StringTable strings_;
  std::uint32_t process_ = 0;
  std::map<std::uint32_t, std::uint32_t> deviceOfContext_;
  std::map<std::uint32_t, SyncKind> syncCalls_;
};

}  // namespace

void readNvprof(Database& database, Builder& out) {
  if (out.capture().source.empty()) out.capture().source = "nvprof";
  NvprofReader reader(database, out);
  reader.readCalls();
  reader.readOperations();
  reader.readMemory();
  reader.readStreams();
  reader.readNvtx();
  reader.readGpus();
}

}  // namespace overlapse::import
