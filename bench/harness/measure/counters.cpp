#include "bench/harness/measure/counters.hpp"

#include "bench/harness/measure/machine_rows.hpp"

namespace breakeven::harness {

Metrics metrics_of(Problem problem, const VariantSpec& variant, Kind kind, const Timing& timing) {
  const double ns = std::max(timing.ns, 1e-3);
  Metrics metrics = timing.metrics;
  Counters& counters = metrics.counters;
  if (problem.iterated() && counters.contains("steps_taken") && counters["steps_taken"] >= 0)
    problem.steps = static_cast<std::uint64_t>(counters["steps_taken"]);
  counters["samples"] = static_cast<double>(timing.samples);
  counters["bytes"] = problem.bytes_moved(variant);
  counters["gb_per_s"] = counters["bytes"] / ns;  // a gigabyte a second is a byte a nanosecond
  counters["items_per_second"] = 1e9 * problem.items() / ns;
  if (const double operations = problem.operations();
      operations > 0 || (problem.description->operations && kind != Kind::kMachine)) {
    counters["operations"] = operations;
    counters["operations_per_second"] = 1e9 * operations / ns;
  }
  if (kind != Kind::kMachine) {
    const auto is_partial = [&](const ArraySpec& array) {
      return variant.partial && &array == &problem.array(*variant.partial);
    };
    counters["device_bytes"] = problem.bytes(is_data);
    counters["upload_bytes"] = problem.bytes(is_uploaded);
    counters["download_bytes"] = variant.partial ? problem.bytes(is_partial) : problem.bytes(is_written);
  }
  if (problem.description->part) {
    for (const std::size_t index : problem.arrays(is_data))
      counters["bytes_of_" + problem.array(index).name] = problem.bytes_of(index, problem.rows());
  }
  if (problem.steps > 0) counters["ns_per_step"] = ns / static_cast<double>(problem.steps);
  if (timing.noise) {
    counters["noise"] = *timing.noise;
    counters["noisy"] = *timing.noise > kNoisy ? 1 : 0;
    if (*timing.noise > kNoisy) metrics.remarks.emplace_back("noisy");
  }
  if (timing.clock_hz) {
    counters["clock_mhz"] = *timing.clock_hz / 1e6;
    counters["clock_dropped"] = timing.clock_dropped ? 1 : 0;
    if (timing.clock_dropped) metrics.remarks.emplace_back("clock dropped");
  }
  return metrics;
}

double memory_limit_of(const gpu::Device& device, const std::function<double()>& measured_copy) {
  const double rated = device.rated_bytes_per_second / 1e9;
  if (rated > 0 && !device.shares_host_memory) return rated;
  const double copy = measured_copy();
  return copy <= rated && rated <= 2 * copy ? rated : copy;
}

void hold_against_limits(Record& record, const Problem& problem, const Machine& machine, bool cold,
                         const Limit& limit) {
  Counters& counters = record.counters;
  const auto rate_of = [&](const std::optional<Row>& row, const char* rate) {
    const std::optional<Counters> measured = row ? limit(*row) : std::nullopt;
    return measured ? measured->at(rate) : 0;
  };
  const auto set_share = [&](const char* name, const char* rate, double most) {
    if (most > 0) counters[name] = counters.at(rate) / most;
  };
  if (record.kind == Kind::kGpu && problem.description->operations) {
    const Type type = type_in_names(*problem.description);
    const char* const rate = "operations_per_second";
    set_share("of_fma_limit", rate, rate_of(fma_row(type), rate));
    if (problem.description->unfused && problem.steps > 0)
      set_share("of_limit", rate, rate_of(arithmetic_row(type), rate));
  }
  if (problem.iterated() || record.kind == Kind::kMachine || counters.at("bytes") == 0) return;

  const auto fits_in = [&](std::size_t cache) {
    const double touched = problem.bytes(is_input) + counters.at("download_bytes");
    counters["in_cache"] = !cold && touched <= static_cast<double>(cache) ? 1 : 0;
    return counters["in_cache"] > 0;
  };
  if (record.kind == Kind::kCpu && !fits_in(machine.cache_bytes)) {
    set_share("of_limit", "gb_per_s", rate_of(cpu_copy_row(), "gb_per_s"));
  } else if (record.kind == Kind::kGpu && machine.gpu && !fits_in(machine.gpu->l2_bytes)) {
    set_share("of_limit", "gb_per_s",
              memory_limit_of(*machine.gpu, [&] { return rate_of(gpu_copy_row(), "gb_per_s"); }));
  } else if (record.kind == Kind::kTransfer) {
    // Every call crosses the bus, whatever the caches hold, and the two directions can be busy at once.
    counters["in_cache"] = 0;
    const double up = rate_of(upload_row(), "gb_per_s");
    const double down = rate_of(download_row(), "gb_per_s");
    if (up > 0 && down > 0)
      counters["of_limit"] =
          std::max(counters.at("upload_bytes") / up, counters.at("download_bytes") / down) / record.ns;
  }
}

}  // namespace breakeven::harness
