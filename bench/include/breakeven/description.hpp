// A benchmark as plain data. The class Benchmark writes this, and its header explains every field. Only code
// that learns of its arrays at run time, such as a binding to another language, fills one in itself.
#pragma once

#include <breakeven/sources.hpp>

#include <limits>
#include <optional>

namespace breakeven {

using Function = std::function<void(const Call&)>;
template <class T>
using OfCase = std::function<T(const Case&)>;

// One side of an array's shape: a number, an axis, a sum or a product of those, or a function of the case.
struct Extent {
  template <std::integral T>
  Extent(T fixed) : of([fixed](const Case&) { return static_cast<std::uint64_t>(fixed); }) {}
  template <std::integral T>
  Extent(const Axis<T>& along) : of([along](const Case& at) { return at[along]; }), axis(along.name) {}
  template <std::invocable<const Case&> F>
  Extent(F function) : of(std::move(function)) {}

  OfCase<std::uint64_t> of;
  std::string axis;  // where it is exactly an axis, which a file's shape can then set
};

Extent operator+(const Extent& left, const Extent& right);
Extent operator-(const Extent& left, const Extent& right);
Extent operator*(const Extent& left, const Extent& right);

// A number passes if |got - expected| <= absolute + relative * |expected|. Two zeros ask for the same bits.
struct Tolerance {
  double relative = 0;
  double absolute = 0;
};

// What a benchmark's own check has found in the pieces that it has seen so far.
struct Inspection {
  bool wrong = false;
  std::optional<std::uint64_t> index = {};  // of the first wrong element in the whole output, if there is one
  std::optional<double> expected = {};      // at that index
  std::optional<double> largest_error = {};
  std::optional<std::uint64_t> unchecked_from = {};
};

// Is shown the pieces of one result in order. A piece with empty outputs is one that another process checks.
using Inspector = std::function<Inspection(const Call& piece)>;

// Makes one value of two. The result may be at the same address as either.
struct Fold {
  std::vector<std::byte> identity;
  std::function<void(const void* left, const void* right, void* result)> apply;
};

enum class Role { kInput, kOutput, kZeroedOutput, kInPlace, kScratch };

struct ArraySpec {
  std::string name;
  Element element;
  std::vector<Extent> shape;
  Role role = Role::kInput;
  Source source = {};
  bool resident = false;
  bool takes_signed = false;
  Tolerance tolerance = {};
  std::function<bool(const void* got, const void* expected)> accept = {};
  OfCase<Inspector> inspector = {};
  bool cut = false;  // along its first dimension, where the problem is split
  std::optional<Fold> fold = {};
};

struct AxisSpec {
  std::string name;
  std::vector<AxisValue::Value> values;
};

struct LengthSpec {
  std::string name;
  OfCase<std::uint64_t> unless_read;
};

// How the harness reaches a variant that keeps its inputs and its result in another library's arrays. Such a
// variant's Call holds the host's arrays, and its GPU work may be on any stream.
struct OwnArrays {
  Function upload;              // copies the call's inputs into its own arrays
  Function download;            // brings the last result to the host, as that library would
  Function store;               // copies what was downloaded into the call's outputs, to be checked
  bool changes_inputs = false;  // its own, which are then uploaded before every call
  std::function<void(int)> use_threads = {};  // of a CPU variant, for threads that are not OpenMP's
};

// What a variant's set-up may return in place of a bare function. The next two are optional, and are called
// outside the timing: one throws if the calls so far went wrong, and the other makes further counters.
struct Runnable {
  Function run;
  Function throw_if_failed = {};
  std::function<Counters(const Call&)> counters = {};
  OwnArrays own = {};  // of a variant that owns_arrays
};

// What a row times. A variant declares one of the first four, and the harness builds the others.
enum class Kind { kCpu, kGpu, kBound, kTransfer, kChunked, kMulti, kRanks, kMachine };

struct VariantSpec {
  std::string name;  // with its prefix, as in a row's name
  Kind kind = Kind::kCpu;
  std::function<Runnable(const Call&)> prepare;
  std::vector<AxisSpec> tuning = {};
  std::vector<OfCase<bool>> restrictions = {};
  bool threaded = true;
  bool gated = true;
  bool wrapped = false;
  OfCase<double> bytes = {};
  std::uint64_t default_max_n = std::numeric_limits<std::uint64_t>::max();
  std::vector<std::size_t> scratch = {};
  bool returns_on_host = false;
  std::optional<std::size_t> partial = {};
  Function finish = {};
  bool owns_arrays = false;
};

struct SplitSpec {
  enum Way { kNone, kIndependent, kCarry, kHalo };

  Way way = kNone;
  Fold carry = {};
  Function total = {};
  std::uint64_t reach = 0;
  std::size_t from = 0;  // the array that a step reads, and the one that it writes
  std::size_t to = 0;
};

struct Description {
  std::string name;
  Build build;
  std::optional<Type> type = {};
  std::vector<std::uint64_t> sizes = {};
  std::function<std::uint64_t(std::uint64_t)> round_size = {};
  std::function<std::uint64_t(std::uint64_t n)> default_steps = {};
  std::vector<AxisSpec> axes = {};
  std::vector<LengthSpec> lengths = {};
  std::vector<OfCase<bool>> restrictions = {};
  std::vector<ArraySpec> arrays = {};
  std::function<void(Inputs&)> fill = {};
  bool time_depends_on_data = true;
  OfCase<double> bytes = {};
  OfCase<double> operations = {};
  OfCase<double> items = {};
  std::optional<VariantSpec> reference = {};
  bool checked = true;
  std::function<Counters(const Call&)> describe = {};
  std::vector<VariantSpec> variants = {};
  SplitSpec split = {};
  bool transfers = true;
};

}  // namespace breakeven
