#include <algorithm>

#include "core/import/callback_names.h"
#include "core/import/cupti_columns.h"
#include "core/import/importers.h"
#include "core/import/string_table.h"

// nvprof's database: CUPTI's activity records of one process, a table for each kind.
namespace overlapse::import {
namespace {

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

  void read() {
    // First, since only calls name the process.
    readCalls("CUPTI_ACTIVITY_KIND_RUNTIME", CallbackDomain::Runtime);
    readCalls("CUPTI_ACTIVITY_KIND_DRIVER", CallbackDomain::Driver);
    for (const char* table : {"CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL", "CUPTI_ACTIVITY_KIND_KERNEL",
                              "CUPTI_ACTIVITY_KIND_CDP_KERNEL"}) {
      readKernels(table);
    }
    for (const char* table : {"CUPTI_ACTIVITY_KIND_MEMCPY", "CUPTI_ACTIVITY_KIND_MEMCPY2"}) readCopies(table);
    readMemsets();
    readMigrations();
    readAllocations();
    readStreams();
    readSyncs("CUPTI_ACTIVITY_KIND_CUDA_EVENT", "eventId", SyncKind::EventRecord);
    readSyncs("CUPTI_ACTIVITY_KIND_SYNCHRONIZATION", "cudaEventId", std::nullopt);
    readRanges();
    readNames();
    readGpus();
  }

private:
  struct OperationColumns : TimeColumns {
    explicit OperationColumns(Database::Table& table)
        : TimeColumns(table),
          device(table.required("deviceId")),
          context(table.required("contextId")),
          stream(table.required("streamId")),
          correlation(table.expected("correlationId")),
          queue(table.optional("channelID")) {}

    Database::Column device;
    Database::Column context;
    Database::Column stream;
    Database::Column correlation;
    Database::Column queue;
  };

  void readCalls(std::string_view tableName, CallbackDomain domain) {
    auto table = database_->table(tableName);
    const TimeColumns time(table);
    const auto process = table.required("processId");
    const auto thread = table.required("threadId");
    const auto callback = table.required("cbid");
    const auto correlation = table.required("correlationId");
    const auto result = table.optional("returnValue");
    std::map<std::uint32_t, NameId> names;
    table.forEachRow([&](const Database::Row& row) {
      if (process_ == 0) process_ = idOf(row[process]);
      const auto [known, isNew] = names.try_emplace(idOf(row[callback]));
      if (isNew) known->second = out_->name(callbackName(domain, known->first));
      out_->addHostSpan(
          out_->records().calls, stamp(row[time.start]), row[time.end],
          {threadOf(*row[thread]), known->second, Correlation{idOf(row[correlation])}, idOf(row[result])});
      if (const auto kind = syncKindOf(out_->kindOfCall(known->second))) {
        syncCalls_[idOf(row[correlation])] = *kind;
      }
    });
  }

  void readKernels(std::string_view tableName) {
    auto table = database_->table(tableName);
    const OperationColumns operation(table);
    const LaunchColumns launch(table);
    const auto name = table.required("name");
    table.forEachRow([&](const Database::Row& row) {
      add(operation, row, launch.kernelIn(row, strings_.requiredName(row[name])));
    });
  }

  void readCopies(std::string_view tableName) {
    auto table = database_->table(tableName);
    const OperationColumns operation(table);
    const auto copyKind = table.required("copyKind");
    const auto bytes = table.expected("bytes");
    const auto source = table.expected("srcKind");
    const auto destination = table.expected("dstKind");
    table.forEachRow([&](const Database::Row& row) {
      add(operation, row,
          {.kind = OperationKind::Copy,
           .bytes = narrowed<std::uint64_t>(row[bytes]),
           .direction = directionOfCopyKind(row[copyKind]),
           .source = nvprofMemoryKind(row[source]),
           .destination = nvprofMemoryKind(row[destination])});
    });
  }

  void readMemsets() {
    auto table = database_->table("CUPTI_ACTIVITY_KIND_MEMSET");
    const OperationColumns operation(table);
    const auto bytes = table.expected("bytes");
    const auto memory = table.optional("memoryKind");
    table.forEachRow([&](const Database::Row& row) {
      add(operation, row,
          {.kind = OperationKind::Memset,
           .bytes = narrowed<std::uint64_t>(row[bytes]),
           .destination = nvprofMemoryKind(row[memory])});
    });
  }

  void readMigrations() {
    // The other counters are of faults and thrashing.
    static const std::map<Number, CopyDirection> kByCounter{{1, CopyDirection::HostToDevice},
                                                            {2, CopyDirection::DeviceToHost},
                                                            {8, CopyDirection::DeviceToDevice}};
    auto table = database_->table("CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER");
    const auto start = table.optional("start");
    const auto end = table.optional("end");
    const auto counter = table.optional("counterKind");
    const auto source = table.optional("srcId");
    const auto destination = table.optional("dstId");
    const auto bytes = table.optional("value");
    table.forEachRow([&](const Database::Row& row) {
      const auto direction = kByCounter.find(row[counter]);
      if (direction == kByCounter.end()) return;
      const Number device = row[direction->second == CopyDirection::DeviceToHost ? source : destination];
      out_->addMigration(stamp(row[start]), row[end], {process_, idOf(device)}, direction->second,
                         row[bytes]);
    });
  }

  void readAllocations() {
    auto table = database_->table("CUPTI_ACTIVITY_KIND_MEMORY");
    const auto allocated = table.optional("start");
    const auto freed = table.optional("end");
    const auto device = table.optional("deviceId");
    const auto memory = table.optional("memoryKind");
    const auto bytes = table.optional("bytes");
    table.forEachRow([&](const Database::Row& row) {
      if (!stamp(row[allocated])) return;
      MemoryChange change{.process = process_,
                          .device = idOf(row[device]),
                          .memory = nvprofMemoryKind(row[memory]),
                          .bytes = std::max<std::int64_t>(row[bytes].value_or(0), 0)};
      out_->addMemoryChange(row[allocated], change);
      change.bytes = -change.bytes;
      if (stamp(row[freed])) out_->addMemoryChange(row[freed], change);
    });
  }

  void readStreams() {
    auto contexts = database_->table("CUPTI_ACTIVITY_KIND_CONTEXT");
    const auto id = contexts.optional("contextId");
    const auto device = contexts.optional("deviceId");
    const auto nullStream = contexts.optional("nullStreamId");
    std::vector<Builder::Place> defaults;
    contexts.forEachRow([&](const Database::Row& row) {
      deviceOfContext_[idOf(row[id])] = idOf(row[device]);
      defaults.push_back(placeOf(row[id], row[nullStream]));
    });

    auto streams = database_->table("CUPTI_ACTIVITY_KIND_STREAM");
    const auto context = streams.optional("contextId");
    const auto streamId = streams.optional("streamId");
    const auto flag = streams.optional("flag");
    const auto priority = streams.optional("priority");
    streams.forEachRow([&](const Database::Row& row) {
      Stream& stream = streamAt(placeOf(row[context], row[streamId]));
      stream.kind = streamKindOf(row[flag]);
      if (row[priority]) stream.priority = static_cast<std::int32_t>(*row[priority]);
    });
    for (const Builder::Place& place : defaults) streamAt(place).kind = StreamKind::Default;
  }

  void readSyncs(std::string_view tableName, std::string_view eventColumn,
                 std::optional<SyncKind> kindOfAll) {
    auto table = database_->table(tableName);
    const auto context = table.required("contextId");
    const auto stream = table.required("streamId");
    const auto correlation = table.required("correlationId");
    const auto event = table.expected(eventColumn);
    table.forEachRow([&](const Database::Row& row) {
      const auto call = syncCalls_.find(idOf(row[correlation]));
      if (!kindOfAll && call == syncCalls_.end()) return;
      out_->addSync(kindOfAll ? *kindOfAll : call->second, placeOf(row[context], row[stream]),
                    row[correlation], row[event], {});
    });
  }

  void readRanges() {
    constexpr unsigned kInstant = 1;
    constexpr unsigned kStart = 2;
    struct Range {
      Number start;
      Number end;
      HostSpan span;
    };
    auto table = database_->table("CUPTI_ACTIVITY_KIND_MARKER");
    const auto id = table.required("id");
    const auto flags = table.required("flags");
    const auto time = table.required("timestamp");
    const auto object = table.optional("objectId");
    const auto name = table.optional("name");
    const auto domain = table.optional("domain");
    std::map<Number, Range> ranges;
    table.forEachRow([&](const Database::Row& row) {
      Range& range = ranges[row[id]];
      if ((idOf(row[flags]) & kStart) == 0) range.end = row[time];
      if ((idOf(row[flags]) & (kStart | kInstant)) == 0) return;
      range.start = stamp(row[time]);
      range.span = {threadOf(wordsOf(row.bytes(object))[1]), strings_.name(row[name])};
      if (!strings_.text(row[domain]).empty()) range.span.domain = strings_.name(row[domain]);
    });
    for (const auto& [marker, range] : ranges) {
      if (range.start && range.end) {
        out_->addHostSpan(out_->records().ranges, range.start, range.end, range.span);
      }
    }
  }

  void readNames() {
    auto table = database_->table("CUPTI_ACTIVITY_KIND_NAME");
    const auto kind = table.optional("objectKind");
    const auto object = table.optional("objectId");
    const auto name = table.optional("name");
    table.forEachRow([&](const Database::Row& row) {
      const auto words = wordsOf(row.bytes(object));
      if (row[kind] == kThreadObject) {
        out_->records().threads[threadOf(words[1])].name = strings_.name(row[name]);
      }
      if (row[kind] == kStreamObject) streamAt(placeOf(words[1], words[2])).name = strings_.name(row[name]);
    });
  }

  void readGpus() {
    auto table = database_->table("CUPTI_ACTIVITY_KIND_DEVICE");
    const GpuColumns limits(table);
    const auto id = table.optional("id");
    const auto name = table.optional("name");
    const auto visible = table.optional("isCudaVisible");
    table.forEachRow([&](const Database::Row& row) {
      if (row[visible] != 0) {
        out_->addGpu(process_, row[id], limits.gpuIn(row, strings_.text(row[name])), row[id]);
      }
    });
  }

  /// Thread ids are the low half of a pthread_t, which some releases write as negative.
  ThreadId threadOf(std::int64_t id) { return out_->thread(process_, static_cast<std::uint32_t>(id)); }
  Builder::Place placeOf(Number context, Number stream) {
    return {process_, deviceOfContext_[idOf(context)], idOf(context), idOf(stream)};
  }
  Stream& streamAt(Builder::Place place) { return out_->records().streams[out_->stream(place)]; }

  void add(const OperationColumns& columns, const Database::Row& row, const Shape& shape) {
    const Builder::Place place{process_, idOf(row[columns.device]), idOf(row[columns.context]),
                               idOf(row[columns.stream])};
    deviceOfContext_.emplace(place.context, place.device);
    out_->addOperation(stamp(row[columns.start]), row[columns.end], place, shape, row[columns.correlation],
                       row[columns.queue]);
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
  NvprofReader(database, out).read();
  noteDamage(database, out);
}

}  // namespace overlapse::import
