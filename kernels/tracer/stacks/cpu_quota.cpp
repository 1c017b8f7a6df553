#include "kernels/tracer/stacks/cpu_quota.h"

#include <algorithm>
#include <fstream>
#include <limits>

#include "core/base/text.h"

// The files are described in the kernel's admin-guide/cgroup-v2 and scheduler/sched-bwc.
namespace overlapse::tracer {
namespace {

bool listsCpu(std::string_view controllers) {
  return std::ranges::count(split(controllers, ','), "cpu") > 0;
}

/// The process's cgroup in the hierarchy that has the CPU, and whether that is of version 1.
std::pair<fs::path, bool> cgroupOf(const fs::path& process) {
  std::ifstream file(process / "cgroup");
  fs::path unified;
  for (std::string id, controllers, path;
       std::getline(std::getline(std::getline(file, id, ':'), controllers, ':'), path);) {
    if (listsCpu(controllers)) return {path, true};
    if (controllers.empty()) unified = path;
  }
  return {unified, false};
}

/// Of that cgroup and each of its parents that the process can see, the outermost first.
std::vector<fs::path> foldersOfCgroups(const fs::path& process) {
  const auto [cgroup, isFirstVersion] = cgroupOf(process);
  std::ifstream file(process / "mountinfo");
  for (std::string line; std::getline(file, line);) {
    // "37 36 0:33 /docker/1f /sys/fs/cgroup/cpu rw - cgroup cgroup rw,cpu"
    const std::vector<std::string_view> words = split(line, ' ');
    if (words.size() < 10) continue;
    const std::string_view type = words[words.size() - 3];
    if (isFirstVersion ? type != "cgroup" || !listsCpu(words.back()) : type != "cgroup2") continue;
    std::vector<fs::path> folders{words[4]};
    for (const fs::path& name : cgroup.lexically_relative(words[3])) {
      if (name == "..") break;
      if (name != ".") folders.push_back(folders.back() / name);
    }
    return folders;
  }
  return {};
}

/// 0 for no limit, which is written "max" or -1.
std::uint32_t millicoresIn(const fs::path& folder) {
  double quota = 0;
  double period = 0;
  if (!(std::ifstream(folder / "cpu.max") >> quota >> period)) {
    std::ifstream(folder / "cpu.cfs_quota_us") >> quota;
    std::ifstream(folder / "cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return 0;
  return static_cast<std::uint32_t>(
      std::clamp<double>(1000 * quota / period, 1, std::numeric_limits<std::uint32_t>::max()));
}

}  // namespace

std::optional<CpuQuota> CpuQuota::of(const fs::path& process) {
  CpuQuota least;
  for (const fs::path& folder : foldersOfCgroups(process)) {
    const std::uint32_t own = millicoresIn(folder);
    if (own == 0 || (least.millicores_ != 0 && least.millicores_ < own)) continue;
    least.folder_ = folder;
    least.millicores_ = own;
  }
  return least.millicores_ == 0 ? std::nullopt : std::optional(least);
}

Nanos CpuQuota::throttled() const {
  std::ifstream file(folder_ / "cpu.stat");
  std::string key;
  for (std::int64_t value = 0; file >> key >> value;) {
    if (key == "throttled_usec") return std::chrono::microseconds(value);
    if (key == "throttled_time") return Nanos(value);
  }
  return {};
}

}  // namespace overlapse::tracer
