// The library among other threads, and under a limit on its vectors.
#include <omp.h>

#include <cstdlib>
#include <string>
#include <thread>

#include "cpu_ref/pi.hpp"
#include "cpu_ref/scan.hpp"
#include "cpu_ref/simd.hpp"
#include "cpu_ref/stencil.hpp"
#include "cpu_ref/vectors.hpp"
#include "tests/cpu_ref/support.hpp"

namespace breakeven::test {
namespace {

// One function for each way of sharing work: a sum of parts, a relay, and rounds.
void check_threaded_functions(std::uint64_t seed, int threads) {
  EXPECT_EQ(cpu::pi_rng_tuned(seed, 0, 600'011, threads), cpu::pi_rng_simd(seed, 0, 600'011));

  using T = std::uint32_t;
  const auto in = random_values<T>(1'100'009, seed);
  EXPECT_TRUE(same(output_of<T>(in.size(), 0, [&](auto out) { cpu::scan_tuned<T>(in, out, threads); }),
                   output_of<T>(in.size(), 0, [&](auto out) { cpu::scan_scalar<T>(in, out); })));

  std::vector<T> spare(50'021);
  const auto result = [&](auto stencil, std::uint64_t steps, auto... team) {
    return output_of<T>(spare.size(), 0, [&](auto out) {
      stencil({std::span(in).first(spare.size()), out, spare, steps}, team...);
    });
  };
  EXPECT_TRUE(same(result(cpu::stencil_omp<T>, 21, threads), result(cpu::stencil_simd<T>, 21)));
  EXPECT_TRUE(same(result(cpu::stencil_tuned<T>, 601, threads), result(cpu::stencil_simd<T>, 601)));
}

TEST(CpuThreads, MayOutnumberTheCores) { check_threaded_functions(1, 64); }

TEST(CpuThreads, FewerThanOneMeansOne) {
  check_threaded_functions(1, 0);
  check_threaded_functions(2, -3);
}

TEST(CpuThreads, SeveralCallersAtOnce) {
  std::array<std::jthread, 3> callers;
  for (std::size_t k = 0; k < callers.size(); ++k) callers[k] = std::jthread(check_threaded_functions, k, 3);
}

// Inside another parallel region, OpenMP grants one thread however many are asked for.
TEST(CpuThreads, FewerAreGrantedThanAsked) {
#pragma omp parallel num_threads(2)
  check_threaded_functions(omp_get_thread_num(), omp_get_thread_num() == 0 ? 7 : 1);
}

TEST(CpuVectors, AreNamedAndWithinTheLimit) {
  const char* limit = std::getenv("BREAKEVEN_MAX_VECTOR_BITS");
  EXPECT_LE(8 * cpu::vector_bytes(), limit == nullptr ? 512 : std::stoul(limit));
  EXPECT_EQ(cpu::vector_name() == "AVX-512", cpu::vector_bytes() == 64);
  EXPECT_EQ(cpu::vector_name() == "AVX2", cpu::vector_bytes() == 32);
  EXPECT_EQ(cpu::with_best_vectors([]<std::size_t Bytes>() { return Bytes; }), cpu::vector_bytes());
}

}  // namespace
}  // namespace breakeven::test
