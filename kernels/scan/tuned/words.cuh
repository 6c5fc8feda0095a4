// Shuffles and atomics move 32-bit words, so an element of the user's own type travels as several of those.
#pragma once

#include <cstdint>
#include <cstring>

#include "kernels/cuda/sums.cuh"

namespace breakeven::gpu::tuned_scan {

template <class T>
struct Words {
  static constexpr int kCount = (sizeof(T) + 3) / 4;
  std::uint32_t words[kCount] = {};

  __device__ static Words of(const T& value) {
    Words result;
    std::memcpy(result.words, &value, sizeof(T));
    return result;
  }

  __device__ T value() const {
    T result;
    std::memcpy(&result, words, sizeof(T));
    return result;
  }
};

// Returns the `value` that the given lane holds, counting modulo 32. The whole warp calls this.
template <class T>
__device__ T from_lane(const T& value, int lane) {
  auto parts = Words<T>::of(value);
  for (std::uint32_t& word : parts.words) word = __shfl_sync(kAllLanes, word, lane);
  return parts.value();
}

// Combines the values of all lanes up to and including this one, by a fixed tree. The whole warp calls this.
template <class T, class Operator>
__device__ T warp_inclusive_scan(T value, const Operator& combine) {
  for (int distance = 1; distance < kWarp; distance *= 2) {
    const T earlier = from_lane(value, lane_in_warp() - distance);
    if (lane_in_warp() >= distance) value = combine(earlier, value);
  }
  return value;
}

}  // namespace breakeven::gpu::tuned_scan
