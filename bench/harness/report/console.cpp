#include <fmt/color.h>
#include <fmt/format.h>

#include "bench/harness/model/quantities.hpp"
#include "bench/harness/report/formats.hpp"

namespace breakeven::harness {
namespace {

constexpr std::size_t kNameWidth = 51;

struct Columns {
  std::string time;
  std::string call;
  std::string bytes;
  std::string operations;
  std::string limit;
  std::string noise;

  std::string text() const {
    return fmt::format(" {:>8} {:>7} {:>7} {:>7} {:>8} {:>5}", time, call, bytes, operations, limit, noise);
  }
};

std::string painted(const std::string& text, bool colour, fmt::terminal_color paint) {
  return colour ? fmt::format(fmt::fg(paint), "{}", text) : text;
}

// All rows end in /manual_time, so the table leaves it off.
std::string short_name(const Record& record) {
  return record.name.substr(0, record.name.rfind('/')) +
         (record.aggregate.empty() ? "" : " " + record.aggregate);
}

std::string percent(double share, int decimals) { return fmt::format("{:.{}f}%", 100 * share, decimals); }

std::string rate_text(double rate) { return rate < 0.001 ? fmt::format("{:.1e}", rate) : rounded(rate); }

double counter(const Record& record, const char* name) {
  return record.counters.contains(name) ? record.counters.at(name) : 0;
}

// The limit that binds is the one that the row comes closest to.
bool is_bound_by_fma(const Record& record) {
  const double share = counter(record, "of_fma_limit");
  return share > counter(record, "of_limit") && (counter(record, "in_cache") == 0 || share >= 0.1);
}

Columns figures(const Record& record) {
  Columns columns{duration_text(record.ns)};
  const bool is_floating =
      record.type.starts_with('f') || record.type.starts_with("bf") || record.type.starts_with('c');
  if (record.kind == Kind::kGpu || record.kind == Kind::kBound)
    columns.call = duration_text(counter(record, "call_ns"));
  if (const double rate = counter(record, "gb_per_s"); rate > 0) columns.bytes = rate_text(rate);
  if (const double rate = counter(record, "operations_per_second"); rate > 0 && is_floating)
    columns.operations = rate_text(rate / 1e9);
  if (counter(record, "in_cache") > 0) columns.limit = "in cache";
  if (const double share = counter(record, "of_limit"); share > 0) columns.limit = percent(share, 0);
  if (is_bound_by_fma(record)) columns.limit = percent(counter(record, "of_fma_limit"), 0) + " FMA";
  if (record.counters.contains("noise"))
    columns.noise = percent(counter(record, "noise"), counter(record, "noise") < 0.9995 ? 1 : 0);
  return columns;
}

std::string item_rate(double per_second) {
  for (const char* prefix : {"", "k ", "M ", "G "}) {
    if (per_second < 999.5) return fmt::format("{} {}items/s", rounded(per_second), prefix);
    per_second /= 1000;
  }
  return rounded(per_second) + " T items/s";
}

// The one further figure that says most about the row.
std::string note(const Record& record) {
  const Counters& counters = record.counters;
  if (counter(record, "gb_per_s") == 0 && std::int64_t{record.problem_axes.front()} > 1)
    return item_rate(counter(record, "items_per_second"));
  if (counters.contains("ns_per_step")) return duration_text(counters.at("ns_per_step")) + "/step";
  if (counters.contains("kernel_ns")) return "kernel " + duration_text(counters.at("kernel_ns"));
  if (counters.contains("max_error")) return fmt::format("error {:.1e}", counters.at("max_error"));
  const double threads = counter(record, "cpu_threads");
  return record.threaded && record.label.empty()
             ? fmt::format("{:.0f} thread{}", threads, threads == 1 ? "" : "s")
             : "";
}

std::string without_trailing_spaces(std::string line) {
  return line.erase(line.find_last_not_of(' ') + 1) + "\n";
}

}  // namespace

std::string console_heading(const Results& results) {
  const Context& context = results.context;
  std::string text = fmt::format("CPU  {}, {}, {} thread{}{}\n", context.cpu, context.cpu_vectors,
                                 context.threads, context.threads == 1 ? "" : "s",
                                 context.ranks > 1 ? fmt::format(" in each of {} ranks", context.ranks) : "");
  const std::string_view compiled_for = context.build.vectors;
  if (!compiled_for.empty() && compiled_for != context.cpu_vectors)
    text +=
        fmt::format("     The benchmark was compiled for {} only; -march=native lets the compiler use {}.\n",
                    compiled_for, context.cpu_vectors);
  if (!context.gpu.empty()) {
    text += fmt::format("GPU  {}, {} SMs, {} at a rated {} GB/s, driver {}, toolkit {}\n", context.gpu,
                        context.gpu_sms, bytes_text(static_cast<double>(context.gpu_memory_bytes)),
                        rounded(context.gpu_rated_gb_per_s), context.driver, context.toolkit);
  }
  if (!context.build.optimised)
    text += "WARNING: the benchmark was compiled without optimisation, so these times mislead.\n";
  text += results.settings.budget.once
              ? "One call of each row, with no warm-up: these times are not for comparing.\n\n"
              : fmt::format(
                    "Median times, with {} caches. A gpu_ row's time is the GPU's own, and its call is what "
                    "the caller waits.\n\n",
                    results.settings.cold ? "cold" : "warm");
  return text + fmt::format("{:<{}}{} checked\n{:-<{}}\n", "row", kNameWidth,
                            Columns{"time", "call", "GB/s", "GFLOP/s", "of limit", "noise"}.text(), "",
                            kConsoleWidth);
}

std::string console_line(const Record& record, bool colour) {
  const std::string name = short_name(record);
  // A name that overflows its column has a line to itself.
  std::string line = name.size() <= kNameWidth ? fmt::format("{:<{}}", name, kNameWidth)
                                               : fmt::format("{}\n{:{}}", name, "", kNameWidth);
  if (!record.error.empty())
    return line + painted(" FAILED: " + record.error, colour, fmt::terminal_color::red) + "\n";
  if (record.aggregate == "cv") return without_trailing_spaces(line + Columns{percent(record.ns, 2)}.text());
  if (record.aggregate == "stddev")
    return without_trailing_spaces(line + Columns{duration_text(record.ns)}.text());

  const std::string middle = figures(record).text();
  line += middle +
          (counter(record, "verified") > 0 ? painted(" yes", colour, fmt::terminal_color::green) : " no ");
  std::size_t width = kNameWidth + middle.size() + 4;
  const auto append = [&](const std::string& shown, std::size_t size) {
    if (size == 0) return;
    if (width + 2 + size > kConsoleWidth) {
      line = without_trailing_spaces(line) + "  ";
      width = 2;
    }
    line += "  " + shown;
    width += 2 + size;
  };
  append(note(record), note(record).size());
  append(painted(record.label, colour, fmt::terminal_color::yellow), record.label.size());
  return without_trailing_spaces(line);
}

}  // namespace breakeven::harness
