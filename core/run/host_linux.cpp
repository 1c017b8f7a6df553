#include <fstream>

#include <fmt/core.h>
#include <sys/utsname.h>

#include "core/base/system.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "core/run/host.h"

namespace overlapse {
namespace {

/// The rest of the first line that begins with `prefix`.
std::string lineAfter(const char* path, std::string_view prefix) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with(prefix)) return std::string(trimmed(std::string_view(line).substr(prefix.size())));
  }
  return {};
}

std::optional<std::uint64_t> numberAfter(const char* path, std::string_view prefix) {
  const std::string text = lineAfter(path, prefix);
  if (text.empty() || text.front() < '0' || text.front() > '9') return std::nullopt;
  return std::stoull(text);
}

}  // namespace

void describeSystem(Platform& platform) {
  utsname names{};
  uname(&names);
  const std::string_view release = std::data(names.release);
  std::string distribution = lineAfter("/etc/os-release", "PRETTY_NAME=");
  std::erase(distribution, '"');
  platform.os = containsIgnoringCase(release, "microsoft") ? Os::Wsl2 : Os::Linux;
  // What follows the version in a custom kernel's release can name its builder.
  platform.osVersion = fmt::format("{}{}kernel {}", distribution, distribution.empty() ? "" : ", ",
                                   release.substr(0, release.find_first_not_of("0123456789.")));
}

std::optional<std::uint64_t> freeHostBytes() {
  const auto available = numberAfter("/proc/meminfo", "MemAvailable:");
  if (!available) return std::nullopt;
  const auto limit = numberAfter("/sys/fs/cgroup/memory.max", "");
  if (!limit) return *available * kKiB;
  const std::uint64_t used = numberAfter("/sys/fs/cgroup/memory.stat", "anon ").value_or(0);
  return std::min(*available * kKiB, *limit - std::min(*limit, used));
}

fs::path userDataFolder() {
  const fs::path data = variable("XDG_DATA_HOME");
  return data.empty() ? fs::path(variable("HOME")) / ".local/share" : data;
}

fs::path thisProgram() {
  return fs::read_symlink("/proc/self/exe");
}

}  // namespace overlapse
