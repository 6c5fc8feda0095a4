// Describes a problem and the ways to solve it.
//
//   breakeven::Benchmark gemm("gemm");
//   auto n = gemm.size({256, 1024, 4096});
//   auto a = gemm.input<float>("a", {n, n}, breakeven::uniform(-1, 1));
//   auto b = gemm.input<float>("b", {n, n}, breakeven::uniform(-1, 1));
//   auto c = gemm.output<float>("c", {n, n}).tolerance({.relative = 1e-4, .absolute = 1e-3});
//   gemm.cpu("loop", [=](const Call& call) { multiply(call[a], call[b], call[c]); });
//   gemm.gpu("tiled", [=](const Call& call) { launch(call[a], call[b], call[c], call["tile"], call.stream);
//   })
//       .tune("tile", {8, 16, 32});
//
// What the declarations return are small handles, to be captured by value.
#pragma once

#include <breakeven/description.hpp>

#include <initializer_list>
#include <memory>

namespace breakeven {
namespace detail {

// A word is given as "text", and handed back as a std::string.
template <class T>
using AxisType = std::conditional_t<std::is_arithmetic_v<T>, T, std::string>;

template <class T>
AxisSpec axis_of(std::string name, std::initializer_list<T> values) {
  using Stored = std::conditional_t<std::is_floating_point_v<T>, double, AxisType<T>>;
  AxisSpec axis{std::move(name), {}};
  for (const T& value : values)
    axis.values.emplace_back(std::conditional_t<std::is_integral_v<T>, std::int64_t, Stored>(value));
  return axis;
}

template <class T, class Operation>
Fold fold_of(const T& identity, Operation operation) {
  const auto bytes = std::as_bytes(std::span(&identity, 1));
  return {{bytes.begin(), bytes.end()}, [operation](const void* left, const void* right, void* result) {
            *static_cast<T*>(result) = operation(*static_cast<const T*>(left), *static_cast<const T*>(right));
          }};
}

template <class F>
std::function<Runnable(const Call&)> prepare_of(F function) {
  static_assert(std::invocable<F&, const Call&>, "a variant is a function that takes a `const Call&`");
  using Result = std::invoke_result_t<F&, const Call&>;
  if constexpr (std::is_same_v<Result, Runnable>) {
    return function;
  } else if constexpr (std::invocable<Result, const Call&>) {
    // The shared pointer lets the returned function own something that cannot be copied.
    return [function = std::move(function)](const Call& largest) mutable {
      return Runnable{
          [run = std::make_shared<Result>(function(largest))](const Call& call) { (*run)(call); }};
    };
  } else {
    return [function = std::move(function)](const Call&) { return Runnable{function}; };
  }
}

}  // namespace detail

// An array that has just been declared. Its options return the same handle, so they can be chained.
template <class T>
class Declared : public Array<T> {
  static constexpr bool kIsInput = std::is_const_v<T>;

 public:
  // The input stays on the GPU from call to call, as weights do. The transfer rows leave it out, and say so.
  Declared resident() const
    requires kIsInput
  {
    return set(&ArraySpec::resident, true);
  }

  // A file of signed integers may fill this unsigned array. That suits code that only adds and multiplies.
  Declared takes_signed() const { return set(&ArraySpec::takes_signed, true); }

  // An output must have the reference's bits, unless one of the next four functions says otherwise.
  Declared tolerance(Tolerance allowed) const
    requires(!kIsInput)
  {
    return set(&ArraySpec::tolerance, allowed);
  }

  // An element passes if close_enough(got, expected) is true.
  template <std::predicate<const T&, const T&> F>
  Declared accept(F close_enough) const {
    return set(&ArraySpec::accept, [close_enough](const void* got, const void* expected) {
      return close_enough(*static_cast<const T*>(got), *static_cast<const T*>(expected));
    });
  }

  // The output passes if is_right(call) is true. The call holds the host's arrays, and the reference plays no
  // part. Where a problem is never whole in one process, the function is called on each piece.
  Declared check(const std::function<bool(const Call&)>& is_right) const {
    return inspect([is_right, index = this->index](const Case&) -> Inspector {
      return [=](const Call& piece) {
        return Inspection{.wrong = !piece.arrays[index].bytes.empty() && !is_right(piece)};
      };
    });
  }

  // Like check(), for a function that keeps state from piece to piece, or reports an error's size. `make` is
  // called for each result. It may return an empty Inspector, to leave that case to the reference.
  Declared inspect(OfCase<Inspector> make) const { return set(&ArraySpec::inspector, std::move(make)); }

  // Where the problem is split, each piece makes the whole of this output, and the pieces' outputs are then
  // combined element by element. A sum or a histogram is folded with the defaults.
  template <class Operation = std::plus<T>>
  Declared folded(const T& identity = {}, Operation operation = {}) const {
    return set(&ArraySpec::fold, detail::fold_of(identity, operation));
  }

 private:
  template <class Member, class Value>
  Declared set(Member member, Value value) const {
    this->description->arrays[this->index].*member = std::move(value);
    return *this;
  }
};

// A variant that has just been declared. Its options can be chained too.
class DeclaredVariant {
 public:
  explicit DeclaredVariant(std::function<VariantSpec&()> spec) : spec_(std::move(spec)) {}

  // Adds a tuning axis. The variant has a row for each value, which it reads as call["name"].
  template <class T>
  DeclaredVariant tune(std::string name, std::initializer_list<T> values) const {
    spec_().tuning.push_back(detail::axis_of(std::move(name), values));
    return *this;
  }
  // The variant has no row where `allowed` is false. That function can read the tuning axes too.
  DeclaredVariant only_where(OfCase<bool> allowed) const;
  // The variant has no row at larger default sizes, and the search passes it over.
  DeclaredVariant default_sizes_up_to(std::uint64_t n) const { return set(&VariantSpec::default_max_n, n); }
  // Replaces the benchmark's bytes, for a variant that must move more.
  DeclaredVariant bytes(OfCase<double> of_case) const { return set(&VariantSpec::bytes, std::move(of_case)); }

  // A CPU variant uses one thread. Without this, each row finds the number of threads that is fastest.
  DeclaredVariant serial() const { return set(&VariantSpec::threaded, false); }
  // A GPU variant waits for the GPU itself, or launches a kernel for every step. It is then timed from its
  // first launch, and not from the moment when all its work is queued.
  DeclaredVariant ungated() const { return set(&VariantSpec::gated, false); }
  // The rows with transfers, or on several GPUs or ranks, are built around this variant, not the fastest.
  DeclaredVariant wrapped() const { return set(&VariantSpec::wrapped, true); }

  // A scratch array goes to every variant, unless some ask for it in this way. Then it goes to those alone.
  template <class T>
  DeclaredVariant uses(const Array<T>& scratch) const {
    spec_().scratch.push_back(scratch.index);
    return *this;
  }
  // A GPU variant writes its outputs into host memory itself, as thrust::reduce returns its sum.
  DeclaredVariant returns_on_host() const { return set(&VariantSpec::returns_on_host, true); }
  // A GPU variant leaves a partial result in a scratch array. That is downloaded in place of the outputs, and
  // `finish` makes the outputs of it on the host.
  template <class T>
  DeclaredVariant finished_on_host(const Array<T>& partial, Function finish) const {
    spec_().partial = partial.index;
    spec_().finish = std::move(finish);
    return uses(partial);
  }

 private:
  template <class Value>
  DeclaredVariant set(Value VariantSpec::* member, Value value) const {
    spec_().*member = std::move(value);
    return *this;
  }

  std::function<VariantSpec&()> spec_;
};

// One workload in one type. For more types, make more benchmarks of the same name. Copies of a Benchmark
// share one description.
class Benchmark {
 public:
  using Shape = std::vector<Extent>;

  explicit Benchmark(std::string name, Build build = kThisBuild);

  // --- Axes. There is a case for each combination of their values. ---

  // Declares the size n, along which the search looks for the break-even point, and its default values.
  // Without any, they are eight sizes from 10 to 2^28.
  // `round` turns a size that the user asks for into one that the problem can have.
  Axis<std::uint64_t> size(std::vector<std::uint64_t> defaults = {},
                           std::function<std::uint64_t(std::uint64_t)> round = nullptr);
  // Makes the benchmark an iterated one, which takes --steps and otherwise gets the steps from this function.
  Axis<std::uint64_t> steps(std::function<std::uint64_t(std::uint64_t n)> defaults);
  // Declares a further problem axis, of integers, reals or words.
  template <class T>
  Axis<detail::AxisType<T>> axis(const std::string& name, std::initializer_list<T> values) {
    description_->axes.push_back(detail::axis_of(name, values));
    return {name};
  }
  // There is no case where `allowed` is false.
  void only_where(OfCase<bool> allowed) { description_->restrictions.push_back(std::move(allowed)); }
  // Declares a length that depends on the data, for use in shapes. A file's shape sets it. Otherwise
  // `unless_read` does, or if there is none, Inputs::assign().
  Axis<std::uint64_t> length(const std::string& name, OfCase<std::uint64_t> unless_read = nullptr);

  // --- Arrays. The shape {} is a single value. ---

  // Variants only read an input. One that has no source is written by the function given to fill().
  template <class T>
  Declared<const T> input(const std::string& name, const Shape& shape, const Source& source = {}) {
    return add<const T>(name, shape, Role::kInput, source);
  }
  // Variants write all of an output, which holds rubbish before the call.
  template <class T>
  Declared<T> output(const std::string& name, const Shape& shape) {
    return add<T>(name, shape, Role::kOutput);
  }
  // This output holds zeros before every call, so variants can add to it.
  template <class T>
  Declared<T> zeroed_output(const std::string& name, const Shape& shape) {
    return add<T>(name, shape, Role::kZeroedOutput);
  }
  // This is both an input and an output. It is restored before every call, outside the timing.
  template <class T>
  Declared<T> in_place(const std::string& name, const Shape& shape, const Source& source = {}) {
    return add<T>(name, shape, Role::kInPlace, source);
  }
  // Working memory, which is neither initialised, transferred nor checked.
  template <class T>
  Array<T> scratch(const std::string& name, const Shape& shape) {
    return add<T>(name, shape, Role::kScratch);
  }

  // One function writes every input that has no source. It should seed its randomness with inputs.seed.
  void fill(std::function<void(Inputs&)> function) { description_->fill = std::move(function); }
  // A small case is timed on several inputs in turn, so that the CPU cannot learn its branches. This says
  // that there is no need.
  void time_is_independent_of_data() { description_->time_depends_on_data = false; }
  // The type in the rows' names. By default it is that of the first floating-point array, or else the first.
  template <detail::Number T>
  void type() {
    description_->type = element_of<T>().fields.front().type;
  }

  // --- The work in one call, from which the rates are worked out. ---

  // Bytes read and written. By default, each input and each output counts once in every step.
  void bytes(OfCase<double> of_case) { description_->bytes = std::move(of_case); }
  // Arithmetic operations, of which a multiply-add is two. By default there is no such rate.
  void operations(OfCase<double> of_case) { description_->operations = std::move(of_case); }
  // Whatever the field counts, such as points or cell updates. By default, n in every step.
  void items(OfCase<double> of_case) { description_->items = std::move(of_case); }

  // --- Variants. ---
  //
  // A variant is a function of a `const Call&`. If it returns another such function, then it is set-up: it
  // runs outside the timing and is shown the largest call to come, and the function that it returns is timed.

  // The row is cpu_<name>. The first CPU variant works out the right answer, unless reference() is used.
  template <class F>
  DeclaredVariant cpu(const std::string& name, F function) {
    return add({"cpu_" + name, Kind::kCpu, detail::prepare_of(std::move(function))});
  }
  // The row is gpu_<name>, with the data already on the GPU. The harness adds the rows with transfers.
  template <class F>
  DeclaredVariant gpu(const std::string& name, F function) {
    return add({"gpu_" + name, Kind::kGpu, detail::prepare_of(std::move(function))});
  }
  // The row is e2e_<name>: a GPU variant that is timed with its copies from and to ordinary host memory.
  template <class F>
  DeclaredVariant end_to_end(const std::string& name, F function) {
    return add({"e2e_" + name, Kind::kTransfer, detail::prepare_of(std::move(function))});
  }
  // The row is bound_<name>: a GPU variant that is wrong on purpose, and is neither checked nor ranked.
  template <class F>
  DeclaredVariant bound(const std::string& name, F function) {
    return add({"bound_" + name, Kind::kBound, detail::prepare_of(std::move(function))});
  }
  // Leaves out the rows with transfers, for a problem that has nothing worth moving.
  void without_transfers() { description_->transfers = false; }

  // --- Checking. ---

  // Works out the right answer on the host, in place of the first CPU variant. It may be slow and exact.
  template <class F>
  DeclaredVariant reference(F function) {
    description_->reference = {"reference", Kind::kCpu, detail::prepare_of(std::move(function))};
    return DeclaredVariant([of = description_.get()]() -> VariantSpec& { return of->reference.value(); });
  }
  // No result is checked, and every row says `verified` 0.
  void unchecked() { description_->checked = false; }
  // Makes counters of a result that has passed. The call holds the host's outputs.
  void describe(std::function<Counters(const Call&)> function) {
    description_->describe = std::move(function);
  }

  // --- Splitting. ---
  //
  // This earns the rows that overlap transfers, stream files, and use several GPUs or MPI ranks. The arrays
  // that are named are cut along their first dimension, and each piece gets the whole of the other inputs.
  // An output is either named or folded(). If no array is named, it is the range from 0 to n that is cut.

  // A piece needs nothing of the other pieces.
  template <class... T>
  void split(const Array<T>&... arrays) {
    description_->split.way = SplitSpec::kIndependent;
    ((description_->arrays.at(arrays.index).cut = true), ...);
  }
  // A piece starts from a value that the one before it leaves, as in a scan. `total` works out only that
  // value, on the CPU and as if nothing came before. Two such totals are combined by `operation`.
  template <class Total, class Operation, class... T>
  void split_with_carry(Carry<Total>, Function total, const Total& identity, Operation operation,
                        const Array<T>&... arrays) {
    split(arrays...);
    description_->split = {SplitSpec::kCarry, detail::fold_of(identity, operation), std::move(total)};
  }
  // In one step, a row of `to` depends on the rows of `from` that are up to `reach` away. A piece comes with
  // a halo, which is as many of its neighbours' rows as its steps need, and treats its ends as the edges.
  template <class From, class To, class... T>
  void split_with_halo(std::uint64_t reach, const Array<From>& from, const Array<To>& to,
                       const Array<T>&... others) {
    split(from, to, others...);
    description_->split = {SplitSpec::kHalo, {}, nullptr, reach, from.index, to.index};
  }

  const std::shared_ptr<Description>& description() const { return description_; }

 private:
  template <class T>
  Declared<T> add(const std::string& name, const Shape& shape, Role role, const Source& source = {}) {
    description_->arrays.push_back({name, element_of<std::remove_const_t<T>>(), shape, role, source});
    return {{description_.get(), description_->arrays.size() - 1}};
  }
  DeclaredVariant add(VariantSpec variant);

  std::shared_ptr<Description> description_;
};

}  // namespace breakeven
