#include "bench/harness/compat/workload.hpp"

#include <fmt/format.h>

#include "bench/harness/cli/program.hpp"
#include "bench/harness/model/numbers.hpp"

namespace breakeven {
namespace harness {
namespace {

const std::map<std::string, Kind> kPrefixes = {
    {"cpu_", Kind::kCpu}, {"gpu_", Kind::kGpu}, {"e2e_", Kind::kTransfer}, {"bound_", Kind::kBound}};

std::string prefix_of(const Variant& variant) { return variant.name.substr(0, variant.name.find('_') + 1); }

// Only the mistakes that the description cannot express. It finds the others itself.
std::string fault_in(const Workload& workload) {
  const Split& split = workload.split;
  if (workload.inputs < 0 || workload.inputs > kMaxInputs) return fmt::format("0 to {} .inputs", kMaxInputs);
  if (workload.inputs > 0 && !workload.make_input) return ".make_input";
  if (!workload.reference) return ".reference";
  if (workload.shape && split.kind != Split::kWhole) return "only one of .shape and .split";
  if (split.kind == Split::kCombined &&
      split.identity.size() != workload.output_type.value_or(workload.type).bytes)
    return "an .output_type that is the type of its Split::combined";
  if (split.kind == Split::kHalo &&
      (workload.inputs != 1 || workload.output_type || !workload.default_steps || split.reach == 0))
    return "one input, no .output_type, .default_steps and a reach of 1 or more for Split::halo";
  for (const Variant& variant : workload.variants) {
    if (!kPrefixes.contains(prefix_of(variant)))
      return fmt::format("a name that starts with cpu_, gpu_, e2e_ or bound_ for '{}'", variant.name);
    if (!variant.run == !variant.prepare)
      return fmt::format("one of .run and .prepare for '{}'", variant.name);
  }
  return "";
}

// The arrays are the inputs, the output, the scratch array, and what a variant with .finish leaves.
struct Arrays {
  std::size_t out;
  std::size_t scratch = out + 1;
  std::size_t partial = out + 2;

  static AnyArray any(const Call& call, std::size_t index) {
    return {call.arrays[index].bytes, call.description->arrays[index].element.fields.front().type};
  }

  AnyJob job(const Call& call, bool leaves_partial = false) const {
    AnyJob job{{call.count, call.first, call.steps, call.seed, call.stream, call.threads, call.carry_in,
                call.carry_out}};
    for (std::size_t i = 0; i < out; ++i) job.in[i] = any(call, i);
    job.out = any(call, leaves_partial ? partial : out);
    job.scratch = any(call, scratch);
    return job;
  }

  template <class Result>
  std::function<Result(const Call&)> of_call(const std::function<Result(const AnyJob&)>& function,
                                             bool leaves_partial = false) const {
    if (!function) return nullptr;
    return
        [*this, function, leaves_partial](const Call& call) { return function(job(call, leaves_partial)); };
  }
};

VariantSpec translate(const Variant& variant, Arrays arrays, const OfCase<double>& items) {
  VariantSpec spec{.name = variant.name,
                   .kind = kPrefixes.at(prefix_of(variant)),
                   .gated = variant.gated,
                   .default_max_n = variant.default_max_n};
  const bool finishes = variant.finish && spec.kind != Kind::kCpu;
  spec.prepare = [variant, arrays, finishes](const Call& largest) {
    const Prepared prepared =
        variant.run ? Prepared(variant.run) : variant.prepare(arrays.job(largest, finishes));
    return Runnable{arrays.of_call(prepared.run, finishes),
                    arrays.of_call(prepared.throw_if_failed, finishes),
                    arrays.of_call(prepared.extra_counters, finishes)};
  };
  if (variant.bytes_per_item > 0)
    spec.bytes = [items, each = variant.bytes_per_item](const Case& at) { return each * items(at); };
  if (!variant.owns_scratch) spec.scratch.push_back(arrays.scratch);
  spec.returns_on_host = variant.result_on_host && spec.kind != Kind::kCpu;
  if (!finishes) return spec;
  spec.scratch.push_back(arrays.partial);
  spec.partial = arrays.partial;
  spec.finish = [finish = variant.finish, arrays](const Call& call) {
    AnyJob job = arrays.job(call);
    job.in[0] = Arrays::any(call, arrays.partial);
    finish(job);
  };
  return spec;
}

// Marks the variant called `tuned`, or else the last of its kind, and says whether there was one.
bool wrap(std::vector<VariantSpec>& variants, Kind kind, const std::string& tuned) {
  VariantSpec* best = nullptr;
  for (VariantSpec& variant : variants) {
    if (variant.name == tuned || (variant.kind == kind && !variant.partial && !variant.returns_on_host))
      best = &variant;
    if (variant.name == tuned) break;
  }
  return best != nullptr && (best->wrapped = true);
}

OfCase<Inspector> inspector_of(const std::function<Judge(std::uint64_t)>& make_judge, Arrays arrays) {
  return [=](const Case& at) -> Inspector {
    if (!at.from_file) return nullptr;
    return [arrays, judge = make_judge(at.n)](const Call& piece) {
      const Verdict verdict = judge(arrays.job(piece));
      return Inspection{verdict.first_wrong.has_value(), verdict.first_wrong, verdict.expected,
                        verdict.largest_error, verdict.unchecked_from};
    };
  };
}

std::vector<ArraySpec> arrays_of(const Workload& workload) {
  const auto length = [&](std::uint64_t Shape::* which) -> Extent {
    if (!workload.shape) return Axis<std::uint64_t>{"n"};
    return [which, shape = workload.shape](const Case& at) { return shape(at.n).*which; };
  };
  const Split& split = workload.split;
  const ArraySpec like_input{.element = Element::number(workload.type),
                             .shape = {length(&Shape::input_length)},
                             .takes_signed = true,
                             .cut = split.kind != Split::kWhole};
  std::vector<ArraySpec> all(workload.inputs + 3, like_input);
  for (int i = 0; i < workload.inputs; ++i) {
    all[i].name = fmt::format("in{}", i);
    all[i].source.generate = [make = workload.make_input, type = workload.type](const Chunk& chunk) {
      make({{chunk.input, chunk.first, chunk.whole.n, chunk.whole.seed}, {chunk.bytes, type}});
    };
  }
  const Arrays arrays{static_cast<std::size_t>(workload.inputs)};
  ArraySpec& out = all[arrays.out];
  out = {"out",
         Element::number(workload.output_type.value_or(workload.type)),
         {length(&Shape::output_length)},
         Role::kOutput};
  out.takes_signed = !workload.output_type;
  out.tolerance.relative = workload.tolerance;
  out.cut = like_input.cut && split.kind != Split::kCombined;
  if (workload.judge_of_user_data) out.inspector = inspector_of(workload.judge_of_user_data, arrays);
  if (split.kind == Split::kCombined) {
    out.shape = {1};
    out.fold = {split.identity, split.fold};
  }
  const auto make_scratch = [&](std::size_t index, const char* name, bool needed) {
    all[index] = {.name = name,
                  .element = like_input.element,
                  .shape = needed ? like_input.shape : std::vector<Extent>{0},
                  .role = Role::kScratch,
                  .cut = needed && like_input.cut};
  };
  make_scratch(arrays.scratch, "scratch", workload.needs_scratch);
  make_scratch(arrays.partial, "unfinished", std::ranges::any_of(workload.variants, [](const Variant& one) {
                 return one.finish != nullptr;
               }));
  return all;
}

SplitSpec split_of(const Split& split, Arrays arrays) {
  if (split.kind == Split::kCarried)
    return {SplitSpec::kCarry, {split.identity, split.fold}, arrays.of_call(split.total)};
  if (split.kind == Split::kHalo)
    return {.way = SplitSpec::kHalo, .reach = split.reach, .from = 0, .to = arrays.out};
  return {split.kind == Split::kWhole ? SplitSpec::kNone : SplitSpec::kIndependent};
}

}  // namespace

Benchmark translate(const Workload& workload) {
  if (const std::string fault = fault_in(workload); !fault.empty())
    throw UsageError(
        fmt::format("the workload '{}' in {} needs {}", workload.name, type_name(workload.type), fault));
  const Arrays arrays{static_cast<std::size_t>(workload.inputs)};
  const OfCase<double> items = [shape = workload.shape,
                                iterated = workload.default_steps != nullptr](const Case& at) {
    return static_cast<double>(shape ? shape(at.n).items : at.n) *
           (iterated ? static_cast<double>(at.steps) : 1);
  };
  const auto per_item = [&](double each) { return [=](const Case& at) { return each * items(at); }; };
  const Benchmark benchmark(workload.name, workload.build);
  Description& to = *benchmark.description();
  to.type = workload.type;
  to.sizes = workload.default_sizes;
  to.default_steps = workload.default_steps;
  to.arrays = arrays_of(workload);
  to.time_depends_on_data = false;  // its set-up may hold on to the one input that it was shown
  to.items = items;
  to.bytes = per_item(workload.bytes_per_item);
  if (workload.operations_per_item > 0) to.operations = per_item(workload.operations_per_item);
  to.reference = translate({"cpu_reference", workload.reference}, arrays, items);
  to.describe = arrays.of_call(workload.describe);
  to.split = split_of(workload.split, arrays);
  for (const Variant& variant : workload.variants) to.variants.push_back(translate(variant, arrays, items));
  wrap(to.variants, Kind::kCpu, "cpu_tuned");
  to.transfers = wrap(to.variants, Kind::kGpu, "gpu_tuned") && workload.inputs > 0;
  return benchmark;
}

}  // namespace harness

int run(int argc, char** argv, const std::vector<Workload>& workloads) {
  return harness::run_program(argc, argv, workloads.empty() ? "" : workloads.back().name, [&] {
    std::vector<Benchmark> benchmarks;
    benchmarks.reserve(workloads.size());
    for (const Workload& workload : workloads) benchmarks.push_back(harness::translate(workload));
    return benchmarks;
  });
}

}  // namespace breakeven
