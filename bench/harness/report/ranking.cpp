// For each case: the winner, and every variant's speed-up over the best CPU row. Rows are ranked by what
// their caller waits, as they are in the verdicts, and a variant's best tuning setting stands for it.
#include <fmt/format.h>

#include <set>

#include "bench/harness/model/problem.hpp"
#include "bench/harness/model/quantities.hpp"
#include "bench/harness/model/statistics.hpp"
#include "bench/harness/report/formats.hpp"

namespace breakeven::harness {
namespace {

struct RankedRow {
  const Record* record;
  double wait_ns;
  double own_ns;

  std::string name() const { return record->variant + axes_text(record->tuning_axes); }
};

using Ranking = std::vector<RankedRow>;

std::string title_of(const Record& record) {
  std::string title = record.workload + " " + record.type;
  for (const AxisValue& one : record.problem_axes) {
    const bool is_count = one.axis == "n" || one.axis == "steps";
    title += fmt::format(", {}={}", one.axis, is_count ? with_commas(one) : value_text(one.value));
  }
  return title;
}

RankedRow median_of(const std::vector<const Record*>& repetitions) {
  std::vector<double> waits;
  std::vector<double> times;
  for (const Record* record : repetitions) {
    waits.push_back(record->wait_ns());
    times.push_back(record->ns);
  }
  return {repetitions.front(), quantile(waits, 0.5), quantile(times, 0.5)};
}

// The cases keep the plan's order.
std::vector<Ranking> rankings_of(const std::vector<Record>& records) {
  std::map<std::size_t, std::vector<const Record*>> by_row;
  for (const Record& record : records) {
    if (record.kind != Kind::kBound && record.kind != Kind::kMachine && record.error.empty() &&
        record.aggregate.empty())
      by_row[record.row].push_back(&record);
  }
  std::vector<Ranking> rankings;
  for (const auto& [row, repetitions] : by_row) {
    if (rankings.empty() || title_of(*rankings.back().front().record) != title_of(*repetitions.front()))
      rankings.emplace_back();
    rankings.back().push_back(median_of(repetitions));
  }
  for (Ranking& ranking : rankings) {
    std::ranges::stable_sort(ranking, {}, &RankedRow::wait_ns);
    std::set<std::string> seen;
    std::erase_if(ranking, [&](const RankedRow& row) { return !seen.insert(row.record->variant).second; });
  }
  return rankings;
}

std::string wrapped(const std::vector<std::string>& items) {
  std::string text;
  std::string line = " ";
  for (const std::string& item : items) {
    if (line.size() + 3 + item.size() > kConsoleWidth) text += std::exchange(line, " ") + "\n";
    line += "   " + item;
  }
  return text + line + "\n";
}

std::string text_of(const Ranking& ranking) {
  const RankedRow& winner = ranking.front();
  std::string text = fmt::format("{}: {} wins in {}", title_of(*winner.record), winner.name(),
                                 duration_text(winner.wait_ns));
  if (winner.record->kind == Kind::kGpu)
    text += fmt::format(" ({} on the GPU)", duration_text(winner.own_ns));
  const auto best_cpu =
      std::ranges::find_if(ranking, [](const RankedRow& row) { return !row.record->on_gpu; });
  if (best_cpu != ranking.end() && best_cpu != ranking.begin()) {
    const std::string gain =
        fmt::format("{}x as fast as {}", rounded(best_cpu->wait_ns / winner.wait_ns), best_cpu->name());
    text += (text.size() + 2 + gain.size() > kConsoleWidth ? ",\n    " : ", ") + gain;
  }
  std::vector<std::string> items;
  for (const RankedRow& row : ranking) {
    const Counters& counters = row.record->counters;
    const bool shared = counters.contains("shared_device") && counters.at("shared_device") > 0;
    items.push_back(fmt::format("{}{} {}", row.name(), shared ? " (shared GPU)" : "",
                                best_cpu == ranking.end() ? duration_text(row.wait_ns)
                                                          : rounded(best_cpu->wait_ns / row.wait_ns) + "x"));
  }
  return text + "\n" + wrapped(items);
}

}  // namespace

std::string console_ranking(const Results& results) {
  if (results.settings.budget.once) return "";
  std::string text;
  for (const Ranking& ranking : rankings_of(results.records)) text += text_of(ranking);
  if (text.empty()) return "";
  return "\nRanking by what the caller waits, with speed-ups over the best CPU row.\n"
         "gpu_ rows have their data on the GPU; e2e_ rows move it.\n" +
         text;
}

}  // namespace breakeven::harness
