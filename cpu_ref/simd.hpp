// Code that is written once, on the compiler's vector types, and compiled for each instruction set.
#pragma once

#include <array>
#include <cstddef>
#include <cstring>
#include <utility>

#include "cpu_ref/vectors.hpp"

namespace breakeven::cpu {

template <class T, std::size_t Bytes>
struct VectorOf {
  using Type [[gnu::vector_size(Bytes)]] = T;
};

// Arithmetic on it works lane by lane, and a plain number stands for itself in every lane.
template <class T, std::size_t Bytes>
using Vector = typename VectorOf<T, Bytes>::Type;

template <class V>
constexpr std::size_t kLanes = sizeof(V) / sizeof(V{}[0]);

// `flatten` inlines everything that `work` calls, so that all of it is compiled for the target.
// clang's goes only one call deep, so CMakeLists.txt tells it to inline the rest.
#if defined(__x86_64__)
template <class Work>
[[gnu::target("avx512f,avx512vl,avx512dq,avx512bw"), gnu::flatten]] auto with_avx512(const Work& work) {
  return work.template operator()<64>();
}

template <class Work>
[[gnu::target("avx2"), gnu::flatten]] auto with_avx2(const Work& work) {
  return work.template operator()<32>();
}
#endif

template <class Work>
[[gnu::flatten]] auto with_baseline(const Work& work) {
  return work.template operator()<16>();
}

// Calls `work`, a lambda of the form []<std::size_t Bytes>() {...}, with the best width of vector.
// OpenMP moves a parallel region into a function with no target, so call this inside one, not around it.
template <class Work>
auto with_best_vectors(const Work& work) {
#if defined(__x86_64__)
  const std::size_t bytes = vector_bytes();
  if (bytes == 64) return with_avx512(work);
  if (bytes == 32) return with_avx2(work);
#endif
  return with_baseline(work);
}

// Neither of these needs an aligned address.
template <class V>
V load(const void* from) {
  V vector;
  std::memcpy(&vector, from, sizeof(V));
  return vector;
}

template <class V>
void store(void* to, V vector) {
  std::memcpy(to, &vector, sizeof(V));
}

// Lane i of the result is lane `Source{}(i)` of `a` and `b` laid end to end.
template <class V, class Source>
V shuffle(V a, V b, Source /*source*/) {
  return [&]<std::size_t... Lane>(std::index_sequence<Lane...>) {
    return __builtin_shufflevector(a, b, Source{}(Lane)...);
  }(std::make_index_sequence<kLanes<V>>{});
}

// a0 b0 a1 b1 ..., which fills two vectors.
template <class V>
std::array<V, 2> interleave(V a, V b) {
  return {shuffle(a, b, [](std::size_t i) { return i / 2 + i % 2 * kLanes<V>; }),
          shuffle(a, b, [](std::size_t i) { return (kLanes<V> + i) / 2 + i % 2 * kLanes<V>; })};
}

template <class Sum, class V>
Sum sum_of_lanes(V vector) {
  Sum sum = 0;
  for (std::size_t lane = 0; lane < kLanes<V>; ++lane) sum += vector[lane];
  return sum;
}

}  // namespace breakeven::cpu
