#include "bench/harness/measure/runner.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "bench/harness/data/checker.hpp"
#include "bench/harness/execute/device_timer.hpp"
#include "bench/harness/measure/cold_cache.hpp"
#include "bench/harness/measure/forecast.hpp"
#include "bench/harness/model/errors.hpp"
#include "bench/harness/model/quantities.hpp"
#include "bench/harness/platform/memory_budget.hpp"
#include "bench/harness/platform/thread_state.hpp"

namespace breakeven::harness {
namespace {

constexpr double kScreeningSeconds = 0.01;
// A call has hung if it takes this many times --max_row_seconds. Making and checking the data also takes
// time.
constexpr double kPatienceInLimits = 2;
constexpr double kLeastPatienceSeconds = 4;
constexpr double kLoadingSeconds = 30;  // for a variant's first row, in which the driver may compile its code
constexpr double kSlowestBytesPerSecond = 1e8;

std::string text_of(const Configuration& configuration) {
  return configuration.variant->name + axes_text(configuration.tuning);
}

// Whether a candidate must be screened in the row's own way. A rank or a streamed file never holds the whole
// case, and a variant that makes its own copies may spend more on them than on its kernel.
bool needs_own_way(const Row& row, const Configuration& candidate) {
  return !row.way.holds_whole_case || candidate.variant->place;
}

// The same for a variant's gpu_ row, and for each row with transfers that runs the same function.
std::string function_of(const Row& row, const Configuration& configuration) {
  const std::string text = text_of(configuration);
  return row.problem.culprit() + text.substr(text.find('_') + 1) +
         (configuration.needs_gpu() ? "" : " on the CPU");
}

CacheEmptier emptier_for(const Row& row, const Machine& machine) {
  std::vector<int> devices = machine.devices;
  devices.resize(!row.needs_gpu ? 0 : (row.way.uses_every_gpu ? devices.size() : 1));
  return {machine, !row.needs_gpu || row.way.uses_host, devices};
}

// The first input is the one that the seed stands for.
void save(const Sampler& sampler, const Destinations& destinations, bool tried_others) {
  Execution& first = *sampler.executions().front();
  if (tried_others || sampler.executions().size() > 1) {
    first.get_ready();
    first.call();
    first.verify();
  }
  first.save(destinations);
}

}  // namespace

Record Runner::measure(const Row& row, const Destinations& destinations) {
  Record record = run(row, choose(row), settings_.budget, destinations);
  loaded_.insert(row.culprit());
  if (row.of_machine()) limits_[row.name()] = record.counters;
  if (row.way.plain) screenings_[row.name()] = {record.ns};
  const Problem problem = data_.value().problem();  // measuring a limit takes the data's place
  hold_against_limits(record, problem, machine_, settings_.cold,
                      [&](const Row& other) { return limit(other); });
  return record;
}

bool Runner::has_lost_gpu(const Row& row) {
  if (!row.needs_gpu || gpu::device_usable()) return false;
  gpu_lost_in_ = row.name();
  return true;
}

// The fastest candidate that is right. A single one is screened too where that shows work on other streams,
// which would go untimed between the transfers. If all fail, the row itself shows how the last one does.
Configuration Runner::choose(const Row& row) {
  const bool may_stray = row.needs_gpu && row.way.uses_host && !needs_own_way(row, row.candidates.back());
  if (settings_.profile || (row.candidates.size() == 1 && (!may_stray || settings_.budget.once)))
    return row.candidates.back();
  std::vector<Screening> found;
  found.reserve(row.candidates.size());
  for (const Configuration& candidate : row.candidates) found.push_back(screen(row, candidate));
  const auto best = std::ranges::min_element(found, {}, &Screening::ns);
  return best->failed ? row.candidates.back() : row.candidates[best - found.begin()];
}

Runner::Screening Runner::screen(const Row& row, const Configuration& candidate) {
  const bool in_own_way = needs_own_way(row, candidate);
  const Row trial = in_own_way ? row : plain_row(row.problem, candidate);
  const std::string key = trial.name() + (in_own_way ? text_of(candidate) : "");
  if (screenings_.contains(key)) return screenings_[key];
  try {
    const double seconds = row.candidates.size() == 1 ? 0 : kScreeningSeconds;
    return screenings_[key] = {run(trial, candidate, {.seconds = seconds}).ns};
  } catch (const LeftOutByAll&) {
    return screenings_[key] = {INFINITY, /*failed=*/true};
  } catch (const Refusal&) {
    throw;
  } catch (const std::exception&) {
    if (machine_.communicator.place().size > 1 || (row.needs_gpu && !gpu::device_usable())) throw;
    return screenings_[key] = {INFINITY, /*failed=*/true};
  }
}

Record Runner::run(const Row& row, const Configuration& configuration, const Budget& budget,
                   const Destinations& destinations) {
  const ThreadState restored;
  const std::string function = function_of(row, configuration);
  if (untimed_.contains(function) && !row.way.plain) std::rethrow_exception(untimed_[function]);
  admit(row, configuration);
  try {
    return time(row, configuration, {budget, expects_long_call(row, configuration, budget)}, destinations);
  } catch (const LeftOutByAll&) {
    throw;
  } catch (const UntimedWork&) {
    untimed_[function] = std::current_exception();
    data_.reset();
    throw;
  } catch (const LaunchError& error) {
    // A tuning axis may well reach past what this GPU can do. Anywhere else, that is a mistake.
    if (configuration.tuning.empty()) throw;
    throw Unavailable(fmt::format("this GPU cannot launch it: {}", error.what()));
  } catch (...) {
    data_.reset();  // the variant may have damaged it
    throw;
  }
}

Record Runner::time(const Row& row, Configuration configuration, Sampling how,
                    const Destinations& destinations) {
  if (row.needs_gpu) enter_context(machine_);
  // The other ways to run have streams or lanes of their own, and so need a set-up for each input.
  if (row.way.plain) configuration.set_up = std::make_shared<SetUp>();
  std::optional<CacheEmptier> emptier;
  if (settings_.cold) emptier.emplace(emptier_for(row, machine_));
  Sampler sampler(data_.value().set_up(row, configuration, !how.budget.once), machine_.communicator,
                  machine_.activity, emptier ? std::function<void()>(std::cref(*emptier)) : nullptr,
                  row.name());
  how.has_result = row.way.has_result;
  how.chooses_threads = row.way.chooses_threads;
  how.on_cpu = row.way.chooses_threads && !row.needs_gpu;
  if (settings_.max_row_seconds > 0)
    how.affordable_ns = std::min(how.affordable_ns, 1e9 * settings_.max_row_seconds / 2);

  // Other processes may come and go, so the GPU is watched both before and after.
  const bool watches = row.needs_gpu && !how.budget.once && !machine_.ranks_share_gpus;
  const auto is_busy = [&] { return watches && DeviceTimer().sees_another_process(); };
  how.gpu_busy = is_busy();
  Timing timing = sample_and_check(sampler, how);
  const bool busy = how.gpu_busy || is_busy();
  Counters& counters = timing.metrics.counters;
  if (!how.budget.once) timing.metrics.add({sampler.executions().front()->extra_counters()});
  if (row.way.has_result)
    timing.metrics.add(data_.value().try_new_input(row, configuration, sampler, counters));
  if (!destinations.empty()) save(sampler, destinations, counters.contains("new_input_ns"));

  Record record = row.record();
  Metrics metrics{record.counters};
  if (row.built_around) record.around = text_of(configuration);
  if (row.built_around && !record.around.ends_with("_tuned"))
    metrics.remarks.push_back("around " + record.around);
  if (row.way.labels) metrics.add(row.way.labels(machine_));
  if (row.needs_gpu && !row.way.plain && row.way.has_result && !row.way.streams_files &&
      !record.resident.empty())
    metrics.remarks.push_back(fmt::format("already on the GPU: {}", fmt::join(record.resident, ", ")));
  if (row.way.has_result) metrics.counters["inputs"] = static_cast<double>(sampler.executions().size());
  if (watches) metrics.counters["gpu_busy"] = busy ? 1 : 0;
  if (busy) metrics.remarks.emplace_back("another process on the GPU");
  metrics.add(metrics_of(data_.value().problem(), *configuration.variant, row.way.kind, timing));
  record.threaded |= row.way.kind == Kind::kCpu && counters["cpu_threads"] > 1;
  record.ns = timing.ns;
  record.counters = metrics.counters;
  record.label = fmt::to_string(fmt::join(metrics.remarks, "; "));
  return record;
}

// Nothing is allocated for a row that does not fit.
void Runner::admit(const Row& row, const Configuration& configuration) {
  if (row.needs_gpu && !gpu_lost_in_.empty())
    throw LeftOutByAll("the GPU is unusable after the fault in " + gpu_lost_in_);
  machine_.activity.enter(row.problem.culprit());
  if (!data_ || !data_->problem().same_case(row.problem)) data_.emplace(row.problem, machine_);
  const auto free_on_device = [&] {
    enter_context(machine_);
    return static_cast<double>(gpu::free_device_bytes());
  };
  const Footprint need = row.way.memory(data_->problem(), *configuration.variant, machine_);
  const double patience = std::max(kPatienceInLimits * settings_.max_row_seconds, kLeastPatienceSeconds) +
                          (row.needs_gpu && !loaded_.contains(row.culprit()) ? kLoadingSeconds : 0);
  machine_.activity.patience_seconds =
      has_time_limit(row) ? patience + need.host / kSlowestBytesPerSecond : 0;
  const bool one_memory = row.needs_gpu && machine_.gpu.value().shares_host_memory;
  const double held = data_->bytes_held() * machine_.communicator.place().ranks_on_node;
  std::string shortage = host_shortage(need.host + (one_memory ? need.device : 0), held,
                                       free_host_memory(machine_.threads), settings_.memory_limit);
  if (shortage.empty() && row.needs_gpu && !one_memory)
    shortage = device_shortage(need.device, free_on_device());
  shortage = machine_.communicator.first_text(shortage);
  if (!shortage.empty()) throw LeftOutByAll(shortage);
}

// Pilots would show in a profile, and a streamed file has no smaller version.
bool Runner::has_time_limit(const Row& row) const {
  return settings_.max_row_seconds > 0 && !settings_.profile && !row.of_machine() && !row.way.streams_files;
}

// Leaves the row out if it would take too long: one call, or the samples asked for, and the right answer.
bool Runner::expects_long_call(const Row& row, const Configuration& configuration, const Budget& budget) {
  const double limit_ns = 1e9 * settings_.max_row_seconds;
  if (!has_time_limit(row)) return false;
  const double calls = budget.once || budget.samples == 0 ? 1 : static_cast<double>(budget.samples);
  const double calls_ns = calls * forecast(row, configuration, limit_ns / calls, row.culprit());
  double reference_ns = 0;
  if (row.way.has_result && row.problem.description->checked && calls_ns <= limit_ns) {
    const Configuration reference = reference_of(row.problem);
    reference_ns = forecast(plain_row(row.problem, reference), reference, limit_ns, row.problem.culprit());
  }
  if (calls_ns + reference_ns > limit_ns) {
    throw LeftOutByAll(fmt::format(
        "would take about {}{}, and --max_row_seconds is {}", duration_text(calls_ns + reference_ns),
        reference_ns > calls_ns ? ", mostly to work out the right answer" : "", settings_.max_row_seconds));
  }
  return calls_ns / calls >= kLongCallNs;
}

double Runner::forecast(const Row& row, const Configuration& configuration, double limit_ns,
                        const std::string& culprit) {
  const std::string key = row.name() + text_of(configuration);
  if (forecasts_.contains(key)) return forecasts_[key];
  const ThreadState restored;
  if (row.needs_gpu) enter_context(machine_);
  return forecasts_[key] = forecast_ns(row.problem, configuration, limit_ns, [&](const Problem& pilot) {
           machine_.activity.enter(row.problem.culprit());
           Dataset data(pilot, machine_);
           data.call();
           machine_.activity.enter(culprit);
           const ExecutionPtr execution = row.way.make(data, configuration);
           const auto one_call = [&] {
             execution->get_ready();
             return execution->sample(/*may_gate=*/false).wall_ns;
           };
           const double first_ns = one_call();  // it may load code
           return machine_.communicator.max(std::min(first_ns, one_call()));
         });
}

std::optional<Counters> Runner::limit(const Row& row) {
  if (settings_.budget.once || !settings_.limits) return std::nullopt;
  if (limits_.contains(row.name())) return limits_[row.name()];
  try {
    return limits_[row.name()] = limits_for_others_.emplace_back(run(row, {}, Budget{})).counters;
  } catch (const Unavailable&) {
    return limits_[row.name()] = std::nullopt;  // the rows do without their share of it
  }
}

}  // namespace breakeven::harness
