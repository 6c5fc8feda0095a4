#pragma once

#include <breakeven/harness.hpp>

#include <string>

#include "bench/harness/stopwatch.hpp"

namespace breakeven::harness {

// The time of one call.
struct Sample {
  double ns = 0;        // by the row's own clock
  double wall_ns = 0;   // by the host's
  double clock_hz = 0;  // the GPU's clock just afterwards, where the GPU did the timing
};

// What is known of a row beside its time.
struct Findings {
  Counters counters;
  std::vector<std::string> remarks;
};

// A row made ready to run, with all its memory. Sampling and checking see only this.
class Trial {
 public:
  virtual ~Trial() = default;

  // One call, to completion.
  virtual void call() = 0;

  // The mean of `calls` calls. A trial with a clock of its own is asked for one at a time.
  virtual Sample sample(int calls, bool /*may_gate*/) {
    const Stopwatch stopwatch;
    for (int i = 0; i < calls; ++i) call();
    const double ns = stopwatch.ns() / calls;
    return {ns, ns};
  }
  virtual bool has_own_clock() const { return false; }
  virtual bool happens_once() const { return false; }
  // How many OpenMP threads keep the GPU supplied.
  virtual int feeding_threads() const { return 1; }

  // One more call, timed in parts. It is kept apart because the extra clocks take time themselves.
  virtual Counters breakdown() { return {}; }
  virtual bool has_breakdown() const { return false; }
  // What the variant itself counts, in a call of its own.
  virtual Counters extra_counters() { return {}; }

  // Spoils the result, so that a call must write all of it.
  virtual void poison() {}
  // Checks the last call's result. Throws WrongResult.
  virtual Findings verify() { return {}; }
  // Saves the result that was verified.
  virtual void save(const std::string& /*location*/) {}
};

}  // namespace breakeven::harness
