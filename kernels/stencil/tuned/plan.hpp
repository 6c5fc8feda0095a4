// How the tuned stencil divides its work. kernel.cuh explains the terms. Nothing here needs a GPU.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "kernels/cuda/device.hpp"

namespace breakeven::gpu::tuned_stencil {

// The cells that a lane can hold. Each is a kernel.
// They are odd, so that the lanes of a warp reach different banks of shared memory.
inline constexpr std::array kRunLengths{7, 9, 11, 13, 17, 33, 49, 65};
constexpr int kOneBlockRun = 7;
constexpr int kLongestShortRun = 13;       // short runs drift, and the code for that grows as their square
constexpr int kLongestSpecialisedRun = 9;  // up to here, that code is compiled for three kinds of window
constexpr int kMostRunBytes = 264;         // which leaves registers for the rule
constexpr int kSchedulers = 4;             // in an SM
constexpr int kMostWarps = 16;             // in a block, including its courier
constexpr int kMostHaloBytes = 1152;       // that the mail carries

struct Problem {
  std::uint64_t n = 0;
  std::uint64_t steps = 0;
  int cell_bytes = 0;
  bool integer_cells = false;  // on which a rule is likely to be quicker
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

  bool has_short_runs() const {
    return (scheme == Scheme::kRing || scheme == Scheme::kTiled) && run <= kLongestShortRun;
  }
  int couriers() const { return has_short_runs() ? 1 : 0; }
  // In shared memory a tile has a run to spare, and fills whole rows of banks.
  int padded_tile_cells() const { return (tile_cells() + run + 31) / 32 * 32; }
  // Short runs need two copies of the tile, each followed by a bin of the same size.
  int shared_cells() const { return (has_short_runs() ? 4 : 1) * padded_tile_cells(); }
};

// The plans worth considering. There is at least one, and each gives the right answer on this device.
std::vector<Plan> candidate_plans(const Device& device, const Problem& problem);

// A model of the time that a plan takes, good for choosing between plans.
double estimated_cycles(const Device& device, const Problem& problem, const Plan& plan);

// The candidate with the lowest estimate. It allocates nothing.
Plan best_plan(const Device& device, const Problem& problem);

}  // namespace breakeven::gpu::tuned_stencil
