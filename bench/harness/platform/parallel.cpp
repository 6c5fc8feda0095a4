#include "bench/harness/platform/parallel.hpp"

#include <omp.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>

namespace breakeven::harness {
namespace {

// False if another thread has this one's CPU already.
bool claim_own_cpu(cpu_set_t& claimed) {
  const int cpu = sched_getcpu();
  const bool free = !CPU_ISSET(cpu, &claimed);
  CPU_SET(cpu, &claimed);
  return free;
}

void move_to_unclaimed_cpu(cpu_set_t& claimed) {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
  cpu_set_t unclaimed;
  CPU_XOR(&unclaimed, &allowed, &claimed);
  CPU_AND(&unclaimed, &unclaimed, &allowed);
  if (sched_setaffinity(0, sizeof unclaimed, &unclaimed) != 0) return;  // there is none
  claim_own_cpu(claimed);
  sched_setaffinity(0, sizeof allowed, &allowed);
}

}  // namespace

void in_parallel(std::uint64_t count, int threads, const std::function<void(std::uint64_t)>& work) {
  std::atomic<bool> failed = false;
  std::exception_ptr failure;
  const int team = static_cast<int>(std::clamp<std::uint64_t>(count, 1, threads));
#pragma omp parallel for schedule(static) num_threads(team) if (team > 1)
  for (std::uint64_t i = 0; i < count; ++i) {
    try {
      if (!failed) work(i);
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
}

void in_parallel_pieces(std::uint64_t length, int threads, const std::function<void(Range)>& work) {
  constexpr std::uint64_t kPiece = 1 << 16;
  in_parallel((length + kPiece - 1) / kPiece, threads,
              [&](std::uint64_t i) { work({i * kPiece, std::min(kPiece, length - i * kPiece)}); });
}

cpu_set_t process_cpus() {
  cpu_set_t cpus{};
  sched_getaffinity(0, sizeof cpus, &cpus);
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> numbers(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, numbers.data());
    for (const int cpu : numbers) CPU_SET(cpu, &cpus);
  }
  return cpus;
}

void dismiss_idle_threads() { omp_pause_resource_all(omp_pause_soft); }

int spread_threads(int threads) {
  cpu_set_t claimed{};
#pragma omp parallel num_threads(threads) if (threads > 1)
  {
    bool settled = false;
#pragma omp critical
    settled = claim_own_cpu(claimed);
#pragma omp barrier
    if (!settled) {
#pragma omp critical
      move_to_unclaimed_cpu(claimed);
    }
  }
  return CPU_COUNT(&claimed);
}

}  // namespace breakeven::harness
