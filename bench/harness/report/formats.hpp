// Results as text. Each function depends on nothing but its arguments and, for the JSON's context, the host.
#pragma once

#include <breakeven/results.hpp>

namespace breakeven::harness {

// Google Benchmark's JSON, with our context and fields in it. `arguments` are the program's, if it had any.
std::string json_text(const Results& results, const std::vector<std::string>& arguments);

// The console's three parts. No line is wider than this, but for an error's.
constexpr std::size_t kConsoleWidth = 120;
std::string console_heading(const Results& results);
std::string console_line(const Record& record, bool colour);
std::string console_ranking(const Results& results);

// A statistic is named after its row, as in Google Benchmark.
inline std::string entry_name(const Record& record) {
  return record.aggregate.empty() ? record.name : record.name + "_" + record.aggregate;
}

}  // namespace breakeven::harness
