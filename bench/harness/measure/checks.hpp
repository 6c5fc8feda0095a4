// The checked calls of a row. Each is a single call, whose outputs are spoilt before it and verified after
// it.
#pragma once

#include "bench/harness/execute/execution.hpp"
#include "bench/harness/platform/thread_state.hpp"

namespace breakeven::harness {

class Checks {
 public:
  // `may_retry` allows further calls that only find out why a result is wrong.
  Checks(Execution& execution, const Communicator& ranks, bool may_retry)
      : execution_(execution), ranks_(ranks), may_retry_(may_retry && ranks.place().size == 1) {}

  // The caller makes one call between these two. verify() throws WrongResult.
  void poison() const;
  void verify();

  // Makes a call itself, on so many threads. False if the result is wrong every time, as a sum's may be when
  // its order depends on the threads. Throws if it is wrong only now and then.
  bool is_right_on(int threads);
  // Makes at least so many calls, and more while they are quick.
  void check_more_calls(int least);

  // Throws if the calls did harm. Otherwise it says what was checked.
  Metrics finish(bool has_result) const;

 private:
  void call_once() const;
  void check_a_call();
  bool needs_zeros() const;
  std::byte next_poison() const;

  Execution& execution_;
  const Communicator& ranks_;
  bool may_retry_;
  ThreadState thread_state_;
  Metrics latest_;
  int count_ = 0;
};

}  // namespace breakeven::harness
