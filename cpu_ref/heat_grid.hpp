// One view of both kinds of grid. A slice is a plane of a 3-D grid, or a single row of a 2-D one.
#pragma once

#include <algorithm>
#include <cstddef>
#include <type_traits>

#include "cpu_ref/heat.hpp"

namespace breakeven::cpu {

struct Grid {
  explicit Grid(GridShape shape)
      : flat(shape.size() == 2), slices(shape[0]), rows(flat ? 1 : shape[1]), columns(shape.back()) {}

  bool flat;  // it has two dimensions
  std::size_t slices;
  std::size_t rows;  // in a slice
  std::size_t columns;
};

// A row, and those beside it. In two dimensions, `north` and `south` are not read.
template <class T>
struct Rows {
  const T* before;  // in the slice before
  const T* north;
  const T* centre;
  const T* south;
  const T* after;
};

// row_at(slice, row) finds a row of the grid. At an edge, a row is its own neighbour.
template <class T, class RowAt>
Rows<T> rows_around(const Grid& grid, std::size_t slice, std::size_t row, RowAt row_at) {
  return {row_at(slice - (slice > 0), row), row_at(slice, row - (row > 0)), row_at(slice, row),
          row_at(slice, row + (row + 1 < grid.rows)), row_at(slice + (slice + 1 < grid.slices), row)};
}

// The same, for a grid that is stored whole.
template <class T>
Rows<T> rows_around(const Grid& grid, std::size_t slice, std::size_t row, const T* cells) {
  return rows_around<T>(grid, slice, row, [&](std::size_t k, std::size_t j) {
    return cells + (k * grid.rows + j) * grid.columns;
  });
}

// One step of a cell, or of a vector of cells. at(row) reads this column of a row.
template <bool kFlat, class T, class V, class At>
V next_heat(const Rows<T>& rows, V west, V east, At at) {
  V sum = at(rows.before);
  if constexpr (!kFlat) sum += at(rows.north);
  sum = ((sum + west) + at(rows.centre)) + east;
  if constexpr (!kFlat) sum += at(rows.south);
  sum += at(rows.after);
  if constexpr (std::is_floating_point_v<T>) sum *= T{1} / T{kFlat ? 5 : 7};
  return sum;
}

// For any cell of a row of `length`, even one at an end.
template <bool kFlat, class T>
T next_heat_at(const Rows<T>& rows, std::size_t i, std::size_t length) {
  return next_heat<kFlat>(rows, rows.centre[i - (i > 0)], rows.centre[i + (i + 1 < length)],
                          [i](const T* row) { return row[i]; });
}

}  // namespace breakeven::cpu
