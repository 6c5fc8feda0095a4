#include "bench/harness/measure/thread_choice.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <vector>

namespace breakeven::harness {
namespace {

constexpr double kOneBusyCore = 1.1;
constexpr double kHopeless = 1.5;  // times the best so far: fewer threads will only be slower still
constexpr double kTie = 1.08;      // a smaller gain over one thread is as likely to be noise
constexpr std::size_t kSecondTrials = 3;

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
  // It takes longer trials to be sure. Some systems count a process's CPU time in steps of 10 ms, and
  // OpenBLAS's idle threads spin for over 100 ms.
  for (int look = 0; look < 3 && on_one.cores > kSeveralBusyCores && !is_long; ++look)
    on_one = time(1, 2 * kLongTrialNs);
  if (on_one.cores > kSeveralBusyCores) return {most, most};  // it starts threads of its own

  std::map<int, double> times = {{most, on_all.ns}, {1, on_one.ns}};
  double best_ns = on_all.ns;
  for (int count = fewer_than(most); count > 1 && !is_long; count = fewer_than(count)) {
    times[count] = time(count, trial_ns).ns;
    if (times[count] > kHopeless * best_ns) break;
    best_ns = std::min(best_ns, times[count]);
  }
  // A busy host only ever adds time, and in bursts. So those that came close get a second trial.
  std::vector<int> counts;
  counts.reserve(times.size());
  for (const auto& [count, ns] : times) counts.push_back(count);
  const auto by_time = [&](int count) { return times[count]; };
  std::ranges::stable_sort(counts, {}, by_time);
  best_ns = times[counts.front()];
  for (std::size_t place = 0; place < counts.size() && !is_long; ++place) {
    double& ns = times[counts[place]];
    const bool is_close = counts[place] == most ? ns < 2 * kHopeless * best_ns
                                                : place < kSecondTrials && ns < kHopeless * best_ns;
    if (is_close) ns = std::min(ns, time(counts[place], trial_ns).ns);
  }
  int best = std::ranges::min(counts, {}, by_time);
  if (times[1] < kTie * times[best]) best = 1;
  return {best, best, times[1], best < most ? std::optional(times[most]) : std::nullopt};
}

}  // namespace breakeven::harness
