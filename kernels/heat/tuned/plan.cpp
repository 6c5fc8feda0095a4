// The times here are in cycles, and were fitted on an H100. On another GPU they still rank plans sensibly.
#include "kernels/heat/tuned/plan.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

namespace breakeven::gpu::tuned_heat {
namespace {

constexpr int kLanesInWarp = 32;
constexpr int kSchedulers = 4;          // in an SM; each issues one warp's instruction a cycle
constexpr int kLongestCount = 1 << 29;  // of a launch's steps, or of a piece's cells
constexpr int kMostWatchedSteps = 32;   // in a pass, since each has a bit in a word
constexpr int kMostShortBlocks = 6;     // in one slot of a walk; each has a start that the model leaves out

constexpr double kLaunchCycles = 3000;
constexpr double kQueueingCycles = 4000;  // the host takes so long over a launch
constexpr double kHandshakeCycles = 2400;
constexpr double kBarrierCycles = 60;
constexpr double kCachedBytesPerCycle = 24;  // between one SM and L2
constexpr double kMemoryBytesPerCycle = 11;  // where the device does not say

std::int64_t divide_up(std::int64_t count, std::int64_t each) { return (count + each - 1) / each; }
int round_up(int count, int each) { return static_cast<int>(divide_up(count, each)) * each; }

// An axis in pieces of `span` cells, the last of which may be shorter. A span is a whole number of grains.
std::optional<Axis> cut_axis(std::int64_t cells, int span, int halo, bool periodic, int grain = 1) {
  Axis axis{
      .cells = cells, .span = span, .stride = span - 2 * halo, .halo = halo, .overhang = periodic ? halo : 0};
  const std::int64_t extended = cells + 2 * axis.overhang;
  if (span >= extended) {
    axis.span = round_up(static_cast<int>(extended), grain);
    return axis;
  }
  if (axis.stride < 1) return std::nullopt;
  axis.pieces = 1 + divide_up(extended - span, axis.stride);
  return axis;
}

// An axis in pieces with no halo, of at most `most` grains, and as nearly equal as they can be.
Axis share_axis(std::int64_t cells, std::int64_t most, int grain) {
  const std::int64_t grains = divide_up(cells, grain);
  return cut_axis(cells, static_cast<int>(divide_up(grains, divide_up(grains, most))) * grain, 0, false,
                  grain)
      .value();
}

// An axis in whole spans, for threads that each hold `grain` cells of it. Origins are multiples of
// `alignment` where the axis's length is.
std::optional<Axis> cover_axis(std::int64_t cells, int span, int halo, bool periodic, int grain,
                               int alignment) {
  Axis axis{.cells = cells,
            .span = span,
            .stride = (span - 2 * halo) / alignment * alignment,
            .halo = halo,
            .overhang = periodic ? round_up(halo, grain) : 0,
            .whole_spans = true};
  if (cells == span && !periodic) return axis;
  if (cells < span || cells > kLongestCount || axis.stride < std::max(axis.overhang, 1)) return std::nullopt;
  axis.pieces = 1 + divide_up(cells + 2 * axis.overhang - span, axis.stride);
  return axis;
}

double passes(const Problem& problem, int pass_steps) {
  return std::ceil(static_cast<double>(problem.steps) / pass_steps);
}

// The same for a pipeline, in which a pass that leaves some of a warp's stages unused is slower.
double pipeline_passes(const Problem& problem, int pass_steps, int stages) {
  return passes(problem, pass_steps) + (problem.steps % stages == 0 ? 0 : 0.7);
}

// The cells that the rule is taken to read. Unless it says, a kernel that is unfit for it shows that it reads
// corners.
double points(const Problem& problem) {
  const RuleSize& rule = problem.rule;
  const bool corners = !rule.star || !std::ranges::all_of(problem.builds, &Build::fit);
  return corners ? std::pow(2 * rule.radius + 1, rule.rank) : 2 * rule.rank * rule.radius + 1;
}

// The rule's arithmetic, as a multiple of the built-in one's on four-byte cells.
double weight(const Problem& problem) {
  return points(problem) / (2 * problem.rule.rank + 1) * problem.rule.cell_words();
}

// One SM's share of the memory's bandwidth.
double memory_bytes_per_cycle(const Device& device) {
  if (device.rated_bytes_per_second == 0 || device.max_clock_hz == 0) return kMemoryBytesPerCycle;
  return 0.86 * device.rated_bytes_per_second / device.sms / device.max_clock_hz;
}

// The cycles for one SM to read so many cells with their source, and to write so many.
double moving_cycles(const Device& device, const Problem& problem, double read, double written) {
  const RuleSize& rule = problem.rule;
  const double bytes = static_cast<double>(problem.cells()) * (2 * rule.cell_bytes + rule.source_bytes);
  const double missed = std::clamp(bytes / (0.6 * static_cast<double>(device.l2_bytes)) - 1, 0.0, 1.0);
  return (read * (rule.cell_bytes + rule.source_bytes) + written * rule.cell_bytes) *
         std::lerp(1 / kCachedBytesPerCycle, 1 / memory_bytes_per_cycle(device), missed);
}

// The cycles for an SM to issue, for each of its threads, what is so many instructions with the built-in
// rule.
double issuing_cycles(const Problem& problem, int threads, double instructions) {
  return static_cast<double>(divide_up(threads, kLanesInWarp * kSchedulers)) * instructions * weight(problem);
}

// The cycles for an SM to step so many cells in shared memory: a warp takes one for each word that it moves.
double sharing_cycles(const Problem& problem, double cells) {
  return (points(problem) + 1) * problem.rule.cell_words() * cells / kLanesInWarp;
}

// The cycles for passes that each work for so long, and then end a launch or meet at a barrier.
double separate_passes(const Problem& problem, double count, double cycles) {
  return count * std::max(kLaunchCycles + cycles, problem.watched ? 0 : kQueueingCycles);
}

// The most steps that a launch may take. A watchdog ends a kernel after two seconds or more, and the screen
// is frozen until then.
int longest_pass(const Device& device, const Problem& problem) {
  if (problem.watched) return kMostWatchedSteps;
  return device.watchdog ? 4096 : kLongestCount;
}

// What one block of boxes or tiles costs.
struct BlockCycles {
  double start;  // finding, loading and storing its cells
  double step;
  double exchange;  // moving the cells that it shares with its neighbours, between two passes
};

// Completes a plan for boxes or tiles, which step in place, and adds it. If all blocks fit on the chip, a
// launch can take many passes. A watched one must.
void add_in_place(std::vector<Plan>& plans, Plan plan, const Device& device, const Problem& problem,
                  BlockCycles cycles) {
  const int longest = longest_pass(device, problem);
  if (plan.blocks() == 1 && problem.periodic == std::array<bool, 3>{}) plan.pass_steps = longest;

  const double stepping = static_cast<double>(problem.steps) * cycles.step;
  const double count = passes(problem, plan.pass_steps);
  if (plan.blocks() <= std::min(device.sms, plan.threads) && device.cooperative_launch) {
    plan.launch_passes = longest / plan.pass_steps;
    plan.cycles = 2 * kLaunchCycles + 1.5 * cycles.start + stepping +
                  (count - 1) * (kHandshakeCycles + cycles.exchange);
  } else {
    if (problem.watched || plan.blocks() > std::numeric_limits<int>::max()) return;
    const auto waves = static_cast<double>(divide_up(plan.blocks(), device.sms));
    const double share = static_cast<double>(problem.cells()) / device.sms;
    // Working and moving overlap, but not wholly.
    const double unaligned = problem.aligned || plan.kernel == Kernel::kBoxes ? 1 : 2;
    const double working = waves * (stepping / count + unaligned * cycles.start);
    const double moving = unaligned * moving_cycles(device, problem, share, share);
    plan.cycles = separate_passes(problem, count,
                                  std::max(working, moving) + 0.01 * working +
                                      (plan.kernel == Kernel::kLargeTiles ? 0.2 : 0.15) * moving);
  }
  plans.push_back(plan);
}

struct Walk {
  Axis axis;
  double slices = std::numeric_limits<double>::infinity();  // that the busiest of the chip's slots takes
};

// The best way to cut the axis that a pipeline walks along, with `abreast` blocks to each piece and room for
// `slots` at once. A block takes `delay` slices more than it has, and `edge_delay` more again at an edge, so
// the first piece is shortened by that. Blocks start in order, so those of a short last piece can fill the
// slots that the others leave idle, up to `most_short` in each.
Walk best_walk(std::int64_t cells, int halo, bool periodic, std::int64_t abreast, std::int64_t slots,
               std::int64_t most_short, int delay, int edge_delay) {
  Walk best;
  if (periodic && cells < halo) return best;
  const std::int64_t longest = std::min<std::int64_t>(cells + 2 * halo, kLongestCount);
  for (std::int64_t span = longest; span > 2 * halo; span -= 1 + span / 256) {
    Axis axis = cut_axis(cells, static_cast<int>(span), halo, periodic).value();
    if (axis.pieces > 1 && !periodic) {
      axis.shift = std::min(edge_delay, axis.stride - 1);
      axis.pieces = 1 + divide_up(cells + axis.shift - span, axis.stride);
    }
    const std::int64_t whole = axis.span + delay + edge_delay - axis.shift;
    const std::int64_t last = axis.piece(axis.pieces - 1).length + delay + edge_delay;
    const std::int64_t whole_blocks = abreast * (axis.pieces - 1);
    const std::int64_t waves = divide_up(whole_blocks, slots);
    const std::int64_t in_a_row = std::min(whole / last, most_short);
    const std::int64_t left_over =
        std::max<std::int64_t>(abreast - (waves * slots - whole_blocks) * in_a_row, 0);
    const auto slices = static_cast<double>(waves * whole + divide_up(left_over, slots) * last);
    if (slices < best.slices) best = {axis, slices};
  }
  return best;
}

// Stacks save loads, but waste threads where there are few slices, and scatter a warp's cells where slices
// are short.
void add_sweeps(std::vector<Plan>& plans, const Device& device, const Problem& problem, Kernel kernel,
                int stack) {
  const RuleSize& rule = problem.rule;
  const SweepShape shape = problem.shapes.sweep;
  const int chunk = problem.aligned ? rule.grain() : 1;
  const bool flat = rule.rank == 2;
  const std::int64_t slices = flat ? problem.rows : problem.planes;
  const std::int64_t slice_cells = problem.cells() / slices;
  if (std::max(slices, slice_cells) > 1 << 30) return;  // the kernel counts both in an int
  // Tall stacks lose once a warp spans more than two of them, by more than the model below shows.
  if (kernel == Kernel::kTallSweeps && (stack == 0 || problem.aligned || 2 * slice_cells < kLanesInWarp))
    return;

  // Where the other sides are short, the threads spread further along the rows.
  const std::int64_t across = divide_up(slices, stack) * (flat ? 1 : problem.rows);
  const Axis x =
      share_axis(problem.columns, std::max<std::int64_t>(shape.lanes, kSweepThreads / across), chunk);
  const int lanes = x.span / chunk;
  const Axis y = share_axis(problem.rows, kSweepThreads / lanes, flat ? stack : 1);
  const int rows = flat ? y.span / stack : y.span;
  const Axis z = flat ? Axis{} : share_axis(problem.planes, kSweepThreads / lanes / rows, stack);
  Plan plan{kernel, x, y, z, round_up(lanes * rows * (flat ? 1 : z.span / stack), kLanesInWarp), 0, 1};

  const double share = static_cast<double>(problem.cells()) / device.sms;
  // The cache takes a cycle or two over each line that a warp's load or store touches.
  const double warp_bytes = kLanesInWarp * chunk * rule.cell_bytes;
  const double lines = std::min(warp_bytes * stack / 128,
                                warp_bytes / (static_cast<double>(slice_cells) * rule.cell_bytes) + 1);
  const double warps = static_cast<double>(plan.blocks()) * plan.threads / kLanesInWarp / device.sms;
  const double issuing =
      warps / kSchedulers * (130 + stack * (25 + 2 * chunk * points(problem) * rule.cell_words()));
  const double scattering = warps * 1.5 * lines * (4 * stack + 2);
  const double rereading = 1 + (0.15 + 0.05 * rule.radius) * rule.radius / stack;
  const double moving = moving_cycles(device, problem, rereading * share, share);
  plan.cycles = separate_passes(problem, passes(problem, 1),
                                std::max({moving, issuing, scattering}) + 0.1 * (issuing + scattering));
  if (plan.blocks() <= std::numeric_limits<int>::max()) plans.push_back(plan);
}

void add_boxes(std::vector<Plan>& plans, const Device& device, const Problem& problem) {
  const RuleSize& rule = problem.rule;
  const BoxShape shape = problem.shapes.box;
  const auto room = static_cast<std::int64_t>(
      std::min<std::size_t>(std::size_t(shape.most_threads) * shape.cells,
                            device.shared_bytes_per_block / 2 / rule.cell_bytes - kSides));
  for (const int steps : {1, 2, 3, 4, 6, 8, 12, 16}) {
    const int halo = steps * rule.radius;
    for (int side = 2 * halo + 1; side <= room; side += 1 + side / 64) {
      const Axis x = cut_axis(problem.columns, side, halo, problem.periodic[0]).value();
      const Axis y = cut_axis(problem.rows, side, halo, problem.periodic[1]).value();
      const Axis z = cut_axis(problem.planes, side, halo, problem.periodic[2]).value();
      const std::int64_t held = std::int64_t{x.span} * y.span * z.span;
      if (held > room) break;
      const int threads =
          round_up(static_cast<int>(std::min<std::int64_t>(held, shape.most_threads)), kLanesInWarp);
      const Plan plan{Kernel::kBoxes, x, y, z, threads, 2 * (held + kSides) * std::size_t(rule.cell_bytes),
                      steps};
      const auto cells = static_cast<double>(held);
      add_in_place(plans, plan, device, problem,
                   {2.7 * cells, 4 * kBarrierCycles + sharing_cycles(problem, cells),
                    2 * cells * rule.cell_bytes / kCachedBytesPerCycle});
      if (plan.blocks() == 1) break;
    }
  }
}

// The ways to cut an axis into at most so many bricks, none of which is thinner than the radius.
std::vector<Axis> brick_cuts(std::int64_t cells, int most, int radius) {
  std::vector<Axis> cuts;
  for (int pieces = 1; pieces <= most; ++pieces) {
    const Axis axis = share_axis(cells, divide_up(cells, pieces), 1);
    if (axis.pieces == pieces && (pieces == 1 || axis.piece(pieces - 1).length >= radius))
      cuts.push_back(axis);
  }
  return cuts;
}

// The wait for the first letter, the others' traffic, and a scheduler's stacks.
double brick_step_cycles(const BrickLayout& layout, const Problem& problem, double points) {
  const BrickShape shape = problem.shapes.brick;
  const double stacks = static_cast<double>(divide_up(layout.stacks, kLanesInWarp * kSchedulers)) + 0.7;
  return 1350 + problem.rule.cell_words() *
                    (1.2 * layout.parcels + stacks * shape.wide * shape.deep * (6 + 1.6 * points));
}

// The cut with the quickest step. It depends only on the grid and the rule's size, so its mail can be
// allocated beforehand.
void add_bricks(std::vector<Plan>& plans, const Device& device, const Problem& problem) {
  const RuleSize& rule = problem.rule;
  const BrickShape shape = problem.shapes.brick;
  const auto most_cells = static_cast<std::int64_t>(device.shared_bytes_per_block / 2 / rule.cell_bytes);
  if (rule.rank == 2 || !device.cooperative_launch || problem.cells() > most_cells * device.sms) return;
  const std::vector<Axis> ys = brick_cuts(problem.rows, device.sms, rule.radius);
  const std::vector<Axis> zs = brick_cuts(problem.planes, device.sms, rule.radius);
  std::optional<Plan> best;
  double least = std::numeric_limits<double>::infinity();
  for (const Axis& x : brick_cuts(problem.columns, device.sms, rule.radius)) {
    for (const Axis& y : ys) {
      for (const Axis& z : zs) {
        Plan plan{Kernel::kBricks, x, y, z};
        if (plan.blocks() > device.sms) break;
        if (std::int64_t{x.span} * y.span * z.span > most_cells) continue;
        const BrickLayout layout(x.span, y.span, z.span, rule.radius, rule.corners, shape.wide, shape.deep);
        const double step_cycles = brick_step_cycles(layout, problem, 6 * rule.radius + 1);
        plan.shared_bytes = layout.shared_bytes(rule);
        if (step_cycles >= least || plan.shared_bytes > device.shared_bytes_per_block) continue;
        least = step_cycles;
        plan.threads = shape.threads;
        plan.pass_steps = longest_pass(device, problem);
        plan.mail_letters = 2 * plan.blocks() * layout.parcels * rule.cell_words();
        plan.cycles =
            4 * kLaunchCycles + layout.cells + 9.0 * layout.parcels +
            static_cast<double>(problem.steps) * brick_step_cycles(layout, problem, points(problem));
        best = plan;
      }
    }
  }
  if (best) plans.push_back(*best);
}

void add_tiles(std::vector<Plan>& plans, const Device& device, const Problem& problem, Kernel kernel,
               TileShape shape) {
  const RuleSize& rule = problem.rule;
  for (int warps = 2; shape.tall > 0 && warps <= shape.most_warps; warps += 2) {
    const int threads = warps * kLanesInWarp;
    const std::size_t shared_bytes = shape.shared_bytes(rule, warps);
    if (shared_bytes > device.shared_bytes_per_block) break;
    for (int steps = 2; steps <= 28; steps += 2) {
      const int halo = steps * rule.radius;
      const auto x = cover_axis(problem.columns, shape.lanes * shape.wide, round_up(halo, rule.grain()),
                                problem.periodic[0], shape.wide, rule.grain());
      const auto y = cover_axis(problem.rows, threads / shape.lanes * shape.tall, halo, problem.periodic[1],
                                shape.tall, 1);
      if (!x || !y) break;
      const double step_cycles =
          kBarrierCycles + issuing_cycles(problem, threads, (5.3 * shape.wide + 4) * shape.tall + 12);
      const double cells = static_cast<double>(x->span) * y->span;
      const double halo_bytes = (cells - x->stride * y->stride) * rule.cell_bytes;
      add_in_place(plans, {kernel, *x, *y, {}, threads, shared_bytes, steps}, device, problem,
                   {0.04 * cells * (2 * rule.cell_bytes + rule.source_bytes), step_cycles,
                    2 * halo_bytes / kCachedBytesPerCycle});
    }
  }
}

void add_strips(std::vector<Plan>& plans, const Device& device, const Problem& problem, Kernel kernel,
                StripShape shape) {
  const RuleSize& rule = problem.rule;

  const int steps = shape.warps * shape.stages;
  const int halo = steps * rule.radius;
  const int threads = shape.warps * kLanesInWarp;
  const std::size_t shared_bytes = shape.shared_bytes(rule);
  if (steps == 0 || shared_bytes > device.shared_bytes_per_block) return;
  const auto x = cover_axis(problem.columns, kLanesInWarp * shape.wide, round_up(halo, rule.grain()),
                            problem.periodic[0], rule.grain(), rule.grain());
  if (!x || problem.rows > kLongestCount || problem.rows <= rule.radius) return;
  const int resident = std::clamp(static_cast<int>(device.shared_bytes_per_sm / (shared_bytes + 1024)), 1,
                                  shape.blocks_per_sm);
  // In f64, the older of two blocks gets most of an SM's time, and ends early. A short block that is still
  // waiting would take its slot, though that SM has no time to spare.
  const bool unfair = resident > 1 && rule.cell_bytes == 8 && !rule.pair;
  const Walk y =
      best_walk(problem.rows, halo, problem.periodic[1], x->pieces, std::int64_t{resident} * device.sms,
                unfair ? 1 : kMostShortBlocks, 2 * shape.warps * shape.warps, rule.cell_bytes == 4 ? 24 : 16);
  if (std::isinf(y.slices)) return;
  const double cells = static_cast<double>(resident) * x->span;
  const double row_cycles =
      std::max(issuing_cycles(problem, resident * threads, 6.3 * shape.wide * shape.stages),
               moving_cycles(device, problem, cells, cells));
  plans.push_back({.kernel = kernel,
                   .x = *x,
                   .y = y.axis,
                   .threads = threads,
                   .shared_bytes = shared_bytes,
                   .pass_steps = steps,
                   .cycles = separate_passes(problem, pipeline_passes(problem, steps, shape.stages),
                                             y.slices * row_cycles)});
}

void add_columns(std::vector<Plan>& plans, const Device& device, const Problem& problem, Kernel kernel,
                 ColumnShape shape) {
  const RuleSize& rule = problem.rule;
  const int steps = shape.stages;
  const int halo = steps * rule.radius;
  const int chunk = problem.aligned ? rule.grain() : 1;
  if (steps == 0 || problem.planes <= rule.radius) return;
  for (int warps = 1; warps <= shape.most_warps; ++warps) {
    const int threads = warps * kLanesInWarp;
    const std::size_t shared_bytes = shape.shared_bytes(rule, warps);
    const auto x = cover_axis(problem.columns, shape.lanes * shape.wide, round_up(halo, chunk),
                              problem.periodic[0], rule.grain(), chunk);
    const int warp_rows = kLanesInWarp / shape.lanes * shape.tall;
    const auto y = cover_axis(problem.rows, warps * warp_rows, halo, problem.periodic[1], warp_rows, 1);
    if (!x || !y || y->span < rule.radius || shared_bytes > device.shared_bytes_per_block) continue;
    const Walk z = best_walk(problem.planes, halo, problem.periodic[2], x->pieces * y->pieces, device.sms,
                             kMostShortBlocks, 12, 0);
    if (std::isinf(z.slices)) break;
    // Most of a halo comes from L2.
    const int own = x->stride * y->stride;
    const double plane_cycles = std::max(
        800 + 2.1 * warps * shape.wide * shape.tall * steps * weight(problem) + (shape.corners ? 300 : 0),
        moving_cycles(device, problem, own + 0.5 * (x->span * y->span - own), own));
    plans.push_back({.kernel = kernel,
                     .x = *x,
                     .y = *y,
                     .z = z.axis,
                     .threads = threads,
                     .shared_bytes = shared_bytes,
                     .pass_steps = steps,
                     .cycles = separate_passes(problem, pipeline_passes(problem, steps, steps),
                                               z.slices * plane_cycles)});
  }
}

// A watched run is one launch. Under a watchdog it is cut into launches of about a tenth of a second.
std::uint64_t watched_launch_passes(const Device& device, const Problem& problem, const Plan& plan) {
  if (!device.watchdog) return std::numeric_limits<std::uint64_t>::max() / plan.pass_steps;
  return 1 + static_cast<std::uint64_t>(1e8 * passes(problem, plan.pass_steps) / (1 + plan.cycles));
}

}  // namespace

std::vector<Plan> candidate_plans(const Device& device, const Problem& problem) {
  std::vector<Plan> plans;
  add_sweeps(plans, device, problem, Kernel::kSweeps, problem.shapes.sweep.stack);
  add_sweeps(plans, device, problem, Kernel::kThinSweeps, 1);
  add_sweeps(plans, device, problem, Kernel::kTallSweeps, problem.shapes.sweep.tall_stack);
  add_boxes(plans, device, problem);
  add_bricks(plans, device, problem);
  add_tiles(plans, device, problem, Kernel::kSmallTiles, problem.shapes.small_tile);
  add_tiles(plans, device, problem, Kernel::kLargeTiles, problem.shapes.large_tile);
  add_strips(plans, device, problem, Kernel::kStrips, problem.shapes.strip);
  add_strips(plans, device, problem, Kernel::kCornerStrips, problem.shapes.corner_strip);
  add_columns(plans, device, problem, Kernel::kColumns, problem.shapes.column);
  add_columns(plans, device, problem, Kernel::kCornerColumns, problem.shapes.corner_column);

  const auto build_of = [&](const Plan& plan) { return problem.builds.at(static_cast<int>(plan.kernel)); };
  std::erase_if(plans, [&](const Plan& plan) { return !build_of(plan).fit; });
  for (Plan& plan : plans) {
    // A few spilled registers are seldom in the inner loop. Many are, and a heavy rule then goes to sweeps.
    plan.cycles *= 1 + std::pow(build_of(plan).spilled_bytes / 512.0, 2);
    if (problem.watched) plan.launch_passes = watched_launch_passes(device, problem, plan);
  }
  return plans;
}

Plan best_plan(const Device& device, const Problem& problem) {
  const std::vector<Plan> plans = candidate_plans(device, problem);
  if (plans.empty())
    throw Unavailable("no kernel takes this rule on a grid with a side or a plane of over 2^30 cells");
  return std::ranges::min(plans, {}, &Plan::cycles);
}

std::size_t most_mail_letters(const Device& device, const Problem& problem) {
  std::vector<Plan> plans;
  add_bricks(plans, device, problem);
  return plans.empty() ? 0 : plans.front().mail_letters;
}

}  // namespace breakeven::gpu::tuned_heat
