#include "tests/fuzz/targets.h"
#include "tests/support/environment.h"

namespace overlapse::test {
namespace {

TEST(Fuzzing, StartsFromInputsThatAreAccepted) {
  for (const fuzz::Target& target : fuzz::targets()) {
    for (const std::string& seed : target.seeds())
      EXPECT_NO_THROW(target.run(seed)) << target.name << ": " << seed;
  }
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
