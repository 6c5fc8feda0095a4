// Rules that notice any wrong neighbour, a plain loop for any rule, and the comparison of the two.
#pragma once

#include <breakeven/grid_stencil.cuh>

#include <algorithm>
#include <map>
#include <random>
#include <vector>

#include "tests/support/gpu.hpp"
#include "tests/support/shapes.hpp"
#include "tests/support/values.hpp"

namespace breakeven::test {

// Each neighbour has an odd weight of its own, so an error neither fades nor cancels.
template <class T>
struct Mix {
  __host__ __device__ T operator()(const Neighbourhood2D<T>& u) const {
    return 3 * u.north_west + 5 * u.north + 7 * u.north_east + 11 * u.west + 13 * u.centre + 17 * u.east +
           19 * u.south_west + 23 * u.south + 29 * u.south_east;
  }
  __host__ __device__ T operator()(const Neighbourhood3D<T>& u) const {
    return 3 * u.below + 5 * u.north + 7 * u.west + 11 * u.centre + 13 * u.east + 17 * u.south + 19 * u.above;
  }
};

template <class T>
struct MixWithSource {
  template <class Neighbourhood>
  __host__ __device__ T operator()(const Neighbourhood& u, T source) const {
    return Mix<T>{}(u) ^ source;
  }
};

template <int kRank, class T, class Rule, class Edges>
std::vector<T> plain_steps(const Shape& shape, std::vector<T> cells, const std::vector<T>& source,
                           std::uint64_t steps, Rule rule, Edges edges) {
  const std::int64_t planes = kRank == 3 ? shape[0] : 1;
  const std::int64_t rows = shape[kRank - 2];
  const std::int64_t columns = shape[kRank - 1];
  const auto inside = [](std::int64_t place, std::int64_t length) {
    if (place >= 0 && place < length) return place;
    return (place < 0) == std::is_same_v<Edges, PeriodicEdges> ? length - 1 : 0;
  };
  const auto next_cell = [&](std::int64_t z, std::int64_t y, std::int64_t x) {
    const auto at = [&](int above, int south, int east) {
      const std::int64_t k = inside(z + above, planes);
      const std::int64_t j = inside(y + south, rows);
      const std::int64_t i = inside(x + east, columns);
      if constexpr (std::is_same_v<Edges, FixedEdges<T>>) {
        if (k != z + above || j != y + south || i != x + east) return edges.value;
      }
      return cells[(k * rows + j) * columns + i];
    };
    const auto apply = [&](const auto& u) {
      if constexpr (std::is_invocable_v<Rule, decltype(u), T>) {
        return rule(u, source[(z * rows + y) * columns + x]);
      } else {
        return rule(u);
      }
    };
    if constexpr (kRank == 2) {
      return apply(Neighbourhood2D<T>{at(0, -1, -1), at(0, -1, 0), at(0, -1, 1), at(0, 0, -1), at(0, 0, 0),
                                      at(0, 0, 1), at(0, 1, -1), at(0, 1, 0), at(0, 1, 1)});
    } else {
      return apply(Neighbourhood3D<T>{at(-1, 0, 0), at(0, -1, 0), at(0, 0, -1), at(0, 0, 0), at(0, 0, 1),
                                      at(0, 1, 0), at(1, 0, 0)});
    }
  };
  std::vector<T> next(cells.size());
  for (std::uint64_t step = 0; step < steps; ++step, cells.swap(next)) {
    T* to = next.data();
    for (std::int64_t z = 0; z < planes; ++z) {
      for (std::int64_t y = 0; y < rows; ++y) {
        for (std::int64_t x = 0; x < columns; ++x) *to++ = next_cell(z, y, x);
      }
    }
  }
  return cells;
}

// Runs plans that a device might be given, and not only the best, against the plain loop. T is an unsigned
// integer.
template <int kRank, class T, class Rule, class Edges>
class PlanTrials {
 public:
  explicit PlanTrials(gpu::Device device, Edges edges = {}) : device_(std::move(device)), edges_(edges) {}

  // Tries a few plans of each kernel. The arrays start `offset` cells past an aligned address.
  void expect_exact(const Shape& shape, std::uint64_t steps, std::size_t offset) {
    const std::size_t n = cells_of(shape);
    const std::vector<T> values = random_values<T>(n + offset, n);
    const std::vector<T> sources = random_values<T>(n + offset, n + 1);
    const gpu::Buffer<T> in = upload(values);
    const gpu::Buffer<T> source = upload(sources);
    std::vector<T> expected = download(poisoned<T>(offset + n + 8).span());
    std::ranges::copy(plain_steps<kRank, T>(shape, {values.begin() + offset, values.end()},
                                            {sources.begin() + offset, sources.end()}, steps, Rule{}, edges_),
                      expected.begin() + offset);

    std::array<std::uint64_t, kRank> sides{};
    std::ranges::copy(shape, sides.begin());
    gpu::tuned_heat::Runner<T, Rule, Edges, kRank> runner(sides, {}, edges_, device_);
    for (const gpu::tuned_heat::Plan& plan : some_plans(runner.problem(steps))) {
      const gpu::Buffer<T> out = poisoned<T>(expected.size());
      runner.run(plan,
                 {in.span().subspan(offset), source.span().subspan(offset), out.span().subspan(offset, n)},
                 steps, nullptr);
      ASSERT_TRUE(same(download(out.span()), expected))
          << testing::PrintToString(shape) << ", " << steps << " steps, offset " << offset << ", kernel "
          << static_cast<int>(plan.kernel) << ", " << plan.blocks() << " blocks of " << plan.threads
          << ", passes of " << plan.pass_steps;
      ++runs_[plan.kernel];
    }
  }

  // Shapes from a single cell to several blocks of every kernel.
  void expect_exact_on_random_grids(int count) {
    for (int i = 0; i < count; ++i) {
      Shape shape = random_shape(random_, kRank, kRank == 2 ? 700 : 70, kRank == 2 ? 20'000 : 8'000);
      if (i % 3 > 0) {
        shape[kRank - 1] += (kRank == 2 ? 320 : 64) * (1 + random_() % 3);
        shape[kRank - 2] += random_() % (kRank == 2 ? 200 : 100);
      }
      expect_exact(shape, 1 + random_() % (kRank == 2 ? 45 : 14), random_() % 4 == 0 ? 1 : 0);
    }
    const gpu::tuned_heat::Problem large{kRank,
                                         kRank == 3 ? 100 : 1,
                                         1000,
                                         1000,
                                         100,
                                         sizeof(T),
                                         gpu::tuned_heat::kGrids<T, Rule, kRank>,
                                         std::is_same_v<Edges, PeriodicEdges>};
    for (const auto& plan : candidate_plans(device_, large)) {
      ASSERT_GT(runs_[plan.kernel], 0) << "kernel " << static_cast<int>(plan.kernel) << " was never tried";
    }
  }

 private:
  // Of each kernel, the best and two others. Those with far too many blocks would only waste time.
  std::vector<gpu::tuned_heat::Plan> some_plans(const gpu::tuned_heat::Problem& problem) {
    std::map<gpu::tuned_heat::Kernel, std::vector<gpu::tuned_heat::Plan>> of_kernel;
    for (const auto& plan : candidate_plans(device_, problem)) of_kernel[plan.kernel].push_back(plan);
    std::vector<gpu::tuned_heat::Plan> chosen;
    for (auto& [kernel, plans] : of_kernel) {
      chosen.push_back(std::ranges::min(plans, {}, &gpu::tuned_heat::Plan::cycles));
      std::erase_if(plans, [](const auto& plan) { return plan.blocks() > 2000; });
      std::ranges::sample(plans, std::back_inserter(chosen), 2, random_);
    }
    return chosen;
  }

  gpu::Device device_;
  Edges edges_;
  std::mt19937_64 random_{kRank + sizeof(T)};
  std::map<gpu::tuned_heat::Kernel, int> runs_;
};

}  // namespace breakeven::test
