// add: c[i] = a[i] / (a[i] * a[i]) + b[i] / (b[i] * b[i]).
#include "kernels/add/add.hpp"
#include "bench/workloads.hpp"
#include "cpu_ref/add.hpp"

namespace breakeven::workloads {
namespace {

template <class T>
Benchmark add_in() {
  Benchmark add = built_in("add");
  const auto n = add.size();
  const Source near_one = from_words<T>([](std::uint32_t word) { return T{0.5} + unit(word); });
  const auto a = add.input<T>("a", {n}, near_one);
  const auto b = add.input<T>("b", {n}, near_one);
  const auto c = add.output<T>("c", {n});
  add.operations(per_element(5));
  add.split(a, b, c);

  add.cpu("scalar", [=](const Call& call) { cpu::add_scalar(call[a], call[b], call[c]); }).serial();
  add.cpu("simd", [=](const Call& call) { cpu::add_simd(call[a], call[b], call[c]); }).serial();
  add.cpu("tuned", [=](const Call& call) { cpu::add_tuned(call[a], call[b], call[c], call.threads); })
      .wrapped();
  if constexpr (BREAKEVEN_CUDA) {
    const auto blocks_of = [=](int threads) {
      return [=](const Call& call) { gpu::add_per_thread(call[a], call[b], call[c], threads, call.stream); };
    };
    add.gpu("block_1", blocks_of(1)).default_sizes_up_to(kBeginnersMaxN);
    add.gpu("block_32", blocks_of(32)).default_sizes_up_to(kBeginnersMaxN);
    add.gpu("block_512", blocks_of(512));
    add.gpu("thrust", [=](const Call& call) { gpu::add_thrust(call[a], call[b], call[c], call.stream); });
    add.gpu("tuned", [=](const Call& call) { gpu::add_tuned(call[a], call[b], call[c], call.stream); })
        .wrapped();
  }
  return add;
}

}  // namespace

std::vector<Benchmark> add() { return {add_in<float>(), add_in<double>()}; }

}  // namespace breakeven::workloads
