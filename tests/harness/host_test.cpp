#include "bench/harness/platform/host.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <cmath>
#include <fstream>

#include "bench/harness/platform/memory_budget.hpp"

namespace breakeven::harness {
namespace {

namespace fs = std::filesystem;

constexpr double kGiB = 1 << 30;

class MadeUpHost : public testing::Test {
 protected:
  MadeUpHost() { put("proc/meminfo", "MemTotal: 99999999 kB\nMemAvailable:   67108864 kB"); }
  ~MadeUpHost() override { fs::remove_all(root); }

  void put(const std::string& file, const std::string& text) const {
    fs::create_directories((root / file).parent_path());
    std::ofstream(root / file) << text << "\n";
  }

  fs::path root = fs::path(testing::TempDir()) / ("breakeven-host-" + std::to_string(getpid()));
};

TEST_F(MadeUpHost, TwoCpusOfQuotaOnSixtyFourGiveTwoThreads) {
  put("proc/self/cgroup", "0::/");
  put("sys/fs/cgroup/cpu.max", "200000 100000");
  EXPECT_EQ(default_threads(64, 64, cpu_quota(root), 1), 2);
}

TEST_F(MadeUpHost, AnEnclosingGroupsQuotaBinds) {
  put("proc/self/cgroup", "0::/pod/job");
  put("sys/fs/cgroup/pod/cpu.max", "150000 100000");
  put("sys/fs/cgroup/pod/job/cpu.max", "max 100000");
  EXPECT_EQ(cpu_quota(root), 1.5);
}

TEST_F(MadeUpHost, ReadsVersionOneGroups) {
  put("proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/docker/abc\n3:memory:/docker/abc");
  put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1");
  put("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000");
  EXPECT_TRUE(std::isinf(cpu_quota(root)));
  put("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "300000");
  EXPECT_EQ(cpu_quota(root), 3);
  put("sys/fs/cgroup/memory/memory.limit_in_bytes", "3000");
  put("sys/fs/cgroup/memory/memory.usage_in_bytes", "1000");
  EXPECT_EQ(free_host_memory(1, root).bytes, 2000);
}

TEST_F(MadeUpHost, AContainersLimitBindsAndItsCachedFilesAreFree) {
  put("proc/self/cgroup", "0::/");
  put("sys/fs/cgroup/memory.max", "max");
  EXPECT_EQ(free_host_memory(1, root).bytes, 64 * kGiB);
  put("sys/fs/cgroup/memory.max", "2147483648");
  put("sys/fs/cgroup/memory.current", "2147483648");
  put("sys/fs/cgroup/memory.stat", "anon 1073741824\ninactive_file 536870912\nactive_file 536870912");
  EXPECT_EQ(host_shortage(4 * kGiB, 0, free_host_memory(1, root), std::nullopt),
            "needs 4.10 GiB of host memory, and 1.00 GiB is free under the container's limit");
}

TEST_F(MadeUpHost, TheLastLevelIsAllOfItsCaches) {
  for (int cpu = 0; cpu < 4; ++cpu) {
    const std::string cache = "sys/devices/system/cpu/cpu" + std::to_string(cpu) + "/cache/";
    put(cache + "index0/level", "2");
    put(cache + "index0/size", "512K");
    put(cache + "index0/shared_cpu_list", std::to_string(cpu));
    put(cache + "index1/level", "3");
    put(cache + "index1/size", "16384K");
    put(cache + "index1/shared_cpu_list", cpu < 2 ? "0-1" : "2-3");
  }
  EXPECT_EQ(last_level_cache_bytes(root), 32U << 20);
}

TEST(Threads, RanksShareTheNode) {
  EXPECT_EQ(default_threads(16, 16, INFINITY, 4), 4);
  EXPECT_EQ(default_threads(1, 4, INFINITY, 2), 1);
  EXPECT_EQ(default_threads(2, 2, INFINITY, 3), 1);
  EXPECT_EQ(default_threads(8, 8, 0.5, 1), 1);
}

TEST(MemoryBudget, CountsWhatTheCaseHoldsAlready) {
  EXPECT_NE(host_shortage(3 * kGiB, 0, {kGiB}, std::nullopt), "");
  EXPECT_EQ(host_shortage(3 * kGiB, 2.5 * kGiB, {kGiB}, std::nullopt), "");
}

TEST(MemoryBudget, NeverFillsTheDevice) {
  EXPECT_NE(device_shortage(7.9 * kGiB, 8 * kGiB), "");
  EXPECT_EQ(device_shortage(7.5 * kGiB, 8 * kGiB), "");
}

}  // namespace
}  // namespace breakeven::harness
