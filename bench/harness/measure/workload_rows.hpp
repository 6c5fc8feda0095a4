#pragma once

#include "bench/harness/measure/row.hpp"

namespace breakeven::harness {

// A row for each variant and tuning setting, and then the rows that the harness builds around them.
std::vector<Row> workload_rows(const Problem& problem, const Machine& machine, const Settings& settings);

// The row of a CPU or GPU variant by itself.
Row plain_row(const Problem& problem, const Configuration& configuration);

}  // namespace breakeven::harness
