// A program for the tests to start. It prints its arguments and GIVEN, or leaves a child that never ends.

#include <iostream>

#include "core/base/process/process.h"
#include "core/base/system.h"
#include "core/base/win32.h"
#include "core/run/host.h"

int main(int argc, char** argv) try {
  using namespace overlapse;
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (arguments.at(0) == "parent") return runAttached({thisProgram(), {"sleeper"}}).code;
  if (arguments.at(0) == "sleeper") {
    std::cout << processId() << '\n' << std::flush;
    Sleep(INFINITE);
  }
  for (const std::string& argument : arguments) std::cout << '[' << argument << ']';
  std::cout << variable("GIVEN") << '\n' << std::flush;
  std::cerr << fs::current_path().filename().string();
  return 7;
} catch (...) {
  return 1;
}
