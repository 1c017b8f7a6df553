#pragma once

#include "tests/support/environment.h"

namespace overlapse::test {

/// A program of one file, built with nothing but nvcc.
class BuiltProgram {
public:
  BuiltProgram(const std::string& source, const std::string& flag, std::vector<std::string> arguments = {}) {
    replaceFile(folder_.path() / "program.cu", source);
    arguments.insert(arguments.begin(), {flag, "-Wno-deprecated-gpu-targets", folder_.path() / "program.cu",
                                         "-o", command().program});
    const Outcome built = outcomeOf({OVERLAPSE_NVCC, arguments});
    EXPECT_EQ(std::tuple(built.status, built.output), std::tuple(0, ""));
  }

  [[nodiscard]] Command command() const { return {folder_.path() / "program"}; }

private:
  TemporaryFolder folder_;
};

}  // namespace overlapse::test
