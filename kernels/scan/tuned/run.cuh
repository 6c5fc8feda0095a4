// A thread's part of a tile: a run of neighbouring elements, which it scans one after another in registers.
// A warp then needs only one scan by shuffles, that of its runs' sums.
#pragma once

#include <cstddef>
#include <cstdint>

namespace breakeven::gpu::tuned_scan {

enum class Form { kExclusive, kInclusive };

template <class T, int Length>
class Run {
 public:
  // Only the first `count` elements are inside the array, and the operator is never shown the others. A run
  // that has none sums to `filler`.
  template <class Operator>
  __device__ Run(const T* elements, int count, const T& filler, const Operator& combine) {
    if (suits_wide(elements)) {
      read_from(reinterpret_cast<const Wide*>(elements));
    } else {
      read_from(reinterpret_cast<const Narrow*>(elements));
    }
    if (count <= 0) sums_[0] = filler;
#pragma unroll
    for (int i = 1; i < Length; ++i) sums_[i] = i < count ? combine(sums_[i - 1], sums_[i]) : sums_[i - 1];
  }

  __device__ T sum() const { return sums_[Length - 1]; }

  // Writes the run's results, given the sum of all that comes before it.
  template <class Operator>
  __device__ void write(T* results, Form form, const T& before, const Operator& combine) const {
    if (suits_wide(results)) {
      write_to(reinterpret_cast<Wide*>(results), form, before, combine);
    } else {
      write_to(reinterpret_cast<Narrow*>(results), form, before, combine);
    }
  }

 private:
  // A struct of four floats is aligned to 4 bytes, so the compiler moves it a float at a time, and lanes then
  // collide in the banks of shared memory. Where its address allows, it is moved as a more aligned type.
  static constexpr std::size_t kWideBytes = sizeof(T) % 16 == 0 && alignof(T) < 16 ? 16 : alignof(T);
  struct alignas(kWideBytes) Wide {
    T value;
  };
  struct Narrow {
    T value;
  };

  __device__ static bool suits_wide(const T* address) {
    return kWideBytes > alignof(T) && reinterpret_cast<std::uintptr_t>(address) % kWideBytes == 0;
  }

  template <class Cell>
  __device__ void read_from(const Cell* cells) {
#pragma unroll
    for (int i = 0; i < Length; ++i) sums_[i] = Cell(cells[i]).value;
  }

  // The exclusive form is the inclusive one, moved one place along.
  template <class Cell, class Operator>
  __device__ void write_to(Cell* cells, Form form, const T& before, const Operator& combine) const {
    if (form == Form::kExclusive) *cells++ = Cell{before};
#pragma unroll
    for (int i = 0; i < Length; ++i) {
      if (i < Length - 1 || form == Form::kInclusive)
        cells[i] = Cell{static_cast<T>(combine(before, sums_[i]))};
    }
  }

  T sums_[Length];  // inclusive, from the run's first element
};

}  // namespace breakeven::gpu::tuned_scan
