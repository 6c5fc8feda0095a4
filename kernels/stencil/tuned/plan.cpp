// Lists the shapes that fit a problem on a device, and chooses between them with a model of their cost.
#include "kernels/stencil/tuned/plan.hpp"

#include <algorithm>
#include <limits>

namespace breakeven::gpu::tuned_stencil {
namespace {

constexpr int kLanes = 32;
constexpr int kMostLaps = kLanes / 4;  // beyond which a window could not supply its neighbour's halo
constexpr int kMostTiledWarps = 8;     // so that an SM has other blocks to run while one loads its tile
constexpr std::array kTiledLaunchSteps{64, 128, 256, 512};
constexpr std::uint64_t kMostLaunchSteps = 1 << 30;
// Far below a watchdog's two seconds, since a rule may cost many times what the model assumes.
constexpr double kWatchdogLaunchSeconds = 0.02;

std::uint64_t divide_up(std::uint64_t count, std::uint64_t each) {
  return count / each + (count % each == 0 ? 0 : 1);
}

// Some devices do not report their rates.
double clock_hz(const Device& device) { return device.max_clock_hz > 0 ? device.max_clock_hz : 1e9; }

// The model gives the time of the busiest scheduler, which issues instructions for its warps in turn. Its
// constants are fitted to the built-in rule on an H100, over sizes from 2,000 to 2^24.

// For each 4 bytes of a cell, in each step. Integer additions take two cycles, in either of two units, and it
// takes several warps to keep both busy.
constexpr double kFloatCycles = 3.05;
constexpr double kIntegerCycles = 1.8;
constexpr double kLoneIntegerCycles = 2.25;

// In each step.
constexpr double kShuffleCycles = 4;    // of every warp
constexpr double kEndCycles = 3;        // of every warp that tests for both ends of the array
constexpr double kLoneStallCycles = 4;  // if no other warp fills a warp's stalls
constexpr double kInPlaceCycles = 9;    // if short runs cannot drift, in a last round that is not whole

// In each round.
constexpr double kRoundCycles = 170;
constexpr double kCourierCycles = 600;   // short runs pay this once in as many rounds as a block has warps
constexpr double kLongMailCycles = 900;  // long runs pay this whenever their halo is used up
// In a ring, no other block computes while long runs are stored and reloaded. This is for each 4 bytes of a
// run.
constexpr double kReloadCycles = 10;

// In each launch.
constexpr double kLaunchCycles = 5300;
constexpr double kCooperativeCycles = 800;
// The share of the memory's time that no arithmetic overlaps. It grows with the blocks of a tiled plan,
// because an SM then holds fewer of them.
constexpr double kExposedMemoryShare = 0.5;

double bytes_per_cycle(const Device& device) {
  return std::max(device.rated_bytes_per_second / clock_hz(device), 4.0 * device.sms);
}

int run_words(const Problem& problem, const Plan& plan) { return plan.run * problem.cell_bytes / 4; }

double step_cycles(const Device& device, const Problem& problem, const Plan& plan) {
  const std::uint64_t warps = divide_up(plan.blocks, device.sms) * divide_up(plan.warps, kSchedulers);
  const bool lone = warps == 1;
  const double word = !problem.integer_cells ? kFloatCycles : lone ? kLoneIntegerCycles : kIntegerCycles;
  const double arithmetic = word * run_words(problem, plan);
  const double ends = plan.run > kLongestSpecialisedRun ? kEndCycles : 0;
  return warps * (arithmetic + kShuffleCycles + ends) + (lone ? kLoneStallCycles : 0);
}

double launch_cycles(const Device& device, const Problem& problem, const Plan& plan, std::uint64_t steps) {
  const std::uint64_t rounds = divide_up(steps, plan.round_steps);
  const double memory = kExposedMemoryShare * 2 * problem.n * problem.cell_bytes / bytes_per_cycle(device);

  double cycles = kLaunchCycles + steps * step_cycles(device, problem, plan) + rounds * kRoundCycles;
  cycles += memory * (plan.scheme == Scheme::kTiled ? plan.warps / kSchedulers : 1);
  if (plan.has_short_runs()) cycles += steps % plan.round_steps * kInPlaceCycles;
  if (plan.scheme == Scheme::kRing) {
    const double mail = plan.has_short_runs() ? kCourierCycles / plan.warps
                                              : kLongMailCycles * 2 * plan.round_steps / plan.tile_halo +
                                                    kReloadCycles * run_words(problem, plan);
    cycles += kCooperativeCycles + (rounds - 1) * mail;
  }
  return cycles;
}

// As many of `steps` as one launch may take.
Plan with_launch_steps(const Device& device, const Problem& problem, Plan plan, std::uint64_t steps) {
  plan.launch_steps = static_cast<int>(std::clamp<std::uint64_t>(steps, 1, kMostLaunchSteps));
  if (device.watchdog) {
    const double share =
        kWatchdogLaunchSeconds * clock_hz(device) / launch_cycles(device, problem, plan, plan.launch_steps);
    if (share < 1) plan.launch_steps = std::max(1, static_cast<int>(share * plan.launch_steps));
  }
  return plan;
}

// Each of the next three offers the plans of one scheme, with the steps that a launch could take.

// The longest rounds that leave room for the array. The windows overlap on both sides, by up to a third.
template <class Offer>
void offer_one_block(const Problem& problem, const Offer& offer) {
  for (int laps = kLanes / 3; laps > 0; --laps) {
    const int round = laps * kOneBlockRun;
    const Plan plan{
        .scheme = Scheme::kOneBlock, .run = kOneBlockRun, .round_steps = round, .warps = kSchedulers};
    if (problem.n >= 2ULL * round && problem.n <= static_cast<std::uint64_t>(plan.tile_cells() - round)) {
      return offer(plan, problem.steps);
    }
  }
}

// The longest rounds with which the ring fits on the chip, at a block to an SM. It is a window longer than
// the array, so that a window loses sight of the first cell before it meets the last.
template <class Offer>
void offer_ring(const Device& device, const Problem& problem, int run, int warps, const Offer& offer) {
  if (!device.cooperative_launch) return;
  for (int laps = std::min(kMostLaps, kMostHaloBytes / (2 * run * problem.cell_bytes)); laps > 0; --laps) {
    const int round = laps * run;
    Plan plan{.scheme = Scheme::kRing, .run = run, .round_steps = round, .warps = warps};
    // Long runs do not hide the mail, so they get a halo for as many rounds as there is room for.
    const int most_rounds = plan.has_short_runs() ? 1 : kMostHaloBytes / (2 * round * problem.cell_bytes);
    for (int rounds = most_rounds; rounds > 0; --rounds) {
      plan.tile_halo = 2 * round * rounds;
      plan.blocks = divide_up(problem.n + plan.window_cells(), plan.tile_cells() - plan.tile_halo);
      if (plan.blocks <= static_cast<std::uint64_t>(device.sms)) return offer(plan, problem.steps);
    }
  }
}

// The launches share the steps evenly. The first tile may start almost a run early: see make_job.
template <class Offer>
void offer_tiled(const Problem& problem, int run, int warps, const Offer& offer) {
  for (const std::uint64_t most_steps : kTiledLaunchSteps) {
    const int steps = static_cast<int>(divide_up(problem.steps, divide_up(problem.steps, most_steps)));
    const int laps_in_launch = static_cast<int>(divide_up(steps, run));
    for (int laps = 1; laps <= std::min(kMostLaps, laps_in_launch); ++laps) {
      Plan plan{.scheme = Scheme::kTiled, .run = run, .round_steps = laps * run, .warps = warps};
      plan.tile_halo = static_cast<int>(divide_up(2 * std::max(steps, plan.round_steps), run)) * run;
      if (3 * plan.tile_halo > 2 * plan.tile_cells()) break;
      plan.blocks = divide_up(problem.n + run - 1, plan.covered_cells());
      offer(plan, steps);
    }
    if (problem.steps <= most_steps) break;
  }
}

template <class Visit>
void for_each_candidate(const Device& device, Problem problem, const Visit& visit) {
  problem.steps = std::max<std::uint64_t>(problem.steps, 1);
  const auto offer = [&](const Plan& plan, std::uint64_t steps) {
    const std::size_t shared_bytes = plan.shared_cells() * problem.cell_bytes;
    if (plan.warps + plan.couriers() > kMostWarps || shared_bytes > device.shared_bytes_per_block) return;
    visit(with_launch_steps(device, problem, plan, steps));
  };
  if (problem.n <= kLanes) return offer({.scheme = Scheme::kOneWarp}, problem.steps);
  offer_one_block(problem, offer);
  for (const int run : kRunLengths) {
    if (run * problem.cell_bytes > kMostRunBytes) break;
    if (problem.n <= static_cast<std::uint64_t>(kLanes) * run) break;  // a window would hold both ends
    for (int warps = kSchedulers; warps <= kMostWarps; warps += kSchedulers) {
      offer_ring(device, problem, run, warps, offer);
      if (warps <= kMostTiledWarps) offer_tiled(problem, run, warps, offer);
    }
  }
}

}  // namespace

std::vector<Plan> candidate_plans(const Device& device, const Problem& problem) {
  std::vector<Plan> plans;
  for_each_candidate(device, problem, [&](const Plan& plan) { plans.push_back(plan); });
  return plans;
}

double estimated_cycles(const Device& device, const Problem& problem, const Plan& plan) {
  const std::uint64_t whole = problem.steps / plan.launch_steps;
  const std::uint64_t rest = problem.steps % plan.launch_steps;
  return whole * launch_cycles(device, problem, plan, plan.launch_steps) +
         (rest == 0 ? 0 : launch_cycles(device, problem, plan, rest));
}

Plan best_plan(const Device& device, const Problem& problem) {
  Plan best;
  double fewest = std::numeric_limits<double>::infinity();
  for_each_candidate(device, problem, [&](const Plan& plan) {
    const double cycles = estimated_cycles(device, problem, plan);
    if (best.launch_steps == 0 || cycles < fewest) {
      fewest = cycles;
      best = plan;
    }
  });
  return best;
}

}  // namespace breakeven::gpu::tuned_stencil
