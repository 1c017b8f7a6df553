// For libFuzzer: overlapse-fuzz [FLAGS] FOLDER. The folder keeps the inputs, and its name is that of the
// target. With no argument it lists the targets.

#include <algorithm>
#include <cstdlib>
#include <iostream>

#include "core/base/files.h"
#include "tests/fuzz/targets.h"

namespace {

const overlapse::fuzz::Target* chosen = nullptr;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-non-const-parameter): libFuzzer fixes these.
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  using namespace overlapse;
  const fs::path last = (*argv)[*argc - 1];
  // One input is replayed by naming it instead of its folder.
  const fs::path folder = fs::is_directory(last) ? last : last.parent_path();
  const auto target = std::ranges::find(fuzz::targets(), folder.filename().string(), &fuzz::Target::name);
  if (target == fuzz::targets().end()) {
    for (const fuzz::Target& known : fuzz::targets()) std::cout << known.name << '\n';
    std::cout.flush();
    std::_Exit(*argc == 1 ? 0 : 2);
  }
  chosen = &*target;
  if (folder != last) return 0;
  int number = 0;
  for (const std::string& seed : chosen->seeds()) {
    replaceFile(folder / ("seed-" + std::to_string(++number)), seed);
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* input, std::size_t size) {
  overlapse::fuzz::tryInput(*chosen, {input, size});
  return 0;
}
// NOLINTEND(readability-identifier-naming, readability-non-const-parameter)
