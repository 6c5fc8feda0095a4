// One step of one row of a grid, in vectors.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "cpu_ref/heat_grid.hpp"
#include "cpu_ref/memory.hpp"
#include "cpu_ref/simd.hpp"
#include "cpu_ref/threads.hpp"

namespace breakeven::cpu {

// Writes the cells `wanted` of a row of `length`. `to` may be rows.before, unless that is also rows.centre.
template <bool kFlat, std::size_t Bytes, class T>
void step_row(const Rows<T> rows, std::size_t length, Range wanted, T* to, Stores stores) {
  using V = Vector<T, Bytes>;
  constexpr std::size_t kCells = kLanes<V>;
  if (wanted.size() <= kCells) {
    if constexpr (Bytes > 16) return step_row<kFlat, Bytes / 2>(rows, length, wanted, to, Stores::kCached);
    for (std::size_t i = wanted.begin; i < wanted.end; ++i) to[i] = next_heat_at<kFlat>(rows, i, length);
    return;
  }

  const auto centre = [&](std::size_t i) { return load<V>(rows.centre + i); };
  const auto next = [&](std::size_t i, V west, V east) {
    return next_heat<kFlat>(rows, west, east, [i](const T* row) { return load<V>(row + i); });
  };
  const auto past_alignment = [&](std::size_t i) { return reinterpret_cast<std::uintptr_t>(to + i) % Bytes; };
  const auto stream = [&](std::size_t i, V cells) {
    stream_words(to + i, Vector<std::uint64_t, Bytes>(cells));
  };

  // The first and last vectors overlap their neighbours, which keeps those between them aligned. They are
  // worked out first, while all of rows.before is still there.
  const std::size_t first = wanted.begin;
  const std::size_t last = wanted.end - kCells;
  const auto to_west = [](std::size_t lane) { return lane - (lane > 0); };
  const auto to_east = [](std::size_t lane) { return lane + (lane + 1 < kCells); };
  const V head =
      next(first, first > 0 ? centre(first - 1) : shuffle(centre(0), V{}, to_west), centre(first + 1));
  const V tail = next(last, centre(last - 1),
                      wanted.end < length ? centre(last + 1) : shuffle(centre(last), V{}, to_east));

  // Each vector is stored after the next is loaded. The grids often start alike within a page, and a
  // processor would then take the load to the west for one that depends on the store, and hold it back.
  const auto fill = [&](auto put) {
    std::size_t i = first + kCells - past_alignment(first) / sizeof(T);
    if (i >= last) return;
    V waiting = next(i, centre(i - 1), centre(i + 1));
#pragma GCC unroll 2
    for (i += kCells; i < last; i += kCells)
      put(i - kCells, std::exchange(waiting, next(i, centre(i - 1), centre(i + 1))));
    put(i - kCells, waiting);
  };
  stores == Stores::kStreaming ? fill(stream) : fill([&](std::size_t i, V cells) { store(to + i, cells); });
  const auto put_end = [&](std::size_t i, V cells) {
    stores == Stores::kStreaming&& past_alignment(i) == 0 ? stream(i, cells) : store(to + i, cells);
  };
  put_end(first, head);
  put_end(last, tail);
}

// Calls work<kFlat, Bytes>() for this grid and the best vectors.
template <class Work>
void with_best_rows(const Grid& grid, const Work& work) {
  with_best_vectors([&]<std::size_t Bytes>() {
    grid.flat ? work.template operator()<true, Bytes>() : work.template operator()<false, Bytes>();
  });
}

// One of `parts` parts of `n` rows or slices, whose sizes differ by one at most.
inline Range share_of(std::size_t n, std::size_t part, std::size_t parts) {
  const auto start = [&](std::size_t p) { return n / parts * p + std::min(p, n % parts); };
  return {start(part), start(part + 1)};
}

}  // namespace breakeven::cpu
