// Dividing work among OpenMP threads. The work is cut into parts and threads take parts, so nothing depends
// on how many threads OpenMP grants. One thread never opens a parallel region.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>

namespace breakeven::cpu {

constexpr int kMostThreads = 1024;

// `threads`, or as many as there is work for; at least one.
inline int threads_up_to(std::uint64_t useful, int threads) {
  return static_cast<int>(std::clamp<std::uint64_t>(useful, 1, std::clamp(threads, 1, kMostThreads)));
}

// At least a cache line each. Whether so many threads pay is for the caller to measure.
inline int threads_for(std::size_t bytes, int threads) { return threads_up_to(bytes / 64, threads); }

constexpr std::uint64_t divide_up(std::uint64_t a, std::uint64_t b) { return a / b + (a % b != 0); }

struct Range {
  std::size_t begin;
  std::size_t end;

  std::size_t size() const { return end - begin; }

  template <class T>
  std::span<T> of(std::span<T> items) const {
    return items.subspan(begin, size());
  }
};

// Parts start on multiples of this many items, so that they are as well aligned as the whole.
constexpr std::size_t kGrain = 16;

// One of `parts` parts of `n` items, whose sizes differ by a grain at most. Any after the last is empty.
inline Range part_of(std::size_t n, std::size_t part, std::size_t parts) {
  const std::size_t grains = divide_up(n, kGrain);
  const auto start = [&](std::size_t p) {
    return std::min(n, (grains / parts * p + std::min(p, grains % parts)) * kGrain);
  };
  return {start(part), start(part + 1)};
}

// work(part) for each part, with a thread for each.
template <class Work>
void in_parallel(int parts, const Work& work) {
  if (parts == 1) {
    work(0);
    return;
  }
#pragma omp parallel for num_threads(parts) schedule(static)
  for (int part = 0; part < parts; ++part) work(part);
}

// The sum of work(range) over the parts of `n` items, added in a fixed order.
template <class Work>
auto sum_in_parallel(std::size_t n, int parts, const Work& work) {
  using Sum = decltype(work(Range{}));
  std::array<Sum, kMostThreads> sums;
  in_parallel(parts, [&](int part) { sums[part] = work(part_of(n, part, parts)); });
  return std::accumulate(sums.begin(), sums.begin() + parts, Sum{});
}

// work(round, part) for each part of each round, with a barrier between rounds.
// A thread gets the same parts in every round, and finds them in its cache.
template <class Work>
void in_rounds(std::uint64_t rounds, std::size_t parts, int threads, const Work& work) {
  if (threads == 1) {
    for (std::uint64_t round = 0; round < rounds; ++round) {
      for (std::size_t part = 0; part < parts; ++part) work(round, part);
    }
    return;
  }
#pragma omp parallel num_threads(threads)
  for (std::uint64_t round = 0; round < rounds; ++round) {
#pragma omp for schedule(static)
    for (std::size_t part = 0; part < parts; ++part) work(round, part);
  }
}

}  // namespace breakeven::cpu
