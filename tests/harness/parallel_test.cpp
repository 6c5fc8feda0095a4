#include "bench/harness/platform/parallel.hpp"

#include <gtest/gtest.h>
#include <sched.h>

namespace breakeven::harness {
namespace {

cpu_set_t allowed_cpus() {
  cpu_set_t cpus;
  sched_getaffinity(0, sizeof cpus, &cpus);
  return cpus;
}

// Leaves every thread of a team on this thread's CPU, though free to go.
void crowd_threads(int threads) {
  cpu_set_t here{};
  CPU_SET(sched_getcpu(), &here);
  in_parallel(threads, threads, [&](std::uint64_t) {
    const cpu_set_t allowed = allowed_cpus();
    sched_setaffinity(0, sizeof here, &here);
    sched_setaffinity(0, sizeof allowed, &allowed);
  });
}

TEST(SpreadThreads, GivesEachThreadACpuAndBindsNone) {
  const cpu_set_t before = allowed_cpus();
  const int cpus = CPU_COUNT(&before);
  for (const int threads : {1, cpus, cpus + 1}) {
    crowd_threads(threads);
    EXPECT_EQ(spread_threads(threads), std::min(threads, cpus));
    in_parallel(threads, threads, [&](std::uint64_t) {
      const cpu_set_t after = allowed_cpus();
      EXPECT_TRUE(CPU_EQUAL(&before, &after));
    });
  }
}

}  // namespace
}  // namespace breakeven::harness
