#include "bench/harness/measure/session.hpp"

#include <breakeven/breakeven.hpp>

#include <fmt/format.h>

#include <cmath>

#include "bench/harness/measure/settings.hpp"
#include "bench/harness/model/errors.hpp"
#include "bench/harness/model/validate.hpp"
#include "bench/harness/platform/host.hpp"
#include "cpu_ref/vectors.hpp"

namespace breakeven {
namespace harness {
namespace {

// A step of the set-up may fail on only some MPI ranks. They all learn of it, and so all stop.
void together(const Communicator& ranks, const std::function<void()>& step) {
  std::string fault;
  try {
    step();
  } catch (const std::exception& error) {
    fault = error.what();
  }
  fault = ranks.first_text(fault);
  if (!fault.empty()) throw UsageError(fault);
}

Context context_of(const Machine& machine, const std::vector<Row>& rows) {
  const gpu::Device gpu = machine.gpu.value_or(gpu::Device{});
  Context context{.gpu = gpu.name,
                  .gpu_sms = gpu.sms,
                  .gpu_memory_bytes = gpu.memory_bytes,
                  .gpu_l2_bytes = gpu.l2_bytes,
                  .gpu_rated_gb_per_s = gpu.rated_bytes_per_second / 1e9,
                  .gpu_max_clock_mhz = gpu.max_clock_hz / 1e6,
                  .devices = machine.gpu ? machine.devices : std::vector<int>{},
                  .driver = machine.driver.version,
                  .toolkit = machine.driver.toolkit,
                  .cpu = cpu_name(),
                  .cpu_vectors = std::string(cpu::vector_name()),
                  .cpu_cache_bytes = machine.cache_bytes,
                  .threads = machine.threads,
                  .ranks = machine.communicator.place().size};
  for (const Row& row : rows) {
    if (row.kind != Kind::kMachine && context.build.optimised) context.build = row.problem.description->build;
  }
  if (!context.build.optimised) {
    context.warnings.emplace_back(
        "the benchmark was compiled without optimisation, so its times mislead: build it with -O2 or as "
        "Release, and without -G");
  }
  return context;
}

}  // namespace

Session::Session(const std::vector<Benchmark>& benchmarks, Settings settings, const Communicator& ranks,
                 const std::string& results_file)
    : settings_(std::move(settings)) {
  settings_.budget.once |= settings_.profile;
  if (settings_.budget.once) settings_.repetitions = 1;
  std::vector<DescriptionPtr> descriptions;
  descriptions.reserve(benchmarks.size());
  for (const Benchmark& benchmark : benchmarks) descriptions.push_back(benchmark.description());
  together(ranks, [&] {
    validate(descriptions);
    validate_settings(settings_, descriptions);
    if (ranks.place().size > 1 && std::ranges::count(settings_.inputs, "-") > 0)
      throw UsageError("MPI ranks cannot share standard input");
    if (ranks.leads()) validate_destinations(settings_, descriptions, results_file);
    files_.emplace(settings_, descriptions);
  });
  together(ranks, [&] { machine_.emplace(find_machine(settings_, ranks)); });
  together(ranks, [&] {
    plan_ = make_plan(descriptions, settings_, machine_.value(), files_.value());
    destinations_ = destinations_for(settings_, plan_.rows, ranks.leads());
  });
  runner_.emplace(settings_, machine_.value());
  context_ = context_of(machine_.value(), plan_.rows);
  for (const std::string& warning : files_.value().warnings()) context_.warnings.push_back(warning);
}

Results Session::start() const {
  return {.settings = settings_, .context = context_, .left_out = plan_.left_out};
}

Context Session::context() const {
  Context now = context_;
  now.gpu_timer_tick_ns = machine_.value().timer_tick_ns;
  now.limits = runner_.value().limits();
  return now;
}

void Session::require_rows() const {
  if (!plan_.rows.empty()) return;
  if (!plan_.near_miss.empty()) throw UsageError("no row to run: " + plan_.near_miss);
  if (!plan_.left_out.empty() && !context_.toolkit.empty()) throw UsageError("no row to run");
  const auto asks_for = [&](const char* family) {
    return settings_.filter.find(family) != std::string::npos;
  };
  std::string hint = "see --benchmark_list_tests, and --types";
  if (asks_for("chunked")) hint = "chunked_ rows need a .npy or HDF5 --input";
  if (asks_for("multi")) hint = "multi_ rows need several --devices";
  if (asks_for("ranks")) hint = "ranks_ rows need mpirun";
  if (machine_.value().communicator.place().under_mpi) hint = "under mpirun there are only ranks_ rows";
  throw UsageError("no row to run matches --benchmark_filter=" + settings_.filter + ": " + hint);
}

Outcome Session::measure(std::size_t index, int repetition) {
  const Row& row = plan_.rows.at(index);
  const auto failed = [&](const std::string& message, bool unusable = false) {
    Record record = row.record();
    record.row = index;
    record.error = message.empty() ? "it failed without a message" : message;
    return Outcome{record, unusable, runner_.value().has_lost_gpu(row)};
  };
  // A rank cannot leave a row out by itself, since the others would wait for it.
  const auto left_out_here = [&](const std::string& reason) {
    return context_.ranks > 1 ? failed(reason) : Outcome{LeftOut{row.name(), reason}};
  };
  try {
    // The result is saved only once every repetition has passed.
    Record record = runner_.value().measure(
        row, repetition + 1 == settings_.repetitions ? destinations_ : Destinations{});
    record.row = index;
    record.repetition = repetition;
    std::erase_if(record.counters, [](const auto& counter) { return !std::isfinite(counter.second); });
    return {record};
  } catch (const LeftOutByAll& reason) {
    return {LeftOut{row.name(), reason.what()}};
  } catch (const Unavailable& reason) {
    return left_out_here(reason.what());
  } catch (const std::bad_alloc&) {
    return left_out_here("host memory ran out");
  } catch (const UsageError& error) {
    return failed(error.what(), /*unusable=*/true);
  } catch (const std::exception& error) {
    return failed(error.what());
  } catch (const Interrupted&) {
    throw;
  } catch (...) {
    return failed("it threw something that is no std::exception");
  }
}

void add_outcome(const Outcome& outcome, std::vector<Record>& repetitions) {
  if (!outcome.passed()) repetitions.clear();
  if (outcome.record() != nullptr) repetitions.push_back(*outcome.record());
}

}  // namespace harness

Results measure(const std::vector<Benchmark>& benchmarks, const Settings& settings,
                const std::function<bool(const Record&)>& go_on) {
  const harness::Communicator alone;
  harness::Session session(benchmarks, settings, alone);
  Results results = session.start();
  if (results.left_out.empty()) session.require_rows();
  for (std::size_t row = 0; row < session.rows().size() && !results.interrupted; ++row) {
    std::vector<Record> repetitions;
    try {
      for (int repetition = 0; repetition < results.settings.repetitions && !results.interrupted;
           ++repetition) {
        const harness::Outcome outcome = session.measure(row, repetition);
        add_outcome(outcome, repetitions);
        if (outcome.record() == nullptr) results.left_out.push_back(std::get<LeftOut>(outcome.result));
        results.interrupted = go_on && outcome.record() != nullptr && !go_on(*outcome.record());
        if (!outcome.passed()) break;
      }
    } catch (const Interrupted&) {
      results.interrupted = true;
    }
    results.records.insert(results.records.end(), repetitions.begin(), repetitions.end());
  }
  results.context = session.context();
  return results;
}

std::vector<std::string> list_rows(const std::vector<Benchmark>& benchmarks, const Settings& settings) {
  const harness::Communicator alone;
  const harness::Session session(benchmarks, settings, alone);
  std::vector<std::string> names;
  for (const harness::Row& row : session.rows()) names.push_back(row.name());
  return names;
}

}  // namespace breakeven
