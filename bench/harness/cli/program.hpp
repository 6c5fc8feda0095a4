#pragma once

#include <breakeven/benchmark.hpp>

namespace breakeven::harness {

// As breakeven::main(), for benchmarks whose making may throw. The workload's name is for --help.
int run_program(int argc, char** argv, const std::string& a_workload,
                const std::function<std::vector<Benchmark>()>& make);

}  // namespace breakeven::harness
