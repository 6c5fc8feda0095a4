// A launch for each step, queued by the host or replayed from a graph. Every step reads and writes the whole
// grid, so a large one goes at the speed of the memory.
#include "kernels/heat/stack.cuh"
#include "kernels/stencil/graph.cuh"

namespace breakeven::gpu {
namespace heat {
namespace {

using stepping::kStepThreads;

template <class Grid>
__global__ void __launch_bounds__(kStepThreads)
    one_step(stepping::Step<typename Grid::Cell> step, Grid grid) {
  if (thread_in_grid() < Stack<Grid>::count(grid)) Stack<Grid>(grid, thread_in_grid()).update(step);
}

template <class Grid>
struct LaunchStep {
  Grid grid;

  void operator()(const stepping::Step<typename Grid::Cell>& step, Stream stream) const {
    one_step<<<divide_up(Stack<Grid>::count(grid), kStepThreads), kStepThreads, 0, stream>>>(step, grid);
    check_launch();
  }
};

}  // namespace
}  // namespace heat

template <class T>
Stepper make_heat_launch(const Field<T>& field, GridShape shape) {
  return heat::with_grid(field, shape, [&]<class Grid>(Grid grid) {
    return stepping::step_from_host(field, heat::LaunchStep<Grid>{grid});
  });
}

template <class T>
Stepper make_heat_graph(const Field<T>& field, GridShape shape) {
  return heat::with_grid(field, shape, [&]<class Grid>(Grid grid) {
    return stepping::replay_steps(field, heat::LaunchStep<Grid>{grid});
  });
}

template Stepper make_heat_launch(const Field<std::uint32_t>&, GridShape);
template Stepper make_heat_launch(const Field<float>&, GridShape);
template Stepper make_heat_launch(const Field<double>&, GridShape);
template Stepper make_heat_graph(const Field<std::uint32_t>&, GridShape);
template Stepper make_heat_graph(const Field<float>&, GridShape);
template Stepper make_heat_graph(const Field<double>&, GridShape);

}  // namespace breakeven::gpu
