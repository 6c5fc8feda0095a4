// This is release 1.0's interface, which goes on working. New programs should use <breakeven/breakeven.hpp>.
//
// Fill in a Workload, and run() makes a whole benchmark program of it. Set the fields by name, because later
// releases may add more. Write the workload's functions against the types in job.hpp.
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

// A variant's `prepare` returns this. It is the function to time, which owns whatever it needs.
struct Prepared {
  template <std::invocable<const AnyJob&> Function>
  Prepared(Function function) : run(std::move(function)) {}

  Run run;
  // Both are optional, and are called once the timing is over.
  Run throw_if_failed;
  std::function<Counters(const AnyJob&)> extra_counters;
};

// A Variant is one way to solve the problem.
struct Variant {
  // The name's prefix says how the variant is run. A cpu_ variant runs on the host, and a gpu_ variant on the
  // device. An e2e_ variant runs on the device, and is timed with the copies from and to ordinary host
  // memory. A bound_ variant is a gpu_ variant that is wrong on purpose, so it is neither checked nor ranked.
  std::string name;
  Run run = {};
  // Set this in place of `run` if the variant needs untimed set-up. It gets the largest job that will come,
  // and returns the function to time.
  std::function<Prepared(const AnyJob&)> prepare = {};
  // Set this to false if the variant launches or waits once a step, so that the launches are timed as well.
  bool gated = true;
  // Set this if the variant must move more bytes than the workload declares.
  double bytes_per_item = 0;
  // The variant skips the default sizes above this one.
  std::uint64_t default_max_n = std::numeric_limits<std::uint64_t>::max();
  // The variant allocates its own scratch array, and needs none from the harness.
  bool owns_scratch = false;
  // The variant returns its result to the host itself, so job.out is host memory.
  bool result_on_host = false;
  // If this is set, the variant writes one value of the input's type for each item to job.out. `finish` then
  // gets those values as in[0], on the host, and works out the result from them.
  Run finish = {};
};

// A Split says how a problem divides into pieces. With one, the harness adds rows that overlap transfers with
// work, stream files, and use several GPUs or MPI ranks.
struct Split {
  enum Kind { kWhole, kIndependent, kCombined, kCarried, kHalo };

  // Element i of the output depends on element i of each input.
  static Split independent() { return {.kind = kIndependent}; }

  // The output is one T. Each piece makes its own, and `fold` combines them.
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
  // `total` works out only carry_out, on the CPU, as if nothing came before the piece.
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

// A Shape gives the arrays' lengths and the number of items for one size n.
struct Shape {
  std::uint64_t input_length;
  std::uint64_t output_length;
  std::uint64_t items;  // in each step
};

// A Verdict is what a workload's own check has found so far.
struct Verdict {
  std::optional<std::uint64_t> first_wrong;
  double expected = 0;  // at first_wrong
  double largest_error = 0;
  std::optional<std::uint64_t> unchecked_from;
};

// A Judge is called on the pieces of one result, in order. If a piece's `out` is empty, another MPI rank
// checks that piece.
using Judge = std::function<Verdict(const AnyJob& piece)>;

// A Workload is one problem in one type. For more types, make more Workloads of the same name.
struct Workload {
  std::string name;
  Type type = {};
  std::optional<Type> output_type = {};  // needed only if it differs from `type`
  int inputs = 1;
  std::function<void(const AnyInput&)> make_input = {};
  // This works out the right answer on the host.
  Run reference = {};
  // These count the work for one item in one step. The bytes are those read plus those written.
  double bytes_per_item = 0;
  double operations_per_item = 0;
  Split split = {};
  // The rows that the harness adds, for transfers and for splitting, run gpu_tuned and cpu_tuned. If there
  // are no variants of those names, they run the last variant with each prefix.
  std::vector<Variant> variants = {};

  std::vector<std::uint64_t> default_sizes = {10,        1'000,      10'000,  100'000,
                                              1'000'000, 10'000'000, 1 << 24, 1 << 28};
  // Setting this makes the workload an iterated one, which takes --steps.
  std::function<std::uint64_t(std::uint64_t n)> default_steps = {};
  // Only a workload that does not split may set this. Without it, each array has n elements, and there are n
  // items.
  std::function<Shape(std::uint64_t n)> shape = {};
  // This asks for job.scratch, an array of an input's type and length.
  bool needs_scratch = false;
  // This is the relative error allowed in each element. Zero asks for exactly the right answer's bits.
  double tolerance = 0;
  // If this is set, it checks the results for --input files, in place of the reference.
  std::function<Judge(std::uint64_t n)> judge_of_user_data = {};
  // This turns a checked result, which is in job.out, into counters that are reported with the row.
  std::function<Counters(const AnyJob&)> describe = {};
  // This records how the file that makes the workload was compiled.
  Build build = kThisBuild;
};

// Reads the flags, and then runs, checks and reports the rows. Returns the exit status.
int run(int argc, char** argv, const std::vector<Workload>& workloads);

}  // namespace breakeven
