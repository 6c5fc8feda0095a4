#pragma once

#include "bench/harness/data/dataset.hpp"
#include "bench/harness/platform/stopwatch.hpp"

namespace breakeven::harness {

// The time of one call.
struct Sample {
  double ns = 0;        // by the row's own clock
  double wall_ns = 0;   // by the host's
  double clock_hz = 0;  // the GPU's clock just afterwards, where the GPU did the timing
};

// A row made ready to run on one input, with all its memory. Sampling and checking see only this.
class Execution {
 public:
  virtual ~Execution() = default;

  // Comes before every call or sample, outside the clock.
  virtual void get_ready() {}
  // One call, to completion.
  virtual void call() = 0;
  virtual Sample sample(bool /*may_gate*/) {
    const Stopwatch stopwatch;
    call();
    const double ns = stopwatch.ns();
    return {ns, ns};
  }
  virtual void use_threads(int /*count*/) {}

  // Learns how the variant must be timed, from calls that are not samples.
  virtual void probe(bool /*gpu_busy*/) {}
  // One more call, timed in parts. It is kept apart because the extra clocks take time themselves.
  virtual Counters breakdown() { return {}; }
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

  struct Traits {
    bool restores = false;   // get_ready() must come between any two calls
    bool own_clock = false;  // sample() must time every call
    bool has_breakdown = false;
    bool happens_once = false;
    double tick_ns = 0;  // the step of its own clock, where that is worth knowing
    int threads = 1;     // OpenMP's, that do the work or keep the GPU supplied
  } traits;
};

using ExecutionPtr = std::shared_ptr<Execution>;

// An execution whose result ends up in a dataset's outputs.
class DatasetExecution : public Execution {
 public:
  explicit DatasetExecution(Dataset& data) : data_(data) {
    traits.restores = !data.problem().arrays(is_restored).empty();
  }

  void get_ready() override {
    if (traits.restores) data_.reset();
  }
  void poison(std::byte value) override { data_.poison(value); }
  void inspect() override { data_.inspect(); }
  Metrics verify() override { return data_.verify(); }
  void save(const Destinations& destinations) override { data_.save(destinations); }

 protected:
  Dataset& data() const { return data_; }

 private:
  Dataset& data_;
};

}  // namespace breakeven::harness
