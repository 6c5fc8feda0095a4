// One run, from its settings to each row's outcome. Both measure() and the command line drive one of these.
#pragma once

#include <breakeven/benchmark.hpp>

#include "bench/harness/measure/plan.hpp"
#include "bench/harness/measure/runner.hpp"

namespace breakeven::harness {

// What became of one repetition of a row.
struct Outcome {
  std::variant<Record, LeftOut> result;
  bool unusable = false;  // it failed for a fault in a description or a file, and not in a variant
  bool lost_gpu = false;

  const Record* record() const { return std::get_if<Record>(&result); }
  bool passed() const { return record() != nullptr && record()->error.empty(); }
};

class Session {
 public:
  // Throws UsageError, on every MPI rank alike. `results_file` is one more file that no other may replace.
  Session(const std::vector<Benchmark>& benchmarks, Settings settings, const Communicator& ranks,
          const std::string& results_file = "");

  const std::vector<Row>& rows() const { return plan_.rows; }
  // With the settings, the context and the rows that are known to be left out, but no records yet.
  Results start() const;
  // It gains the limits and the timer's tick as the rows run.
  Context context() const;
  // Throws UsageError, with the likeliest reason, unless there is a row to run.
  void require_rows() const;

  // A row that has failed or been left out must not be measured again.
  Outcome measure(std::size_t row, int repetition);

 private:
  Settings settings_;
  std::optional<InputFiles> files_;
  std::optional<Machine> machine_;
  Plan plan_;
  Destinations destinations_;
  std::optional<Runner> runner_;
  Context context_;
};

// Adds an outcome to a row's earlier repetitions. If it did not pass, they no longer count.
void add_outcome(const Outcome& outcome, std::vector<Record>& repetitions);

}  // namespace breakeven::harness
