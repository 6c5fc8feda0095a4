#include <memory>

#include "kernels/scan/tuned/runner.cuh"
#include "tests/kernels/scans.hpp"

namespace breakeven::test {

template <class T>
gpu::Scanner<T> make_portable_scan(std::uint64_t max_size) {
  using namespace gpu::tuned_scan;
  const auto runner =
      std::make_shared<Runner<T, Plus, typename Scan<T>::Total>>(max_size, T{0}, Plus{}, Copies::kPortable);
  return [=](std::span<const T> in, std::span<T> out, Stream stream) {
    runner->run(Form::kExclusive, in, out, stream);
  };
}

template gpu::Scanner<std::uint32_t> make_portable_scan(std::uint64_t);
template gpu::Scanner<std::uint64_t> make_portable_scan(std::uint64_t);
template gpu::Scanner<float> make_portable_scan(std::uint64_t);
template gpu::Scanner<double> make_portable_scan(std::uint64_t);

}  // namespace breakeven::test
