#include <algorithm>
#include <charconv>

#include "core/import/importers.h"

namespace overlapse::import {
namespace {

using Row = Database::Row;
using Settings = std::map<std::string, std::string, std::less<>>;

Settings settingsIn(Database& database, std::string_view table) {
  Settings settings;
  database.each(table, {"name", "value"}, [&](const Row& r) { settings.emplace(r.bytes(0), r.bytes(1)); });
  return settings;
}

/// Some releases write 515.65.01 as 5156501.
std::string dottedDriver(std::string version) {
  if (version.find('.') != std::string::npos || (version.size() != 5 && version.size() != 7)) return version;
  if (version.size() == 7) version.insert(5, ".");
  return version.insert(3, ".");
}

void readSystem(Database& database, Platform& platform) {
  Settings system = settingsIn(database, "TARGET_INFO_SYSTEM_ENV");
  const std::string& kind = system["SoftwarePlatform"];
  if (kind.starts_with("Windows")) platform.os = Os::Windows;
  if (kind.starts_with("L4") || kind.starts_with("Linux")) {
    platform.os = containsIgnoringCase(system["SoftwareReleaseVersion"], "microsoft") ? Os::Wsl2 : Os::Linux;
  }
  platform.osVersion = system["OsDescription"];
  platform.driver = dottedDriver(system["NvDriverVersion"]);
  const std::string& cuda = system["CudaDriverVersion"];
  int release = 0;
  std::from_chars(cuda.data(), cuda.data() + cuda.size(), release);
  if (release > 0) platform.driverCuda = cudaReleaseName(release);

  database.each("META_DATA_CAPTURE", {"name", "value"}, [&](const Row& r) {
    const std::string_view assignment = r.bytes(1);
    const auto equals = assignment.find('=');
    if (!r.bytes(0).ends_with(":ENVIRONMENT_VARIABLE") || equals == std::string_view::npos) return;
    std::string value(assignment.substr(equals + 1));
    std::erase(value, '"');
    if (isKeptVariable(assignment.substr(0, equals), value)) {
      platform.variables.emplace(assignment.substr(0, equals), value);
    }
  });
}

// Records have CUDA's ordinals, while this table has ids of its own, and can list GPUs that the program did
// not see.
void readGpus(Database& database, Platform& platform) {
  std::map<std::int64_t, std::int64_t> ordinals;
  database.each("TARGET_INFO_CUDA_DEVICE", {"gpuId", "cudaId"},
                [&](const Row& r) { ordinals.emplace(r[0].value_or(-1), r[1].value_or(-1)); });
  database.each(
      "TARGET_INFO_GPU",
      {"id", "cuDevice", "name", "computeMajor", "computeMinor", "smCount", "totalMemory", "asyncEngines",
       "maxWarpsPerSm", "maxBlocksPerSm", "maxRegistersPerSm", "maxShmemPerSm", "maxShmemPerBlockOptin"},
      [&](const Row& r) {
        const auto listed = ordinals.find(r[0].value_or(-1));
        Number ordinal = listed == ordinals.end() ? std::nullopt : Number(listed->second);
        if (ordinals.empty() && r[5] > 0) ordinal = r[1];
        if (!narrowed<std::uint32_t>(ordinal) || platform.gpu(idOf(ordinal)) != nullptr) return;
        platform.gpus.push_back({idOf(ordinal), std::string(r.bytes(2)), capabilityOf(r[3], r[4]),
                                 figureOf(r[5]), figureOf(r[6]), figureOf(r[7]),
                                 figureOf(std::int64_t{idOf(r[8])} * 32), figureOf(r[9]), figureOf(r[10]),
                                 figureOf(r[11]), figureOf(r[12])});
      });
  std::ranges::sort(platform.gpus, {}, &Gpu::id);
}

}  // namespace

void readNsysPlatform(Database& database, Builder& out) {
  Capture& capture = out.capture();
  Settings exported =
      settingsIn(database, database.has("META_DATA_EXPORT") ? "META_DATA_EXPORT" : "EXPORT_META_DATA");
  capture.source = trimmed("Nsight Systems " + printable(exported["EXPORT_PRODUCT_VERSION"]));
  database.each("TARGET_INFO_SESSION_START_TIME", {"utcTime"}, [&](const Row& r) {
    capture.recordedAt = r.bytes(0).empty() ? "" : printable(r.bytes(0)) + "Z";
  });
  readSystem(database, capture.platform);
  readGpus(database, capture.platform);
}

}  // namespace overlapse::import
