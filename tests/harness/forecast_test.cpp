#include "bench/harness/measure/forecast.hpp"

#include <cmath>

#include "tests/harness/support.hpp"

namespace breakeven::test {
namespace {

using harness::Problem;

constexpr double kMinute = 60e9;

Problem iterated(std::uint64_t n, std::uint64_t steps) {
  Benchmark toy("toy");
  toy.steps([](std::uint64_t) { return 1; });
  return problem_of(toy, n, steps);
}

struct Piloted {
  double forecast = 0;
  double spent = 0;
  double most_items = 0;
};

Piloted piloted(const Problem& problem, double limit_ns, const std::function<double(const Problem&)>& time) {
  Piloted result;
  result.forecast = harness::forecast_ns(problem, {}, limit_ns, [&](const Problem& pilot) {
    result.spent += time(pilot);
    result.most_items = pilot.items();
    return time(pilot);
  });
  return result;
}

// A launch a step, and a little for each cell.
double launching(const Problem& problem) {
  return 1e4 + 3'700.0 * static_cast<double>(problem.steps) + 1e-3 * problem.items();
}

TEST(Forecast, IsCloseWhereItDecides) {
  for (const std::uint64_t steps : {10'000'000ULL, 100'000'000ULL, 1'000'000'000'000ULL}) {
    const Piloted result = piloted(iterated(100'000, steps), kMinute, launching);
    EXPECT_NEAR(result.forecast / launching(iterated(100'000, steps)), 1, 0.01);
    EXPECT_LT(result.spent, 2e9);
  }
}

TEST(Forecast, StopsEarlyWhereTheRowIsPlainlyShort) {
  EXPECT_LE(piloted(iterated(100'000, 10'000), kMinute, launching).most_items, 1e6);
}

TEST(Forecast, SeesTheSlowDownBeyondTheCacheAndDoesNotTakeItForGrowth) {
  const auto time = [](const Problem& problem) {
    return problem.items() * (problem.n > 1'000'000 ? 1 : 0.1);
  };
  EXPECT_GT(piloted(iterated(1 << 28, 1'000), kMinute, time).forecast, kMinute);
  EXPECT_LT(piloted(iterated(1 << 28, 100), kMinute, time).forecast, kMinute);
}

TEST(Forecast, FollowsGrowthWhetherOrNotItIsDeclared) {
  for (const bool declared : {false, true}) {
    for (const double power : {2.0, 3.0}) {
      const auto work = [=](const Case& at) { return std::pow(static_cast<double>(at.n), power); };
      const auto time = [=](const Problem& at) { return 1e4 + 0.1 * work(at); };
      Benchmark toy("toy");
      if (declared) toy.operations(work);
      const Problem problem = problem_of(toy, power == 3 ? 8192 : 1'000'000);
      const Piloted result = piloted(problem, 1e9, time);
      EXPECT_NEAR(result.forecast / time(problem), 1, 0.1);
      EXPECT_LT(result.spent, 0.3e9);
    }
  }
}

TEST(Forecast, ASmallProblemNeedsNoPilot) {
  EXPECT_EQ(harness::forecast_ns(iterated(1'000, 10), {}, kMinute, nullptr), 0);
  EXPECT_EQ(harness::forecast_ns(iterated(1 << 28, 0), {}, kMinute, nullptr), 0);
}

}  // namespace
}  // namespace breakeven::test
