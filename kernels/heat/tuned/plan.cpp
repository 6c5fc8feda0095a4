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

constexpr double kLaunchCycles = 3000;
constexpr double kHandshakeCycles = 2400;
constexpr double kBarrierCycles = 60;
constexpr double kCachedBytesPerCycle = 24;  // between one SM and L2
constexpr double kMemoryBytesPerCycle = 11;  // one SM's share of the memory's bandwidth

std::int64_t divide_up(std::int64_t count, std::int64_t each) { return (count + each - 1) / each; }
int round_up(int count, int each) { return static_cast<int>(divide_up(count, each)) * each; }
int packet_cells(const Problem& problem) { return kBytesPerPacket / problem.cell_bytes; }

// An axis in pieces of `span` cells, the last of which may be shorter.
std::optional<Axis> cut_axis(std::int64_t cells, int span, int halo, bool periodic) {
  Axis axis{
      .cells = cells, .span = span, .stride = span - 2 * halo, .halo = halo, .overhang = periodic ? halo : 0};
  const std::int64_t extended = cells + 2 * axis.overhang;
  if (span >= extended) {
    axis.span = static_cast<int>(extended);
    return axis;
  }
  if (axis.stride < 1) return std::nullopt;
  axis.pieces = 1 + divide_up(extended - span, axis.stride);
  return axis;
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

// The cycles for one SM to move so many cells of a grid.
double moving_cycles(const Device& device, const Problem& problem, double cells) {
  const double bytes = static_cast<double>(problem.cells()) * problem.cell_bytes * (problem.grids + 1);
  const bool cached = bytes <= 0.7 * static_cast<double>(device.l2_bytes);
  return cells * problem.cell_bytes / (cached ? kCachedBytesPerCycle : kMemoryBytesPerCycle);
}

// The cycles for an SM to issue so many instructions for each of its threads. Eight-byte cells go at half
// rate.
double issuing_cycles(const Problem& problem, int threads, double instructions) {
  return static_cast<double>(divide_up(threads, kLanesInWarp * kSchedulers)) * instructions *
         problem.cell_bytes / 4;
}

// What one block of boxes or tiles costs.
struct BlockCycles {
  double start;  // finding, loading and storing its cells
  double step;
  double exchange;  // moving the cells that it shares with its neighbours, between two passes
};

// Completes a plan for boxes or tiles, which step in place. If all blocks fit on the chip, a launch can take
// many passes.
Plan in_place(Plan plan, const Device& device, const Problem& problem, BlockCycles cycles) {
  // A watchdog ends a kernel after two seconds or more, and the screen is frozen until then.
  const int launch_steps = device.watchdog ? 4096 : kLongestCount;
  if (plan.blocks() == 1 && !problem.periodic) plan.pass_steps = launch_steps;

  const double stepping = static_cast<double>(problem.steps) * cycles.step;
  const double count = passes(problem, plan.pass_steps);
  if (plan.blocks() <= std::min(device.sms, plan.threads) && device.cooperative_launch) {
    plan.launch_passes = launch_steps / plan.pass_steps;
    plan.cycles =
        kLaunchCycles + cycles.start + stepping + (count - 1) * (kHandshakeCycles + cycles.exchange);
  } else {
    const auto waves = static_cast<double>(divide_up(plan.blocks(), device.sms));
    const double moving =
        moving_cycles(device, problem, (problem.grids + 1.0) * problem.cells() / device.sms);
    // Working and moving overlap, but not wholly.
    const double working = waves * (stepping + count * cycles.start);
    plan.cycles = count * kLaunchCycles + std::max(working, count * moving) + 0.01 * working;
  }
  return plan;
}

struct Walk {
  Axis axis;
  double slices = std::numeric_limits<double>::infinity();  // that the busiest of the chip's slots takes
};

// The best way to cut the axis that a pipeline walks along, with `abreast` blocks to each piece and room for
// `slots` at once. A block takes `delay` slices more than it has, and `edge_delay` more again at an edge, so
// the first piece is shortened by that. Blocks start in order, so those of a short last piece can fill the
// slots that the others leave idle.
Walk best_walk(std::int64_t cells, int halo, bool periodic, std::int64_t abreast, std::int64_t slots,
               int delay, int edge_delay) {
  constexpr std::int64_t kMostShortBlocks = 6;  // in one slot; each has a start that the model leaves out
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
    const std::int64_t left_over = std::max<std::int64_t>(
        abreast - (waves * slots - whole_blocks) * std::min(whole / last, kMostShortBlocks), 0);
    const auto slices = static_cast<double>(waves * whole + divide_up(left_over, slots) * last);
    if (slices < best.slices) best = {axis, slices};
  }
  return best;
}

}  // namespace

std::vector<Plan> box_plans(const Device& device, const Problem& problem) {
  const auto room = static_cast<std::int64_t>(std::min<std::size_t>(
      kMostBoxThreads * kBoxCellsPerThread, device.shared_bytes_per_block / 2 / problem.cell_bytes - 1));
  std::vector<Plan> plans;
  for (const int halo : {1, 2, 3, 4, 6, 8, 12, 16}) {
    for (int side = 2 * halo + 1; side <= room; side += 1 + side / 64) {
      const Axis x = cut_axis(problem.columns, side, halo, problem.periodic).value();
      const Axis y = cut_axis(problem.rows, side, halo, problem.periodic).value();
      const Axis z =
          problem.rank == 3 ? cut_axis(problem.planes, side, halo, problem.periodic).value() : Axis{};
      const std::int64_t held = std::int64_t{x.span} * y.span * z.span;
      if (held > room) break;
      const int threads =
          round_up(static_cast<int>(std::min<std::int64_t>(held, kMostBoxThreads)), kLanesInWarp);
      const Plan plan{
          Kernel::kBoxes, x, y, z, threads, 2 * (held + 1) * std::size_t(problem.cell_bytes), halo};
      // Shared memory is the limit: a warp takes a cycle for each neighbour, and one to store its cells.
      const double step_cycles =
          4 * kBarrierCycles + (2.0 * problem.rank + 2) * held * problem.cell_bytes / 128;
      if (plan.blocks() <= std::numeric_limits<int>::max()) {
        plans.push_back(
            in_place(plan, device, problem,
                     {2.7 * held, step_cycles, 2.0 * held * problem.cell_bytes / kCachedBytesPerCycle}));
      }
      if (plan.blocks() == 1) break;
    }
  }
  return plans;
}

std::vector<Plan> tile_plans(const Device& device, const Problem& problem, Kernel kernel, TileShape shape) {
  const int packet = packet_cells(problem);
  std::vector<Plan> plans;
  for (int warps = 2; warps <= shape.most_warps; warps += 2) {
    const int threads = warps * kLanesInWarp;
    const std::size_t shared_bytes = shape.shared_bytes(warps, problem.cell_bytes);
    if (shared_bytes > device.shared_bytes_per_block) break;
    for (int halo = 2; halo <= 28; halo += 2) {
      const auto x = cover_axis(problem.columns, shape.lanes * shape.wide, round_up(halo, packet),
                                problem.periodic, shape.wide, packet);
      const auto y =
          cover_axis(problem.rows, threads / shape.lanes * shape.tall, halo, problem.periodic, shape.tall, 1);
      if (!x || !y) break;
      const double step_cycles =
          kBarrierCycles + issuing_cycles(problem, threads, (5.3 * shape.wide + 4) * shape.tall + 12);
      const double bytes = static_cast<double>(x->span) * y->span * problem.cell_bytes;
      const double halo_bytes = bytes - x->stride * y->stride * problem.cell_bytes;
      plans.push_back(
          in_place({kernel, *x, *y, {}, threads, shared_bytes, halo}, device, problem,
                   {0.04 * (problem.grids + 1) * bytes, step_cycles, 2 * halo_bytes / kCachedBytesPerCycle}));
    }
  }
  return plans;
}

std::vector<Plan> strip_plans(const Device& device, const Problem& problem, StripShape shape) {
  const int packet = packet_cells(problem);
  const int wide = shape.packets * packet;
  const int steps = shape.warps * shape.stages;
  const int threads = shape.warps * kLanesInWarp;
  const std::size_t shared_bytes = shape.shared_bytes(problem.grids);
  const auto x = cover_axis(problem.columns, kLanesInWarp * wide, round_up(steps, packet), problem.periodic,
                            packet, packet);
  if (!x || problem.rows > kLongestCount || shared_bytes > device.shared_bytes_per_block) return {};
  const int resident = std::clamp(static_cast<int>(device.shared_bytes_per_sm / (shared_bytes + 1024)), 1,
                                  shape.blocks_per_sm);
  const Walk y = best_walk(problem.rows, steps, problem.periodic, x->pieces,
                           std::int64_t{resident} * device.sms, 2 * steps, problem.cell_bytes == 4 ? 24 : 16);
  if (std::isinf(y.slices)) return {};
  const double row_cycles =
      std::max(issuing_cycles(problem, resident * threads, 6.3 * wide * shape.stages),
               moving_cycles(device, problem, (problem.grids + 1.0) * resident * x->span));
  return {
      {.kernel = Kernel::kStrips,
       .x = *x,
       .y = y.axis,
       .threads = threads,
       .shared_bytes = shared_bytes,
       .pass_steps = steps,
       .cycles = pipeline_passes(problem, steps, shape.stages) * (kLaunchCycles + y.slices * row_cycles)}};
}

std::vector<Plan> column_plans(const Device& device, const Problem& problem, ColumnShape shape) {
  const int packet = packet_cells(problem);
  const int steps = shape.stages;
  std::vector<Plan> plans;
  for (int warps = 1; warps <= shape.most_warps; ++warps) {
    const int threads = warps * kLanesInWarp;
    const std::size_t shared_bytes = shape.shared_bytes(warps, problem.grids);
    auto x = cover_axis(problem.columns, shape.lanes * packet, round_up(steps, packet), problem.periodic,
                        packet, packet);
    const auto y =
        cover_axis(problem.rows, threads / shape.lanes * shape.tall, steps, problem.periodic, shape.tall, 1);
    if (!x || !y || shared_bytes > device.shared_bytes_per_block) continue;
    const Walk z =
        best_walk(problem.planes, steps, problem.periodic, x->pieces * y->pieces, device.sms, 12, 0);
    if (std::isinf(z.slices)) break;
    // Most of a halo comes from L2.
    const int own = x->stride * y->stride;
    const double plane_cycles = std::max(
        800 + 8.4 * warps * shape.tall * steps,
        moving_cycles(device, problem, (problem.grids + 1.0) * own + 0.5 * (x->span * y->span - own)));
    plans.push_back(
        {.kernel = Kernel::kColumns,
         .x = *x,
         .y = *y,
         .z = z.axis,
         .threads = threads,
         .shared_bytes = shared_bytes,
         .pass_steps = steps,
         .cycles = pipeline_passes(problem, steps, steps) * (kLaunchCycles + z.slices * plane_cycles)});
  }
  return plans;
}

std::vector<Plan> candidate_plans(const Device& device, const Problem& problem) {
  std::vector<Plan> plans = box_plans(device, problem);
  const auto add = [&](const std::vector<Plan>& more) {
    plans.insert(plans.end(), more.begin(), more.end());
  };
  if (problem.rank == 2) {
    add(tile_plans(device, problem, Kernel::kSmallTiles, kSmallTile));
    add(tile_plans(device, problem, Kernel::kLargeTiles, large_tile(problem.cell_bytes, problem.grids)));
    add(strip_plans(device, problem, strip_shape(problem.cell_bytes, problem.grids)));
  } else {
    add(column_plans(device, problem, column_shape(problem.cell_bytes, problem.grids)));
  }
  return plans;
}

Plan best_plan(const Device& device, const Problem& problem) {
  return std::ranges::min(candidate_plans(device, problem), {}, &Plan::cycles);
}

}  // namespace breakeven::gpu::tuned_heat
