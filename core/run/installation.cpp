#include "core/run/installation.h"

#include "core/base/system.h"
#include "core/run/host.h"

namespace overlapse {

Installation Installation::at(const fs::path& prefix) {
  const auto own = [&](const char* onLinux, const char* onWindows) {
    return (prefix / (kOnWindows ? onWindows : onLinux)).make_preferred();
  };
  const fs::path chosen = variable("OVERLAPSE_SCENARIOS");
  return {.runner = own("bin/overlapse-runner", "bin/overlapse-runner.exe"),
          .tracer = own("lib/overlapse/liboverlapse-tracer.so", "lib/overlapse/overlapse-tracer.dll"),
          .gui = own("bin/overlapse-gui", "bin/overlapse-gui.exe"),
          .presets = prefix / "share" / "overlapse" / "presets",
          .recordings = prefix / "share" / "overlapse" / "recordings",
          .ownScenarios = chosen.empty() ? userDataFolder() / "overlapse" / "scenarios" : chosen};
}

Installation Installation::current() {
  return at(thisProgram().parent_path().parent_path());
}

}  // namespace overlapse
