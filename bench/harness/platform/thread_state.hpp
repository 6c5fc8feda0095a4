#pragma once

#include <cfenv>

namespace breakeven::harness {

// Remembers the floating-point mode and OpenMP's default number of threads, and puts them back at its end.
class ThreadState {
 public:
  ThreadState();
  ThreadState(const ThreadState&) = delete;
  ~ThreadState();

  // Throws WrongResult if this thread, or one of `threads` OpenMP threads, now computes in another mode.
  void require_same_mode(int threads) const;

 private:
  std::fenv_t environment_{};
  int mode_;
  int default_threads_;
};

}  // namespace breakeven::harness
