#include "kernels/tracer/stacks/task_files_linux.h"

#include <array>
#include <charconv>

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "core/base/text.h"

namespace overlapse::tracer {

// The file is not kept open, since the program may count or close its descriptors.
std::string beginningOfTaskFile(std::uint32_t thread, const char* name) {
  const int file = open(fmt::format("/proc/self/task/{}/{}", thread, name).c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return {};
  std::array<char, 512> text{};
  const ssize_t size = read(file, text.data(), text.size());
  close(file);
  return std::string(trimmed({text.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0))}));
}

std::uint64_t numberAtStart(std::string_view text) {
  const bool isHexadecimal = text.starts_with("0x");
  if (isHexadecimal) text.remove_prefix(2);
  std::uint64_t number = 0;
  std::from_chars(text.begin(), text.end(), number, isHexadecimal ? 16 : 10);
  return number;
}

bool blocksSignal(std::uint32_t thread, int signal) {
  // It is the 32nd field. The second is the thread's name, which can hold anything.
  constexpr std::size_t kAfterName = 30;
  const std::string status = beginningOfTaskFile(thread, "stat");
  const std::vector<std::string_view> fields =
      split(std::string_view(status).substr(status.rfind(')') + 1), ' ');
  return fields.size() <= kAfterName ||
         ((numberAtStart(fields[kAfterName]) >> static_cast<unsigned>(signal - 1)) & 1U) != 0;
}

std::optional<KernelEntry> kernelEntryOf(std::uint32_t thread) {
  const std::string call = beginningOfTaskFile(thread, "syscall");
  const std::vector<std::string_view> words = split(call, ' ');
  if (words.size() < 3) return std::nullopt;
  return KernelEntry{numberAtStart(words[words.size() - 2]), numberAtStart(words.back())};
}

clockid_t clockOfThread(std::uint32_t thread, CpuClock clock) {
  constexpr std::uint32_t kOfOneThread = 4;
  return static_cast<clockid_t>((~thread << 3U) | kOfOneThread | static_cast<std::uint32_t>(clock));
}

}  // namespace overlapse::tracer
