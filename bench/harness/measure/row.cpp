#include "bench/harness/measure/row.hpp"

#include <fmt/format.h>

#include "bench/harness/model/numbers.hpp"

namespace breakeven::harness {

std::vector<AxisValue> Row::problem_axes() const {
  std::vector<AxisValue> axes = {problem["n"]};
  if (problem.iterated()) axes.push_back(problem["steps"]);
  axes.insert(axes.end(), problem.axes.begin(), problem.axes.end());
  return axes;
}

std::vector<AxisValue> Row::tuning_axes() const {
  return built_around ? std::vector<AxisValue>{} : candidates.front().tuning;
}

std::string Row::name() const {
  return fmt::format("{}/{}/{}{}{}/manual_time", problem.description->name, variant,
                     type_name(type_in_names(*problem.description)), axes_text(problem_axes()),
                     axes_text(tuning_axes()));
}

Record Row::record() const {
  Record record{.name = name(),
                .workload = problem.description->name,
                .variant = variant,
                .type = type_name(type_in_names(*problem.description)),
                .kind = kind,
                .on_gpu = needs_gpu,
                .problem_axes = problem_axes(),
                .tuning_axes = tuning_axes(),
                .threaded = kind == Kind::kCpu && candidates.front().variant->threaded,
                .counters = {{"verified", 0}}};
  for (const std::size_t index : problem.arrays(&ArraySpec::resident))
    record.resident.push_back(problem.array(index).name);
  return record;
}

}  // namespace breakeven::harness
