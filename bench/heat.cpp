// heat2d and heat3d: `steps` times, each cell of a grid becomes the sum of itself and the cells beside it.
#include "cpu_ref/heat.hpp"

#include <cmath>

#include "bench/workloads.hpp"
#include "kernels/heat/techniques.hpp"

namespace breakeven::workloads {
namespace {

std::uint64_t cells_in(int rank, std::uint64_t side) { return rank == 2 ? side * side : side * side * side; }

// Of the largest square or cube that has at most n cells.
std::uint64_t side_of(int rank, std::uint64_t n) {
  const auto nearest = static_cast<std::uint64_t>(std::llround(std::pow(static_cast<double>(n), 1.0 / rank)));
  if (nearest == 0) return 0;
  // Dividing cannot overflow, as the nearest square or cube can.
  return (rank == 2 ? n / nearest : n / nearest / nearest) < nearest ? nearest - 1 : nearest;
}

std::uint64_t default_steps(std::uint64_t n) {
  if (n <= 1 << 16) return 4'000;
  return n <= 1 << 20 ? 800 : 80;
}

template <class T>
void add_gpu_variants(Benchmark& heat, Array<const T> in, Array<T> out, Array<T> spare) {
  using Make = gpu::Stepper (*)(const gpu::Field<T>&, gpu::GridShape);
  const auto technique = [&](const std::string& name, Make make) {
    const auto set_up = [=](const Call& whole) {
      return [stepper = make({whole[in], whole[out], whole[spare], whole.steps}, whole[in].shape)](
                 const Call& call) { stepper.run(call.stream); };
    };
    return heat.gpu(name, set_up).uses(spare);
  };
  technique("launch", gpu::make_heat_launch).ungated();
  technique("shared", gpu::make_heat_shared).ungated();
  technique("graph", gpu::make_heat_graph).ungated();
  technique("grid_sync", gpu::make_heat_grid_sync);
  const auto tuned = [=](const Call& largest) {
    return [=, run = gpu::make_heat_tuned<T>(largest[in].shape)](const Call& call) {
      run(call[in], call[out], call.steps, call.stream);
    };
  };
  heat.gpu("tuned", tuned).wrapped();
}

template <class T>
Benchmark heat_in(int rank) {
  Benchmark heat = built_in(rank == 2 ? "heat2d" : "heat3d");
  heat.size({16, 1 << 12, 1 << 18, 1 << 24},
            [=](std::uint64_t n) { return cells_in(rank, side_of(rank, n)); });
  heat.steps(default_steps);
  const auto side = [&](const std::string& name) {
    return heat.length(name, [=](const Case& at) { return side_of(rank, at.n); });
  };
  const Benchmark::Shape shape = rank == 2 ? Benchmark::Shape{side("rows"), side("columns")}
                                           : Benchmark::Shape{side("planes"), side("rows"), side("columns")};
  const auto in = heat.input<T>("in", shape, from_words<T>(cell_of<T>)).takes_signed();
  const auto out = heat.output<T>("out", shape).takes_signed();
  const auto spare = heat.scratch<T>("spare", shape);
  operations_per_update(heat, 2 * rank + (std::is_integral_v<T> ? 0 : 1));
  heat.split_with_halo(1, in, out, spare);

  const auto field = [=](const Call& call) {
    return cpu::Field<T>{call[in], call[out], call[spare], call.steps};
  };
  const auto scalar = [=](const Call& call) { cpu::heat_scalar(field(call), call[in].shape); };
  const auto simd = [=](const Call& call) { cpu::heat_simd(field(call), call[in].shape); };
  const auto omp = [=](const Call& call) { cpu::heat_omp(field(call), call[in].shape, call.threads); };
  const auto tuned = [=](const Call& call) { cpu::heat_tuned(field(call), call[in].shape, call.threads); };
  heat.reference([=](const Call& call) {
        call.steps <= kScalarReferenceMaxItems / call[in].size() ? scalar(call) : tuned(call);
      })
      .uses(spare);
  heat.cpu("scalar", scalar).uses(spare).serial();
  heat.cpu("simd", simd).uses(spare).serial();
  heat.cpu("omp", omp).uses(spare);
  heat.cpu("tuned", tuned).uses(spare).wrapped();
  if constexpr (BREAKEVEN_CUDA) add_gpu_variants<T>(heat, in, out, spare);
  return heat;
}

}  // namespace

std::vector<Benchmark> heat() {
  return {heat_in<float>(2), heat_in<double>(2), heat_in<std::uint32_t>(2),
          heat_in<float>(3), heat_in<double>(3), heat_in<std::uint32_t>(3)};
}

}  // namespace breakeven::workloads
