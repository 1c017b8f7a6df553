#pragma once

#include "core/import/builder.h"
#include "core/import/database.h"

// Columns that Nsight Systems and nvprof both name after the members of CUPTI's records.
namespace overlapse::import {

struct TimeColumns {
  explicit TimeColumns(Database::Table& table) : start(table.required("start")), end(table.required("end")) {}

  Database::Column start;
  Database::Column end;
};

/// gridX, gridY and gridZ, or those of a block.
class DimColumns {
public:
  DimColumns(Database::Table& table, const std::string& stem)
      : x_(table.expected(stem + "X")), y_(table.expected(stem + "Y")), z_(table.expected(stem + "Z")) {}

  [[nodiscard]] std::optional<Dim3> in(const Database::Row& row) const {
    return dimOf(row[x_], row[y_], row[z_]);
  }

private:
  Database::Column x_;
  Database::Column y_;
  Database::Column z_;
};

class LaunchColumns {
public:
  explicit LaunchColumns(Database::Table& table)
      : grid_(table, "grid"),
        block_(table, "block"),
        registers_(table.expected("registersPerThread")),
        staticShared_(table.expected("staticSharedMemory")),
        dynamicShared_(table.expected("dynamicSharedMemory")) {}

  [[nodiscard]] Shape kernelIn(const Database::Row& row, NameId name) const {
    return {.kind = OperationKind::Kernel,
            .name = name,
            .grid = grid_.in(row),
            .block = block_.in(row),
            .registers = narrowed<std::uint32_t>(row[registers_]),
            .staticShared = narrowed<std::uint32_t>(row[staticShared_]),
            .dynamicShared = narrowed<std::uint32_t>(row[dynamicShared_])};
  }

private:
  DimColumns grid_;
  DimColumns block_;
  Database::Column registers_;
  Database::Column staticShared_;
  Database::Column dynamicShared_;
};

/// What a table calls the limits of a GPU.
struct GpuColumnNames {
  std::string_view major = "computeCapabilityMajor";
  std::string_view minor = "computeCapabilityMinor";
  std::string_view sms = "numMultiprocessors";
  std::string_view memory = "globalMemorySize";
  std::string_view copyEngines = "numMemcpyEngines";
  std::string_view warpsPerSm = "maxWarpsPerMultiprocessor";
  std::string_view blocksPerSm = "maxBlocksPerMultiprocessor";
  std::string_view registersPerSm = "maxRegistersPerMultiprocessor";
  std::string_view sharedPerSm = "maxSharedMemoryPerMultiprocessor";
  std::string_view sharedPerBlock = "maxSharedMemoryPerBlockOptin";
};

class GpuColumns {
public:
  explicit GpuColumns(Database::Table& table, const GpuColumnNames& names = {})
      : major_(table.optional(names.major)),
        minor_(table.optional(names.minor)),
        sms_(table.optional(names.sms)),
        memory_(table.optional(names.memory)),
        copyEngines_(table.optional(names.copyEngines)),
        warpsPerSm_(table.optional(names.warpsPerSm)),
        blocksPerSm_(table.optional(names.blocksPerSm)),
        registersPerSm_(table.optional(names.registersPerSm)),
        sharedPerSm_(table.optional(names.sharedPerSm)),
        sharedPerBlock_(table.optional(names.sharedPerBlock)),
        uuid_(table.optional("uuid")) {}

  /// All but its id.
  [[nodiscard]] Gpu gpuIn(const Database::Row& row, std::string_view name) const {
    constexpr std::int64_t kWarp = 32;
    const auto uuid = GpuUuid::fromBytes(row.bytes(uuid_));
    return {.name = std::string(name),
            .computeCapability = capabilityOf(row[major_], row[minor_]),
            .smCount = figureOf(row[sms_]),
            .memoryBytes = figureOf(row[memory_]),
            .copyEngines = figureOf(row[copyEngines_]),
            .threadsPerSm = figureOf(idOf(row[warpsPerSm_]) * kWarp),
            .blocksPerSm = figureOf(row[blocksPerSm_]),
            .registersPerSm = figureOf(row[registersPerSm_]),
            .sharedPerSm = figureOf(row[sharedPerSm_]),
            .sharedPerBlock = figureOf(row[sharedPerBlock_]),
            .uuid = uuid ? uuid : GpuUuid::parse(row.bytes(uuid_))};
  }

private:
  Database::Column major_;
  Database::Column minor_;
  Database::Column sms_;
  Database::Column memory_;
  Database::Column copyEngines_;
  Database::Column warpsPerSm_;
  Database::Column blocksPerSm_;
  Database::Column registersPerSm_;
  Database::Column sharedPerSm_;
  Database::Column sharedPerBlock_;
  Database::Column uuid_;
};

/// Files number these as StreamKind does.
inline StreamKind streamKindOf(Number flag) {
  return idOf(flag) < kSpellings<StreamKind>.size() ? static_cast<StreamKind>(idOf(flag))
                                                    : StreamKind::Unknown;
}

/// Call it once all tables have been read.
inline void noteDamage(const Database& database, Builder& out) {
  for (const std::string& sentence : database.damage()) {
    out.capture().notes.push_back({Severity::Warning, sentence});
  }
  out.records().dropped += database.rowsLeftOut();
}

}  // namespace overlapse::import
