#pragma once

#include "core/run/probe.h"
#include "tests/support/environment.h"

namespace overlapse::test {

/// Skips, with the reason, on a machine that cannot run and trace.
class OnGpu : public testing::Test {
protected:
  void SetUp() override {
    try {
      if (const auto reason = probeMachine(Installation::current(), 0).cannotTrace) GTEST_SKIP() << *reason;
    } catch (const NoGpuError& error) {
      GTEST_SKIP() << error.what();
    }
  }
};

}  // namespace overlapse::test
