#include "bench/harness/measure/sampling.hpp"

#include <gtest/gtest.h>

#include <random>

#include "bench/harness/measure/counters.hpp"
#include "bench/harness/model/statistics.hpp"
#include "tests/harness/support.hpp"

namespace breakeven::harness {
namespace {

// Plays back made-up samples, and keeps a log: p for poison, v for verify, u and g for an ungated and a gated
// call.
class Scripted : public Execution {
 public:
  explicit Scripted(std::function<Sample(int)> script, bool own_clock = true) : script_(std::move(script)) {
    traits.own_clock = own_clock;
  }

  // Only a batch comes here. Its calls are no quicker than the script's.
  void call() override {
    ++batched;
    for (const Stopwatch stopwatch; stopwatch.ns() < 100;) continue;
  }
  void poison(std::byte) override { log += 'p'; }
  Metrics verify() override { return log += 'v', Metrics{}; }
  Sample sample(bool may_gate) override {
    log += may_gate ? 'g' : 'u';
    return script_(taken++);
  }

  std::string log;
  int batched = 0;
  int taken = 0;

 private:
  std::function<Sample(int)> script_;
};

std::function<Sample(int)> always(double ns) {
  return [=](int) { return Sample{ns, ns}; };
}

// With no seconds, the warm-up is the ungated call and one more.
Budget samples(std::uint64_t count) { return {.seconds = 0, .samples = count}; }
constexpr int kWarmUps = 2;

Timing run(Execution& execution, const Budget& budget, Sampling how = {},
           const std::function<void()>& empty_caches = nullptr) {
  how.budget = budget;
  const Communicator alone;
  Activity activity;
  Sampler sampler({std::shared_ptr<Execution>(&execution, [](Execution*) {})}, alone, activity, empty_caches);
  return sample_and_check(sampler, how);
}

TEST(Sampling, ChecksTheFirstCallUngatedAndALaterOne) {
  Scripted execution(always(5));
  EXPECT_EQ(run(execution, samples(3)).samples, 3U);
  EXPECT_EQ(execution.log, "puvggggpuv");
}

TEST(Sampling, GoesBackToOneThreadIfTheOthersStallAfterTheirTrial) {
  struct Stalling : Execution {
    Stalling() { traits = {.own_clock = true, .threads = 2}; }
    void call() override {}
    void use_threads(int more) override { traits.threads = count = more; }
    // The choice of threads ends with a checked call.
    Metrics verify() override { return busy = count == 1, Metrics{}; }
    Sample sample(bool) override {
      const double ns = count == 1 ? 20'000 : (busy ? 1e7 : 10'000);
      return {ns, ns};
    }
    int count = 2;
    bool busy = false;
  } execution;
  const Timing timing = run(execution, samples(3), {.chooses_threads = true});
  EXPECT_EQ(timing.ns, 20'000);
  EXPECT_EQ(timing.metrics.counters.at("cpu_threads"), 1);
  EXPECT_EQ(timing.metrics.counters.at("one_core_ns"), 20'000);
}

// Two threads are twice as fast as one. After each change of threads, some calls are four times as slow.
struct WithCaches : Execution {
  WithCaches(double ns, int slow) : one_core_ns(ns), slow_calls(slow) {
    traits = {.own_clock = true, .threads = 2};
  }

  void call() override {}
  void use_threads(int more) override {
    if (count == 1 && first_calls_on_one == 0) first_calls_on_one = calls;
    traits.threads = count = more;
    calls = 0;
  }
  Metrics verify() override { return {}; }
  Sample sample(bool) override {
    const double ns = one_core_ns / count * (calls++ < slow_calls ? 4 : 1);
    return {ns, ns};
  }

  double one_core_ns;
  int slow_calls;
  int count = 2;
  int calls = 0;
  int first_calls_on_one = 0;
};

TEST(Sampling, ATrialOfThreadsWaitsUntilTheDataHasMovedBetweenTheCaches) {
  for (const auto& [ns, slow_calls] : {std::pair{1e4, 6}, {4e5, 4}, {4e5, 6}, {1e6, 4}, {1.5e6, 2}}) {
    WithCaches execution(ns, slow_calls);
    EXPECT_EQ(run(execution, samples(20), {.chooses_threads = true}).metrics.counters.at("one_core_ns"), ns);
  }
}

TEST(Sampling, ATrialDoesNotWaitForCallsTooLongToFitTheCaches) {
  WithCaches execution(4e7, 0);
  EXPECT_EQ(run(execution, samples(3), {.chooses_threads = true}).metrics.counters.at("one_core_ns"), 4e7);
  EXPECT_EQ(execution.first_calls_on_one, 3);
}

TEST(Sampling, ReportsTheMedianAndTheInterquartileNoise) {
  const std::vector<double> times = {900, 900, 10, 12, 11, 500, 9, 900};
  Scripted execution([&](int i) { return Sample{times[i], times[i] + 3}; });
  const Timing timing = run(execution, samples(5));
  EXPECT_EQ(timing.ns, 11);
  EXPECT_EQ(timing.noise, 2.0 / 11);
  EXPECT_EQ(timing.metrics.counters.at("call_ns"), 14);

  const Metrics metrics = metrics_of({{.n = 1}, std::make_shared<Description>()}, {}, Kind::kCpu, timing);
  EXPECT_EQ(metrics.counters.at("noisy"), 1);
  EXPECT_EQ(metrics.remarks, std::vector<std::string>{"noisy"});
}

TEST(Sampling, FourSamplesHaveNoNoise) {
  Scripted execution(always(5));
  EXPECT_EQ(run(execution, samples(4)).noise, std::nullopt);
}

TEST(Sampling, ACallLongerThanTheBudgetIsSampledOnce) {
  Scripted execution(always(2e8));
  EXPECT_EQ(run(execution, {}).samples, 1U);
  EXPECT_EQ(execution.log, "puvpgv");
}

TEST(Sampling, AForeseenLongCallIsMadeOnce) {
  Scripted execution(always(4e10));
  EXPECT_EQ(run(execution, {}, {.expects_long_call = true}).ns, 4e10);
  EXPECT_EQ(execution.log, "puv");
}

TEST(Sampling, ASlowFirstCallIsNotTakenForTheTime) {
  Scripted execution([](int i) { return i == 0 ? Sample{5e9, 5e9} : Sample{7, 7}; });
  EXPECT_EQ(run(execution, {.seconds = 1e-3}).ns, 7);
}

TEST(Sampling, ProfilingMakesOneUngatedCall) {
  Scripted execution(always(5));
  run(execution, {.once = true});
  EXPECT_EQ(execution.log, "puv");
}

TEST(Sampling, OnlyShortWarmHostCallsAreBatched) {
  Scripted warm(always(100), false);
  run(warm, samples(2));
  EXPECT_EQ(warm.batched, 2 * 200);

  Scripted on_device(always(100));
  run(on_device, samples(2));
  EXPECT_EQ(on_device.batched, 0);

  Scripted cold(always(100), false);
  int emptied = 0;
  run(cold, samples(2), {}, [&] { ++emptied; });
  EXPECT_EQ(cold.batched, 0);
  EXPECT_EQ(emptied, cold.taken - 1);
}

TEST(Sampling, SamplesDuringAPassingClockDropAreRetaken) {
  Scripted execution(
      [](int i) { return i > kWarmUps && i < kWarmUps + 5 ? Sample{20, 20, 1e9} : Sample{10, 10, 2e9}; });
  const Timing timing = run(execution, samples(5));
  EXPECT_EQ(timing.ns, 10);
  EXPECT_EQ(timing.clock_hz, 2e9);
  EXPECT_FALSE(timing.clock_dropped);
}

TEST(Sampling, ALastingClockDropIsFlaggedAfterThreeRounds) {
  Scripted execution([](int i) { return i < kWarmUps ? Sample{10, 10, 2e9} : Sample{20, 20, 1e9}; });
  const Timing timing = run(execution, samples(5));
  EXPECT_TRUE(timing.clock_dropped);
  EXPECT_EQ(timing.clock_hz, 1e9);
  EXPECT_EQ(execution.taken, kWarmUps + 4 * 5 + 1);
}

// A clock that moves in steps of 1,024 ns, read at both ends of an interval that starts at any time.
double coarsely(double ns, std::mt19937& random) {
  const double start = std::uniform_real_distribution<>(0, 1024)(random);
  return 1024 * std::floor((start + ns) / 1024);
}

TEST(Sampling, TimesAreResolvedBelowTheTickOfACoarseClock) {
  std::mt19937 random(3);
  for (const double ns : {2900.0, 3300.0}) {
    Scripted execution([&](int i) { return Sample{i % 100 == 0 ? 9e4 : coarsely(ns, random), ns}; });
    execution.traits.tick_ns = 1024;
    const Timing timing = run(execution, samples(2000));
    EXPECT_NEAR(timing.ns, ns, 30);
    EXPECT_GT(timing.noise, 0);
  }
}

TEST(Sampling, TheTickIsFoundFromReadings) {
  std::mt19937 random(4);
  std::vector<double> readings(400);
  for (std::size_t i = 0; i < readings.size(); ++i)
    readings[i] = coarsely(2000 + 10.0 * static_cast<double>(i), random);
  EXPECT_EQ(tick_of(readings), 1024);
}

TEST(Limits, AGpuThatSharesTheHostsMemoryMustBearItsRatingOut) {
  const auto limit = [](double rated, bool shares) {
    return memory_limit_of({.rated_bytes_per_second = rated * 1e9, .shares_host_memory = shares},
                           [] { return 200.0; });
  };
  EXPECT_EQ(limit(3000, false), 3000);
  EXPECT_EQ(limit(0, false), 200);
  EXPECT_EQ(limit(273, true), 273);
  EXPECT_EQ(limit(83, true), 200);
  EXPECT_EQ(limit(546, true), 200);
}

TEST(Limits, CodeThatMayFuseIsNotHeldAgainstUnfusedArithmetic) {
  Benchmark toy("toy");
  toy.type<float>();
  toy.steps([](std::uint64_t) { return 1; });
  toy.operations([](const Case&) { return 1; });
  const Settings settings;
  const Communicator alone;
  Activity activity;
  const Machine machine{settings, alone, activity};
  const auto shares = [&] {
    Record record{.kind = Kind::kGpu, .counters = {{"operations_per_second", 30}}};
    hold_against_limits(record, test::problem_of(toy, 10, 5), machine, /*cold=*/false,
                        [](const Row&) { return Counters{{"operations_per_second", 60}}; });
    return record.counters;
  };
  EXPECT_EQ(shares().at("of_fma_limit"), 0.5);
  EXPECT_FALSE(shares().contains("of_limit"));
  toy.description()->unfused = true;
  EXPECT_EQ(shares().at("of_limit"), 0.5);
}

}  // namespace
}  // namespace breakeven::harness
