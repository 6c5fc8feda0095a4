// Sorting keys in place: Thrust against std::sort, on one thread and on all.
#include <breakeven/breakeven.hpp>

#include <thrust/execution_policy.h>
#include <thrust/sort.h>

namespace {

using Key = std::uint32_t;

// Splits the keys around their median, and sorts the two sides at the same time.
void sort_in_tasks(std::span<Key> keys, int threads) {
  if (threads == 1) return std::sort(keys.begin(), keys.end());
  const int left_threads = threads / 2;
  const std::size_t middle = keys.size() * left_threads / threads;
  std::nth_element(keys.begin(), keys.begin() + middle, keys.end());
#pragma omp task
  sort_in_tasks(keys.first(middle), left_threads);
  sort_in_tasks(keys.subspan(middle), threads - left_threads);
}

void sort_on_threads(std::span<Key> keys, int threads) {
#pragma omp parallel
#pragma omp single
  sort_in_tasks(keys, threads);
}

}  // namespace

int main(int argc, char** argv) {
  using breakeven::Call;
  breakeven::Benchmark sort("sort");
  const auto n = sort.size({100, 1'000, 10'000, 100'000, 1'000'000, 10'000'000});
  // The harness puts the unsorted keys back before every call, outside the timing.
  const auto keys = sort.in_place<Key>("keys", {n}, breakeven::uniform(0, 0x1p32));

  sort.cpu("std", [=](const Call& call) { std::sort(call[keys].begin(), call[keys].end()); }).serial();
  sort.cpu("openmp", [=](const Call& call) { sort_on_threads(call[keys], call.threads); });
  sort.gpu("thrust", [=](const Call& call) {
    Key* const first = call[keys].data();
    thrust::sort(thrust::cuda::par.on(call.stream), first, first + call.n);
  });
  return breakeven::main(argc, argv, {sort});
}
