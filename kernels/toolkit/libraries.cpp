#include "kernels/toolkit/libraries.h"

#include <algorithm>
#include <set>

namespace overlapse {
namespace {

std::set<fs::path, std::greater<>> newestFirst(const fs::path& folder) {
  std::error_code missing;
  return {fs::directory_iterator(folder, missing), fs::directory_iterator()};
}

}  // namespace

int driverRelease() {
  int release = 0;
  if (auto* const ask = SharedLibrary(kDriverLibrary).find<int(int*)>("cuDriverGetVersion")) ask(&release);
  return release;
}

std::vector<fs::path> toolkitDlls(std::string_view stem) {
  std::vector<fs::path> toolkits;
  if (const std::string chosen = variable("CUDA_PATH"); !chosen.empty()) {
    toolkits.emplace_back(fs::absolute(chosen));
  }
  std::ranges::copy(newestFirst(fs::path(variable("ProgramFiles")) / "NVIDIA GPU Computing Toolkit" / "CUDA"),
                    std::back_inserter(toolkits));
  std::vector<fs::path> found;
  for (const fs::path& toolkit : toolkits) {
    for (const char* folder : {"bin", "bin/x64", "extras/CUPTI/lib/x64", "extras/CUPTI/lib64"}) {
      for (const fs::path& file : newestFirst((toolkit / folder).make_preferred())) {
        if (file.extension() == ".dll" && file.filename().string().starts_with(stem) &&
            std::ranges::count(found, file) == 0) {
          found.push_back(file);
        }
      }
    }
  }
  return found;
}

}  // namespace overlapse
