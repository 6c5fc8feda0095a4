// A graph decides. A conditional WHILE node repeats its body for as long as a kernel in it says so. The body
// holds the steps from one check to the next, or kGraphSteps of them, and then that kernel.
//
// A graph's arguments are fixed when it is recorded, so each step reads from the GPU's memory how far the run
// has got. That tells it which array to read, and whether it lies beyond the limit.
#include <memory>

#include "kernels/cuda/packet.cuh"
#include "kernels/stencil/dependent.cuh"
#include "kernels/stencil/graph.cuh"
#include "kernels/stencil/one_step.cuh"
#include "kernels/stencil/relax/watched.cuh"

namespace breakeven::gpu {
namespace stepping {
namespace {

constexpr int kFlags = 8;

// It is all zeros at the start. Apart from the flags, it changes only at the end of the body.
struct Progress {
  Convergence result;
  std::uint64_t since_check;
  // Every warp stores for itself, because compute-sanitizer's synccheck takes a block's vote in the body for
  // a divergent one. So many stores would queue for a single cache line.
  struct alignas(kCacheLineBytes) {
    std::uint64_t moved_in;
  } flags[kFlags];
};

template <class T>
struct Loop {
  DeviceField<T> field;
  MovedAtMost<T> settled;
  std::uint64_t every;
  Progress* progress;

  __device__ std::uint64_t steps_in_body() const {
    return min(min(every - progress->since_check, field.steps() - progress->result.steps), kGraphSteps);
  }
};

template <class T>
__global__ void __launch_bounds__(kStepThreads) body_step(Loop<T> loop, std::uint64_t index) {
  const std::uint64_t done = loop.progress->result.steps + index;
  const std::uint64_t steps = loop.steps_in_body();
  const Step<T> step = loop.field[done];
  const Tile tile = tile_at(step, blockIdx.x, kStepTileCells<T>);
  follow_previous_kernel();
  if (index + 1 < steps) {
    update_short_tile(step, tile, SumOfThree{});
  } else if (index + 1 == steps) {
    bool moved = false;
    update_short_tile(step, tile, Watched<T>{loop.settled, &moved});
    if (moved) note_move(done + 1, loop.progress->flags[blockIdx.x % kFlags].moved_in);
  }
}

template <class T>
__global__ void decide(Loop<T> loop, cudaGraphConditionalHandle go_on) {
  Progress& progress = *loop.progress;
  const std::uint64_t steps = loop.steps_in_body();
  progress.result.steps += steps;
  bool moved = false;
  for (const auto& flag : progress.flags) moved |= flag.moved_in == progress.result.steps;
  progress.since_check += steps;
  if (progress.since_check == loop.every) {
    progress.since_check = 0;
    progress.result.converged = !moved;
  }
  cudaGraphSetConditional(go_on, !progress.result.converged && progress.result.steps < loop.field.steps());
}

template <class T>
__global__ void __launch_bounds__(kMaxThreads) deliver(Loop<T> loop, T* out, std::uint64_t n) {
  const T* const last = loop.field.source(loop.progress->result.steps);
  if (last == out) return;
  for (std::uint64_t i = thread_in_grid(); i < n; i += threads_in_grid()) out[i] = last[i];
}

// Returns the node's body, which is empty.
cudaGraph_t add_while_node(cudaGraph_t graph, cudaGraphConditionalHandle& go_on) {
  const cudaError_t status = cudaGraphConditionalHandleCreate(&go_on, graph, 1, cudaGraphCondAssignDefault);
  if (status == cudaErrorNotSupported || status == cudaErrorCallRequiresNewerDriver) {
    cudaGetLastError();
    throw Unavailable("this GPU's driver has no conditional graph nodes");
  }
  check(status, "making a graph's condition");

  cudaGraphNodeParams parameters{cudaGraphNodeTypeConditional};
  parameters.conditional.handle = go_on;
  parameters.conditional.type = cudaGraphCondTypeWhile;
  parameters.conditional.size = 1;
  cudaGraphNode_t node = nullptr;
#if CUDART_VERSION >= 13000
  check(cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &parameters), "adding a WHILE node");
#else
  check(cudaGraphAddNode(&node, graph, nullptr, 0, &parameters), "adding a WHILE node");
#endif
  return parameters.conditional.phGraph_out[0];
}

template <class T>
Graph record_loop(const Loop<T>& loop) {
  const Recording graph = new_recording();
  cudaGraphConditionalHandle go_on{};
  // Dependent launches let a step read the progress while the step before it is still at work.
  const bool overlap = compiled_capability(body_step<T>) >= kHopper;
  record_into(add_while_node(graph.get(), go_on), [&](Stream stream) {
    for (std::uint64_t index = 0; index < std::min(loop.every, kGraphSteps); ++index) {
      Launch{step_blocks(loop.field[0]), kStepThreads, 0, stream, dependent(overlap && index > 0)}(
          body_step<T>, loop, index);
    }
    Launch{.stream = stream}(decide<T>, loop, go_on);
  });
  return instantiate(graph);
}

}  // namespace
}  // namespace stepping

template <class T>
Relaxer make_relax_while(const Relaxation<T>& relaxation) {
  using namespace stepping;
  const auto progress = std::make_shared<Buffer<Progress>>(1);
  const std::span<T> out = relaxation.field.out;
  const Loop<T> loop{DeviceField<T>(relaxation.field), relaxation.settled, relaxation.every,
                     progress->data()};
  return {
      .run =
          [=, graph = record_loop(loop), blocks = resident_blocks(deliver<T>, kMaxThreads)](Stream stream) {
            zero(progress->span(), stream);
            replay(graph, stream);
            deliver<<<blocks, kMaxThreads, 0, stream>>>(loop, out.data(), out.size());
            check_launch();
          },
      .report = [progress](Stream stream) { return fetch(&progress->data()->result, stream); }};
}

template Relaxer make_relax_while(const Relaxation<float>&);
template Relaxer make_relax_while(const Relaxation<double>&);

}  // namespace breakeven::gpu
