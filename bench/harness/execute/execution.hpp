#pragma once

#include <climits>

#include "bench/harness/data/dataset.hpp"
#include "bench/harness/platform/stopwatch.hpp"

namespace breakeven::harness {

// The time of one call.
struct Sample {
  double ns = 0;        // by the row's own clock
  double wall_ns = 0;   // by the host's
  double clock_hz = 0;  // the GPU's clock just afterwards, where the GPU did the timing
};

// A row made ready to run, with all its memory. Sampling and checking see only this.
class Execution {
 public:
  virtual ~Execution() = default;

  // Comes before every call or sample, outside the clock, and restores what that many calls will change.
  virtual void get_ready(int /*calls*/) {}
  // One call, to completion.
  virtual void call() = 0;
  // The mean of `calls` calls, which is at most most_calls().
  virtual Sample sample(int calls, bool /*may_gate*/) {
    const Stopwatch stopwatch;
    for (int i = 0; i < calls; ++i) call();
    const double ns = stopwatch.ns() / calls;
    return {ns, ns};
  }
  virtual int most_calls() const { return INT_MAX; }
  // An execution with a clock of its own is asked for one call at a time.
  virtual bool has_own_clock() const { return false; }
  virtual bool happens_once() const { return false; }
  // The step of the row's own clock, where that is worth knowing.
  virtual double tick_ns() const { return 0; }

  // The OpenMP threads that do the work, or keep the GPU supplied. Only a CPU variant's can be changed.
  virtual int threads() const { return 1; }
  virtual void use_threads(int /*count*/) {}

  // Learns how the variant must be timed, from calls that are not samples.
  virtual void probe() {}
  // One more call, timed in parts. It is kept apart because the extra clocks take time themselves.
  virtual Counters breakdown() { return {}; }
  virtual bool has_breakdown() const { return false; }
  // What the variant itself counts, perhaps in a call of its own.
  virtual Counters extra_counters() { return {}; }

  // Spoils the outputs, so that the next call must write all of them.
  virtual void poison(std::byte /*value*/) {}
  // Throws if the calls so far did harm: to an input, outside an array, or as the variant itself reports.
  virtual void inspect() {}
  // Checks the last call's result. Throws WrongResult.
  virtual Metrics verify() { return {}; }
  // Saves the result that was verified.
  virtual void save(const Destinations& /*destinations*/) {}
};

using ExecutionPtr = std::unique_ptr<Execution>;

// An execution whose result ends up in a dataset's outputs.
class DatasetExecution : public Execution {
 public:
  explicit DatasetExecution(Dataset& data)
      : data_(data), restores_(!data.problem().arrays(is_restored).empty()) {}

  void get_ready(int) override {
    if (restores_) data_.reset();
  }
  int most_calls() const override { return restores_ ? 1 : INT_MAX; }
  void poison(std::byte value) override { data_.poison(value); }
  void inspect() override { data_.inspect(); }
  Metrics verify() override { return data_.verify(); }
  void save(const Destinations& destinations) override { data_.save(destinations); }

 protected:
  Dataset& data() const { return data_; }

 private:
  Dataset& data_;
  bool restores_;
};

}  // namespace breakeven::harness
