#include "kernels/runner/tracer_link.h"

#include <csignal>
#include <cstdlib>
#include <thread>

#include "core/launch/spool_protocol.h"
#include "kernels/runner/shared_library.h"

namespace overlapse::runner {

TracerLink::TracerLink() {
  // NOLINTBEGIN(concurrency-mt-unsafe): there is one thread so far.
  const char* path = std::getenv(kInjectionVariable);
  const char* spool = std::getenv(kSpoolVariable);
  // NOLINTEND(concurrency-mt-unsafe)
  if (path == nullptr || spool == nullptr) return;
  spool_ = spool;
  const SharedLibrary tracer(path);
  flush_ = tracer.find<decltype(overlapseFlush)>("overlapseFlush");
  auto* const finish = tracer.find<decltype(overlapseFinish)>("overlapseFinish");
  if (finish == nullptr) return;

  sigset_t signals{};
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::thread([signals, finish] {
    int number = 0;
    sigwait(&signals, &number);
    finish();
    std::_Exit(128 + number);
  }).detach();
}

}  // namespace overlapse::runner
