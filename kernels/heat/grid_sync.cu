// One persistent kernel, with the barrier of cooperative groups between steps. It needs a cooperative launch.
#include <cooperative_groups.h>

#include "kernels/heat/stack.cuh"
#include "kernels/stencil/persistent.cuh"

namespace breakeven::gpu {
namespace heat {
namespace {

constexpr int kThreads = 256;

template <class Grid>
__global__ void __launch_bounds__(kThreads)
    synced_steps(stepping::DeviceField<typename Grid::Cell> field, Grid grid) {
  const std::uint64_t stacks = Stack<Grid>::count(grid);
  // In a small grid this is a thread's only stack, and finding it anew would be much of a step.
  const Stack<Grid> first(grid, thread_in_grid());
  for (std::uint64_t step = 0; step < field.steps(); ++step) {
    if (step > 0) cooperative_groups::this_grid().sync();
    if (thread_in_grid() < stacks) first.update(field[step]);
    for (std::uint64_t i = thread_in_grid() + threads_in_grid(); i < stacks; i += threads_in_grid()) {
      Stack<Grid>(grid, i).update(field[step]);
    }
  }
}

template <class T, class Grid>
Stepper step_on_device(const Field<T>& field, Grid grid) {
  constexpr auto kResidency = stepping::Residency::kAllResident;
  stepping::Plan plan = stepping::plan_for(field, kResidency);
  plan.threads = kThreads;
  plan.tiles = static_cast<int>(std::min<std::uint64_t>(divide_up(Stack<Grid>::count(grid), kThreads),
                                                        resident_blocks(synced_steps<Grid>, kThreads)));
  return {.run = [=](Stream stream) {
    stepping::for_each_job(field, Heat{}, plan, stream, [&](const stepping::Job<T, Heat>& job) {
      stepping::launch_grid(synced_steps<Grid>, plan, kResidency, stream, job.field, grid);
    });
  }};
}

}  // namespace
}  // namespace heat

template <class T>
Stepper make_heat_grid_sync(const Field<T>& field, GridShape shape) {
  return heat::with_grid(field, shape, [&](auto grid) { return heat::step_on_device(field, grid); });
}

template Stepper make_heat_grid_sync(const Field<std::uint32_t>&, GridShape);
template Stepper make_heat_grid_sync(const Field<float>&, GridShape);
template Stepper make_heat_grid_sync(const Field<double>&, GridShape);

}  // namespace breakeven::gpu
