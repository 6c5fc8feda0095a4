#pragma once

#include <breakeven/breakeven.hpp>

#include <gtest/gtest.h>

#include "bench/harness/model/problem.hpp"

namespace breakeven::test {

// Two samples a row, no pilots and no limit/ rows: these tests are about behaviour, not speed.
inline Settings quick(const std::string& filter = "^toy/") {
  return {.filter = filter,
          .budget = {.seconds = 0, .samples = 2},
          .threads = 2,
          .max_row_seconds = 0,
          .memory_limit = 200 << 20};
}

inline harness::Problem problem_of(const Benchmark& benchmark, std::uint64_t n, std::uint64_t steps = 0) {
  return harness::Problem{{}, benchmark.description()}.resized(n, steps);
}

inline testing::AssertionResult says(const std::string& text, const std::string& part) {
  if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "'" << text << "' does not say '" << part << "'";
}

// Why the run is refused, or nothing.
inline std::string refusal(const std::vector<Benchmark>& benchmarks, const Settings& settings = quick()) try {
  list_rows(benchmarks, settings);
  return "";
} catch (const UsageError& error) {
  return error.what();
}

inline const Record& record_of(const Results& results, const std::string& variant) {
  return results.records.at(std::ranges::find(results.records, variant, &Record::variant) -
                            results.records.begin());
}

inline void expect_all_right(const Results& results, std::size_t rows) {
  EXPECT_EQ(results.records.size(), rows);
  for (const Record& record : results.records) {
    EXPECT_EQ(record.error, "") << record.name;
    EXPECT_EQ(record.counters.at("verified"), 1) << record.name;
  }
}

// Halves n floats, and splits.
struct Halving {
  Benchmark toy{"toy"};
  Axis<std::uint64_t> n = toy.size({1001});
  Declared<const float> in = toy.input<float>("in", {n}, uniform(1, 2));
  Declared<float> out = toy.output<float>("out", {n});
  Function halve = [in = in, out = out](const Call& call) {
    std::ranges::transform(call[in], call[out].begin(), [](float value) { return value / 2; });
  };

  Halving() {
    toy.split(in, out);
    toy.reference(halve);
  }
  // A variant captures a copy. That has only the handles, or the benchmark would own itself.
  Halving(const Halving& other) : n(other.n), in(other.in), out(other.out), halve(other.halve) {}
};

}  // namespace breakeven::test
