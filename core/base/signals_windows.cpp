#include <chrono>

#include "core/base/files.h"
#include "core/base/signals.h"
#include "core/base/win32.h"

namespace overlapse {
namespace {

/// The system ends the program at a request that is not handled.
BOOL WINAPI leaveUnhandled(DWORD /*request*/) {
  removeTemporariesForGood();
  return FALSE;
}

}  // namespace

// They fail anyway.
void reportFailedWrites() {}

void endOnSignal() {
  SetConsoleCtrlHandler(leaveUnhandled, TRUE);
}

void stopOnLaterCtrlC(const std::stop_source& source) {
  static const std::stop_source kSource = source;
  static const auto kFrom = std::chrono::steady_clock::now() + std::chrono::seconds(1);
  SetConsoleCtrlHandler(
      [](DWORD request) -> BOOL {
        if (request == CTRL_C_EVENT && std::chrono::steady_clock::now() > kFrom) kSource.request_stop();
        return TRUE;
      },
      TRUE);
}

std::stop_token stopOnSignal() {
  static std::stop_source source;
  // Closing the console ends the program even if that is handled.
  SetConsoleCtrlHandler(
      [](DWORD request) -> BOOL {
        return request != CTRL_CLOSE_EVENT && source.request_stop() ? TRUE : leaveUnhandled(request);
      },
      TRUE);
  return source.get_token();
}

}  // namespace overlapse
