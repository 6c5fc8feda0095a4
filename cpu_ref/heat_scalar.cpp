// The plain loops, against which the other ways are checked. This file is compiled with the vectoriser off.
#include "cpu_ref/heat_grid.hpp"
#include "cpu_ref/stencil_rounds.hpp"

namespace breakeven::cpu {
namespace {

template <bool kFlat, class T>
void step_grid(const Grid& grid, const T* from, T* to) {
  const std::size_t last = grid.columns - 1;
  for (std::size_t slice = 0; slice < grid.slices; ++slice) {
    for (std::size_t row = 0; row < grid.rows; ++row, to += grid.columns) {
      const Rows<T> rows = rows_around(grid, slice, row, from);
      to[0] = next_heat_at<kFlat>(rows, 0, grid.columns);
      for (std::size_t i = 1; i < last; ++i) {
        to[i] = next_heat<kFlat>(rows, rows.centre[i - 1], rows.centre[i + 1],
                                 [i](const T* at) { return at[i]; });
      }
      to[last] = next_heat_at<kFlat>(rows, last, grid.columns);
    }
  }
}

}  // namespace

template <class T>
void heat_scalar(const Field<T>& field, GridShape shape) {
  if (copy_if_idle(field)) return;
  const Grid grid(shape);
  const Rounds<T> steps{field, field.steps};
  const auto take_step = grid.flat ? step_grid<true, T> : step_grid<false, T>;
  for (std::uint64_t step = 0; step < steps.count; ++step) {
    take_step(grid, steps.source(step).data(), steps.target(step).data());
  }
}

template void heat_scalar(const Field<std::uint32_t>&, GridShape);
template void heat_scalar(const Field<float>&, GridShape);
template void heat_scalar(const Field<double>&, GridShape);

}  // namespace breakeven::cpu
