#include "core/launch/installation.h"

#include "core/launch/host.h"

namespace overlapse {

Installation Installation::at(const fs::path& prefix) {
  return {.runner = prefix / "bin/overlapse-runner",
          .tracer = prefix / "lib/overlapse/liboverlapse-tracer.so",
          .gui = prefix / "bin/overlapse-gui",
          .presets = prefix / "share/overlapse/presets",
          .recordings = prefix / "share/overlapse/recordings",
          .ownScenarios = ownScenariosFolder()};
}

Installation Installation::current() {
  return at(thisProgram().parent_path().parent_path());
}

}  // namespace overlapse
