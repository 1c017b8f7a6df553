// Makes calls to the stand-in for CUPTI from lines that the tests look for: stacks-program MODE [LIBRARY...].
// A line that launches the kernel "x" is the only one with that word in quotes.

#include <map>
#include <span>
#include <string>
#include <thread>
#include <vector>

#include <alloca.h>
#include <dlfcn.h>
#include <nvtx3/nvToolsExt.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/system.h"
#include "tests/kernels/cupti_double.h"

namespace {

using Arguments = std::span<char*>;

/// Or the call before it would be a jump, which leaves no frame.
void keepFrame() {
  asm volatile("");
}

[[gnu::always_inline]] inline void inlinedHelper() {
  launchKernel("inlined");
}

[[gnu::noinline]] void recurse(int depth) {
  depth == 0 ? launchKernel("deep") : recurse(depth - 1);
  keepFrame();
}

[[gnu::noinline]] void withFrameOf(std::size_t bytes) {
  asm volatile("" : : "r"(alloca(bytes)) : "memory");
  launchKernel("sized");
  keepFrame();
}

void callFromManyPlaces(Arguments /*unused*/) {
  for (int round = 0; round < 3; ++round) {
    launchKernel("first");
    getDevice();
    launchKernel("second");
    inlinedHelper();
    recurse(round * 20);
    withFrameOf(std::size_t{64} << static_cast<unsigned>(round));
  }
}

void callFromThreadsAndFork(Arguments /*unused*/) {
  std::vector<std::jthread> threads(40);
  for (std::jthread& thread : threads) {
    thread = std::jthread([] {
      pthread_setname_np(pthread_self(), "worker");
      for (int i = 0; i < 50; ++i) launchKernel("threaded");
    });
  }
  if (fork() == 0) _exit(0);
  wait(nullptr);
}

void loadAndUnload(Arguments libraries) {
  for (const char* path : libraries) {
    void* library = dlopen(path, RTLD_NOW);
    reinterpret_cast<void (*)()>(dlsym(library, "enter"))();
    dlclose(library);
  }
}

void runSteps(Arguments /*unused*/) {
  for (int step = 1; step <= 6; ++step) {
    switchProfiler(step % 3 == 0);
    nvtxRangePushA("step");
    launchKernel(std::to_string(step).c_str());
    nvtxRangePop();
  }
}

void buildAGraph(Arguments /*unused*/) {
  constexpr std::uint64_t kMade = std::uint64_t{1} << 32U;
  constexpr std::uint64_t kClone = std::uint64_t{2} << 32U;
  // The second has no operation.
  for (std::uint64_t i = 1; i <= 3; ++i) addGraphNode(kMade + i, 0, i == 1 ? 0 : kMade + i - 1);  // "node"
  for (std::uint64_t i = 1; i <= 3; ++i) addGraphNode(kClone + i, kMade + i, 0);
  runGraphNode(kClone + 1);
  runGraphNode(kClone + 3);
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)(Arguments)> modes{{"places", callFromManyPlaces},
                                                         {"threads", callFromThreadsAndFork},
                                                         {"libraries", loadAndUnload},
                                                         {"steps", runSteps},
                                                         {"graph", buildAGraph}};
  const Arguments arguments(argv, static_cast<std::size_t>(argc));
  const auto mode = modes.find(arguments[1]);
  if (mode == modes.end()) return 2;
  overlapse::SharedLibrary(overlapse::variable("CUDA_INJECTION64_PATH")).find<int()>("InitializeInjection")();
  mode->second(arguments.subspan(2));
  return 0;
}
