// The few instructions that the compiler's vector types cannot express: a portable form of each, and
// overloads for x86 and Arm. Vectors go by reference: how they go by value depends on the instruction set.
#pragma once

#include <cstdint>

#include "cpu_ref/simd.hpp"

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

namespace breakeven::cpu {

// In each 64-bit lane, the whole product of the two low halves.
template <class Wide>
void multiply_low_halves(Wide& value, const Wide& factor) {
  value = (value & 0xFFFF'FFFF) * (factor & 0xFFFF'FFFF);
}

// A store that goes past the cache, and so does not first read the line that it overwrites. `to` is
// aligned to the vector, and finish_streaming() must follow before another thread reads it.
template <class V>
void stream_words(void* to, const V& words) {
  store(to, words);
}

template <std::size_t Bytes>
using Words = Vector<std::uint64_t, Bytes>;

#if defined(__aarch64__)

// NEON cannot multiply 64-bit lanes, so the portable form would leave the vector unit.
inline void multiply_low_halves(Words<16>& value, const Words<16>& factor) {
  value = Words<16>(vmull_u32(vmovn_u64(uint64x2_t(value)), vmovn_u64(uint64x2_t(factor))));
}

#endif

#if defined(__x86_64__)

inline void multiply_low_halves(Words<16>& value, const Words<16>& factor) {
  value = Words<16>(_mm_mul_epu32(__m128i(value), __m128i(factor)));
}

[[gnu::target("avx2")]] inline void multiply_low_halves(Words<32>& value, const Words<32>& factor) {
  value = Words<32>(_mm256_mul_epu32(__m256i(value), __m256i(factor)));
}

[[gnu::target("avx512f")]] inline void multiply_low_halves(Words<64>& value, const Words<64>& factor) {
  // Every lane of the mask is set: the unmasked form draws a false warning from g++ 12.
  value = Words<64>(_mm512_maskz_mul_epu32(0xFF, __m512i(value), __m512i(factor)));
}

inline void stream_words(void* to, const Words<8>& words) {
  _mm_stream_si64(static_cast<long long*>(to), static_cast<long long>(words[0]));
}

inline void stream_words(void* to, const Words<16>& words) {
  _mm_stream_si128(static_cast<__m128i*>(to), __m128i(words));
}

[[gnu::target("avx2")]] inline void stream_words(void* to, const Words<32>& words) {
  _mm256_stream_si256(static_cast<__m256i*>(to), __m256i(words));
}

[[gnu::target("avx512f")]] inline void stream_words(void* to, const Words<64>& words) {
  _mm512_stream_si512(static_cast<__m512i*>(to), __m512i(words));
}

inline void finish_streaming() { _mm_sfence(); }

// One turn of a spin loop, which leaves the core to its other hardware thread.
inline void relax() { _mm_pause(); }

#else

inline void finish_streaming() {}
inline void relax() {}

#endif

}  // namespace breakeven::cpu
