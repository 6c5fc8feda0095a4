// Runs plans that a device might be given, and not only the best, against the plain loop.
#pragma once

#include <map>
#include <random>
#include <set>
#include <stdexcept>
#include <string>

#include "tests/heat/devices.hpp"
#include "tests/heat/rules.cuh"
#include "tests/support/gpu.hpp"
#include "tests/support/values.hpp"

namespace breakeven::test {

template <int kRank, class T, class Rule, class Edges>
class PlanTrials {
  using Scheme = gpu::tuned_heat::Scheme<T, Rule, Edges, kRank>;
  using Source = typename Scheme::Source;
  using Kernel = gpu::tuned_heat::Kernel;
  using Plan = gpu::tuned_heat::Plan;

 public:
  // With EdgesBySide, each grid gets edges of its own at random.
  explicit PlanTrials(gpu::Device device = gpu::current_device(), Edges edges = {})
      : device_(std::move(device)), edges_(edges) {}

  // Tries a few plans of each kernel. The arrays start `offset` cells past an aligned address.
  void expect_exact(const Shape& shape, std::uint64_t steps, std::size_t offset) {
    Trial trial(*this, shape, offset);
    for (std::uint64_t step = 0; step < steps; ++step) trial.step(Lottery{});
    for (const Plan& plan : some_plans(trial.runner.problem(trial.arrays(), steps))) {
      trial.expect_result(plan, steps, [&] { trial.runner.run(plan, trial.arrays(), steps, nullptr); });
    }
  }

  // The same for a run that stops when it has converged, which about one step in six has.
  void expect_to_stop_exactly(const Shape& shape, std::uint64_t max_steps, std::size_t offset) {
    const double share = 1 - std::pow(1.0 / 6, 1.0 / static_cast<double>(cells_of(shape)));
    const Until until{Lottery{static_cast<std::uint32_t>(share * 0x1p32)}, max_steps,
                      1 + random_() % 2 * (random_() % 7)};
    Trial trial(*this, shape, offset);
    Convergence expected;
    while (!expected.converged && expected.steps < max_steps) {
      const bool settled = trial.step(until.settled);
      expected.converged = ++expected.steps % until.every == 0 && settled;
    }
    outcomes_.insert(expected.converged);
    for (Plan plan : some_plans(
             trial.runner.template problem<gpu::tuned_heat::Watch<Lottery>>(trial.arrays(), max_steps))) {
      if (random_() % 3 == 0) plan.launch_passes = 1 + random_() % 2;  // as under a watchdog
      const gpu::Buffer<Convergence> report = poisoned<Convergence>(1);
      trial.expect_result(plan, expected.steps, [&] {
        trial.runner.converge(plan, trial.arrays(), until, report.data(), nullptr);
      });
      const Convergence reported = download(report.span())[0];
      EXPECT_EQ(std::pair(reported.steps, reported.converged), std::pair(expected.steps, expected.converged));
    }
  }

  // Shapes from a single cell to several blocks of every kernel. It returns the kernels that were tried.
  std::set<Kernel> expect_exact_on_random_grids(int count) {
    return on_random_grids(count, [&](const auto&... arguments) { expect_exact(arguments...); });
  }

  std::set<Kernel> expect_to_stop_exactly_on_random_grids(int count) {
    const auto tried =
        on_random_grids(count, [&](const auto&... arguments) { expect_to_stop_exactly(arguments...); });
    EXPECT_EQ(outcomes_.size(), 2) << "some runs should converge, and some reach their limit";
    return tried;
  }

 private:
  // One grid, on the GPU and on the host.
  struct Trial {
    Trial(PlanTrials& trials, const Shape& sides, std::size_t skipped)
        : shape(sides),
          offset(skipped),
          edges(trials.next_edges()),
          values(trials.template random_cells<T>(offset + cells_of(shape))),
          sources(trials.template random_cells<Source>(values.size())),
          in(upload(values)),
          source(upload(sources)),
          out(values.size() + 8),
          plain(shape, {values.begin() + offset, values.end()}, edges),
          runner(array_of(shape), {{}, edges}, trials.device_) {}

    gpu::tuned_heat::Arrays<Scheme> arrays() const {
      return {in.span().subspan(offset), source.span().subspan(offset),
              out.span().subspan(offset, cells_of(shape))};
    }

    bool step(Lottery settled) { return plain.step(Rule{}, std::span(sources).subspan(offset), settled); }

    // The cells around the output must stay as they were.
    template <class Run>
    void expect_result(const Plan& plan, std::uint64_t steps, Run run) const {
      std::vector<std::uint32_t> expected(out.size() * sizeof(T) / 4, 0xA5A5A5A5);
      std::memcpy(&expected[offset * sizeof(T) / 4], plain.cells().data(), plain.cells().size() * sizeof(T));
      gpu::fill_bytes(out.data(), std::byte{0xA5}, out.size() * sizeof(T), nullptr);
      run();
      EXPECT_TRUE(
          same(download(std::span(reinterpret_cast<std::uint32_t*>(out.data()), expected.size())), expected))
          << testing::PrintToString(shape) << ", " << steps << " steps, offset " << offset << ", kernel "
          << static_cast<int>(plan.kernel) << ", " << plan.blocks() << " blocks of " << plan.threads
          << ", passes of " << plan.pass_steps;
    }

    const Shape shape;
    const std::size_t offset;
    const Edges edges;
    const std::vector<T> values;
    const std::vector<Source> sources;
    const gpu::Buffer<T> in;
    const gpu::Buffer<Source> source;
    const gpu::Buffer<T> out;
    PlainGrid<kRank, T, Edges> plain;
    gpu::tuned_heat::Runner<Scheme> runner;
  };

  static std::array<std::uint64_t, kRank> array_of(const Shape& shape) {
    std::array<std::uint64_t, kRank> sides{};
    std::ranges::copy(shape, sides.begin());
    return sides;
  }

  template <class V>
  std::vector<V> random_cells(std::size_t count) {
    std::vector<V> cells(count);
    std::memcpy(cells.data(), random_values<std::uint32_t>(count * sizeof(V) / 4 + 1, random_()).data(),
                count * sizeof(V));
    return cells;
  }

  Edges next_edges() {
    if constexpr (std::is_same_v<Edges, EdgesBySide<T>>) {
      const auto draw = [&](Edge<T>& first, Edge<T>& last) {
        first.kind = static_cast<EdgeKind>(random_() % 4);
        last.kind = first.kind == EdgeKind::kPeriodic ? first.kind : static_cast<EdgeKind>(random_() % 3);
        first.value = random_cells<T>(1)[0];
        last.value = random_cells<T>(1)[0];
      };
      draw(edges_.west, edges_.east);
      draw(edges_.north, edges_.south);
      draw(edges_.below, edges_.above);
    }
    return edges_;
  }

  template <class Try>
  std::set<Kernel> on_random_grids(int count, Try try_grid) {
    constexpr bool kFlat = kRank == 2;
    for (int i = 0; i < count && !testing::Test::HasFailure(); ++i) {
      Shape shape = random_shape(random_, kRank, kFlat ? 700 : 40, kFlat ? 10'000 : 2'000);
      if (i % 3 > 0) {
        shape[kRank - 1] += (kFlat ? 320 : 64) * (1 + random_() % (kFlat ? 3 : 2));
        shape[kRank - 2] += random_() % (kFlat ? 150 : 70);
        if (!kFlat) shape[0] += random_() % 20;
      }
      try_grid(shape, 1 + random_() % ((kFlat ? 45 : 14) / Scheme::kRadius), random_() % 4 == 0 ? 1 : 0);
    }
    // Every kernel that the device could use for this rule must have had its turn.
    last_problem_.planes = kFlat ? 1 : 30;
    last_problem_.rows = last_problem_.columns = kFlat ? 700 : 70;
    for (const Plan& plan : candidate_plans(device_, last_problem_)) {
      EXPECT_TRUE(tried_.contains(plan.kernel))
          << "kernel " << static_cast<int>(plan.kernel) << " was never tried";
    }
    return tried_;
  }

  // Of each kernel, the best and two others. Those with far too many blocks would only waste time.
  std::vector<Plan> some_plans(const gpu::tuned_heat::Problem& problem) {
    last_problem_ = problem;
    std::map<Kernel, std::vector<Plan>> of_kernel;
    for (const Plan& plan : candidate_plans(device_, problem)) of_kernel[plan.kernel].push_back(plan);
    std::vector<Plan> chosen;
    for (auto& [kernel, plans] : of_kernel) {
      tried_.insert(kernel);
      chosen.push_back(std::ranges::min(plans, {}, &Plan::cycles));
      std::erase_if(plans, [](const Plan& plan) { return plan.blocks() > 2000; });
      if (plans.size() > 1) std::ranges::sample(plans, std::back_inserter(chosen), 2, random_);
    }
    return chosen;
  }

  gpu::Device device_;
  Edges edges_;
  std::mt19937_64 random_{kRank + sizeof(T) + Scheme::kRadius};
  gpu::tuned_heat::Problem last_problem_;
  std::set<Kernel> tried_;
  std::set<bool> outcomes_;
};

template <int kRank, int kWords, class Rule>
using BySide = PlanTrials<kRank, Words<kWords>, Rule, EdgesBySide<Words<kWords>>>;

template <class Action>
std::string refusal(Action action) {
  try {
    action();
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
  return "nothing was refused";
}

}  // namespace breakeven::test
