#pragma once

#include <chrono>

namespace breakeven::harness {

// The host's steady clock, since construction.
class Stopwatch {
 public:
  double ns() const { return std::chrono::duration<double, std::nano>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

}  // namespace breakeven::harness
