// The built-in workloads, each in all of its types.
#pragma once

#include <breakeven/breakeven.hpp>

#include "cpu_ref/vectors.hpp"

namespace breakeven::workloads {

std::vector<Benchmark> add();
std::vector<Benchmark> heat();
std::vector<Benchmark> pi();
std::vector<Benchmark> relax();
std::vector<Benchmark> scan();
std::vector<Benchmark> stencil();

inline std::vector<Benchmark> all() {
  std::vector<Benchmark> all;
  for (const auto& family : {add(), heat(), pi(), relax(), scan(), stencil()})
    all.insert(all.end(), family.begin(), family.end());
  return all;
}

// No built-in workload branches on its data, and their CPU code picks its vector instructions when it runs.
inline Benchmark built_in(const std::string& name) {
  static const std::string vectors(cpu::vector_name());
  Benchmark benchmark(name, {.optimised = kThisBuild.optimised, .vectors = vectors.c_str()});
  benchmark.time_is_independent_of_data();
  return benchmark;
}

// A cell of a stencil's generated input.
template <class T>
T cell_of(std::uint32_t word) {
  return std::is_integral_v<T> ? static_cast<T>(word) : static_cast<T>(unit(word));
}

// This many operations or bytes for each element, or for each element in each step.
inline OfCase<double> per_element(double each) {
  return [=](const Case& at) { return each * static_cast<double>(at.n); };
}

inline void operations_per_update(Benchmark& stencil, double each) {
  stencil.operations(
      [=](const Case& at) { return each * static_cast<double>(at.n) * static_cast<double>(at.steps); });
  stencil.description()->unfused = true;
}

// The beginner's kernels have shown what they show by this size, and are slow beyond it.
constexpr std::uint64_t kBeginnersMaxN = 1 << 24;

// Where the work is not bounded by memory, cpu_tuned works out the right answer beyond this much of it.
// The tests hold it against the plain loop, as does every cpu_scalar row.
constexpr std::uint64_t kScalarReferenceMaxItems = 1 << 22;

}  // namespace breakeven::workloads
