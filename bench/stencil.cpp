// stencil: `steps` times, each cell becomes the sum of itself and its two neighbours.
#include "cpu_ref/stencil.hpp"
#include "bench/workloads.hpp"
#include "kernels/stencil/techniques.hpp"

namespace breakeven::workloads {
namespace {

std::uint64_t default_steps(std::uint64_t n) {
  if (n <= 100'000) return 10'000;
  return n <= 1'000'000 ? 1'000 : 100;
}

Runnable runnable_of(const gpu::Stepper& stepper) {
  Runnable runnable{[=](const Call& call) { stepper.run(call.stream); }};
  if (!stepper.run_instrumented) return runnable;
  runnable.throw_if_failed = [=](const Call& call) { stepper.throw_if_stalled(call.stream); };
  runnable.counters = [=](const Call& call) {
    const gpu::Waiting waiting = stepper.run_instrumented(call.stream);
    return Counters{{"spins", waiting.spins}, {"spin_ns", waiting.ns}};
  };
  return runnable;
}

template <class T>
void add_gpu_variants(Benchmark& stencil, Array<const T> in, Array<T> out, Array<T> spare) {
  using Make = gpu::Stepper (*)(const gpu::Field<T>&);
  const auto set_up = [=](Make make) {
    return [=](const Call& whole) {
      return runnable_of(make({whole[in], whole[out], whole[spare], whole.steps}));
    };
  };
  const auto technique = [&](const std::string& name, Make make) {
    return stencil.gpu(name, set_up(make)).uses(spare);
  };
  technique("host_sync", gpu::make_stencil_host_sync).ungated();
  technique("launch", gpu::make_stencil_launch).ungated();
  technique("shared", gpu::make_stencil_shared).ungated();
  technique("thrust", gpu::make_stencil_thrust).ungated();
  technique("graph", gpu::make_stencil_graph).ungated();
  technique("pdl_stream", gpu::make_stencil_pdl_stream).ungated();
  technique("pdl_graph", gpu::make_stencil_pdl_graph).ungated();
  technique("grid_sync", gpu::make_stencil_grid_sync);
  technique("cluster", gpu::make_stencil_cluster);
  technique("atomic_barrier", gpu::make_stencil_atomic_barrier);
  technique("flag_barrier", gpu::make_stencil_flag_barrier);
  technique("ready_flags", gpu::make_stencil_ready_flags);
  technique("work_queue", gpu::make_stencil_work_queue);
  stencil.bound("no_sync", set_up(gpu::make_stencil_no_sync)).uses(spare);
  const auto tuned = [=](const Call& largest) {
    return [=, run = gpu::make_stencil_tuned<T>(largest.count)](const Call& call) {
      run(call[in], call[out], call.steps, call.stream);
    };
  };
  stencil.gpu("tuned", tuned).wrapped();
}

template <class T>
Benchmark stencil_in() {
  Benchmark stencil = built_in("stencil");
  const auto n = stencil.size({16, 2'000, 100'000, 1'000'000, 1 << 24});
  stencil.steps(default_steps);
  const auto in = stencil.input<T>("in", {n}, from_words<T>(cell_of<T>)).takes_signed();
  const auto out = stencil.output<T>("out", {n}).takes_signed();
  const auto spare = stencil.scratch<T>("spare", {n});
  operations_per_update(stencil, std::is_integral_v<T> ? 2 : 3);
  stencil.split_with_halo(1, in, out, spare);

  const auto field = [=](const Call& call) {
    return cpu::Field<T>{call[in], call[out], call[spare], call.steps};
  };
  const auto scalar = [=](const Call& call) { cpu::stencil_scalar(field(call)); };
  const auto tuned = [=](const Call& call) { cpu::stencil_tuned(field(call), call.threads); };
  stencil
      .reference([=](const Call& call) {
        call.steps <= kScalarReferenceMaxItems / call.count ? scalar(call) : tuned(call);
      })
      .uses(spare);
  stencil.cpu("scalar", scalar).uses(spare).serial();
  stencil.cpu("simd", [=](const Call& call) { cpu::stencil_simd(field(call)); }).uses(spare).serial();
  stencil.cpu("omp", [=](const Call& call) { cpu::stencil_omp(field(call), call.threads); }).uses(spare);
  stencil.cpu("tuned", tuned).uses(spare).wrapped();
  if constexpr (BREAKEVEN_CUDA) add_gpu_variants<T>(stencil, in, out, spare);
  return stencil;
}

}  // namespace

std::vector<Benchmark> stencil() {
  return {stencil_in<float>(), stencil_in<double>(), stencil_in<std::uint32_t>()};
}

}  // namespace breakeven::workloads
