// Release 1.0's interface, which goes on working. New programs use <breakeven/breakeven.hpp>.
//
// Describe a workload, and run() makes a whole benchmark program of it.
// Set the fields by name: later releases add more.
#pragma once

#include <breakeven/job.hpp>

#include <concepts>
#include <cstring>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace breakeven {

using Run = std::function<void(const AnyJob&)>;

// What a variant's `prepare` returns: a Run that owns what it needs.
struct Prepared {
  template <std::invocable<const AnyJob&> Function>
  Prepared(Function function) : run(std::move(function)) {}

  Run run;
  // Both are optional, and are called once the timing is over.
  Run throw_if_failed;
  std::function<Counters(const AnyJob&)> extra_counters;
};

struct Variant {
  // The prefix says how it is run. cpu_: on the host. gpu_: on the device. e2e_: on the device, between
  // copies from and to ordinary host memory. bound_: as gpu_, but wrong on purpose, so neither checked nor
  // ranked.
  std::string name;
  Run run = {};
  // In place of `run`, for untimed set-up. It is shown the largest job that its Run will get.
  std::function<Prepared(const AnyJob&)> prepare = {};
  // False where it launches or waits once a step, so that the launches are timed as well.
  bool gated = true;
  // Where it must move more than the workload declares.
  double bytes_per_item = 0;
  // Larger default sizes are skipped.
  std::uint64_t default_max_n = std::numeric_limits<std::uint64_t>::max();
  // It allocates its own scratch array, and needs none from the harness.
  bool owns_scratch = false;
  // It returns its result to the host itself, so job.out is host memory.
  bool result_on_host = false;
  // Its job.out is one input-typed value an item, and this makes the result of it (in[0]) on the host.
  Run finish = {};
};

// How a problem divides into pieces. It earns a workload the rows that overlap transfers, stream files, and
// use several GPUs or MPI ranks.
struct Split {
  enum Kind { kWhole, kIndependent, kCombined, kCarried, kHalo };

  // Element i of the output depends on element i of each input.
  static Split independent() { return {.kind = kIndependent}; }

  // The output is one T, and the pieces' outputs fold into it.
  template <class T, class Fold = std::plus<T>>
  static Split combined(T identity = {}, Fold fold = {}) {
    Split split{.kind = kCombined, .identity = std::vector<std::byte>(sizeof(T))};
    std::memcpy(split.identity.data(), &identity, sizeof(T));
    split.fold = [fold](const void* left, const void* right, void* result) {
      *static_cast<T*>(result) = fold(*static_cast<const T*>(left), *static_cast<const T*>(right));
    };
    return split;
  }

  // A piece starts from the T at job.carry_in, and leaves the next piece's at job.carry_out.
  // `total` works out carry_out alone, on the CPU and from the identity.
  template <class T, class Fold = std::plus<T>>
  static Split carried(const Run& total, T identity = {}, Fold fold = {}) {
    Split split = combined(identity, fold);
    split.kind = kCarried;
    split.total = total;
    return split;
  }

  // In a step, a cell depends on those up to `reach` away.
  static Split halo(std::uint64_t reach = 1) { return {.kind = kHalo, .reach = reach}; }

  Kind kind = kWhole;
  std::vector<std::byte> identity = {};
  std::function<void(const void* left, const void* right, void* result)> fold = {};
  Run total = {};
  std::uint64_t reach = 0;
};

// What a size n means.
struct Shape {
  std::uint64_t input_length;
  std::uint64_t output_length;
  std::uint64_t items;  // a step
};

// What a workload's own check has found so far.
struct Verdict {
  std::optional<std::uint64_t> first_wrong;
  double expected = 0;  // at first_wrong
  double largest_error = 0;
  std::optional<std::uint64_t> unchecked_from;
};

// Is shown the pieces of one result in order. A piece with an empty `out` is one that another process checks.
using Judge = std::function<Verdict(const AnyJob& piece)>;

// One workload in one type. Its other types are further Workloads of the same name.
struct Workload {
  std::string name;
  Type type = {};
  std::optional<Type> output_type = {};  // where it differs
  int inputs = 1;
  std::function<void(const AnyInput&)> make_input = {};
  // Works out the right answer on the host.
  Run reference = {};
  // Read and written, in each step.
  double bytes_per_item = 0;
  double operations_per_item = 0;
  Split split = {};
  // Transfers and splitting are built around gpu_tuned and cpu_tuned, or else the last of each prefix.
  std::vector<Variant> variants = {};

  std::vector<std::uint64_t> default_sizes = {10,        1'000,      10'000,  100'000,
                                              1'000'000, 10'000'000, 1 << 24, 1 << 28};
  // Makes the workload an iterated one.
  std::function<std::uint64_t(std::uint64_t n)> default_steps = {};
  // For a workload that does not split. Without it, each array has n elements, and there are n items.
  std::function<Shape(std::uint64_t n)> shape = {};
  // job.scratch is an array like an input.
  bool needs_scratch = false;
  // The relative error allowed. Zero asks for the same bits.
  double tolerance = 0;
  // Checks results from --input files, in place of the reference.
  std::function<Judge(std::uint64_t n)> judge_of_user_data = {};
  // Counters that describe a checked result, which is in job.out.
  std::function<Counters(const AnyJob&)> describe = {};
  // How the file that makes the workload was compiled.
  Build build = kThisBuild;
};

// Reads the flags; runs, checks and reports the rows; returns the exit status.
int run(int argc, char** argv, const std::vector<Workload>& workloads);

}  // namespace breakeven
