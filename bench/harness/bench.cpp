#include "bench/harness/bench.hpp"

#include <fmt/core.h>

#include <utility>

#include "bench/harness/cold_cache.hpp"
#include "bench/harness/errors.hpp"
#include "bench/harness/forecast.hpp"
#include "bench/harness/machine_rows.hpp"
#include "bench/harness/memory_budget.hpp"
#include "bench/harness/quantities.hpp"
#include "kernels/cuda/instruments.hpp"

namespace breakeven::harness {
namespace {

class ProfilerRange {
 public:
  explicit ProfilerRange(const std::string& name) { gpu::begin_profiler_range(name.c_str()); }
  ProfilerRange(const ProfilerRange&) = delete;
  ~ProfilerRange() { gpu::end_profiler_range(); }
};

Row reference_row(const Case& problem) {
  const Variant reference{"reference", problem.workload->reference};
  return {.problem = problem, .variant = reference.name, .make_trial = [=](CaseData& data) {
            return make_cpu_trial(data, reference);
          }};
}

void add(Findings& to, const Findings& more) {
  for (const auto& [name, value] : more.counters) to.counters[name] = value;
  to.remarks.insert(to.remarks.end(), more.remarks.begin(), more.remarks.end());
}

}  // namespace

Bench::Bench(const Options& options, const Machine& machine, OnLimit on_limit)
    : options_(options), machine_(machine), on_limit_(std::move(on_limit)) {}

Measurement Bench::measure(const Row& row) {
  admit(row);
  Budget budget = options_.budget;
  budget.expects_long_call = expects_long_call(row);
  const Ceiling ceiling =
      ceiling_of(row, machine_, options_.cold, [&](const Row& other) { return limit(other); });

  const TrialPtr trial = set_up(row);
  const Timing timing = time(row, *trial, budget);
  Findings findings{{{"verified", 0}}};
  add(findings, row.labels);
  add(findings, trial->verify());
  // --output means that there is only this row, so these are its repetitions.
  if (!options_.output.empty() && ++passed_ == options_.repetitions) trial->save(options_.output);
  add(findings, findings_of(row, timing));
  if (!budget.once) add(findings, {trial->extra_counters()});
  if (ceiling.in_cache) findings.counters["in_cache"] = *ceiling.in_cache ? 1 : 0;
  if (ceiling.shortest_ns) findings.counters["of_limit"] = *ceiling.shortest_ns / timing.ns;
  if (row.kind == Row::kMachine) limits_[row.name()] = findings.counters;
  return {timing.ns, findings};
}

bool Bench::has_lost_gpu(const Row& row) {
  if (!row.needs_gpu || gpu::device_usable()) return false;
  gpu_lost_in_ = row.name();
  return true;
}

// Nothing is allocated for a row that does not fit.
void Bench::admit(const Row& row) {
  if (row.needs_gpu && !gpu_lost_in_.empty()) {
    throw LeftOutByAll("the GPU is unusable after the fault in " + gpu_lost_in_);
  }
  if (data_ && data_->problem() != row.problem) data_.reset();
  const double held = data_ ? data_->bytes_held() * machine_.team.place().ranks_on_node : 0;
  std::string shortage =
      host_shortage(row.memory.host, held, free_host_memory(machine_.threads), machine_.memory_limit);
  if (shortage.empty() && row.needs_gpu) {
    enter_context(machine_);
    shortage = device_shortage(row.memory.device, static_cast<double>(gpu::free_device_bytes()));
  }
  shortage = machine_.team.first_text(shortage);
  if (!shortage.empty()) throw LeftOutByAll(shortage);
}

// Leaves the row out if it would take too long: one call, or the samples asked for, and the right answer.
bool Bench::expects_long_call(const Row& row) {
  const double limit_ns = 1e9 * options_.max_row_seconds;
  // Pilots would show in a profile, and a file has no smaller version.
  if (limit_ns == 0 || options_.profile || row.kind == Row::kMachine || row.kind == Row::kChunked)
    return false;
  const auto forecast = [&](const Row& of, double calls) {
    if (!forecasts_.contains(of.name())) {
      forecasts_[of.name()] = forecast_ns(
          of.problem, limit_ns / calls, [&](const Case& pilot) { return time_pilot(of.make_trial, pilot); });
    }
    return calls * forecasts_[of.name()];
  };
  const Budget& budget = options_.budget;
  const double calls = budget.once || budget.samples == 0 ? 1 : static_cast<double>(budget.samples);
  const double calls_ns = forecast(row, calls);
  const double reference_ns =
      row.checked() && calls_ns <= limit_ns ? forecast(reference_row(row.problem), 1) : 0;
  if (calls_ns + reference_ns > limit_ns) {
    throw LeftOutByAll(fmt::format(
        "would take about {}{}, and --max_row_seconds is {}", duration_text(calls_ns + reference_ns),
        reference_ns > calls_ns ? ", mostly to work out the right answer" : "", options_.max_row_seconds));
  }
  return calls_ns / calls >= kLongCallNs;
}

double Bench::time_pilot(const std::function<TrialPtr(CaseData&)>& make_trial, const Case& pilot) const {
  CaseData data(pilot, machine_);
  const TrialPtr trial = make_trial(data);
  // The first call may load code.
  const double first_ns = trial->sample(1, false).wall_ns;
  return machine_.team.max(std::min(first_ns, trial->sample(1, false).wall_ns));
}

std::optional<Counters> Bench::limit(const Row& row) {
  if (options_.budget.once) return std::nullopt;
  const auto [known, is_new] = limits_.try_emplace(row.name());
  if (is_new) {
    try {
      admit(row);
      const TrialPtr trial = set_up(row);
      known->second = findings_of(row, time(row, *trial, Budget{})).counters;
      on_limit_(row.name(), *known->second);
    } catch (const Unavailable&) {
      known->second.reset();  // the rows do without their share of it
    }
  }
  return known->second;
}

TrialPtr Bench::set_up(const Row& row) {
  if (!data_ || data_->problem() != row.problem) data_.emplace(row.problem, machine_);
  if (row.needs_gpu) enter_context(machine_);
  return row.make_trial(*data_);
}

Timing Bench::time(const Row& row, Trial& trial, const Budget& budget) const {
  std::optional<CacheEmptier> emptier;
  if (options_.cold) {
    std::vector<int> devices = machine_.devices;
    if (row.kind != Row::kSliced) devices.resize(1);
    const bool host =
        row.kind == Row::kMachine ? !row.needs_gpu : row.kind != Row::kGpu && row.kind != Row::kBound;
    emptier.emplace(machine_, host, row.needs_gpu ? devices : std::vector<int>{});
  }
  if (row.needs_gpu) dismiss_idle_threads();
  spread_threads(row.needs_gpu ? trial.feeding_threads() : machine_.threads);
  const ProfilerRange range(row.name());
  return harness::measure(trial, budget, machine_.team,
                          emptier ? std::cref(*emptier) : std::function<void()>{});
}

}  // namespace breakeven::harness
