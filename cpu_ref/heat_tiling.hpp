// How heat_tuned() cuts a grid into tiles, and its steps into rounds.
#pragma once

#include <cstddef>

#include "cpu_ref/heat_grid.hpp"

namespace breakeven::cpu {

struct Tiling {
  std::size_t depth = 1;  // the steps in a round
  std::size_t slice_parts = 1;
  std::size_t row_parts = 1;
  std::size_t column_parts = 1;

  std::size_t tiles() const { return slice_parts * row_parts * column_parts; }
};

// The tiling that a rough model of the time finds best. A depth of 1 means that tiling in time does not pay.
Tiling best_tiling(const Grid& grid, std::size_t cell_bytes, std::uint64_t steps, int threads);

// Any tiling gives the same result.
template <class T>
void heat_tiled(const Field<T>& field, GridShape shape, const Tiling& tiling, int threads);

}  // namespace breakeven::cpu
