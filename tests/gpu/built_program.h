#pragma once

#include "tests/support/environment.h"

namespace overlapse::test {

/// A program of one file, built with nothing but nvcc.
class BuiltProgram {
public:
  BuiltProgram(const std::string& source, const std::string& flag) {
    replaceFile(folder_.path() / "program.cu", source);
    const Outcome built = outcomeOf(
        {OVERLAPSE_NVCC,
         {flag, "-Wno-deprecated-gpu-targets", folder_.path() / "program.cu", "-o", command().program}});
    EXPECT_EQ(std::tuple(built.status, built.output), std::tuple(0, ""));
  }

  [[nodiscard]] Command command() const { return {folder_.path() / "program"}; }

private:
  TemporaryFolder folder_;
};

}  // namespace overlapse::test
