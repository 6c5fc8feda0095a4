// A launch for each step, replayed from a CUDA graph. graph.cuh explains the technique.
#include "kernels/stencil/graph.cuh"
#include "kernels/stencil/one_step.cuh"
#include "kernels/stencil/rule.cuh"

namespace breakeven::gpu {

template <class T>
Stepper make_stencil_graph(const Field<T>& field) {
  return stepping::replay_steps(
      field, [](const stepping::Step<T>& step, Stream stream) { launch_step(step, SumOfThree{}, stream); });
}

template Stepper make_stencil_graph(const Field<std::uint32_t>&);
template Stepper make_stencil_graph(const Field<float>&);
template Stepper make_stencil_graph(const Field<double>&);

}  // namespace breakeven::gpu
