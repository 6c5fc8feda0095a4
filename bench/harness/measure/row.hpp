// A row is one variant on one case, run in one way. It is a line of the results.
#pragma once

#include "bench/harness/execute/execution.hpp"

namespace breakeven::harness {

// In bytes.
struct Footprint {
  double host = 0;
  double device = 0;
};

struct Row {
  Problem problem;
  std::string variant;  // as in the row's name
  Kind kind = Kind::kCpu;
  bool needs_gpu = false;
  // A declared variant's row has only that one. A row that the harness builds runs the fastest of these.
  std::vector<Configuration> candidates = {{}};
  bool built_around = false;
  std::function<ExecutionPtr(Dataset&, const Configuration&)> make;
  std::function<Footprint(const Problem&, const VariantSpec&)> footprint;
  Metrics labels;  // known before it runs

  bool has_result() const { return kind != Kind::kBound && kind != Kind::kMachine; }
  std::vector<AxisValue> problem_axes() const;
  std::vector<AxisValue> tuning_axes() const;
  std::string name() const;
  // With everything that is known before it runs.
  Record record() const;
};

}  // namespace breakeven::harness
