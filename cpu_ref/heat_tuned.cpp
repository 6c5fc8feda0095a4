// The grid tiled in time. A thread takes a tile and a halo around it through a round of many steps, so the
// grid crosses the memory bus once a round, and threads meet once a round.
//
// The thread walks through the tile's slices with every step of the round in flight, each a slice behind the
// one before. So it keeps only two slices for each step, in a ring that fits in its cache.
#include <algorithm>
#include <memory>

#include "cpu_ref/heat_row.hpp"
#include "cpu_ref/heat_tiling.hpp"
#include "cpu_ref/stencil_rounds.hpp"

namespace breakeven::cpu {
namespace {

constexpr std::size_t kLineBytes = 64;

// A thread needs enough work in all to pay for waking it.
constexpr std::size_t kUpdatedBytesWorthAThread = 256 << 10;

struct Tile {
  Range slices;
  Range rows;
  Range columns;
};

// `range` and a halo on either side, on an axis of `length`.
Range with_halo(Range range, std::size_t halo, std::size_t length) {
  return {range.begin - std::min(halo, range.begin), std::min(range.end + halo, length)};
}

// The slices between a round's first step and its last. A step writes each slice over the slice before it of
// the previous step. That one is needed no more, and has just been read, so it is in the nearest cache.
template <class T>
class Ring {
 public:
  Ring(std::size_t steps, Range rows, std::size_t columns)
      : places_(2 * steps),
        first_row_(rows.begin),
        // An odd number of lines keeps a column from falling into a few of the cache's sets.
        pitch_((divide_up(columns * sizeof(T), kLineBytes) | 1) * kLineBytes / sizeof(T)),
        slice_cells_(rows.size() * pitch_),
        storage_(std::make_unique_for_overwrite<T[]>(places_ * slice_cells_ + kLineBytes / sizeof(T))),
        cells_(storage_.get() + -reinterpret_cast<std::uintptr_t>(storage_.get()) % kLineBytes / sizeof(T)) {}

  // Returns a function that finds a row as it is after `step` steps, in `middle` or a slice next to it.
  auto rows_near(std::size_t middle, std::size_t step) const {
    const std::size_t before = (middle + places_ - step - 1) % places_;
    return [=, this](std::size_t slice, std::size_t row) {
      const std::size_t place = before + (slice + 1 - middle);
      return cells_ + (place < places_ ? place : place - places_) * slice_cells_ +
             (row - first_row_) * pitch_;
    };
  }

 private:
  std::size_t places_;
  std::size_t first_row_;
  std::size_t pitch_;
  std::size_t slice_cells_;
  std::unique_ptr<T[]> storage_;
  T* cells_;
};

// Each step needs a halo of slices and rows that is one thinner than the last. The halo of columns keeps its
// width, and so its alignment. Its ends are taken for the grid's edges, which spoils a column a step.
template <class T>
void advance_tile(const Grid& grid, const T* from, T* to, const Tile& tile, std::size_t steps,
                  Stores stores) {
  const Range columns = with_halo(tile.columns, divide_up(steps, kGrain) * kGrain, grid.columns);
  const Range own_columns{tile.columns.begin - columns.begin, tile.columns.end - columns.begin};
  const Ring<T> ring(steps, with_halo(tile.rows, steps, grid.rows), columns.size());
  const auto in_grid = [&](std::size_t slice, std::size_t row) {
    return (slice * grid.rows + row) * grid.columns + columns.begin;
  };
  const auto source = [&](std::size_t slice, std::size_t row) { return from + in_grid(slice, row); };

  with_best_rows(grid, [&]<bool kFlat, std::size_t Bytes>() {
    const std::size_t first = with_halo(tile.slices, steps - 1, grid.slices).begin;
    for (std::size_t front = first; front < tile.slices.end + steps - 1; ++front) {
      for (std::size_t step = 0; step < std::min(steps, front + 1); ++step) {
        const std::size_t slice = front - step;
        const std::size_t halo = steps - 1 - step;
        const Range slices = with_halo(tile.slices, halo, grid.slices);
        if (slice < slices.begin || slice >= slices.end) continue;
        const auto previous = ring.rows_near(slice, step);
        const Range rows = with_halo(tile.rows, halo, grid.rows);
        for (std::size_t row = rows.begin; row < rows.end; ++row) {
          const bool last = halo == 0;
          step_row<kFlat, Bytes>(step == 0 ? rows_around<T>(grid, slice, row, source)
                                           : rows_around<T>(grid, slice, row, previous),
                                 columns.size(), last ? own_columns : Range{0, columns.size()},
                                 last ? to + in_grid(slice, row) : previous(slice - 1, row),
                                 last ? stores : Stores::kCached);
        }
      }
    }
  });
  if (stores == Stores::kStreaming) finish_streaming();
}

}  // namespace

template <class T>
void heat_tiled(const Field<T>& field, GridShape shape, const Tiling& tiling, int threads) {
  if (copy_if_idle(field)) return;
  const Grid grid(shape);
  const Stores stores = stores_for(2 * field.in.size_bytes());
  const Rounds<T> rounds{field, divide_up(field.steps, tiling.depth)};
  in_rounds(rounds.count, tiling.tiles(), threads_up_to(tiling.tiles(), threads),
            [&](std::uint64_t round, std::size_t index) {
              const Tile tile{
                  share_of(grid.slices, index / tiling.column_parts / tiling.row_parts, tiling.slice_parts),
                  share_of(grid.rows, index / tiling.column_parts % tiling.row_parts, tiling.row_parts),
                  part_of(grid.columns, index % tiling.column_parts, tiling.column_parts)};
              advance_tile(grid, rounds.source(round).data(), rounds.target(round).data(), tile,
                           share_of(field.steps, round, rounds.count).size(), stores);
            });
}

template <class T>
void heat_tuned(const Field<T>& field, GridShape shape, int threads) {
  if (copy_if_idle(field)) return;
  const int team =
      threads_up_to(field.in.size_bytes() / divide_up(kUpdatedBytesWorthAThread, field.steps), threads);
  const Tiling tiling = best_tiling(Grid(shape), sizeof(T), field.steps, team);
  tiling.depth == 1 ? heat_omp(field, shape, team) : heat_tiled(field, shape, tiling, team);
}

template void heat_tiled(const Field<std::uint32_t>&, GridShape, const Tiling&, int);
template void heat_tiled(const Field<float>&, GridShape, const Tiling&, int);
template void heat_tiled(const Field<double>&, GridShape, const Tiling&, int);
template void heat_tuned(const Field<std::uint32_t>&, GridShape, int);
template void heat_tuned(const Field<float>&, GridShape, int);
template void heat_tuned(const Field<double>&, GridShape, int);

}  // namespace breakeven::cpu
