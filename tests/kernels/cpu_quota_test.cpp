#include <fmt/core.h>

#include "kernels/tracer/stacks/core_waits.h"
#include "tests/support/environment.h"

namespace overlapse::test {
namespace {

using namespace std::chrono_literals;
using tracer::CoreWaits;
using tracer::CpuQuota;

/// A folder plays /proc/self, and those under it the cgroups.
class Cgroups : public testing::Test {
protected:
  void write(const fs::path& name, const std::string& text) const {
    fs::create_directories((folder_.path() / name).parent_path());
    replaceFile(folder_.path() / name, text);
  }

  void mount(std::string_view root, std::string_view name, std::string_view typeAndOptions) {
    mounts_ += fmt::format("37 36 0:33 {} {} rw,relatime shared:9 - {}\n", root,
                           (folder_.path() / name).string(), typeAndOptions);
    write("mountinfo", mounts_);
  }

  [[nodiscard]] std::optional<CpuQuota> quota() const { return CpuQuota::of(folder_.path()); }

private:
  TemporaryFolder folder_;
  std::string mounts_;
};

TEST_F(Cgroups, OfVersion2GiveTheLeastQuotaOfAllParents) {
  write("cgroup", "0::/pod/job:1/task\n");
  mount("/", "v2", "cgroup2 cgroup2 rw");
  write("v2/pod/job:1/task/cpu.max", "max 100000\n");
  EXPECT_FALSE(quota());
  write("v2/pod/cpu.max", "250000 100000\n");
  write("v2/pod/cpu.stat", "usage_usec 9\nnr_throttled 3\nthrottled_usec 1500\n");
  write("v2/pod/job:1/cpu.max", "200000 50000\n");
  EXPECT_EQ(quota().value().millicores(), 2500);
  EXPECT_EQ(quota().value().throttled(), 1500us);
}

TEST_F(Cgroups, OfVersion1AreFoundInAContainerThatSeesOnlyItsOwn) {
  write("cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/docker/1f\n0::/\n");
  mount("/", "v2", "cgroup2 cgroup2 rw");
  mount("/", "cpuset", "cgroup cgroup rw,cpuset");
  mount("/docker/1f", "cpu", "cgroup cgroup rw,cpu,cpuacct");
  write("cpu/cpu.cfs_quota_us", "-1\n");
  write("cpu/cpu.cfs_period_us", "100000\n");
  EXPECT_FALSE(quota());
  write("cpu/cpu.cfs_quota_us", "50000\n");
  write("cpu/cpu.stat", "nr_periods 9\nthrottled_time 1234\n");
  EXPECT_EQ(quota().value().millicores(), 500);
  EXPECT_EQ(quota().value().throttled(), 1234ns);
}

TEST_F(Cgroups, AWaitIsThrottlingOnlyIfTheCgroupWasStoppedMeanwhile) {
  write("cgroup", "0::/\n");
  mount("/", "v2", "cgroup2 cgroup2 rw");
  write("v2/cpu.max", "100000 100000\n");
  write("v2/cpu.stat", "throttled_usec 900000\n");
  CoreWaits waits(quota());
  CoreWaits::Account account;
  EXPECT_FALSE(waits.look(account, 5s, 1000ms));
  EXPECT_FALSE(waits.look(account, 5s + 50us, 1001ms));

  // The sampler gets a core before the thread does, whose wait shows only at the next look.
  write("v2/cpu.stat", "throttled_usec 960000\n");
  EXPECT_FALSE(waits.look(account, 5s + 50us, 1062ms));
  const CoreWaits::Found stopped = waits.look(account, 5060ms + 50us, 1063ms).value();
  EXPECT_EQ(stopped.time, (Interval{1003ms, 1063ms}));
  EXPECT_TRUE(stopped.isThrottled);

  const CoreWaits::Found crowded = waits.look(account, 5064ms + 50us, 1070ms).value();
  EXPECT_EQ(crowded.time, (Interval{1066ms, 1070ms}));
  EXPECT_FALSE(crowded.isThrottled);
}

}  // namespace
}  // namespace overlapse::test
