#include "bench/harness/platform/memory_budget.hpp"

#include <fmt/format.h>

#include "bench/harness/model/quantities.hpp"

namespace breakeven::harness {
namespace {

constexpr double kMiB = 1 << 20;

// Page tables, stacks and small buffers grow with the arrays.
double with_headroom(double need, double least) { return need > 0 ? 1.02 * need + least : 0; }

}  // namespace

std::string host_shortage(double need, double held, const FreeMemory& free, std::optional<double> limit) {
  if (limit && need > *limit) {
    return fmt::format("needs {} of host memory, and --memory_limit is {}", bytes_text(need),
                       bytes_text(*limit));
  }
  const double all = with_headroom(need, 16 * kMiB);
  if (all <= free.bytes + held) return "";
  return fmt::format("needs {} of host memory, and {} is free{}", bytes_text(all),
                     bytes_text(free.bytes + held), free.bound_by.empty() ? "" : " under " + free.bound_by);
}

// A full device cannot load the next kernel.
std::string device_shortage(double need, double free) {
  const double all = with_headroom(need, 256 * kMiB);
  if (all <= free) return "";
  return fmt::format("needs {} of GPU memory, and {} is free", bytes_text(all), bytes_text(free));
}

}  // namespace breakeven::harness
