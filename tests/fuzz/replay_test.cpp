#include "core/storage/runner_messages/messages.h"
#include "tests/fuzz/targets.h"
#include "tests/support/environment.h"

namespace overlapse::test {
namespace {

TEST(Fuzzing, StartsFromInputsThatAreAccepted) {
  for (const fuzz::Target& target : fuzz::targets()) {
    for (const std::string& seed : target.seeds()) {
      EXPECT_NO_THROW(target.run(seed)) << target.name << ": " << seed;
    }
  }
}

TEST(RunnerMessages, ANumberThatDoesNotFitIsNoMessage) {
  const auto with = [](const std::string& bytes) {
    return parseLine(R"({"is":"lifetime","entered_ns":0,"leaving_ns":0,"free_bytes":)" + bytes + "}");
  };
  EXPECT_EQ(std::get<message::Lifetime>(with("7").value()).freeDeviceBytes, 7);
  for (const char* bytes : {"1e63", "-1", "0.5"}) EXPECT_FALSE(with(bytes).has_value()) << bytes;
}

TEST(Fuzzing, WhatItOnceFoundIsMended) {
  std::size_t inputs = 0;
  for (const fuzz::Target& target : fuzz::targets()) {
    std::error_code none;
    for (const fs::path& file : fs::directory_iterator(fixture("fuzz") / target.name, none)) {
      EXPECT_NO_THROW(fuzz::tryInput(target, contentsOf(file))) << file;
      ++inputs;
    }
  }
  EXPECT_GT(inputs, 0);
}

}  // namespace
}  // namespace overlapse::test
