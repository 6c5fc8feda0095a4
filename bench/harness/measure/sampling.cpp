#include "bench/harness/measure/sampling.hpp"

#include <cmath>
#include <ctime>
#include <numeric>
#include <thread>

#include "bench/harness/measure/checks.hpp"
#include "bench/harness/measure/thread_choice.hpp"
#include "bench/harness/model/statistics.hpp"
#include "bench/harness/platform/parallel.hpp"
#include "kernels/cuda/instruments.hpp"

namespace breakeven::harness {
namespace {

constexpr double kShortestSampleNs = 20'000;  // reading the host's clock is then about 0.1% of a sample
constexpr double kWarmUpShare = 0.1;
constexpr double kThreadTrialShare = 0.06;
constexpr double kBreakdownShare = 0.25;
constexpr double kSlowClock = 0.9;  // of the best that the row has seen
constexpr double kCrowded = 3;      // times the first call
constexpr double kStalled = 1.5;    // times the trial on one thread
constexpr int kRetakeRounds = 3;
constexpr std::size_t kTrialSamples = 3;
constexpr std::size_t kSettlingSamples = 6;  // three on each of two inputs
constexpr double kLongestSettlingNs = 2e7;   // in which one core can read all that the others' caches hold
constexpr auto kPauseBeforeRetake = std::chrono::milliseconds(20);

using Samples = std::vector<Sample>;

std::vector<double> column(const Samples& samples, double Sample::* member) {
  std::vector<double> values;
  for (const Sample& sample : samples) values.push_back(sample.*member);
  return values;
}

double process_cpu_ns() { return 1e9 * static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

class ProfilerRange {
 public:
  explicit ProfilerRange(const std::string& name) { gpu::begin_profiler_range(name.c_str()); }
  ProfilerRange(const ProfilerRange&) = delete;
  ~ProfilerRange() { gpu::end_profiler_range(); }
};

// Every decision rests on figures that the ranks have agreed on, so they all make the same calls.
class Sampler {
 public:
  Sampler(Execution& execution, const Sampling& how, const Communicator& ranks)
      : execution_(execution), how_(how), budget_(how.budget), ranks_(ranks) {}

  Timing measure() {
    const Samples samples = collect();
    const Summary summary = summarise(column(samples, &Sample::ns), execution_.tick_ns());
    timing_.ns = summary.typical;
    timing_.noise = summary.noise;
    timing_.samples = samples.size();
    if (best_clock_hz_ > 0) {
      timing_.clock_hz = quantile(column(samples, &Sample::clock_hz), 0.5);
      timing_.clock_dropped =
          std::ranges::any_of(samples, [&](const Sample& sample) { return slowed(sample); });
    }
    timing_.parts.emplace("call_ns", quantile(column(samples, &Sample::wall_ns), 0.5));
    timing_.checks = checks_.finish(how_.least_checks > 0);
    if (how_.chooses_threads) report_threads();
    return timing_;
  }

 private:
  Samples collect() {
    // Ungated, because a first call may load code, and that waits for the device.
    poison();
    settle_threads();
    const Sample first = take(/*may_gate=*/false);
    const ThreadTrial first_trial{first.wall_ns, last_cpu_ns_ / first.wall_ns};
    checks_.verify();
    if (budget_.once || execution_.happens_once()) return {first};
    timing_.parts["first_call_ns"] = first.wall_ns;
    const bool is_long = how_.expects_long_call && first.wall_ns >= kLongCallNs && fills_budget(first);
    if (!is_long) execution_.probe();
    if (how_.chooses_threads && most_threads_ > 1)
      settle_thread_count(is_long ? first_trial : try_threads(most_threads_, trial_ns()));
    if (is_long && choice_.threads == most_threads_) return {first};

    Samples samples;
    if (fills_budget(first)) {
      poison();
      settle_threads();
      samples = {take()};
      retake_slowed(samples);
      checks_.verify();
      if (fills_budget(samples.front())) {
        take_breakdown();
        return samples;
      }
    }
    samples = spend_budget(first);
    if (threads_have_stalled(samples)) {
      choice_ = {};
      execution_.use_threads(1);
      samples = spend_budget(first);
    }
    take_breakdown();
    checks_.check_more_calls(how_.least_checks);
    return samples;
  }

  Samples spend_budget(const Sample& first) {
    warm_up(first);
    Samples samples;
    repeat(1, [&] { samples.push_back(take()); });
    retake_slowed(samples);
    return samples;
  }

  Sample take(bool may_gate = true) {
    execution_.get_ready(batch_);
    if (how_.empty_caches) how_.empty_caches();
    ranks_.barrier();
    const ProfilerRange range(how_.profiler_range);
    // Asking for the CPU time is a system call, which would disturb the samples that count.
    const double cpu_ns = may_gate ? 0 : process_cpu_ns();
    Sample sample = execution_.sample(batch_, may_gate);
    if (!may_gate) last_cpu_ns_ = ranks_.max(process_cpu_ns() - cpu_ns);
    sample.ns = ranks_.max(sample.ns);
    sample.wall_ns = ranks_.max(sample.wall_ns);
    best_clock_hz_ = std::max(best_clock_hz_, sample.clock_hz);
    return sample;
  }

  bool fills_budget(const Sample& sample) const {
    return budget_.samples == 0 && budget_.warmup_seconds == 0 && sample.wall_ns >= 1e9 * budget_.seconds;
  }

  bool within(const Stopwatch& stopwatch, double ns) const { return ranks_.max(stopwatch.ns()) < ns; }

  // Acts at least once, until this share of the budget is spent.
  void repeat(double share, const std::function<void()>& act) const {
    const Stopwatch stopwatch;
    double done = 0;
    do {
      act();
      ++done;
    } while (budget_.samples > 0 ? done < share * static_cast<double>(budget_.samples)
                                 : within(stopwatch, 1e9 * share * budget_.seconds));
  }

  // Takes one sample or more, and on the way finds how many calls make a sample.
  Samples sample_for(double ns) {
    const bool may_batch = !how_.empty_caches && !execution_.has_own_clock();
    double shortest_ns = INFINITY;
    Samples samples;
    const Stopwatch stopwatch;
    do {
      shortest_ns = std::min(shortest_ns, samples.emplace_back(take()).wall_ns);
      if (may_batch)
        batch_ = std::min(static_cast<int>(std::ceil(kShortestSampleNs / std::max(shortest_ns, 1.0))),
                          execution_.most_calls());
    } while (within(stopwatch, ns));
    return samples;
  }

  // Linux may put two threads back on one CPU, which shows as calls that are far slower than the first was.
  void warm_up(const Sample& first) {
    const double ns = 1e9 * std::max(budget_.warmup_seconds, kWarmUpShare * std::min(budget_.seconds, 1.0));
    for (int round = 0; round < kRetakeRounds; ++round) {
      settle_threads();
      const double typical_ns = quantile(column(sample_for(ns), &Sample::wall_ns), 0.5);
      if (choice_.threads == 1 || typical_ns < kCrowded * first.wall_ns) return;
    }
  }

  bool slowed(const Sample& sample) const { return sample.clock_hz < kSlowClock * best_clock_hz_; }

  // A sample that is still slow after the last round stays, and flags the row.
  void retake_slowed(Samples& samples) {
    for (int round = 0; round < kRetakeRounds; ++round) {
      bool paused = false;
      for (Sample& sample : samples) {
        if (!slowed(sample)) continue;
        if (!std::exchange(paused, true)) std::this_thread::sleep_for(kPauseBeforeRetake);
        sample = take();
      }
    }
  }

  void take_breakdown() {
    if (!execution_.has_breakdown()) return;
    std::map<std::string, std::vector<double>> parts;
    repeat(kBreakdownShare, [&] {
      execution_.get_ready(1);
      if (how_.empty_caches) how_.empty_caches();
      for (const auto& [name, value] : execution_.breakdown()) parts[name].push_back(value);
    });
    for (const auto& [name, values] : parts)
      timing_.parts[name] = summarise(values, name == "overlap" ? 0 : execution_.tick_ns()).typical;
  }

  void poison() {
    batch_ = 1;
    checks_.poison();
  }

  // Checking uses all the threads, and those that the row does not need would go on spinning beside it.
  void settle_threads() const {
    dismiss_idle_threads();
    spread_threads(execution_.threads());
  }

  double trial_ns() const { return 1e9 * kThreadTrialShare * std::min(budget_.seconds, 1.0); }

  // After a change of threads, the data is still in the caches of the cores that had it last. The first calls
  // must fetch it from there, which makes them several times as slow as the rest, so they do not count.
  Samples settled_samples(double ns) {
    Samples samples = sample_for(ns);
    const auto is_settling = [&] {
      const std::vector<double> times = column(samples, &Sample::wall_ns);
      return !how_.empty_caches && samples.size() < kSettlingSamples + kTrialSamples &&
             std::reduce(times.begin(), times.end()) < kLongestSettlingNs;
    };
    while (is_settling()) samples.push_back(take());
    while (samples.size() < kTrialSamples && samples.back().wall_ns < kLongTrialNs) samples.push_back(take());
    const std::size_t spare = samples.size() - std::min(samples.size(), kTrialSamples);
    return {samples.begin() + static_cast<std::ptrdiff_t>(std::min(spare, kSettlingSamples)), samples.end()};
  }

  ThreadTrial try_threads(int count, double ns) {
    execution_.use_threads(count);
    batch_ = 1;
    settle_threads();
    const double cpu_ns = process_cpu_ns();
    const Stopwatch stopwatch;
    const Samples samples = settled_samples(ns);
    const double cores = how_.empty_caches ? 1 : ranks_.max((process_cpu_ns() - cpu_ns) / stopwatch.ns());
    return {quantile(column(samples, &Sample::ns), 0.5), cores};
  }

  void settle_thread_count(ThreadTrial on_all) {
    choice_ = choose_threads(most_threads_, on_all, trial_ns(), how_.affordable_ns,
                             [&](int count, double ns) { return try_threads(count, ns); });
    const bool tried_one = choice_.one_core_ns && choice_.used == choice_.threads && on_all.ns < kLongTrialNs;
    needs_all_threads_ = (tried_one && !checks_.is_right_on(1)) ||
                         (choice_.threads != most_threads_ && !checks_.is_right_on(choice_.threads));
    if (needs_all_threads_) choice_ = {most_threads_, most_threads_};
    batch_ = 1;
    execution_.use_threads(choice_.threads);
  }

  // If the host has become busy since the trials, every call may wait for a thread that has no core.
  bool threads_have_stalled(const Samples& samples) const {
    return choice_.used > 1 && choice_.one_core_ns &&
           quantile(column(samples, &Sample::ns), 0.5) > kStalled * *choice_.one_core_ns;
  }

  void report_threads() {
    if (needs_all_threads_) timing_.checks.remarks.emplace_back("wrong on fewer threads");
    timing_.parts["cpu_threads"] = choice_.used;
    if (choice_.used == 1) choice_.one_core_ns = timing_.ns;
    if (choice_.one_core_ns && !ranks_.place().under_mpi) timing_.parts["one_core_ns"] = *choice_.one_core_ns;
  }

  Execution& execution_;
  const Sampling& how_;
  const Budget& budget_;
  const Communicator& ranks_;
  Checks checks_{execution_, ranks_, /*may_retry=*/!how_.expects_long_call};
  int most_threads_ = static_cast<int>(ranks_.max(execution_.threads()));  // a rank with no slice has one
  ThreadChoice choice_{most_threads_, most_threads_};
  bool needs_all_threads_ = false;
  Timing timing_;
  int batch_ = 1;
  double best_clock_hz_ = 0;
  double last_cpu_ns_ = 0;
};

}  // namespace

Timing sample_and_check(Execution& execution, const Sampling& how, const Communicator& ranks) {
  return Sampler(execution, how, ranks).measure();
}

}  // namespace breakeven::harness
