// relax: the stencil's steps, until no cell moves by more than `tolerance` in a step that is checked.
#include "cpu_ref/relax.hpp"

#include <memory>

#include "bench/workloads.hpp"
#include "kernels/stencil/relax/techniques.hpp"

namespace breakeven::workloads {
namespace {

template <class T>
struct Handles {
  Array<const T> in;
  Array<T> out;
  Array<T> spare;
  Axis<std::int64_t> every;
  Axis<double> tolerance;

  T tolerance_of(const Case& at) const { return static_cast<T>(at[tolerance]); }
  std::uint64_t every_of(const Case& at) const { return static_cast<std::uint64_t>(at[every]); }
};

template <class Result>
Counters counters_of(const Result& result) {
  return {{"steps_taken", static_cast<double>(result.steps)}, {"converged", result.converged ? 1 : 0}};
}

template <class T>
void add_cpu_variants(Benchmark& relax, const Handles<T>& handles) {
  const auto problem = [=](const Call& call) {
    return cpu::Relaxation<T>{{call[handles.in], call[handles.out], call[handles.spare], call.steps},
                              handles.tolerance_of(call),
                              handles.every_of(call)};
  };
  const auto scalar = [=](const Call& call) { return cpu::relax_scalar(problem(call)); };
  const auto tuned = [=](const Call& call) { return cpu::relax_tuned(problem(call), call.threads); };
  const auto counted = [](const auto& solve) {
    return [=](const Call&) {
      const auto result = std::make_shared<cpu::Relaxed>();
      return Runnable{.run = [=](const Call& call) { *result = solve(call); },
                      .counters = [=](const Call&) { return counters_of(*result); }};
    };
  };
  relax
      .reference([=](const Call& call) {
        call.steps <= kScalarReferenceMaxItems / call.count ? scalar(call) : tuned(call);
      })
      .uses(handles.spare);
  relax.cpu("scalar", counted(scalar)).uses(handles.spare).serial();
  relax.cpu("tuned", counted(tuned)).uses(handles.spare);
}

template <class T>
void add_gpu_variants(Benchmark& relax, const Handles<T>& handles) {
  const auto technique = [&](const std::string& name, gpu::Relaxer (*make)(const gpu::Relaxation<T>&)) {
    const auto set_up = [=](const Call& whole) {
      const gpu::Relaxer relaxer =
          make({{whole[handles.in], whole[handles.out], whole[handles.spare], whole.steps},
                {handles.tolerance_of(whole)},
                handles.every_of(whole)});
      return Runnable{.run = [=](const Call& call) { relaxer.run(call.stream); },
                      .counters = [=](const Call& call) { return counters_of(relaxer.report(call.stream)); }};
    };
    return relax.gpu(name, set_up).uses(handles.spare);
  };
  technique("host_check", gpu::make_relax_host_check).ungated();
  technique("while", gpu::make_relax_while).ungated();
  technique("grid_sync", gpu::make_relax_grid_sync);

  const auto tuned = [=](const Call& whole) {
    const gpu::TunedRelaxer<T> relaxer = gpu::make_relax_tuned<T>(whole.n);
    const Until until{MovedAtMost{handles.tolerance_of(whole)}, whole.steps, handles.every_of(whole)};
    return Runnable{
        .run =
            [=](const Call& call) { relaxer.run(call[handles.in], call[handles.out], until, call.stream); },
        .counters = [=](const Call& call) { return counters_of(relaxer.report(call.stream)); }};
  };
  relax.gpu("tuned", tuned).wrapped();
}

template <class T>
Benchmark relax_in() {
  Benchmark relax = built_in("relax");
  const auto n = relax.size({16, 2'000, 100'000});
  relax.steps([](std::uint64_t) { return 10'000; });
  const Handles<T> handles{.in = relax.input<T>("in", {n}, from_words<T>(cell_of<T>)),
                           .out = relax.output<T>("out", {n}),
                           .spare = relax.scratch<T>("spare", {n}),
                           .every = relax.axis<std::int64_t>("every", {1, 20}),
                           .tolerance = relax.axis("tolerance", {1e-5})};
  relax.only_where([every = handles.every](const Case& at) {
    if (at[every] < 1) throw UsageError("relax: the axis 'every' must be at least 1");
    return true;
  });
  operations_per_update(relax, 3);
  add_cpu_variants(relax, handles);
  if constexpr (BREAKEVEN_CUDA) add_gpu_variants(relax, handles);
  return relax;
}

}  // namespace

std::vector<Benchmark> relax() { return {relax_in<float>(), relax_in<double>()}; }

}  // namespace breakeven::workloads
