// Counting in vectors. Lanes count in 32 bits, the width of the floats that they test, and pass their counts
// to a 64-bit total after each block, long before they could wrap.
#include "cpu_ref/pi.hpp"

#include <algorithm>

#include "cpu_ref/formulas.hpp"
#include "cpu_ref/philox.hpp"
#include "cpu_ref/simd.hpp"
#include "cpu_ref/threads.hpp"

namespace breakeven::cpu {
namespace {

constexpr std::size_t kBlock = 1 << 16;

// How many i below `n` pass the test. The compiler vectorises this one itself.
template <class Test>
std::uint64_t count_by_vectors(std::size_t n, Test test) {
  return with_best_vectors([&]<std::size_t>() {
    std::uint64_t total = 0;
    for (std::size_t begin = 0; begin < n; begin += kBlock) {
      const std::size_t end = std::min(n, begin + kBlock);
      std::uint32_t count = 0;
      for (std::size_t i = begin; i < end; ++i) count += test(i);
      total += count;
    }
    return total;
  });
}

// unit() of both halves of every lane.
template <class Wide>
auto units(Wide packed) {
  const auto top_bits = Vector<std::uint32_t, sizeof(Wide)>(packed) >> 8;
  return __builtin_convertvector(Vector<std::int32_t, sizeof(Wide)>(top_bits), Vector<float, sizeof(Wide)>) *
         0x1p-24F;
}

// The hits among `n` points: an even `first`, and a whole number of vectors within one block.
template <class Wide>
std::uint64_t generated_hits(std::uint64_t seed, std::uint64_t first, std::uint64_t n) {
  using Counts = Vector<std::uint32_t, sizeof(Wide)>;
  Wide counters = counters_from<Wide>(first / 2);
  Counts misses{};
  for (std::uint64_t i = 0; i < n; i += kLanes<Counts>, counters += kLanes<Wide>) {
    const auto words = philox(seed, 0, counters);
    const auto x = units(pack_words(words[0], words[2]));
    const auto y = units(pack_words(words[1], words[3]));
    // Rounding never changes the sign of a difference, so the sign bit says exactly which points miss.
    misses += Counts(1.0F - squared_radius(x, y)) >> 31;
  }
  return n - sum_of_lanes<std::uint64_t>(misses);
}

}  // namespace

std::uint64_t pi_simd(std::span<const float> x, std::span<const float> y) {
  return count_by_vectors(x.size(), [=](std::size_t i) { return in_circle(x[i], y[i]); });
}

std::uint64_t pi_tuned(std::span<const float> x, std::span<const float> y, int threads) {
  return sum_in_parallel(x.size(), threads_for(2 * x.size_bytes(), threads),
                         [&](Range range) { return pi_simd(range.of(x), range.of(y)); });
}

std::uint64_t pi_rng_simd(std::uint64_t seed, std::uint64_t first, std::uint64_t n) {
  const std::uint64_t per_vector = vector_bytes() / sizeof(float);
  std::uint64_t done = std::min(n, first % 2);
  std::uint64_t hits = pi_rng_scalar(seed, first, done);
  while (n - done >= per_vector) {
    const std::uint64_t points = std::min<std::uint64_t>(kBlock, n - done) / per_vector * per_vector;
    hits += with_best_vectors([&]<std::size_t Bytes>() {
      return generated_hits<Vector<std::uint64_t, Bytes>>(seed, first + done, points);
    });
    done += points;
  }
  return hits + pi_rng_scalar(seed, first + done, n - done);
}

std::uint64_t pi_rng_tuned(std::uint64_t seed, std::uint64_t first, std::uint64_t n, int threads) {
  return sum_in_parallel(n, threads_up_to(n / kGrain, threads),
                         [&](Range range) { return pi_rng_simd(seed, first + range.begin, range.size()); });
}

std::uint64_t count_flags(std::span<const float> flags, int threads) {
  return sum_in_parallel(flags.size(), threads_for(flags.size_bytes(), threads), [&](Range range) {
    return count_by_vectors(range.size(), [ours = range.of(flags)](std::size_t i) { return ours[i] != 0; });
  });
}

}  // namespace breakeven::cpu
