#pragma once

#include <breakeven/description.hpp>

#include <cmath>

namespace breakeven::workloads {

// A float scan of real data depends on the order of adding, so it is held against a long double scan. It may
// differ by a small share of the prefix sum of magnitudes, for as long as that is finite in T.
template <class T>
class ScanInspector {
 public:
  explicit ScanInspector(std::uint64_t n)
      : tolerance_(sizeof(T) == 4 ? 1e-3 : std::max(1e-9, static_cast<double>(n) * 0x1p-53)) {}

  // Takes the next piece, which starts at `first`. `out` is empty if another process checks it.
  Inspection add(std::uint64_t first, std::span<const T> in, std::span<const T> out) {
    for (std::size_t i = 0; i < in.size() && !found_.unchecked_from && !found_.wrong; ++i) {
      if (!(magnitudes_ <= std::numeric_limits<T>::max())) {
        found_.unchecked_from = first + i;
      } else if (!out.empty()) {
        examine(first + i, out[i]);
      }
      sum_ += in[i];
      magnitudes_ += std::abs(in[i]);
    }
    found_.largest_error = largest_error_;
    return found_;
  }

 private:
  void examine(std::uint64_t index, T result) {
    const long double error = std::abs(result - sum_);
    if (!(error <= tolerance_ * magnitudes_)) {
      found_ = {.wrong = true, .index = index, .expected = static_cast<double>(sum_)};
    } else if (error > largest_error_ * magnitudes_) {
      largest_error_ = static_cast<double>(error / magnitudes_);
    }
  }

  double tolerance_;
  long double sum_ = 0;
  long double magnitudes_ = 0;
  double largest_error_ = 0;
  Inspection found_;
};

}  // namespace breakeven::workloads
