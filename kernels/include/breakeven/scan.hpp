// Prefix sums of 32-bit and 64-bit numbers, on your device memory and your stream. Any C++20 compiler can
// read this header. For other types and other operators, see scan.cuh.
//
//   breakeven::Scan<int> scan(n);
//   scan.exclusive(in, out);  // {3, 1, 4} gives {0, 3, 4}
//   scan.inclusive(in, out);  // {3, 1, 4} gives {3, 4, 8}
#pragma once

#include <breakeven/gpu.hpp>

#include <cstdint>
#include <memory>
#include <span>
#include <type_traits>

namespace breakeven {

// Joins the scans of an array's pieces: one piece's `after` is the next one's `before`. Both are optional,
// point to device memory, and must differ.
template <class Total>
struct ScanCarry {
  const Total* before = nullptr;  // the scan starts from this, in place of its initial value
  Total* after = nullptr;         // receives that start combined with all of this piece
};

// A scan with your own operator is defined in scan.cuh.
template <class T, class Operator = void>
class Scan;

// The sum, starting from zero. Integers wrap, signed ones too. Floats give the same bits on every run.
//
// It owns a little scratch memory on the current device, so it serves one stream at a time.
template <class T>
class Scan<T> {
  static_assert(std::is_arithmetic_v<T> && (sizeof(T) == 4 || sizeof(T) == 8),
                "the ready-made sum is of 32-bit and 64-bit numbers; for other types, include "
                "<breakeven/scan.cuh> and give Scan an operator");

 public:
  // The sum of a long array of floats is kept in double precision.
  using Total = std::conditional_t<std::is_same_v<T, float>, double, T>;
  using Carry = ScanCarry<Total>;

  // Makes room for arrays of up to `max_size` elements. Throws Unavailable if the memory is not there.
  explicit Scan(std::uint64_t max_size);
  Scan(Scan&&) noexcept;
  Scan& operator=(Scan&&) noexcept;
  ~Scan();

  // Each of these queues a scan: it neither allocates nor waits. `out` may be `in`. They throw
  // std::invalid_argument if the lengths differ or pass `max_size`, if the arrays overlap in any other way,
  // or if the carries are one place.

  // out[i] is the sum of the elements before in[i].
  void exclusive(std::span<const T> in, std::span<T> out, Stream stream = nullptr, Carry carry = {});
  // out[i] is the sum of the elements up to and including in[i].
  void inclusive(std::span<const T> in, std::span<T> out, Stream stream = nullptr, Carry carry = {});
  // The same as exclusive().
  void operator()(std::span<const T> in, std::span<T> out, Stream stream = nullptr, Carry carry = {}) {
    exclusive(in, out, stream, carry);
  }

 private:
  struct Scratch;
  std::unique_ptr<Scratch> scratch_;
};

}  // namespace breakeven
