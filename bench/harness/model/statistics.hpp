#pragma once

#include <optional>
#include <vector>

namespace breakeven::harness {

// Interpolates between the two nearest values.
double quantile(std::vector<double> values, double share);

struct Summary {
  double typical = 0;
  std::optional<double> noise;  // the interquartile range over that, given five values or more
};

// The median, unless the times were read off a clock whose tick is coarse beside them. A call then reads as
// one or the other of two neighbouring ticks, and the mean of those readings resolves what lies between.
Summary summarise(const std::vector<double>& times, double tick);

// The step in which a clock moves, from readings of intervals that are spread evenly over several ticks.
double tick_of(std::vector<double> readings);

}  // namespace breakeven::harness
