#include <csignal>
#include <cstdlib>
#include <thread>

#include <unistd.h>

#include "app/cli/console.h"

namespace overlapse::cli {

// Terminals do so unasked.
void prepareConsole() {}

bool showsProgress() {
  return isatty(STDERR_FILENO) != 0;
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

}  // namespace overlapse::cli
