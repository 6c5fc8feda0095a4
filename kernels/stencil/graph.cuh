// The launches of every step, recorded once as a CUDA graph and replayed. The graph's edges order the steps
// as a stream would, but the GPU follows them without the host.
//
// A graph of every step would grow without bound, so there are two: a body of kGraphSteps, replayed, and a
// head with the steps left over, of which the first reads the input.
#pragma once

#include <memory>

#include "kernels/cuda/check.hpp"
#include "kernels/cuda/stream.hpp"
#include "kernels/stencil/field.cuh"

namespace breakeven::gpu::stepping {

using Graph = std::shared_ptr<CUgraphExec_st>;

template <class T, class QueueStep>
Graph record(const DeviceField<T>& field, QueueStep queue_step) {
  const OwnedStream stream;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed), "recording a graph");
  for (std::uint64_t step = 0; step < field.steps(); ++step) queue_step(field[step], stream);
  cudaGraph_t recorded = nullptr;
  check(cudaStreamEndCapture(stream, &recorded), "recording a graph");

  cudaGraphExec_t executable = nullptr;
  const cudaError_t status = cudaGraphInstantiate(&executable, recorded);
  cudaGraphDestroy(recorded);
  check(status, "building a graph");
  Graph graph(executable, cudaGraphExecDestroy);
  check(cudaGraphUpload(executable, stream), "uploading a graph");
  synchronize(stream);
  return graph;
}

inline void replay(const Graph& graph, Stream stream) {
  check(cudaGraphLaunch(graph.get(), stream), "launching a graph");
}

// `queue_step` takes a Step<T> and the stream.
template <class T, class QueueStep>
Stepper replay_steps(const Field<T>& field, QueueStep queue_step) {
  if (field.steps == 0) return {.run = [field](Stream stream) { copy_if_no_steps(field, stream); }};
  const DeviceField<T> steps(field);
  const std::uint64_t replays = (field.steps - 1) / kGraphSteps;
  const std::uint64_t head_steps = field.steps - replays * kGraphSteps;
  return {.run = [replays, head = record(steps.slice(0, head_steps), queue_step),
                  body = replays > 0 ? record(steps.slice(head_steps, kGraphSteps), queue_step)
                                     : nullptr](Stream stream) {
    replay(head, stream);
    for (std::uint64_t i = 0; i < replays; ++i) replay(body, stream);
  }};
}

}  // namespace breakeven::gpu::stepping
