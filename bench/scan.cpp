// scan: the exclusive prefix sum. scan_unaligned: the same, on arrays that start at unaligned addresses.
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

// The arrays start `offset` elements past an aligned address. An offset of 0 is the plain scan, so this has
// rows only when --axis=offset=1 or the like asks for them.
template <class T>
Benchmark scan_unaligned() {
  Benchmark scan = built_in("scan_unaligned");
  const auto n = scan.size();
  const auto offset = scan.axis("offset", {0});
  scan.only_where([=](const Case& at) { return at[offset] > 0 && !at.from_file; });
  const auto whole_in = scan.input<T>("in", {n + offset}, from_words<T>(value_of<T>));
  const auto whole_out = scan.output<T>("out", {n + offset});
  const auto in = [=](const Call& call) { return call[whole_in].last(call.n); };
  const auto out = [=](const Call& call) { return call[whole_out].last(call.n); };
  whole_out.check([=](const Call& call) {
    const std::span<const T> items = in(call);
    const std::span<const T> sums = out(call);
    T sum = 0;
    for (std::size_t i = 0; i < call.n; sum += items[i++]) {
      if (sums[i] != sum) return false;
    }
    return true;
  });
  scan.bytes(per_element(2 * sizeof(T)));
  scan.operations(per_element(1));
  scan.without_transfers();

  scan.cpu("tuned", [=](const Call& call) { cpu::scan_tuned(in(call), out(call), call.threads); });
  if constexpr (BREAKEVEN_CUDA) {
    scan.gpu("cub", [=](const Call& largest) {
      return [=, run = gpu::make_scan_cub<T>(largest.n)](const Call& call) {
        run(in(call), out(call), call.stream);
      };
    });
    scan.gpu("tuned", [=](const Call& largest) {
      return [=, run = std::make_shared<Scan<T>>(largest.n)](const Call& call) {
        run->exclusive(in(call), out(call), call.stream);
      };
    });
  }
  return scan;
}

}  // namespace

std::vector<Benchmark> scan() {
  return {scan_in<float>(), scan_in<double>(), scan_in<std::uint32_t>(), scan_in<std::uint64_t>(),
          scan_unaligned<float>()};
}

}  // namespace breakeven::workloads
