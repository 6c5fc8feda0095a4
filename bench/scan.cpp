// scan: the exclusive prefix sum.
#include <breakeven/scan.hpp>

#include "bench/scan_inspector.hpp"
#include "bench/workloads.hpp"
#include "cpu_ref/scan.hpp"
#include "kernels/scan/rivals.hpp"

namespace breakeven::workloads {
namespace {

// The floats are small whole numbers, so that every order of adding is exact.
template <class T>
T value_of(std::uint32_t word) {
  return std::is_integral_v<T> ? static_cast<T>(word) : static_cast<T>(word % 17) - 8;
}

// `scan` takes a call and the total before it, and returns the total after it.
template <class Total, class Scan>
Function carrying(Carry<Total> carry, Scan scan) {
  return [=](const Call& call) {
    const Total after = scan(call, carry.before(call) ? *carry.before(call) : Total{});
    if (carry.after(call)) *carry.after(call) = after;
  };
}

template <class T>
void add_gpu_variants(Benchmark& scan, Array<const T> in, Array<T> out) {
  const auto rival = [=](auto make) {
    return [=](const Call& largest) {
      return [=, run = make(largest.count)](const Call& call) { run(call[in], call[out], call.stream); };
    };
  };
  const auto blelloch = [=](gpu::Banks banks) {
    return rival([=](std::uint64_t n) { return gpu::make_scan_blelloch<T>(n, banks); });
  };
  scan.gpu("bank_conflicts", blelloch(gpu::Banks::kConflicting)).default_sizes_up_to(kBeginnersMaxN);
  scan.gpu("blelloch", blelloch(gpu::Banks::kPadded)).default_sizes_up_to(kBeginnersMaxN);
  scan.gpu("thrust", rival(gpu::make_scan_thrust<T>));
  scan.gpu("cub", rival(gpu::make_scan_cub<T>));
  const auto tuned = [=](const Call& largest) {
    return [=, run = std::make_shared<Scan<T>>(largest.count)](const Call& call) {
      const Carry<typename Scan<T>::Total> carry;
      (*run)(call[in], call[out], call.stream, {carry.before(call), carry.after(call)});
    };
  };
  scan.gpu("tuned", tuned).wrapped();
}

template <class T>
Benchmark scan_in() {
  using Total = cpu::Total<T>;
  Benchmark scan = built_in("scan");
  const auto n = scan.size();
  const auto in = scan.input<T>("in", {n}, from_words<T>(value_of<T>)).takes_signed();
  const auto out = scan.output<T>("out", {n}).takes_signed();
  if constexpr (std::is_floating_point_v<T>) {
    out.inspect([=](const Case& at) -> Inspector {
      if (!at.from_file) return nullptr;
      return [=, inspector = ScanInspector<T>(at.n)](const Call& piece) mutable {
        return inspector.add(piece.first, piece[in], piece[out]);
      };
    });
  }
  scan.operations(per_element(1));

  const Carry<Total> carry;
  const auto total = [=](const Call& call, Total) { return cpu::sum_tuned(call[in], call.threads); };
  const auto scalar = [=](const Call& call, Total before) {
    return cpu::scan_scalar(call[in], call[out], before);
  };
  const auto simd = [=](const Call& call, Total before) {
    return cpu::scan_simd(call[in], call[out], before);
  };
  const auto tuned = [=](const Call& call, Total before) {
    return cpu::scan_tuned(call[in], call[out], call.threads, before);
  };
  scan.split_with_carry(carry, carrying(carry, total), Total{}, std::plus<Total>{}, in, out);
  scan.cpu("scalar", carrying(carry, scalar)).serial();
  scan.cpu("simd", carrying(carry, simd)).serial();
  scan.cpu("tuned", carrying(carry, tuned)).wrapped();
  if constexpr (BREAKEVEN_CUDA) add_gpu_variants<T>(scan, in, out);
  return scan;
}

}  // namespace

std::vector<Benchmark> scan() {
  return {scan_in<float>(), scan_in<double>(), scan_in<std::uint32_t>(), scan_in<std::uint64_t>()};
}

}  // namespace breakeven::workloads
