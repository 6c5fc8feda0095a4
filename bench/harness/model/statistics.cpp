#include "bench/harness/model/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace breakeven::harness {
namespace {

constexpr std::size_t kSamplesForNoise = 5;
constexpr double kCoarseTick = 0.02;  // of the time

}  // namespace

double quantile(std::vector<double> values, double share) {
  std::ranges::sort(values);
  const double position = share * static_cast<double>(values.size() - 1);
  const auto below = static_cast<std::size_t>(position);
  return std::lerp(values[below], values[std::min(below + 1, values.size() - 1)],
                   position - std::floor(position));
}

Summary summarise(const std::vector<double>& times, double tick) {
  double typical = quantile(times, 0.5);
  double scatter = quantile(times, 0.75) - quantile(times, 0.25);
  if (tick > kCoarseTick * typical) {
    std::vector<double> near = times;
    std::erase_if(near, [&](double ns) { return std::abs(ns - typical) > scatter + 1.5 * tick; });
    const auto count = static_cast<double>(near.size());
    typical = std::accumulate(near.begin(), near.end(), 0.0) / count;
    scatter = std::max(scatter - tick, tick / std::sqrt(count));  // one tick of it is the clock's own
  }
  if (times.size() < kSamplesForNoise || typical <= 0) return {typical};
  return {typical, scatter / typical};
}

// Most of the range that the readings cover lies in gaps of one tick, however many readings fall in between.
double tick_of(std::vector<double> readings) {
  std::ranges::sort(readings);
  std::vector<double> gaps;
  for (std::size_t i = readings.size() / 10 + 1; i < readings.size() * 9 / 10; ++i)
    gaps.push_back(readings[i] - readings[i - 1]);
  std::ranges::sort(gaps);
  double rest = std::accumulate(gaps.begin(), gaps.end(), 0.0) / 2;
  for (const double gap : gaps) {
    rest -= gap;
    if (rest <= 0) return std::round(gap);
  }
  return 0;
}

}  // namespace breakeven::harness
