#include "bench/harness/platform/thread_state.hpp"

#include <omp.h>

#include <bit>
#include <limits>

#include "bench/harness/model/errors.hpp"
#include "bench/harness/platform/parallel.hpp"

namespace breakeven::harness {
namespace {

// Each processor keeps its mode in other registers, so this watches what the arithmetic does. The answers are
// compared as bits, since the mode affects comparisons too.
int floating_point_mode() {
  const volatile float normal = std::numeric_limits<float>::min();
  const volatile float denormal = std::numeric_limits<float>::denorm_min();
  const volatile float one = 1;
  const auto same = [](float a, float b) { return std::bit_cast<unsigned>(a) == std::bit_cast<unsigned>(b); };
  const bool flushes_results = same(normal / 2, 0);
  const bool flushes_operands = same(denormal * 0x1p30F, 0);
  const bool rounds_up = !same(one + normal, 1);
  const bool rounds_down = !same(one - normal, 1);
  return flushes_results + 2 * flushes_operands + 4 * rounds_up + 8 * rounds_down;
}

}  // namespace

ThreadState::ThreadState() : mode_(floating_point_mode()), default_threads_(omp_get_max_threads()) {
  std::fegetenv(&environment_);
}

ThreadState::~ThreadState() {
  std::fesetenv(&environment_);
  omp_set_num_threads(default_threads_);
  dismiss_idle_threads();  // the next ones inherit the mode
}

void ThreadState::require_same_mode(int threads) const {
  in_parallel(threads, threads, [&](std::uint64_t) {
    if (floating_point_mode() == mode_) return;
    throw WrongResult(
        "it leaves the floating-point mode changed (the flushing of denormals, or the rounding): put it back "
        "before returning");
  });
}

}  // namespace breakeven::harness
