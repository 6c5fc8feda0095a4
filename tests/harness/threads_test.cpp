#include <gtest/gtest.h>

#include <cmath>

#include "bench/harness/measure/thread_choice.hpp"

namespace breakeven::harness {
namespace {

// A call of this much work, on a machine where a team of threads costs more the larger it is.
ThreadTrial call(double work_ns, int count) {
  return {work_ns / count + (count > 1 ? 500 + 150.0 * count : 0), static_cast<double>(count)};
}

ThreadChoice choice_for(double work_ns, int most) {
  return choose_threads(most, call(work_ns, most), 1, 1e10,
                        [&](int count, double) { return call(work_ns, count); });
}

TEST(ThreadChoice, IsWithinATenthOfTheBestCountAndKnowsOneCore) {
  for (const int most : {2, 3, 7, 16, 96}) {
    for (int step = 0; step < 70; ++step) {
      const double work_ns = 100 * std::pow(1.3, step);
      double best_ns = INFINITY;
      for (int count = 1; count <= most; ++count) best_ns = std::min(best_ns, call(work_ns, count).ns);
      const ThreadChoice choice = choice_for(work_ns, most);
      ASSERT_LT(call(work_ns, choice.threads).ns, 1.1 * best_ns) << most << " " << work_ns;
      ASSERT_EQ(choice.one_core_ns, work_ns);
      ASSERT_EQ(choice.all_threads_ns.value_or(0), choice.threads < most ? call(work_ns, most).ns : 0);
    }
  }
}

TEST(ThreadChoice, DoesNotWaitMinutesForOneCore) {
  const ThreadChoice choice = choose_threads(16, {5e9, 16}, 1, 1e10, nullptr);
  EXPECT_EQ(choice.threads, 16);
  EXPECT_EQ(choice.one_core_ns, std::nullopt);
}

TEST(ThreadChoice, ALongCallThatKeptOneCoreBusyIsOneCoresTime) {
  const ThreadChoice choice = choose_threads(16, {5e10, 1}, 1, 1e10, nullptr);
  EXPECT_EQ(choice.used, 1);
  EXPECT_EQ(choice.one_core_ns, 5e10);
}

TEST(ThreadChoice, AVariantThatStartsItsOwnThreadsHasNoTimeOnOneCore) {
  const ThreadChoice choice =
      choose_threads(16, {1e6, 8}, 1, 1e10, [](int, double) { return ThreadTrial{1e6, 8}; });
  EXPECT_EQ(choice.used, 16);
  EXPECT_EQ(choice.one_core_ns, std::nullopt);
}

TEST(ThreadChoice, ALibrarysIdleThreadsAreNotTheVariants) {
  double spin_ns = 1.5e8;
  const auto time = [&](int /*count*/, double ns) {
    const double spun = std::min(spin_ns, ns);
    spin_ns -= spun;
    return ThreadTrial{1e3, 1 + 15 * spun / ns};
  };
  EXPECT_EQ(choose_threads(16, {1e3, 16}, 6e6, 1e10, time).one_core_ns, 1e3);
}

}  // namespace
}  // namespace breakeven::harness
