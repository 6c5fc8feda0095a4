#include "bench/harness/forecast.hpp"

#include <gtest/gtest.h>

namespace breakeven::harness {
namespace {

constexpr double kMinute = 60e9;

const Workload kIterated = [] {
  Workload workload;
  workload.default_steps = [](std::uint64_t) { return 1; };
  return workload;
}();

// A launch a step, and a little for each cell.
double launching(const Case& problem) {
  return 1e4 + 3'700.0 * static_cast<double>(problem.steps) + 1e-3 * problem.items();
}

TEST(Forecast, IsCloseWhereItDecides) {
  for (const std::uint64_t steps : {10'000'000ULL, 100'000'000ULL, 1'000'000'000'000ULL}) {
    const Case problem{&kIterated, 100'000, steps};
    double spent = 0;
    const double forecast = forecast_ns(problem, kMinute, [&](const Case& pilot) {
      spent += launching(pilot);
      return launching(pilot);
    });
    EXPECT_NEAR(forecast / launching(problem), 1, 0.01);
    EXPECT_LT(spent, 2e9);
  }
}

TEST(Forecast, StopsEarlyWhereTheRowIsPlainlyShort) {
  double largest = 0;
  forecast_ns({&kIterated, 100'000, 10'000}, kMinute, [&](const Case& pilot) {
    largest = pilot.items();
    return launching(pilot);
  });
  EXPECT_LE(largest, 1e5);
}

TEST(Forecast, SeesTheSlowDownBeyondTheCache) {
  const auto time = [](const Case& problem) { return problem.items() * (problem.n > 1'000'000 ? 1 : 0.1); };
  EXPECT_GT(forecast_ns({&kIterated, 1 << 28, 1'000}, kMinute, time), kMinute);
}

TEST(Forecast, ASmallProblemNeedsNoPilot) {
  EXPECT_EQ(forecast_ns({&kIterated, 1'000, 10}, kMinute, nullptr), 0);
  EXPECT_EQ(forecast_ns({&kIterated, 1 << 28, 0}, kMinute, nullptr), 0);
}

}  // namespace
}  // namespace breakeven::harness
