// The values that --axis gives in place of the declared ones.
#pragma once

#include "bench/harness/model/problem.hpp"

namespace breakeven::harness {

// Throws UsageError for an axis that no benchmark has, or a value that its axis cannot take.
void validate_asked_axes(const Settings& settings, const std::vector<DescriptionPtr>& descriptions);

std::vector<AxisSpec> as_asked(std::vector<AxisSpec> axes, const Settings& settings);

}  // namespace breakeven::harness
