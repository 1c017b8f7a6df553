#pragma once

#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "core/base/error.h"
#include "core/base/process/process.h"
#include "core/base/system.h"
#include "core/run/installation.h"
#include "core/scenario/scenario_file.h"
#include "core/trace/capture.h"

namespace overlapse::test {

/// A file under tests/fixtures.
fs::path fixture(std::string_view name);
/// A program that was built for the tests.
fs::path helper(std::string_view name);
fs::path recording(std::string_view preset);

/// The real one, with fake-runner in place of the runner.
Installation fakeInstallation();

/// A preset with `settings` of the form KEY=VALUE.
ScenarioFile preset(std::string_view name, const std::vector<std::string>& settings = {});

/// Makes the folder, and saves each capture in it under the name of its file.
fs::path savedIn(const fs::path& folder, const std::vector<Capture>& captures);

std::string contentsOf(const fs::path& path);

/// Expects every key of the JSON file, with its value, in `json`, which may have more.
void expectToKeep(std::string_view json, const fs::path& released);

struct Outcome {
  int status = -1;
  std::string output;
};

Outcome outcomeOf(const Command& command);

/// For a function that must throw `Error` with all of `parts` in its message.
template <typename Error = InputError, typename... Parts>
auto refuses(const Parts&... parts) {
  return testing::ThrowsMessage<Error>(testing::AllOf(testing::_, testing::HasSubstr(parts)...));
}

}  // namespace overlapse::test
