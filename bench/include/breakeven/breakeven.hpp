// This is the one header to include. Describe your problem with a Benchmark (see benchmark.hpp). Then either
// hand the command line to breakeven::main(), or call measure() from a program of your own.
//
//   int main(int argc, char** argv) {
//     breakeven::Benchmark mine("mine");
//     ...  // declare its size, its arrays and its variants
//     return breakeven::main(argc, argv, {mine});
//   }
#pragma once

#include <breakeven/benchmark.hpp>
#include <breakeven/results.hpp>

namespace breakeven {

// Makes a whole benchmark program: it reads the flags, runs, checks and prints the rows, saves the finished
// ones after Ctrl-C, and returns the exit status.
int main(int argc, char** argv, const std::vector<Benchmark>& benchmarks);

// Runs the rows that the settings select, and returns their records. It prints nothing, touches no signal and
// never ends the process. A row that fails is a record with an error, and the other rows go on. Throws
// UsageError for a description or settings that cannot be used.
//
// `go_on` is shown each record as it is made, and can stop the run by returning false.
Results measure(const std::vector<Benchmark>& benchmarks, const Settings& settings = {},
                const std::function<bool(const Record&)>& go_on = nullptr);

// Returns the names of the rows that measure() would run, without running them.
std::vector<std::string> list_rows(const std::vector<Benchmark>& benchmarks, const Settings& settings = {});

// These return the text that --benchmark_out would save. The JSON is what the tools read.
std::string to_json(const Results& results);
std::string to_csv(const Results& results);

}  // namespace breakeven
