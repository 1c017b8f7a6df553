#include <fmt/core.h>

#include "core/import/nsys_file.h"

namespace overlapse::import::nsys {
namespace {

MemoryKind memoryKindOf(Number kind) {
  using enum MemoryKind;
  constexpr std::array kByKind{Pageable, Pinned, Device, Array, Managed, Device, Managed};
  return kind && *kind >= 0 && *kind < std::ssize(kByKind) ? kByKind.at(idOf(kind)) : Unknown;
}

/// Those that every table of operations has.
struct OperationColumns : TimeColumns {
  explicit OperationColumns(Database::Table& table)
      : TimeColumns(table),
        process(table.required("globalPid")),
        device(table.required("deviceId")),
        context(table.required("contextId")),
        greenContext(table.optional("greenContextId")),
        stream(table.required("streamId")),
        graphNode(table.optional("graphNodeId")) {}

  void add(const Database::Row& row, Shape shape, Number correlation, Builder& out) const {
    if (row[graphNode] > 0) shape.graphNode = narrowed<std::uint64_t>(row[graphNode]);
    const Number own = row[greenContext] > 0 ? row[greenContext] : row[context];
    out.addOperation(row[start], stamp(row[end]),
                     {processOf(row[process]), idOf(row[device]), idOf(own), idOf(row[stream])}, shape,
                     correlation);
  }

  Database::Column process;
  Database::Column device;
  Database::Column context;
  Database::Column greenContext;
  Database::Column stream;
  Database::Column graphNode;
};

void readKernels(File& file) {
  auto table = file.database.table("CUPTI_ACTIVITY_KIND_KERNEL");
  const OperationColumns operation(table);
  const LaunchColumns launch(table);
  const auto correlation = table.required("correlationId");
  const auto fullName = table.optional("demangledName");
  const auto shortName = table.optional("shortName");
  file.out.records().operations.reserve(table.likelyRows());
  table.forEachRow([&](const Database::Row& row) {
    if (!row[fullName] && !row[shortName]) {
      throw Unreadable(
          "is damaged: its table CUPTI_ACTIVITY_KIND_KERNEL lacks demangledName. Export it again.");
    }
    const NameId name = file.strings.requiredName(row[fullName] ? row[fullName] : row[shortName]);
    operation.add(row, launch.kernelIn(row, name), row[correlation], file.out);
  });
}

void readCopies(File& file) {
  constexpr std::int64_t kFirstMigration = 11;
  constexpr std::array kMigrations{CopyDirection::HostToDevice, CopyDirection::DeviceToHost,
                                   CopyDirection::DeviceToDevice};
  auto table = file.database.table("CUPTI_ACTIVITY_KIND_MEMCPY");
  const OperationColumns operation(table);
  const auto copyKind = table.required("copyKind");
  const auto bytes = table.expected("bytes");
  // Migrations have none of these.
  const auto correlation = table.optional("correlationId");
  const auto source = table.optional("srcKind");
  const auto destination = table.optional("dstKind");
  const auto copies = table.optional("copyCount");
  std::set<std::string> lacking;
  table.forEachRow([&](const Database::Row& row) {
    if (const std::int64_t kind = *row[copyKind];
        kind >= kFirstMigration && kind < kFirstMigration + std::ssize(kMigrations)) {
      file.out.addMigration(row[operation.start], row[operation.end],
                            {processOf(row[operation.process]), idOf(row[operation.device])},
                            kMigrations.at(idOf(kind - kFirstMigration)), row[bytes]);
      return;
    }
    for (const auto& [name, column] :
         {std::pair("correlationId", correlation), {"srcKind", source}, {"dstKind", destination}}) {
      if (!row[column]) lacking.emplace(name);
    }
    operation.add(row,
                  {.kind = OperationKind::Copy,
                   .bytes = narrowed<std::uint64_t>(row[bytes]),
                   .direction = directionOfCopyKind(row[copyKind]),
                   .source = memoryKindOf(row[source]),
                   .destination = memoryKindOf(row[destination]),
                   .copies = row[copies] > 1 ? narrowed<std::uint32_t>(row[copies]) : std::nullopt},
                  row[correlation], file.out);
  });
  table.noteLacking({lacking.begin(), lacking.end()});
}

void readMemsets(File& file) {
  auto table = file.database.table("CUPTI_ACTIVITY_KIND_MEMSET");
  const OperationColumns operation(table);
  const auto correlation = table.required("correlationId");
  const auto bytes = table.expected("bytes");
  const auto memory = table.optional("memKind");
  table.forEachRow([&](const Database::Row& row) {
    operation.add(row,
                  {.kind = OperationKind::Memset,
                   .bytes = narrowed<std::uint64_t>(row[bytes]),
                   .destination = memoryKindOf(row[memory])},
                  row[correlation], file.out);
  });
}

void readWholeGraphs(File& file) {
  auto table = file.database.table("CUPTI_ACTIVITY_KIND_GRAPH_TRACE");
  const OperationColumns operation(table);
  const auto correlation = table.required("correlationId");
  std::uint64_t graphs = 0;
  table.forEachRow([&](const Database::Row& row) {
    ++graphs;
    operation.add(row, {.kind = OperationKind::Graph}, row[correlation], file.out);
  });
  if (graphs == 0) return;
  file.out.capture().notes.push_back(
      {Severity::Warning, fmt::format("{} traced as a whole. The GPU counts as busy throughout, and the "
                                      "kernels inside are in no figure. To see them, "
                                      "record with --cuda-graph-trace=node.",
                                      formatCount(graphs, "graph launch was", "graph launches were"))});
}

void readAllocations(File& file) {
  constexpr std::int64_t kFree = 1;
  auto table = file.database.table("CUDA_GPU_MEMORY_USAGE_EVENTS");
  const auto time = table.required("start");
  const auto process = table.required("globalPid");
  const auto bytes = table.required("bytes");
  const auto action = table.required("memoryOperationType");
  const auto device = table.optional("deviceId");
  const auto correlation = table.optional("correlationId");
  const auto memory = table.optional("memKind");
  table.forEachRow([&](const Database::Row& row) {
    const std::int64_t size = std::max<std::int64_t>(*row[bytes], 0);
    file.out.addMemoryChange(row[time], {.process = processOf(row[process]),
                                         .device = idOf(row[device]),
                                         .correlation = Correlation{idOf(row[correlation])},
                                         .memory = memoryKindOf(row[memory]),
                                         .bytes = row[action] == kFree ? -size : size});
  });
}

}  // namespace

void readOperations(File& file) {
  for (const auto read : {readKernels, readCopies, readMemsets, readWholeGraphs, readAllocations}) read(file);
}

}  // namespace overlapse::import::nsys
