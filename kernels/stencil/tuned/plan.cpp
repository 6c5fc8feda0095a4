// Lists the shapes that fit a problem on a device, and chooses between them with a model of their cost.
#include "kernels/stencil/tuned/plan.hpp"

#include <algorithm>
#include <limits>

namespace breakeven::gpu::tuned_stencil {
namespace {

constexpr int kLanes = 32;
constexpr int kMostLaps = kLanes / 4;  // beyond which a window could not supply its neighbour's halo
constexpr std::array kTiledLaunchSteps{64, 128, 256, 512};
constexpr std::uint64_t kMostLaunchSteps = 1 << 30;
// Far below a watchdog's two seconds, since a rule may cost many times what the model assumes.
constexpr double kWatchdogLaunchSeconds = 0.02;

std::uint64_t divide_up(std::uint64_t count, std::uint64_t each) {
  return count / each + (count % each == 0 ? 0 : 1);
}

// Some devices do not report their rates.
double clock_hz(const Device& device) { return device.max_clock_hz > 0 ? device.max_clock_hz : 1e9; }

double launch_cycles(const Device& device, const Problem& problem, const Plan& plan, std::uint64_t steps) {
  const double words = plan.run * problem.cell_bytes / 4.0;
  const double warps = divide_up(plan.blocks, device.sms) * divide_up(plan.warps, 4);
  return 4000 + steps * (warps * (3 * words + 7.5) + 400.0 / plan.round_steps);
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
    const Plan plan{.scheme = Scheme::kOneBlock, .run = kOneBlockRun, .round_steps = round, .warps = kSchedulers};
    if (problem.n >= 2ULL * round && problem.n <= static_cast<std::uint64_t>(plan.tile_cells() - round)) {
      return offer(plan, problem.steps);
    }
  }
}

// The longest rounds with which the ring fits on the chip, at a block to an SM. It is a window longer than the
// array, so that a window loses sight of the first cell before it meets the last.
template <class Offer>
void offer_ring(const Device& device, const Problem& problem, int run, int warps, const Offer& offer) {
  if (!device.cooperative_launch) return;
  for (int laps = std::min(kMostLaps, kMostHaloBytes / (2 * run * problem.cell_bytes)); laps > 0; --laps) {
    const int round = laps * run;
    Plan plan{.scheme = Scheme::kRing, .run = run, .round_steps = round, .warps = warps, .tile_halo = 2 * round};
    plan.blocks = divide_up(problem.n + plan.window_cells(), plan.covered_cells());
    if (plan.blocks <= static_cast<std::uint64_t>(device.sms)) return offer(plan, problem.steps);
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
    if (plan.warps + plan.couriers() > kMostWarps) return;
    if (static_cast<std::size_t>(plan.shared_cells()) * problem.cell_bytes > device.shared_bytes_per_block) return;
    visit(with_launch_steps(device, problem, plan, steps));
  };
  if (problem.n <= kLanes) return offer({.scheme = Scheme::kOneWarp}, problem.steps);
  offer_one_block(problem, offer);
  for (const int run : kRunLengths) {
    // No window may hold both ends of the array.
    if (run * problem.cell_bytes > kMostRunBytes || problem.n <= static_cast<std::uint64_t>(kLanes) * run) break;
    for (int warps = kSchedulers; warps <= kMostWarps; warps += kSchedulers) offer_ring(device, problem, run, warps, offer);
    for (int warps = kSchedulers; warps <= 8; warps += kSchedulers) offer_tiled(problem, run, warps, offer);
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
