#include "bench/harness/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <regex>

#include "bench/harness/errors.hpp"
#include "bench/harness/machine_rows.hpp"
#include "bench/harness/quantities.hpp"
#include "bench/harness/workload_rows.hpp"

namespace breakeven::harness {
namespace {

// As in Google Benchmark: "all" or nothing selects every row, and a leading - turns the rest round.
class Filter {
 public:
  explicit Filter(const std::string& text) : negative_(text.starts_with('-')) {
    const std::string pattern = text.empty() || text == "all" ? "." : text.substr(negative_ ? 1 : 0);
    try {
      pattern_.assign(pattern, std::regex::extended);
    } catch (const std::regex_error& error) {
      const char* cause = pattern.starts_with('*') ? "any text is .* there, not *" : error.what();
      throw UsageError(fmt::format("--benchmark_filter: '{}' is not a regular expression: {}", text, cause));
    }
  }

  bool selects(const Row& row) const { return std::regex_search(row.name(), pattern_) != negative_; }

 private:
  bool negative_;
  std::regex pattern_;
};

// The least n whose input is at least this long. The bound doubles, as a shape may overflow at n = length.
std::uint64_t size_for(const Workload& workload, std::uint64_t length) {
  const auto too_short = [&](std::uint64_t n) { return Case{&workload, n}.shape().input_length < length; };
  std::uint64_t enough = 1;
  while (enough < length && too_short(enough)) enough *= 2;
  std::uint64_t n = enough;
  for (std::uint64_t stride = enough / 2; stride > 0; stride /= 2) {
    if (!too_short(n - stride)) n -= stride;
  }
  return n;
}

class Planner {
 public:
  Planner(const std::vector<Workload>& workloads, const Options& options, const Machine& machine,
          const UserInput* input)
      : workloads_(workloads), options_(options), machine_(machine), input_(input), filter_(options.filter) {}

  Plan make() {
    std::vector<const Workload*> chosen;
    std::vector<Type> types;
    for (const Workload& workload : workloads_) {
      if (!has_chosen_type(workload)) continue;
      chosen.push_back(&workload);
      if (std::ranges::find(types, workload.type) == types.end()) types.push_back(workload.type);
    }
    if (!machine_.team.place().under_mpi && input_ == nullptr) offer(machine_rows(types), "");
    for (const Workload* workload : chosen) {
      if (input_ != nullptr) {
        offer_on_input(*workload);
        continue;
      }
      for (const std::uint64_t n : options_.sizes.empty() ? workload->default_sizes : options_.sizes) {
        offer_cases({workload, n, 0, options_.seed}, "");
      }
    }
    return plan_;
  }

 private:
  // Of the workloads with this one's name, the first that has the type, or else the first.
  const Workload& sibling(const Workload& workload, const std::function<bool(Type)>& fits) const {
    auto family = workloads_ | std::views::filter([&](const Workload& w) { return w.name == workload.name; });
    const auto found = std::ranges::find_if(family, [&](const Workload& w) { return fits(w.type); });
    return found == family.end() ? family.front() : *found;
  }

  bool has_chosen_type(const Workload& workload) const {
    if (input_ != nullptr) {
      const Workload& exact = sibling(workload, [&](Type type) { return type == input_->type(); });
      if (exact.type == input_->type()) return &workload == &exact;
      return &workload == &sibling(workload, [&](Type type) { return input_->can_be(type); });
    }
    if (options_.types.empty())
      return &workload == &sibling(workload, [](Type type) { return type == type_of<float>; });
    return std::ranges::any_of(options_.types, [&](const std::string& type) {
      return type == "all" || type == type_name(workload.type);
    });
  }

  void offer_on_input(const Workload& workload) {
    const std::uint64_t length = input_->length();
    const Case problem{&workload, size_for(workload, length), 0, options_.seed, input_};
    std::string misfit;
    if (workload.inputs != input_->arrays()) {
      misfit = fmt::format("{} takes {} --input, not {}", workload.name, workload.inputs, input_->arrays());
    } else if (!input_->can_be(workload.type)) {
      std::vector<std::string> types;
      for (const Workload& other : workloads_) {
        if (other.name == workload.name) types.push_back(type_name(other.type));
      }
      misfit = fmt::format("{} runs on {}, not {}", workload.name, fmt::join(types, ", "),
                           type_name(input_->type()));
    } else if (problem.shape().input_length != length) {
      misfit = fmt::format("{} has no size with an input of {} values", workload.name, length);
    }
    offer_cases(problem, misfit);
  }

  void offer_cases(Case problem, const std::string& misfit) {
    std::vector<std::uint64_t> step_counts = {0};
    if (problem.iterated()) {
      step_counts =
          options_.steps.empty() ? std::vector{problem.workload->default_steps(problem.n)} : options_.steps;
    }
    for (const std::uint64_t steps : step_counts) {
      problem.steps = steps;
      offer(workload_rows(problem, machine_, options_), misfit);
    }
  }

  void offer(const std::vector<Row>& rows, const std::string& misfit) {
    for (const Row& row : rows) {
      if (!filter_.selects(row)) continue;
      if (!misfit.empty()) {
        plan_.left_out.push_back({row.name(), misfit});
      } else if (row.needs_gpu && !machine_.gpu) {
        plan_.left_out.push_back({row.name(), no_gpu_reason(machine_)});
      } else {
        plan_.rows.push_back(row);
      }
    }
  }

  const std::vector<Workload>& workloads_;
  const Options& options_;
  const Machine& machine_;
  const UserInput* input_;
  Filter filter_;
  Plan plan_;
};

}  // namespace

Plan make_plan(const std::vector<Workload>& workloads, const Options& options, const Machine& machine,
               const UserInput* input) {
  Plan plan = Planner(workloads, options, machine, input).make();
  // A build without CUDA has no GPU variants to name.
  const auto for_want_of_gpu = [&](const LeftOut& row) { return row.reason == no_gpu_reason(machine); };
  if (machine.driver.toolkit.empty() && std::ranges::none_of(plan.left_out, for_want_of_gpu)) {
    plan.left_out.push_back({"the GPU rows", no_gpu_reason(machine)});
  }
  return plan;
}

}  // namespace breakeven::harness
