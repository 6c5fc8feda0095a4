// How long a call will take, from calls on smaller problems, which are called pilots.
#pragma once

#include "bench/harness/model/problem.hpp"

namespace breakeven::harness {

// Times ever larger pilots until the answer is either far below `limit_ns` or well founded. The last one is
// scaled up by the declared work or by the growth seen, whichever gives more. Fixed costs are scaled up too,
// so it errs on the long side. Returns 0 for a problem that needs no pilot, or can have none.
double forecast_ns(const Problem& problem, const Configuration& configuration, double limit_ns,
                   const std::function<double(const Problem& pilot)>& time_ns);

}  // namespace breakeven::harness
