// How many threads a CPU variant should have. Waking a thread costs more than a small problem gains from it,
// and where that stops being so depends on the machine, so it is measured.
#pragma once

#include <functional>
#include <optional>

namespace breakeven::harness {

struct ThreadTrial {
  double ns = 0;     // of one call
  double cores = 1;  // that the process kept busy meanwhile
};

struct ThreadChoice {
  int threads = 1;  // to give the variant
  int used = 1;     // which is 1 for a variant that ignores them
  std::optional<double> one_core_ns;
  std::optional<double> all_threads_ns;  // if fewer are better
};

constexpr double kSeveralBusyCores = 1.3;

// Calls that are at least this long are tried only on all threads and on one.
constexpr double kLongTrialNs = 5e7;

// `on_all` is the trial with `most` threads. time(count, ns) makes another, which lasts about that long. No
// call is made that is expected to take more than `affordable_ns`.
ThreadChoice choose_threads(int most, ThreadTrial on_all, double trial_ns, double affordable_ns,
                            const std::function<ThreadTrial(int count, double ns)>& time);

}  // namespace breakeven::harness
