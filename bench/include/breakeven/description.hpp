// A Description is a benchmark as plain data. The class Benchmark fills it in, and most fields are explained
// in benchmark.hpp, at the function that sets them. You need to fill one in yourself only if your code learns
// of its arrays at run time, as a binding to another language does.
#pragma once

#include <breakeven/sources.hpp>

#include <limits>
#include <memory>
#include <optional>

namespace breakeven {

using Function = std::function<void(const Call&)>;
template <class T>
using OfCase = std::function<T(const Case&)>;

// An Extent is one side of an array's shape. It may be a number, an axis, arithmetic on those such as
// n / 2 + 1, or a function of the case.
struct Extent {
  template <std::integral T>
  Extent(T fixed) : of([fixed](const Case&) { return static_cast<std::uint64_t>(fixed); }) {}
  template <std::integral T>
  Extent(const Axis<T>& along) : Extent(along.name) {}
  template <std::invocable<const Case&> F>
  Extent(F function) : of(std::move(function)) {}

  OfCase<std::uint64_t> of;
  std::string axis;  // set if the side is just an axis, whose value a file's shape can then give

 private:
  explicit Extent(const std::string& along);
};

Extent operator+(const Extent& left, const Extent& right);
Extent operator-(const Extent& left, const Extent& right);
Extent operator*(const Extent& left, const Extent& right);
Extent operator/(const Extent& left, std::uint64_t divisor);  // rounded down

// A number passes if |got - expected| <= absolute + relative * |expected|. If both are zero, it must have
// exactly the expected bits.
struct Tolerance {
  double relative = 0;
  double absolute = 0;
};

// An Inspection is what a benchmark's own check has found in the pieces that it has seen so far.
struct Inspection {
  bool wrong = false;
  std::optional<std::uint64_t> index = {};  // of the first wrong element in the whole output, if there is one
  std::optional<double> expected = {};      // at that index
  std::optional<double> largest_error = {};
  std::optional<std::uint64_t> unchecked_from = {};
};

// An Inspector is called on the pieces of one result, in order. If a piece's outputs are empty, another MPI
// rank checks that piece, and this call only lets the Inspector keep its state up to date.
using Inspector = std::function<Inspection(const Call& piece)>;

// A Fold combines two values into one. The result may be at the same address as either of them.
struct Fold {
  std::vector<std::byte> identity;
  std::function<void(const void* left, const void* right, void* result)> apply;
};

// An array is unused in the workload of a stage that neither reads nor writes it.
enum class Role { kInput, kOutput, kZeroedOutput, kInPlace, kScratch, kUnused };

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
  bool intermediate = false;
  bool measures_tolerance = false;
};

struct AxisSpec {
  std::string name;
  std::vector<AxisValue::Value> values;
  std::function<bool(const std::string&)> takes = {};  // the other words that --axis may give it
};

struct LengthSpec {
  std::string name;
  OfCase<std::uint64_t> unless_read;
};

// A variant's set-up may return a Runnable in place of a bare function. Only `run` is required, and only it
// is timed. `throw_if_failed` should throw if the calls so far went wrong, and `counters` adds counters to
// the row.
struct Runnable {
  Function run;
  Function throw_if_failed = {};
  std::function<Counters(const Call&)> counters = {};
};

// A Placement is where one variant's arrays live, with one input in them. Every way to run a whole case goes
// through it. The harness has one for host memory and one for device memory, and a binding adds one for
// another library's arrays, such as CuPy's.
class Placement {
 public:
  virtual ~Placement() = default;

  // Only this is timed, and in a row with transfers the next three too. On a GPU, only finish() need wait.
  void run() const { (*function)(*call); }
  virtual void upload() {}
  virtual void download() {}
  virtual void finish() {}
  // Leaves what was downloaded in the outputs of `host`, to be checked.
  virtual void store(const Call& /*host*/) {}

  // Puts back what a call changes. It comes before every call, if `needs_restoring` is set.
  virtual void restore() = 0;
  // Spoils whatever memory the next result will be in, so that the call must write all of it.
  virtual void poison(std::byte value) = 0;
  // Throws if the calls so far did harm. An input may also be copied to `host`, where a change is noticed.
  virtual void inspect() = 0;
  virtual void use_threads(int count) = 0;
  virtual Counters counters() = 0;

  const Function* function = nullptr;
  const Call* call = nullptr;
  bool needs_restoring = false;
  // A library picks its own streams, which are mostly in order with the default one.
  bool keeps_to_call_stream = true;
};

// The Kind says how a row is run and timed. A variant is of one of the first four kinds. Rows of the other
// kinds are added by the harness.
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
  bool offloaded = false;
  // Replaces `prepare` where the variant brings its own arrays. If `copied`, each call follows an upload().
  std::function<std::unique_ptr<Placement>(const Call& host, bool copied)> place = {};
  // Whether its library may compile or plan in its first call on another input.
  std::function<bool(bool same_shapes)> may_prepare = {};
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

struct StageSpec {
  std::string name;
  std::vector<Array<const std::byte>> reads = {};
  std::vector<Array<const std::byte>> writes = {};
  std::function<Runnable(const Call&)> cpu = {};
  std::function<Runnable(const Call&)> gpu = {};
  bool cpu_only = false;
  OfCase<double> bytes = {};
  OfCase<double> operations = {};
};

// The harness measures a pipeline as a family of workloads: one for each stage, and one for the whole chain.
// A PipelinePart says which of them a row belongs to.
struct PipelinePart {
  std::string pipeline;
  std::size_t stages = 0;
  std::string stage = {};  // empty for the whole chain
  std::size_t position = 0;
  std::string library = {};  // "cuda" if the stage has GPU code
  bool cpu_only = false;
  std::vector<std::string> reads = {};  // without the resident inputs
  std::vector<std::string> writes = {};
  std::vector<std::string> results = {};  // those of `writes` that must end on the host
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
  // The built-in stencils set this. They use no fused multiply-add, so limit/gpu_arithmetic is their limit.
  bool unfused = false;
  OfCase<double> items = {};
  std::optional<VariantSpec> reference = {};
  bool checked = true;
  std::function<Counters(const Call&)> describe = {};
  std::vector<VariantSpec> variants = {};
  SplitSpec split = {};
  bool transfers = true;
  std::vector<StageSpec> stages = {};
  // The harness sets these in the workloads that it makes of a pipeline.
  std::optional<PipelinePart> part = {};
  std::shared_ptr<const Description> origin = {};

  // The rest is for a binding, whose outputs have no shape until the reference has run. This gets a call with
  // only its inputs, and returns all of the case's lengths.
  std::function<std::vector<AxisValue>(const Call&)> settle_lengths = {};
  Function precise_reference = {};  // the reference in a wider type, which shows its own rounding
  std::function<bool(const Call& result, const Call& answer)> judge = {};  // in place of the comparison
  bool inputs_keep_state = false;  // each copy of an input may do some work when it is first used
};

}  // namespace breakeven
