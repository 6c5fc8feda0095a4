#include "bench/harness/measure/thread_trials.hpp"

#include <cmath>
#include <numeric>

namespace breakeven::harness {
namespace {

constexpr double kTrialShare = 0.06;
constexpr double kStalled = 1.5;  // times the trial on one thread
constexpr std::size_t kTrialSamples = 3;
constexpr std::size_t kSettlingSamples = 6;  // three on each of two inputs
constexpr double kLongestSettlingNs = 2e7;   // in which one core can read all that the others' caches hold

}  // namespace

ThreadTrials::ThreadTrials(Sampler& sampler, Checks& checks, const Budget& budget, double affordable_ns)
    : sampler_(sampler),
      checks_(checks),
      trial_ns_(1e9 * kTrialShare * std::min(budget.seconds, 1.0)),
      affordable_ns_(affordable_ns),
      most_(static_cast<int>(sampler.ranks().max(sampler.traits().threads))) {
}  // a rank with no slice has one

ThreadTrial ThreadTrials::watch(const std::function<Samples()>& take) const {
  const double cpu_ns = process_tree_cpu_ns();
  const Stopwatch stopwatch;
  const Samples samples = take();
  const double cores = sampler_.ranks().max((process_tree_cpu_ns() - cpu_ns) / stopwatch.ns());
  // Emptying the caches keeps every core busy, which shows beside all but a long call.
  const double ns = median(samples, &Sample::ns);
  return {ns, sampler_.is_cold() && ns < 10 * kLongTrialNs ? 1 : cores};
}

void ThreadTrials::choose(std::optional<ThreadTrial> on_all) {
  if (most_ == 1) return;
  const ThreadTrial all = on_all ? *on_all : try_threads(most_, trial_ns_);
  choice_ = choose_threads(most_, all, trial_ns_, affordable_ns_,
                           [&](int count, double ns) { return try_threads(count, ns); });
  const bool tried_one = choice_.one_core_ns && choice_.used == choice_.threads && all.ns < kLongTrialNs;
  needs_all_ =
      (tried_one && !checks_.is_right_on(1)) || (!uses_all() && !checks_.is_right_on(choice_.threads));
  if (needs_all_) choice_ = {most_, most_};
  sampler_.use_threads(choice_.threads);
}

bool ThreadTrials::give_up_if_stalled(const Samples& samples) {
  if (choice_.used == 1 || !choice_.one_core_ns ||
      median(samples, &Sample::ns) <= kStalled * *choice_.one_core_ns)
    return false;
  choice_ = {};
  sampler_.use_threads(1);
  return true;
}

// A variant may keep several cores busy although it was given one. So may the idle threads of the last check,
// but only for a while.
Metrics ThreadTrials::report(double ns, ThreadTrial sampled) {
  const auto uses_several = [&] { return choice_.used == 1 && sampled.cores > kSeveralBusyCores; };
  for (int look = 0; look < 2 && uses_several() && ns < kLongTrialNs; ++look)
    sampled = watch([&] { return sampler_.take_for(kLongTrialNs); });
  if (uses_several()) choice_ = {choice_.threads, std::max(2, static_cast<int>(std::lround(sampled.cores)))};
  Metrics metrics{{{"cpu_threads", choice_.used}}};
  if (needs_all_) metrics.remarks.emplace_back("wrong on fewer threads");
  const std::optional<double> one_core_ns = choice_.used == 1 ? ns : choice_.one_core_ns;
  if (sampler_.ranks().place().under_mpi) return metrics;
  if (one_core_ns) metrics.counters["one_core_ns"] = *one_core_ns;
  if (choice_.all_threads_ns) metrics.counters["all_threads_ns"] = *choice_.all_threads_ns;
  return metrics;
}

ThreadTrial ThreadTrials::try_threads(int count, double ns) {
  sampler_.use_threads(count);
  sampler_.settle_threads();
  return watch([&] { return settled_samples(ns); });
}

// After a change of threads, the data is still in the caches of the cores that had it last. The first calls
// must fetch it from there, which makes them several times as slow as the rest, so they do not count.
Samples ThreadTrials::settled_samples(double ns) {
  Samples samples = sampler_.take_for(ns);
  const auto is_settling = [&] {
    const std::vector<double> times = column(samples, &Sample::wall_ns);
    return !sampler_.is_cold() && samples.size() < kSettlingSamples + kTrialSamples &&
           std::reduce(times.begin(), times.end()) < kLongestSettlingNs;
  };
  while (is_settling()) samples.push_back(sampler_.take());
  while (samples.size() < kTrialSamples && samples.back().wall_ns < kLongTrialNs)
    samples.push_back(sampler_.take());
  const std::size_t spare = samples.size() - std::min(samples.size(), kTrialSamples);
  return {samples.begin() + static_cast<std::ptrdiff_t>(std::min(spare, kSettlingSamples)), samples.end()};
}

}  // namespace breakeven::harness
