#include "bench/harness/measure/thread_choice.hpp"

#include <bit>

namespace breakeven::harness {
namespace {

constexpr double kOneBusyCore = 1.1;
constexpr double kSeveralBusyCores = 1.5;
constexpr double kHopeless = 1.5;  // times the best so far: fewer threads will only be slower still
constexpr double kTie = 1.03;

// Of 16, 12, 8, 6, 4, 3, 2 and so on, the next below this.
int fewer_than(unsigned count) {
  const unsigned power = std::bit_floor(count - 1);
  return static_cast<int>(power + power / 2 < count ? power + power / 2 : power);
}

}  // namespace

ThreadChoice choose_threads(int most, ThreadTrial on_all, double trial_ns, double affordable_ns,
                            const std::function<ThreadTrial(int count, double ns)>& time) {
  const bool is_long = on_all.ns >= kLongTrialNs;
  if (is_long && on_all.cores < kOneBusyCore) return {most, 1, on_all.ns};
  if (on_all.ns * on_all.cores > affordable_ns) return {most, most};

  ThreadTrial on_one = time(1, trial_ns);
  // Some systems count a process's CPU time in steps of 10 ms, so it takes a longer trial to be sure.
  if (on_one.cores > kSeveralBusyCores && !is_long) on_one = time(1, 2 * kLongTrialNs);
  if (on_one.cores > kSeveralBusyCores) return {most, most};  // it starts threads of its own

  int best = most;
  double best_ns = on_all.ns;
  for (int count = fewer_than(most); count > 1 && !is_long; count = fewer_than(count)) {
    const double ns = time(count, trial_ns).ns;
    if (ns > kHopeless * best_ns) break;
    if (ns > best_ns) continue;
    best = count;
    best_ns = ns;
  }
  if (on_one.ns < kTie * best_ns) best = 1;
  return {best, best, on_one.ns};
}

}  // namespace breakeven::harness
