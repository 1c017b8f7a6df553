#include "app/cli/terminal.h"

#include <iostream>

#include <fmt/core.h>

#include "app/cli/console.h"

namespace overlapse::cli {
namespace {

void clearProgress() {
  if (showsProgress()) std::cerr << "\r\033[K";
}

}  // namespace

Watch watchTerminal() {
  Watch watch{.stop = stopOnSignal(), .warn = tell};
  if (!showsProgress()) return watch;
  watch.progress = [shown = std::string()](double fraction, std::string_view activity) mutable {
    std::string line = fmt::format("\r\033[K{:3.0f}%  {}", fraction * 100, activity);
    if (line != shown) std::cerr << (shown = std::move(line));
  };
  return watch;
}

void print(std::string_view text) {
  clearProgress();
  if (!(std::cout << text << std::flush)) throw RunError("Cannot write to standard output.");
}

void tell(std::string_view text) {
  clearProgress();
  std::cerr << text << '\n';
}

}  // namespace overlapse::cli
