// How bricks trade the cells of their faces: as letters, through global memory. A letter is one word of each
// of three cells and the number of the step, stored and loaded as one atomic value, so it needs no fence. The
// letters with all the words of those cells are a parcel.
#pragma once

#include <cstdint>
#include <cstring>

#include "kernels/heat/tuned/shapes.hpp"

namespace breakeven::gpu::tuned_heat {

struct alignas(16) Letter {
  unsigned words[kParcelCells];
  unsigned step;
};

// These are cuda::atomic_ref's relaxed store and load, which CUDA 13.0 does not yet have for 16 bytes.
__device__ __forceinline__ void post(Letter* to, const Letter& letter) {
  std::uint64_t halves[2];
  std::memcpy(halves, &letter, sizeof(letter));
  asm volatile("{ .reg .b128 whole; mov.b128 whole, {%1, %2}; st.relaxed.gpu.global.b128 [%0], whole; }"
               :
               : "l"(__cvta_generic_to_global(to)), "l"(halves[0]), "l"(halves[1])
               : "memory");
}

__device__ __forceinline__ Letter collect(const Letter* from) {
  std::uint64_t halves[2];
  asm volatile("{ .reg .b128 whole; ld.relaxed.gpu.global.b128 whole, [%2]; mov.b128 {%0, %1}, whole; }"
               : "=l"(halves[0]), "=l"(halves[1])
               : "l"(__cvta_generic_to_global(from))
               : "memory");
  Letter letter;
  std::memcpy(&letter, halves, sizeof(letter));
  return letter;
}

// In the mail, a parcel's letters lie `stride` apart, so that those of a warp lie together.
template <class T>
struct Parcel {
  static constexpr int kLetters = sizeof(T) / 4;

  Letter letters[kLetters];

  __device__ __forceinline__ void put(int i, T cell) {
    unsigned words[kLetters];
    std::memcpy(words, &cell, sizeof(T));
#pragma unroll
    for (int w = 0; w < kLetters; ++w) letters[w].words[i] = words[w];
  }

  __device__ __forceinline__ T cell(int i) const {
    unsigned words[kLetters];
#pragma unroll
    for (int w = 0; w < kLetters; ++w) words[w] = letters[w].words[i];
    T cell;
    std::memcpy(&cell, words, sizeof(T));
    return cell;
  }

  __device__ __forceinline__ void send(Letter* to, int stride, unsigned step) {
#pragma unroll
    for (int w = 0; w < kLetters; ++w) {
      letters[w].step = step;
      post(to + w * stride, letters[w]);
    }
  }

  __device__ __forceinline__ void fetch(const Letter* from, int stride) {
#pragma unroll
    for (int w = 0; w < kLetters; ++w) letters[w] = collect(from + w * stride);
  }

  __device__ __forceinline__ bool is_of(unsigned step) const {
    bool all = true;
#pragma unroll
    for (const Letter& letter : letters) all &= letter.step == step;
    return all;
  }
};

}  // namespace breakeven::gpu::tuned_heat
