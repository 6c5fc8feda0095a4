// pi counts the stored points that lie in the quarter circle. pi_rng counts the same points without storing
// them.
#include "kernels/pi/pi.hpp"
#include "bench/workloads.hpp"
#include "cpu_ref/pi.hpp"

namespace breakeven::workloads {
namespace {

// Point i is made of words 2i and 2i + 1 of one stream.
void make_coordinates(const Chunk& chunk) {
  const std::span<float> values = chunk.as<float>();
  const auto words = random_words(chunk.whole.seed, 0, 2 * chunk.first, 2 * values.size());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = unit(words[2 * i + chunk.input]);
}

// What the two workloads have in common.
Array<std::uint64_t> declare_hits(Benchmark& pi) {
  const auto hits = pi.output<std::uint64_t>("hits", {}).folded();
  pi.type<float>();
  pi.operations(per_element(3));
  pi.describe([=](const Call& call) {
    const auto count = static_cast<double>(call[hits][0]);
    return Counters{{"hits", count}, {"estimate", 4 * count / static_cast<double>(call.n)}};
  });
  return hits;
}

#if BREAKEVEN_CUDA
// For a counter that owns scratch memory.
template <class Make, class Points>
auto counter(Make make, Points points, Array<std::uint64_t> hits) {
  return [=](const Call&) {
    return [=, count = make()](const Call& call) { count(points(call), call[hits].data(), call.stream); };
  };
}
#endif

Benchmark pi_of_stored_points() {
  Benchmark pi = built_in("pi");
  const auto n = pi.size();
  const auto x = pi.input<float>("x", {n}, {make_coordinates});
  const auto y = pi.input<float>("y", {n}, {make_coordinates});
  const auto hits = declare_hits(pi);
  pi.bytes(per_element(8));
  pi.split(x, y);

  pi.cpu("scalar", [=](const Call& call) { call[hits][0] = cpu::pi_scalar(call[x], call[y]); }).serial();
  pi.cpu("simd", [=](const Call& call) { call[hits][0] = cpu::pi_simd(call[x], call[y]); }).serial();
  pi.cpu("tuned", [=](const Call& call) {
      call[hits][0] = cpu::pi_tuned(call[x], call[y], call.threads);
    }).wrapped();
#if BREAKEVEN_CUDA
  const auto points = [=](const Call& call) { return gpu::Points{call[x], call[y]}; };
  // The beginner's kernel writes a flag for each point, and leaves the counting to the host.
  const auto flags = pi.scratch<float>("flags", {n});
  pi.split(flags);
  const auto write_flags = [=](const Call& call) { gpu::pi_flags(points(call), call[flags], call.stream); };
  const auto counted_on_host = [=](const DeclaredVariant& variant) {
    variant
        .finished_on_host(
            flags, [=](const Call& call) { call[hits][0] = cpu::count_flags(call[flags], call.threads); })
        .bytes(per_element(12))
        .default_sizes_up_to(kBeginnersMaxN);
  };
  counted_on_host(pi.gpu("flags", write_flags));
  pi.gpu("atomic", [=](const Call& call) {
      gpu::pi_atomic(points(call), call[hits].data(), call.stream);
    }).default_sizes_up_to(kBeginnersMaxN);
  pi.gpu("thrust", [=](const Call&) {
      return [=, count = gpu::make_pi_thrust()](const Call& call) {
        call[hits][0] = count(points(call), call.stream);
      };
    }).returns_on_host();
  pi.gpu("tuned", counter(gpu::make_pi_tuned, points, hits)).wrapped();
  counted_on_host(pi.end_to_end("flags", write_flags));
#endif
  return pi;
}

Benchmark pi_of_generated_points() {
  Benchmark pi = built_in("pi_rng");
  const auto hits = declare_hits(pi);
  pi.bytes(per_element(0));
  pi.split();
  pi.without_transfers();

  const auto scalar = [=](const Call& call) {
    call[hits][0] = cpu::pi_rng_scalar(call.seed, call.first, call.count);
  };
  const auto tuned = [=](const Call& call) {
    call[hits][0] = cpu::pi_rng_tuned(call.seed, call.first, call.count, call.threads);
  };
  pi.reference(
      [=](const Call& call) { call.count <= kScalarReferenceMaxItems ? scalar(call) : tuned(call); });
  pi.cpu("scalar", scalar).serial();
  pi.cpu("simd", [=](const Call& call) {
      call[hits][0] = cpu::pi_rng_simd(call.seed, call.first, call.count);
    }).serial();
  pi.cpu("tuned", tuned).wrapped();
#if BREAKEVEN_CUDA
  const auto points = [](const Call& call) {
    return gpu::GeneratedPoints{call.seed, call.first, call.count};
  };
  pi.gpu("curand", counter(gpu::make_pi_rng_curand, points, hits));
  pi.gpu("tuned", counter(gpu::make_pi_rng_tuned, points, hits)).wrapped();
#endif
  return pi;
}

}  // namespace

std::vector<Benchmark> pi() { return {pi_of_stored_points(), pi_of_generated_points()}; }

}  // namespace breakeven::workloads
