// The host's side of the tuned grid stencil: it owns the scratch memory, and turns a plan into launches.
// kernels.cuh explains the technique.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>

#include "kernels/cuda/memory.hpp"
#include "kernels/cuda/packet.cuh"
#include "kernels/cuda/stream.hpp"
#include "kernels/heat/tuned/kernels.cuh"

namespace breakeven::gpu::tuned_heat {

template <class Scheme>
struct Arrays {
  std::span<const typename Scheme::Cell> in;
  std::span<const typename Scheme::Source> source;  // a rule without one never reads it
  std::span<typename Scheme::Cell> out;
};

template <class Scheme>
class Runner {
  using T = typename Scheme::Cell;

 public:
  // Plans are made for `device`: the current one, or a lesser one that it stands in for.
  Runner(std::array<std::uint64_t, Scheme::kRank> shape, Scheme scheme, Device device)
      : grid_(checked_problem(shape, scheme)),
        scheme_(scheme),
        device_(std::move(device)),
        spare_(grid_.cells()),
        flags_(device_.sms),
        mail_(mail_words(most_mail_letters(device_, grid_))),
        // Older code, even on a newer GPU, has nothing in wait_for_previous_pass().
        early_launch_(compiled_capability(step_boxes<Scheme, Unwatched>) >= 90) {
    for (const bool aligned : {false, true}) builds_of<Unwatched>(aligned);
    const OwnedStream stream;
    zero(flags_.span(), stream);
    synchronize(stream);
  }

  template <class Watching = Unwatched>
  Problem problem(const Arrays<Scheme>& arrays, std::uint64_t steps) {
    Problem problem = grid_;
    problem.steps = steps;
    problem.aligned = aligned(arrays);
    problem.watched = kIsWatched<Watching>;
    problem.builds = builds_of<Watching>(problem.aligned);
    return problem;
  }

  // Planning takes longer than a launch, and callers tend to repeat themselves.
  template <class Watching = Unwatched>
  const Plan& plan_for(const Arrays<Scheme>& arrays, std::uint64_t steps) {
    const std::pair wanted(&builds_of<Watching>(aligned(arrays)), steps);
    if (planned_ != wanted) {
      plan_ = best_plan(device_, problem<Watching>(arrays, steps));
      planned_ = wanted;
    }
    return plan_;
  }

  // Queues every pass of one of candidate_plans(). They write `out` and the spare grid in turn, such that the
  // last one writes `out`.
  void run(const Plan& plan, const Arrays<Scheme>& arrays, std::uint64_t steps, Stream stream) {
    check_arrays(arrays);
    if (steps == 0) return copy(arrays.in, arrays.out, stream);
    const auto target = [&](std::uint64_t passes_left) {
      return passes_left % 2 == 1 ? arrays.out.data() : spare_.data();
    };
    Job<Scheme> job = job_of(plan, arrays);
    for (std::uint64_t passes = (steps - 1) / plan.pass_steps + 1; passes > 0;) {
      const std::uint64_t now = std::min(passes, plan.launch_passes);
      job.out = target(passes);
      job.other = target(passes - 1);
      job.steps = static_cast<int>(std::min(steps, now * plan.pass_steps));
      if (plan.mail_letters > 0) clear_mail(plan, stream);
      // A pass may be placed on the chip before our own pass ahead of it has finished.
      const bool early = early_launch_ && job.in != arrays.in.data();
      const Order order = now > 1 || plan.mail_letters > 0 ? kCooperative : (early ? kEarly : kOrdinary);
      launch(plan, plan.blocks(), order, job, Unwatched{}, stream);
      passes -= now;
      steps -= job.steps;
      job.in = target(passes + 1);
    }
  }

  // The same for a watched plan. Each launch leaves its result in `out`.
  template <class Settled>
  void converge(const Plan& plan, const Arrays<Scheme>& arrays, const Until<Settled>& until,
                Convergence* report, Stream stream) {
    check_arrays(arrays);
    check_convergence<T>(until, report);
    if (!device_.cooperative_launch) throw Unavailable("converge() needs a GPU with cooperative launches");
    if (until.max_steps == 0) {
      copy(arrays.in, arrays.out, stream);
      return zero(std::span(report, 1), stream);
    }
    Job<Scheme> job = job_of(plan, arrays);
    const int per_sm = resident_blocks(function_of<Scheme, Watch<Settled>>(plan.kernel, job.aligned),
                                       plan.threads, plan.shared_bytes) /
                       current_device().sms;
    const std::int64_t blocks = std::min(plan.blocks(), std::int64_t{per_sm} * device_.sms);
    // No run gets as far as 2^63 steps, and adding to that cannot overflow.
    Watch<Settled> watch{until.settled, std::min(until.every, std::uint64_t{1} << 63), 0, 0, mail_.data(),
                         report};
    while (watch.last_step < until.max_steps) {
      watch.first_step = watch.last_step;
      watch.last_step += std::min(until.max_steps - watch.first_step, plan.launch_passes * plan.pass_steps);
      clear_mail(plan, stream);
      launch(plan, blocks, kCooperative, job, watch, stream);
      job.in = job.out;
    }
  }

 private:
  enum Order { kOrdinary, kEarly, kCooperative };

  template <class Watching>
  const Builds& builds_of(bool aligned) {
    const auto key = reinterpret_cast<const void*>(function_of<Scheme, Watching>(Kernel::kSweeps, aligned));
    if (!builds_.contains(key)) builds_.emplace(key, prepare_kernels<Scheme, Watching>(aligned));
    return builds_.at(key);
  }

  bool aligned(const Arrays<Scheme>& arrays) const {
    return grid_.columns % Scheme::kGrain == 0 &&
           packet_aligned(arrays.in.data(), arrays.source.data(), arrays.out.data());
  }

  Job<Scheme> job_of(const Plan& plan, const Arrays<Scheme>& arrays) const {
    return {.in = arrays.in.data(),
            .source = arrays.source.data(),
            .out = arrays.out.data(),
            .other = spare_.data(),
            .flags = flags_.data(),
            .flag_count = static_cast<unsigned>(flags_.size()),
            .mail = mail_.data() + mail_words(0),
            .x = plan.x,
            .y = plan.y,
            .z = plan.z,
            .x_pieces = Divisor(plan.x.pieces),
            .y_pieces = Divisor(plan.y.pieces),
            .plane_cells = grid_.columns * grid_.rows,
            .cells = grid_.cells(),
            .pass_steps = plan.pass_steps,
            .aligned = aligned(arrays)};
  }

  // The tallies have a cache line to themselves.
  static std::size_t mail_words(std::size_t letters) {
    static_assert(kTallies * sizeof(std::uint64_t) <= kCacheLineBytes);
    return (kCacheLineBytes + letters * sizeof(Letter)) / sizeof(std::uint64_t);
  }

  void clear_mail(const Plan& plan, Stream stream) {
    zero(mail_.span().first(mail_words(plan.mail_letters)), stream);
  }

  template <class Watching>
  void launch(const Plan& plan, std::int64_t blocks, Order order, const Job<Scheme>& job,
              const Watching& watch, Stream stream) const {
    Launch launch{static_cast<std::uint64_t>(blocks), plan.threads, plan.shared_bytes, stream};
    if (order == kCooperative) launch.attribute = cooperative();
    if (order == kEarly) {
      launch.attribute.id = cudaLaunchAttributeProgrammaticStreamSerialization;
      launch.attribute.val.programmaticStreamSerializationAllowed = 1;
    }
    launch(function_of<Scheme, Watching>(plan.kernel, job.aligned), job, scheme_, watch);
  }

  static Problem checked_problem(std::array<std::uint64_t, Scheme::kRank> shape, const Scheme& scheme) {
    constexpr int kRank = Scheme::kRank;
    std::uint64_t room = PTRDIFF_MAX / sizeof(T);
    std::string sides;
    for (const std::uint64_t side : shape) {
      room = side == 0 ? 0 : room / side;
      sides += (sides.empty() ? "" : " x ") + std::to_string(side);
    }
    if (room == 0) throw std::invalid_argument("a stencil cannot have " + sides + " cells");
    check_edges<T>(scheme.edges, kRank);
    Problem problem{.rule = Scheme::kSize,
                    .planes = static_cast<std::int64_t>(kRank == 3 ? shape[0] : 1),
                    .rows = static_cast<std::int64_t>(shape[kRank - 2]),
                    .columns = static_cast<std::int64_t>(shape[kRank - 1]),
                    .shapes = Scheme::kShapes};
    for (int axis = 0; axis < kRank; ++axis) {
      problem.periodic[axis] = ends_of<T>(scheme.edges, axis).first.kind == EdgeKind::kPeriodic;
    }
    return problem;
  }

  void check_arrays(const Arrays<Scheme>& arrays) const {
    const std::size_t n = spare_.size();
    for (const std::size_t size : {arrays.in.size(), arrays.source.size(), arrays.out.size()}) {
      if (size == n) continue;
      throw std::invalid_argument("a stencil of " + std::to_string(n) + " cells was given an array of " +
                                  std::to_string(size));
    }
    const std::less<const std::byte*> before;
    const auto out = std::as_bytes(arrays.out);
    for (const auto read : {std::as_bytes(arrays.in), std::as_bytes(arrays.source)}) {
      if (before(read.data(), out.data() + out.size()) && before(out.data(), read.data() + read.size())) {
        throw std::invalid_argument("a stencil's output must not overlap its input or its source");
      }
    }
  }

  Problem grid_;  // with no steps
  Scheme scheme_;
  Device device_;
  Buffer<T> spare_;
  Buffer<Flag> flags_;
  Buffer<std::uint64_t> mail_;  // a watched launch's tallies, and then the bricks' letters
  bool early_launch_;
  std::map<const void*, Builds> builds_;  // of each set of kernels, under the address of one of them
  std::pair<const Builds*, std::uint64_t> planned_{};
  Plan plan_;
};

}  // namespace breakeven::gpu::tuned_heat
