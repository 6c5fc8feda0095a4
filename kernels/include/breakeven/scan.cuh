// A scan with your own operator, on your device memory and your stream. Compile it with nvcc.
//
//   struct Max {
//     __device__ float operator()(float earlier, float later) const { return fmaxf(earlier, later); }
//   };
//   breakeven::Scan<float, Max> highest(n, -INFINITY);
//   highest.inclusive(in, out);  // {3, 1, 4} gives {3, 3, 4}
#pragma once

#include <breakeven/scan.hpp>

#include <cstdint>
#include <span>
#include <type_traits>

#include "kernels/scan/tuned/runner.cuh"

namespace breakeven {

// `Operator` has a `__device__ T operator()(T earlier, T later) const` without side effects. It must be
// associative, but need not be commutative. Its calls are grouped in the same way on every run, so an
// operator that rounds gives the same bits each time.
//
// It owns a little scratch memory on the current device, so it serves one stream at a time.
template <class T, class Operator>
class Scan {
  static_assert(std::is_trivially_copyable_v<T> && std::is_default_constructible_v<T> && sizeof(T) <= 64,
                "an element is a number or a plain struct of up to 64 bytes");

 public:
  using Total = T;
  using Carry = ScanCarry<T>;

  // Makes room for arrays of up to `max_size` elements. Throws Unavailable if the memory is not there.
  // Every scan starts from `initial`, as if that stood before in[0]. It is usually the operator's identity,
  // but any value will do.
  Scan(std::uint64_t max_size, const T& initial, const Operator& combine = {})
      : runner_(max_size, initial, combine) {}

  // Each of these queues a scan: it neither allocates nor waits. `out` may be `in`. They throw
  // std::invalid_argument if the lengths differ or pass `max_size`, if the arrays overlap in any other way,
  // or if the carries are one place.

  // out[i] combines the initial value and the elements before in[i].
  void exclusive(std::span<const T> in, std::span<T> out, Stream stream = nullptr, Carry carry = {}) {
    runner_.run(gpu::tuned_scan::Form::kExclusive, in, out, stream, carry);
  }

  // out[i] combines the initial value and the elements up to and including in[i].
  void inclusive(std::span<const T> in, std::span<T> out, Stream stream = nullptr, Carry carry = {}) {
    runner_.run(gpu::tuned_scan::Form::kInclusive, in, out, stream, carry);
  }

 private:
  gpu::tuned_scan::Runner<T, Operator> runner_;
};

}  // namespace breakeven
