#include "bench/harness/measure/sampling.hpp"

#include <thread>

#include "bench/harness/measure/thread_trials.hpp"
#include "bench/harness/model/statistics.hpp"

namespace breakeven::harness {
namespace {

constexpr double kWarmUpShare = 0.1;
constexpr double kBreakdownShare = 0.25;
constexpr double kSlowClock = 0.9;  // of the best that the row has seen
constexpr double kCrowded = 3;      // times the first call
constexpr int kRounds = 3;
constexpr auto kPauseBeforeRetake = std::chrono::milliseconds(20);

bool is_slowed(const Sample& sample, const Sampler& sampler) {
  return sample.clock_hz < kSlowClock * sampler.best_clock_hz();
}

// A sample that is still slow after the last round stays, and flags the row.
Samples with_slowed_retaken(Samples samples, Sampler& sampler) {
  for (int round = 0; round < kRounds; ++round) {
    bool paused = false;
    for (Sample& sample : samples) {
      if (!is_slowed(sample, sampler)) continue;
      if (!std::exchange(paused, true)) std::this_thread::sleep_for(kPauseBeforeRetake);
      sample = sampler.take();
    }
  }
  return samples;
}

class Measurement {
 public:
  Measurement(Sampler& sampler, const Sampling& how) : sampler_(sampler), how_(how), budget_(how.budget) {}

  Timing make() {
    const Samples samples = collect();
    const Summary summary = summarise(column(samples, &Sample::ns), sampler_.traits().tick_ns);
    Timing timing{summary.typical, samples.size(), summary.noise};
    if (sampler_.best_clock_hz() > 0) {
      timing.clock_hz = median(samples, &Sample::clock_hz);
      timing.clock_dropped =
          std::ranges::any_of(samples, [&](Sample one) { return is_slowed(one, sampler_); });
    }
    parts_.emplace("call_ns", median(samples, &Sample::wall_ns));
    timing.metrics = checks_.finish(how_.has_result);
    timing.metrics.add({parts_});
    if (how_.chooses_threads) timing.metrics.add(threads_.report(timing.ns, sampled_));
    return timing;
  }

 private:
  Samples collect() {
    // Ungated, because a first call may load code, and that waits for the device.
    checks_.poison();
    sampler_.settle_threads();
    Sample first;
    const ThreadTrial first_trial = threads_.watch([&] { return Samples{first = sampler_.take(false)}; });
    checks_.verify();
    if (!budget_.once) sampled_ = first_trial;
    if (budget_.once || sampler_.traits().happens_once) return {first};
    parts_["first_call_ns"] = first.wall_ns;
    const bool is_long = how_.expects_long_call && first.wall_ns >= kLongCallNs && fills_budget(first);
    for (const ExecutionPtr& one : sampler_.executions()) {
      if (!is_long) one->probe(how_.gpu_busy);
    }
    if (how_.chooses_threads) threads_.choose(is_long ? std::optional(first_trial) : std::nullopt);
    if (is_long && threads_.uses_all()) return {first};

    Samples samples;
    if (fills_budget(first)) {
      checks_.poison();
      sampler_.settle_threads();
      sampled_ = threads_.watch([&] { return samples = with_slowed_retaken({sampler_.take()}, sampler_); });
      checks_.verify();
      if (fills_budget(samples.front())) {
        take_breakdown();
        return samples;
      }
    }
    samples = spend_budget(first);
    if (threads_.give_up_if_stalled(samples)) samples = spend_budget(first);
    take_breakdown();
    checks_.check_more_calls(how_.has_result);
    return samples;
  }

  Samples spend_budget(const Sample& first) {
    warm_up(first);
    Samples samples;
    sampled_ = threads_.watch([&] {
      repeat(1, [&] { samples.push_back(sampler_.take()); });
      return samples;
    });
    return with_slowed_retaken(std::move(samples), sampler_);
  }

  bool fills_budget(const Sample& sample) const {
    return budget_.samples == 0 && budget_.warmup_seconds == 0 && sample.wall_ns >= 1e9 * budget_.seconds;
  }

  // Acts at least once, until this share of the budget is spent.
  void repeat(double share, const std::function<void()>& act) const {
    const Stopwatch stopwatch;
    double done = 0;
    do {
      act();
      ++done;
    } while (budget_.samples > 0 ? done < share * static_cast<double>(budget_.samples)
                                 : sampler_.within(stopwatch, 1e9 * share * budget_.seconds));
  }

  // Linux may put two threads back on one CPU, which shows as calls that are far slower than the first was.
  void warm_up(const Sample& first) {
    const double ns = 1e9 * std::max(budget_.warmup_seconds, kWarmUpShare * std::min(budget_.seconds, 1.0));
    for (int round = 0; round < kRounds; ++round) {
      sampler_.settle_threads();
      const double typical_ns = median(sampler_.take_for(ns), &Sample::wall_ns);
      if (threads_.threads() == 1 || typical_ns < kCrowded * first.wall_ns) return;
    }
  }

  void take_breakdown() {
    if (!sampler_.traits().has_breakdown) return;
    std::map<std::string, std::vector<double>> parts;
    repeat(kBreakdownShare, [&] {
      for (const auto& [name, value] : sampler_.next_from_cold().breakdown()) parts[name].push_back(value);
    });
    for (const auto& [name, values] : parts)
      parts_[name] = summarise(values, name == "overlap" ? 0 : sampler_.traits().tick_ns).typical;
  }

  Sampler& sampler_;
  const Sampling& how_;
  const Budget& budget_;
  Checks checks_{sampler_, /*may_retry=*/!how_.expects_long_call, how_.on_cpu};
  ThreadTrials threads_{sampler_, checks_, budget_, how_.affordable_ns};
  ThreadTrial sampled_;
  Counters parts_;
};

}  // namespace

Timing sample_and_check(Sampler& sampler, const Sampling& how) { return Measurement(sampler, how).make(); }

}  // namespace breakeven::harness
