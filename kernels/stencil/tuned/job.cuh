// One launch of the tuned stencil: what its kernel is told, and how a plan becomes that.
// kernel.cuh explains the terms.
#pragma once

#include <breakeven/gpu.hpp>

#include <cstdint>
#include <span>

#include "kernels/stencil/tuned/mail.cuh"

namespace breakeven::gpu::tuned_stencil {

template <class T>
struct Job {
  const T* in;
  T* out;
  Mailbox* mailboxes;  // one for each block of a ring, and otherwise null
  std::int64_t n;
  int steps;
  int round_steps;
  int rounds;
  int warps;  // that compute, in a block
  int tile_cells;
  int tile_halo;   // the cells at the start of a tile that the block does not store
  int other_copy;  // where the tile's second copy starts in shared memory; 0 if there is none
  int bin;         // from a cell of a copy to its place in that copy's bin
  int start;       // the array's index of the first tile's first cell, before the steps
  int finish;      // and after them
  int ring_cells;  // 0 unless the blocks form a ring
};

template <class T, class Rule>
using Kernel = void (*)(Job<T>, Rule);

template <class T>
Job<T> make_job(const Plan& plan, const T* in, std::span<T> out, int steps, Mailbox* mailboxes) {
  const auto n = static_cast<std::int64_t>(out.size());
  const auto modulo = [](std::int64_t value, int divisor) {
    return static_cast<int>((value % divisor + divisor) % divisor);
  };
  const bool ring = plan.scheme == Scheme::kRing;
  const int ring_cells = ring ? static_cast<int>(plan.covered_cells()) : 0;

  // A ring starts with its first halo just left of the array, and independent tiles finish so. Starting a
  // little further left puts the array's end at the end of a run.
  int start = (ring ? 0 : steps) - plan.tile_halo;
  start -= modulo(start - n, plan.run);
  const int finish =
      ring ? modulo(start - steps + plan.tile_halo, ring_cells) - plan.tile_halo : start - steps;

  return {.in = in,
          .out = out.data(),
          .mailboxes = ring ? mailboxes : nullptr,
          .n = n,
          .steps = steps,
          .round_steps = plan.round_steps,
          .rounds = (steps - 1) / plan.round_steps + 1,
          .warps = plan.warps,
          .tile_cells = plan.tile_cells(),
          .tile_halo = plan.tile_halo,
          .other_copy = plan.has_short_runs() ? 2 * plan.padded_tile_cells() : 0,
          .bin = plan.padded_tile_cells(),
          .start = start,
          .finish = finish,
          .ring_cells = ring_cells};
}

template <class T, class Rule>
void launch(Kernel<T, Rule> kernel, const Plan& plan, const Job<T>& job, const Rule& rule, Stream stream) {
  const bool ring = plan.scheme == Scheme::kRing;
  cudaLaunchAttribute cooperative{};
  cooperative.id = cudaLaunchAttributeCooperative;
  cooperative.val.cooperative = 1;
  const cudaLaunchConfig_t config{.gridDim = dim3(static_cast<unsigned>(plan.blocks)),
                                  .blockDim = dim3((plan.warps + plan.couriers()) * kWarp),
                                  .dynamicSmemBytes = plan.shared_cells() * sizeof(T),
                                  .stream = stream,
                                  .attrs = &cooperative,
                                  .numAttrs = ring ? 1U : 0U};
  check(cudaLaunchKernelEx(&config, kernel, job, rule), "launching the stencil");
}

}  // namespace breakeven::gpu::tuned_stencil
