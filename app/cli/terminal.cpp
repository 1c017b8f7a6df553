#include "app/cli/terminal.h"

#include <csignal>
#include <cstdlib>
#include <iostream>
#include <thread>

#include <fmt/core.h>
#include <unistd.h>

namespace overlapse::cli {
namespace {

bool showsProgress() {
  return isatty(STDERR_FILENO) != 0;
}

void clearProgress() {
  if (showsProgress()) std::cerr << "\r\033[K";
}

std::stop_token stopOnSignal() {
  sigset_t signals{};
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  const std::stop_source source;
  std::thread([signals, source] {
    int number = 0;
    sigwait(&signals, &number);
    source.request_stop();
    sigwait(&signals, &number);
    std::_Exit(128 + number);
  }).detach();
  return source.get_token();
}

}  // namespace

Watch watchTerminal() {
  Watch watch{stopOnSignal()};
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
