#include <atomic>
#include <csignal>
#include <cstdlib>
#include <optional>
#include <thread>

#include <semaphore.h>

#include "core/base/files.h"
#include "core/base/signals.h"
#include "core/base/system.h"

// Handlers, unlike signals that are blocked or ignored, do not pass on to the programs that we start.
namespace overlapse {
namespace {

sem_t signalsCaught;
std::atomic<int> lastSignal;

void handle(int number, void (*handler)(int)) {
  struct sigaction action{};
  sigaction(number, nullptr, &action);
  // As nohup has asked.
  if (number == SIGHUP && action.sa_handler == SIG_IGN) return;
  action = {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  sigaction(number, &action, nullptr);
}

void watchSignals(std::optional<std::stop_source> stop) {
  sem_init(&signalsCaught, 0, 0);
  std::thread([stop = std::move(stop)] {
    ignoreSignalsOnThisThread();
    do {
      while (sem_wait(&signalsCaught) != 0) {
      }
    } while (stop && stop->request_stop());
    removeTemporariesForGood();
    std::_Exit(128 + lastSignal);
  }).detach();
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    handle(number, [](int caught) {
      lastSignal = caught;
      sem_post(&signalsCaught);
    });
  }
}

}  // namespace

void reportFailedWrites() {
  for (const int number : {SIGPIPE, SIGXFSZ}) handle(number, [](int) {});
}

void endOnSignal() {
  watchSignals(std::nullopt);
}

void stopOnLaterCtrlC(const std::stop_source& source) try {
  std::thread([source] {
    sigset_t interrupt{};
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    std::this_thread::sleep_for(std::chrono::seconds(1));
    const timespec now{};
    sigtimedwait(&interrupt, nullptr, &now);
    while (sigwaitinfo(&interrupt, nullptr) != SIGINT) {
    }
    source.request_stop();
  }).detach();
} catch (const std::system_error&) {
  return;  // With no room for a thread, nothing stops.
}

std::stop_token stopOnSignal() {
  const std::stop_source source;
  watchSignals(source);
  return source.get_token();
}

}  // namespace overlapse
