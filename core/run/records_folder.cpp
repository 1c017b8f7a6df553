#include "core/run/records_folder.h"

#include <fmt/core.h>

#include "core/storage/capture_json.h"
#include "core/storage/ovl/blocks.h"

namespace overlapse {
namespace {

constexpr const char* kInfoFile = "recording.json";

/// Records that an earlier recording left are never written over.
fs::path numberedFolder(fs::path capture, int number) {
  return capture += number == 1 ? ".records" : fmt::format(".{}.records", number);
}

}  // namespace

fs::path makeRecordsFolder(const fs::path& capture, const RecordingInfo& info) {
  std::error_code error;
  const fs::path stem = capture.empty() ? unusedTemporaryPath() : fs::absolute(capture);
  fs::path folder;
  for (int number = 1; folder.empty() && !error; ++number) {
    const fs::path next = numberedFolder(stem, number);
    if (!fs::exists(next, error) && fs::create_directory(next, error)) folder = next;
  }
  if (error) {
    throw RunError(fmt::format("Cannot make a folder for the records in {}: {}.", stem.parent_path().string(),
                               error.message()));
  }
  // The spools have the paths that a capture leaves out.
  fs::permissions(folder, fs::perms::owner_all, error);
  try {
    replaceFile(folder / kInfoFile, toText({{"capture", infoOf(info.capture)},
                                            {"folder", info.workplace.folder},
                                            {"user", info.workplace.user},
                                            {"keep_ns", info.keep.value_or(Nanos{}).count()}}));
  } catch (const RunError&) {
    fs::remove_all(folder, error);
    throw;
  }
  return folder;
}

bool isRecordsFolder(const fs::path& path) {
  std::error_code missing;
  return fs::is_regular_file(path / kInfoFile, missing);
}

RecordingInfo infoOfRecords(const fs::path& folder) {
  const auto damaged = [&] {
    return InputError(fmt::format("{} is damaged.", (folder / kInfoFile).string()));
  };
  try {
    const Json json = parseJson(readFile(folder / kInfoFile, 16 * kMiB));
    const Nanos keep(json.at("keep_ns").get<std::int64_t>());
    RecordingInfo info{captureFromInfo(json.at("capture")),
                       {json.at("folder"), json.at("user")},
                       keep > Nanos{} ? std::optional(keep) : std::nullopt};
    if (info.capture.scenario || info.capture.isSweep()) throw damaged();
    return info;
  } catch (const Json::exception&) {
    throw damaged();
  } catch (const ovl::Damage&) {
    throw damaged();
  }
}

std::optional<fs::path> recordsFolderOf(const fs::path& capture) {
  std::optional<fs::path> latest;
  for (int number = 1; isRecordsFolder(numberedFolder(capture, number)); ++number) {
    latest = numberedFolder(capture, number);
  }
  return latest;
}

}  // namespace overlapse
