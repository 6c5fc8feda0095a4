// The textbook way: every step sweeps the whole grid in vectors, and threads meet at a barrier after it.
#include "cpu_ref/heat.hpp"

#include "cpu_ref/heat_row.hpp"
#include "cpu_ref/stencil_rounds.hpp"

namespace breakeven::cpu {
namespace {

// Large planes are swept in bands of about this size, so that a row is still in the cache for the next plane.
constexpr std::size_t kBandBytes = 64 << 10;

template <class T>
void step_box(const Grid& grid, const T* from, T* to, Range slices, Range rows, Range columns,
              Stores stores) {
  const std::size_t band_rows = divide_up(kBandBytes, columns.size() * sizeof(T));
  with_best_rows(grid, [&]<bool kFlat, std::size_t Bytes>() {
    for (std::size_t band = rows.begin; band < rows.end; band += band_rows) {
      for (std::size_t slice = slices.begin; slice < slices.end; ++slice) {
        for (std::size_t row = band; row < std::min(band + band_rows, rows.end); ++row) {
          step_row<kFlat, Bytes>(rows_around(grid, slice, row, from), grid.columns, columns,
                                 to + (slice * grid.rows + row) * grid.columns, stores);
        }
      }
    }
  });
  if (stores == Stores::kStreaming) finish_streaming();
}

}  // namespace

template <class T>
void heat_simd(const Field<T>& field, GridShape shape) {
  heat_omp(field, shape, 1);
}

template <class T>
void heat_omp(const Field<T>& field, GridShape shape, int threads) {
  if (copy_if_idle(field)) return;
  const Grid grid(shape);
  const Rounds<T> steps{field, field.steps};
  const Stores stores = stores_for(2 * field.in.size_bytes());

  // Threads share out the slices. If those are too few, they share out a longer axis.
  const std::size_t grains = grid.columns / kGrain;
  const std::size_t team = threads_up_to(std::max({grid.slices, grid.rows, grains}), threads);
  const std::size_t enough = std::min(4 * team, std::max({grid.slices, grid.rows, grains}));
  const bool by_slices = grid.slices >= enough;
  const bool by_rows = !by_slices && grid.rows >= enough;
  in_rounds(steps.count, team, team, [&](std::uint64_t step, std::size_t part) {
    step_box(grid, steps.source(step).data(), steps.target(step).data(),
             by_slices ? share_of(grid.slices, part, team) : Range{0, grid.slices},
             by_rows ? share_of(grid.rows, part, team) : Range{0, grid.rows},
             by_slices || by_rows ? Range{0, grid.columns} : part_of(grid.columns, part, team), stores);
  });
}

template void heat_simd(const Field<std::uint32_t>&, GridShape);
template void heat_simd(const Field<float>&, GridShape);
template void heat_simd(const Field<double>&, GridShape);
template void heat_omp(const Field<std::uint32_t>&, GridShape, int);
template void heat_omp(const Field<float>&, GridShape, int);
template void heat_omp(const Field<double>&, GridShape, int);

}  // namespace breakeven::cpu
