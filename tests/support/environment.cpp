#include "tests/support/environment.h"

#include <csignal>

#include <sys/resource.h>

#include "core/launch/host.h"
#include "core/scenario/presets.h"
#include "core/scenario/settings.h"

namespace overlapse::test {
namespace {

std::uint64_t exchangeFileSizeLimit(std::uint64_t bytes) {
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  const std::uint64_t before = std::exchange(limit.rlim_cur, bytes);
  setrlimit(RLIMIT_FSIZE, &limit);
  return before;
}

}  // namespace

fs::path fixture(std::string_view name) {
  return helper("fixtures") / name;
}

fs::path helper(std::string_view name) {
  return thisProgram().parent_path() / name;
}

fs::path recording(std::string_view preset) {
  return Installation::current().recordings / (std::string(preset) + ".ovl");
}

Installation fakeInstallation() {
  Installation installation = Installation::current();
  installation.runner = helper("fake-runner");
  return installation;
}

ScenarioFile preset(std::string_view name, const std::vector<std::string>& settings) {
  for (auto& [known, file] : loadPresets(Installation::current().presets)) {
    if (known != name) continue;
    for (const std::string& setting : settings) {
      applySetting(file.scenario, setting.substr(0, setting.find('=')),
                   setting.substr(setting.find('=') + 1));
    }
    return file;
  }
  throw InputError("There is no preset " + std::string(name));
}

std::string contentsOf(const fs::path& path) {
  return readFile(path, kGiB);
}

Outcome outcomeOf(const Command& command) {
  Outcome outcome;
  const Ending ending =
      runProcess(command, [&](std::string_view line) { outcome.output.append(line).push_back('\n'); });
  if (ending.kind == Ending::Kind::Exited) outcome.status = ending.code;
  return outcome;
}

FileSizeLimit::FileSizeLimit(std::uint64_t bytes) : before_(exchangeFileSizeLimit(bytes)) {
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
}

FileSizeLimit::~FileSizeLimit() {
  exchangeFileSizeLimit(before_);
}

}  // namespace overlapse::test
