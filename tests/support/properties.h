#pragma once

#include <cstdint>
#include <vector>

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "tests/support/trace_builder.h"

namespace overlapse::test {

/// Checks a RapidCheck property from a fixed seed, so that a failure comes back on every run.
template <typename Property>
void checkProperty(Property property, int cases = 300) {
  rc::detail::TestParams params;
  params.seed = 20'260'101;
  params.maxSuccess = cases;
  const auto result = rc::detail::checkTestable(std::move(property), rc::detail::TestMetadata{}, params);
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  EXPECT_TRUE(result.template is<rc::detail::SuccessResult>()) << message.str();
}

/// A number in [least, most], whatever size RapidCheck is at.
std::int64_t anyOf(std::int64_t least, std::int64_t most);

struct RandomOperation {
  std::uint32_t device;
  std::uint32_t stream;
  OperationKind kind;
  std::int64_t start;
  std::int64_t end;
};

/// All lie within this many nanoseconds, so that a reference can visit each one.
inline constexpr std::int64_t kRandomTime = 240;

/// Unsorted, on two devices, and often touching, nested, equal or of no length.
std::vector<RandomOperation> anyOperations();
TraceBuilder builderOf(const std::vector<RandomOperation>& operations);

}  // namespace overlapse::test
