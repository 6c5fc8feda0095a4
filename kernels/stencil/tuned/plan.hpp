// How the tuned stencil divides its work. kernel.cuh explains the terms. Nothing here needs a GPU.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "kernels/cuda/device.hpp"

namespace breakeven::gpu::tuned_stencil {

// Each is a kernel. They are odd, so that the lanes of a warp reach different banks of shared memory.
#ifndef RUNS
#define RUNS 7, 9, 11, 13, 17, 33, 65
#endif
inline constexpr std::array kRunLengths{RUNS};
constexpr int kOneBlockRun = 7;
constexpr int kLongestDriftingRun = 13;  // a lap's code grows as its square
constexpr int kMostRunBytes = 264;       // which leaves registers for the rule
constexpr int kGroups = 4;               // of warps in a block, as many as an SM has schedulers
constexpr int kMostWarps = 12;           // that compute, in a block
constexpr int kCouriers = 2;             // the further warps of a block in a ring
constexpr int kMostHaloBytes = 1152;     // that a courier carries

struct Problem {
  std::uint64_t n = 0;
  std::uint64_t steps = 0;
  int cell_bytes = 0;
};

enum class Scheme {
  kOneWarp,
  kOneBlock,
  kRing,   // the blocks wait for each other, so all must be on the chip at once
  kTiled,  // the blocks are independent, and a launch takes only as many steps as their halos allow
};

struct Plan {
  Scheme scheme = Scheme::kOneWarp;
  int run = 1;          // cells in a lane
  int round_steps = 1;  // a multiple of `run`
  int warps = 1;        // that compute, in a block
  int tile_halo = 0;    // the cells that a tile shares with the one before it; a multiple of `run`
  std::uint64_t blocks = 1;
  int launch_steps = 0;  // the most in one launch

  bool operator==(const Plan&) const = default;

  int window_cells() const { return 32 * run; }
  // Neighbouring windows share a halo.
  int tile_cells() const { return warps * (window_cells() - 2 * round_steps) + 2 * round_steps; }
  // The cells that the tiles hold between them, apart from their halos.
  std::uint64_t covered_cells() const { return blocks * (tile_cells() - tile_halo); }

  // A copy of the tile in shared memory has a run to spare, and is rounded up to whole rows of banks. With short
  // runs, a bin of the same size follows it. Long runs make do with one copy if the blocks are independent, so
  // that an SM has room for more of them.
  int copy_cells() const { return (tile_cells() + run + 31) / 32 * 32 * (run <= kLongestDriftingRun ? 2 : 1); }
  int copies() const { return scheme == Scheme::kTiled && run > kLongestDriftingRun ? 1 : 2; }
  int shared_cells() const { return copies() * copy_cells(); }
};

// The plans worth considering. There is at least one, and each gives the right answer on this device.
std::vector<Plan> candidate_plans(const Device& device, const Problem& problem);

// A model of the time that a plan takes, good for choosing between plans.
double estimated_cycles(const Device& device, const Problem& problem, const Plan& plan);

// The candidate with the lowest estimate. It allocates nothing.
Plan best_plan(const Device& device, const Problem& problem);

}  // namespace breakeven::gpu::tuned_stencil
