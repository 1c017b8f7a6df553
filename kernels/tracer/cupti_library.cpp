#include "kernels/tracer/cupti_library.h"

#include <fmt/core.h>

#include "core/base/error.h"
#include "kernels/toolkit/libraries.h"

namespace overlapse::tracer {
namespace {

struct Candidate {
  fs::path path;
  SharedLibrary::If condition = SharedLibrary::If::Found;
};

std::vector<Candidate> candidates() {
  if (const std::string chosen = variable("OVERLAPSE_CUPTI"); !chosen.empty()) {
    return {{fs::absolute(chosen)}};
  }
  std::vector<Candidate> found;
  if (kOnWindows) {
    for (const fs::path& path : toolkitDlls("cupti64_")) found.push_back({path});
    return found;
  }
  // The program's own knows its runtime best. Then that of a package, that of the build, and the system's.
  constexpr std::array kNames{"libcupti.so.13", "libcupti.so.12"};
  for (const char* name : kNames) found.push_back({name, SharedLibrary::If::AlreadyLoaded});
  for (const fs::path& folder : {thisModule().parent_path(), fs::path(OVERLAPSE_CUPTI_FOLDER), fs::path()}) {
    for (const char* name : kNames) found.push_back({folder / name});
  }
  return found;
}

/// 0 for those before CUDA 12.8, whose records are laid out otherwise.
int releaseOf(const SharedLibrary& library) {
  // cupti_version.h: 26 is CUDA 12.8, 27 and 28 are 12.9, and from 13.0 on the digits are xxyyzz.
  std::uint32_t version = 0;
  if (auto* const ask = library.find<decltype(cuptiGetVersion)>("cuptiGetVersion")) ask(&version);
  if (version >= 130000) return static_cast<int>((version / 10000 * 1000) + (version / 100 % 100 * 10));
  if (version >= 26) return version == 26 ? 12080 : 12090;
  return 0;
}

Cupti functionsOf(const SharedLibrary& library) {
  Cupti api{releaseOf(library)};
  if (api.release == 0) throw RunError("is older than CUDA 12.8");
  const auto bind = [&]<typename Function>(Function*& function, const char* name) {
    function = library.find<Function>(name);
    if (function == nullptr) throw RunError(fmt::format("lacks {}", name));
  };
  bind(api.activityDisable, "cuptiActivityDisable");
  bind(api.activityEnable, "cuptiActivityEnable");
  bind(api.activityEnableDriverApi, "cuptiActivityEnableDriverApi");
  bind(api.activityFlushAll, "cuptiActivityFlushAll");
  bind(api.activityGetNextRecord, "cuptiActivityGetNextRecord");
  bind(api.activityGetNumDroppedRecords, "cuptiActivityGetNumDroppedRecords");
  bind(api.activityRegisterCallbacks, "cuptiActivityRegisterCallbacks");
  bind(api.activitySetAttribute, "cuptiActivitySetAttribute");
  bind(api.getCallbackName, "cuptiGetCallbackName");
  bind(api.getResultString, "cuptiGetResultString");
  bind(api.nvtxInitialize2, "cuptiNvtxInitialize2");
  bind(api.setThreadIdType, "cuptiSetThreadIdType");
  bind(api.subscribe, "cuptiSubscribe");
  return api;
}

Cupti findCupti() {
  std::string refusals;
  for (const auto& [path, condition] : candidates()) {
    const SharedLibrary library(path, condition);
    try {
      if (library.handle() != nullptr) return functionsOf(library);
      if (path.is_absolute() && fs::exists(path)) {
        throw RunError(fmt::format("cannot be loaded ({})", library.error()));
      }
    } catch (const RunError& refusal) {
      refusals += fmt::format("{} {}. ", path.filename().string(), refusal.what());
    }
  }
  throw RunError(fmt::format(
      "{}Install a CUDA toolkit of 12.8 or later with its CUPTI, or set OVERLAPSE_CUPTI to that library.",
      refusals.empty() ? "CUPTI was not found. " : refusals));
}

}  // namespace

const Cupti& cupti() {
  static const Cupti api = findCupti();
  return api;
}

}  // namespace overlapse::tracer
