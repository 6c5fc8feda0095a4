// A short stencil, rearranged so that a step is nothing but arithmetic.
//
// The cells are dealt out a stretch to each lane. Twelve cells in vectors of three:
//
//     row 0:  0 4  8        A cell's neighbours are in the same lane of the rows above and below,
//     row 1:  1 5  9        so they are whole, aligned vectors. Above the first row and below the
//     row 2:  2 6 10        last go copies of the rows at the other end, moved over by one lane.
//     row 3:  3 7 11
//
// A pass takes the rows through a pipeline of several steps in registers, and so loads and stores each only
// once. Each stage of it lags one row behind the stage before, which lets the pass work in place.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>

#include "cpu_ref/formulas.hpp"
#include "cpu_ref/simd.hpp"
#include "cpu_ref/threads.hpp"

namespace breakeven::cpu {

constexpr int kStepsPerPass = 4;
constexpr std::size_t kWindowBytes = 64 << 10;

// A window has a square of rows at the widest vectors, and as many more as a pass has steps.
template <class T>
constexpr std::size_t kFewestWindowCells = (64 / sizeof(T) + kStepsPerPass) * (64 / sizeof(T));
template <class T>
constexpr std::size_t kMostWindowCells = kWindowBytes / sizeof(T);

// body(0), body(1) and so on, with no loop.
template <int Count, class Body>
void unrolled(const Body& body) {
  [&]<int... K>(std::integer_sequence<int, K...>) {
    (body(K), ...);
  }(std::make_integer_sequence<int, Count>{});
}

// A thread has one window of a kind at a time.
template <class T, std::size_t Bytes>
class Window {
 public:
  explicit Window(std::span<const T> cells)
      : height_(divide_up(cells.size(), kWidth)), last_cell_row_(cells.size() - 1 - (kWidth - 1) * height_) {
    for_each_square([&](std::size_t top) {
      Square square;
      for (std::size_t lane = 0; lane < kWidth; ++lane) square[lane] = read(cells, lane * height_ + top);
      square = transposed(square);
      for (std::size_t k = 0; k < kWidth; ++k) rows_[top + k] = square[k];
    });
  }

  void advance(std::uint64_t steps) {
    for (; steps >= kStepsPerPass; steps -= kStepsPerPass) pass<kStepsPerPass>();
    for (; steps > 0; --steps) pass<1>();
  }

  // Puts the cells of `wanted` in their places in `cells`, and touches no other.
  void save(std::span<T> cells, Range wanted) {
    for_each_square([&](std::size_t top) {
      Square square;
      for (std::size_t k = 0; k < kWidth; ++k) square[k] = rows_[top + k];
      square = transposed(square);
      for (std::size_t lane = 0; lane < kWidth; ++lane)
        write(cells, lane * height_ + top, square[lane], wanted);
    });
  }

 private:
  using Row = Vector<T, Bytes>;
  static constexpr std::size_t kWidth = kLanes<Row>;
  static constexpr std::size_t kMargin = 2 * kStepsPerPass;
  static constexpr int kRowsAtATime = 6;
  static constexpr int kNoStage = -1;
  using Square = std::array<Row, kWidth>;

  struct alignas(64) Storage {
    std::array<Row, kWindowBytes / Bytes + 2 * kMargin> rows;
  };

  // Each thread keeps its own on the heap, since OMP_STACKSIZE can leave it a stack smaller than this.
  static Storage& storage_of_thread() {
    thread_local const auto storage = std::make_unique_for_overwrite<Storage>();
    return *storage;
  }

  template <int Steps>
  void pass() {
    Row* const first = rows_;
    Row* const end = first + height_;
    Row* const last_cell = first + last_cell_row_;
    for (int k = 0; k < Steps; ++k) {
      first[-1 - k] = rotated<kWidth - 1>(end[-1 - k]);
      end[k] = rotated<1>(first[k]);
    }

    // A stage is told when its centre holds the first or last cell, whose outer neighbour is that cell
    // itself.
    std::array<Row, Steps> left{};
    std::array<Row, Steps> centre{};
    Row* next = first - Steps;
    const auto feed = [&](int stage_at_first_cell, int stage_at_last_cell) {
      Row right = *next;
#pragma GCC unroll 8
      for (int stage = 0; stage < Steps; ++stage) {
        if (stage == stage_at_first_cell) left[stage] = with_lane<0>(left[stage], centre[stage]);
        if (stage == stage_at_last_cell) right = with_lane<kWidth - 1>(right, centre[stage]);
        const Row stepped = next_cell<T>(left[stage], centre[stage], right);
        left[stage] = centre[stage];
        centre[stage] = right;
        right = stepped;
      }
      next[-Steps] = right;
      ++next;
    };

    unrolled<Steps + 1>([&](int) { feed(kNoStage, kNoStage); });
    unrolled<Steps>([&](int stage) { feed(stage, kNoStage); });
    // Written out several rows at a time, the pipeline moves by renaming registers, not by copying them.
    while (last_cell - next >= kRowsAtATime - 1)
      unrolled<kRowsAtATime>([&](int) { feed(kNoStage, kNoStage); });
    while (next <= last_cell) feed(kNoStage, kNoStage);
    unrolled<Steps>([&](int stage) { feed(kNoStage, stage); });
    while (next < end + Steps) feed(kNoStage, kNoStage);
  }

  template <std::size_t By>
  static Row rotated(Row row) {
    return shuffle(row, row, [](std::size_t i) { return (i + By) % kWidth; });
  }

  template <std::size_t Lane>
  static Row with_lane(Row row, Row donor) {
    return shuffle(row, donor, [](std::size_t i) { return i == Lane ? kWidth + i : i; });
  }

  // The last square overlaps the one before it, if the height is no multiple of the width.
  template <class Visit>
  void for_each_square(Visit visit) const {
    for (std::size_t top = 0; top < height_; top += kWidth) visit(std::min(top, height_ - kWidth));
  }

  // A perfect shuffle rotates the bits of (row, lane) by one place, so log2(width) of them swap the two.
  static Square transposed(Square square) {
#pragma GCC unroll 4
    for (std::size_t done = 1; done < kWidth; done *= 2) {
      Square shuffled;
#pragma GCC unroll 8
      for (std::size_t k = 0; k < kWidth / 2; ++k) {
        const auto pair = interleave(square[k], square[k + kWidth / 2]);
        shuffled[2 * k] = pair[0];
        shuffled[2 * k + 1] = pair[1];
      }
      square = shuffled;
    }
    return square;
  }

  // The last lane may run past the last cell. What it holds there reaches no cell.
  static Row read(std::span<const T> cells, std::size_t at) {
    if (at + kWidth <= cells.size()) return load<Row>(&cells[at]);
    std::array<T, kWidth> padded{};
    std::ranges::copy(cells.subspan(at), padded.begin());
    return load<Row>(padded.data());
  }

  static void write(std::span<T> cells, std::size_t at, Row row, Range wanted) {
    if (wanted.begin <= at && at + kWidth <= wanted.end) {
      store(&cells[at], row);
    } else {
      const std::size_t end = std::min(at + kWidth, wanted.end);
      for (std::size_t i = std::max(at, wanted.begin); i < end; ++i) cells[i] = row[i - at];
    }
  }

  Row* rows_ = &storage_of_thread().rows[kMargin];
  std::size_t height_;
  std::size_t last_cell_row_;
};

}  // namespace breakeven::cpu
