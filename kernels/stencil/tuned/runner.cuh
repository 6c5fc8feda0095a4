// The host's side of the tuned stencil: it owns the scratch memory, and turns a plan into launches.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

#include "kernels/cuda/memory.hpp"
#include "kernels/cuda/stream.hpp"
#include "kernels/stencil/tuned/kernel.cuh"
#include "kernels/stencil/tuned/plan.hpp"
#include "kernels/stencil/tuned/small.cuh"

namespace breakeven::gpu::tuned_stencil {

template <class T, class Rule>
class Runner {
 public:
  // Plans are made for `device`: the current one, or a lesser one that it stands in for.
  Runner(std::uint64_t n, Rule rule, Device device)
      : rule_(rule), device_(std::move(device)), spare_(checked_length(n)), mailboxes_(device_.sms) {
    // This also loads each kernel now, which a first launch would otherwise have to wait for.
    for (const int run : kRunLengths) {
      if (run * sizeof(T) <= kMostRunBytes) allow_shared_memory(kernel_for_run(run));
    }
    allow_shared_memory(step_one_block<T, Rule>);
    allow_shared_memory(step_one_warp<T, Rule>);
    const OwnedStream stream;
    zero(mailboxes_.span(), stream);
    synchronize(stream);
  }

  void run(std::span<const T> in, std::span<T> out, std::uint64_t steps, Stream stream) {
    // Planning takes longer than a launch, and callers tend to repeat themselves.
    if (steps != planned_steps_) {
      plan_ = best_plan(device_, {.n = spare_.size(),
                                  .steps = steps,
                                  .cell_bytes = sizeof(T),
                                  .integer_cells = std::is_integral_v<T>});
      planned_steps_ = steps;
    }
    run(plan_, in, out, steps, stream);
  }

  // `plan` is one of candidate_plans().
  void run(const Plan& plan, std::span<const T> in, std::span<T> out, std::uint64_t steps, Stream stream) {
    check_arrays(in, out);
    if (steps == 0) return copy(in, out, stream);

    // Launches write to `out` and the spare array in turn, such that the last one writes to `out`.
    const T* from = in.data();
    while (steps > 0) {
      const int now = static_cast<int>(std::min<std::uint64_t>(steps, plan.launch_steps));
      const std::uint64_t later_launches = (steps - 1) / plan.launch_steps;
      const std::span<T> to = later_launches % 2 == 0 ? out : spare_.span();
      launch(kernel_for(plan), plan, make_job(plan, from, to, now, mailboxes_.data()), rule_, stream);
      from = to.data();
      steps -= now;
    }
  }

 private:
  static Kernel<T, Rule> kernel_for(const Plan& plan) {
    if (plan.scheme == Scheme::kOneWarp) return step_one_warp<T, Rule>;
    if (plan.scheme == Scheme::kOneBlock) return step_one_block<T, Rule>;
    return kernel_for_run(plan.run);
  }

  template <std::size_t kIndex = 0>
  static Kernel<T, Rule> kernel_for_run(int run) {
    if constexpr (kIndex < kRunLengths.size()) {
      constexpr int kRun = kRunLengths[kIndex];
      if constexpr (kRun * sizeof(T) <= kMostRunBytes) {
        return run == kRun ? step_tiles<T, kRun, Rule> : kernel_for_run<kIndex + 1>(run);
      }
    }
    return nullptr;
  }

  static void allow_shared_memory(Kernel<T, Rule> kernel) {
    const int bytes = static_cast<int>(current_device().shared_bytes_per_block);
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes),
          "preparing the stencil's kernels");
  }

  static std::uint64_t checked_length(std::uint64_t n) {
    if (n == 0 || n > PTRDIFF_MAX / sizeof(T)) {
      throw std::invalid_argument("a stencil cannot have " + std::to_string(n) + " cells");
    }
    return n;
  }

  void check_arrays(std::span<const T> in, std::span<const T> out) const {
    const std::size_t n = spare_.size();
    if (in.size() != n || out.size() != n) {
      throw std::invalid_argument("a stencil of " + std::to_string(n) + " cells was given arrays of " +
                                  std::to_string(in.size()) + " and " + std::to_string(out.size()));
    }
    const std::less<const T*> before;
    if (before(in.data(), out.data() + n) && before(out.data(), in.data() + n)) {
      throw std::invalid_argument("a stencil's input and output must not overlap");
    }
  }

  Rule rule_;
  Device device_;
  Buffer<T> spare_;
  Buffer<Mailbox> mailboxes_;
  Plan plan_;
  std::uint64_t planned_steps_ = 0;
};

}  // namespace breakeven::gpu::tuned_stencil
