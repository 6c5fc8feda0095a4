// The one header to include. Describe a problem with a Benchmark, and then either hand main() the command
// line, or call measure() from a program of your own.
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

// The names of the rows that measure() would run.
std::vector<std::string> list_rows(const std::vector<Benchmark>& benchmarks, const Settings& settings = {});

// The text of the files that --benchmark_out saves, which the tools read.
std::string to_json(const Results& results);
std::string to_csv(const Results& results);

}  // namespace breakeven
