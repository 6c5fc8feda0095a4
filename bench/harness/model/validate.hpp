// Refusing at the start what would otherwise fail late. Both functions throw UsageError.
#pragma once

#include "bench/harness/model/problem.hpp"

namespace breakeven::harness {

// Names the first mistake in the descriptions.
void validate(const std::vector<DescriptionPtr>& descriptions);

// Names a mistake that shows only once the axes have values, such as shapes that disagree.
void validate(const Problem& problem);

}  // namespace breakeven::harness
