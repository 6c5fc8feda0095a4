// Three mistakes that no rung of our workloads makes, each beside its cure:
//
//   scripts/explain --bench=tests/tools/programs/slow_kernels.cu --benchmark_filter=/gpu_
#include <breakeven/breakeven.hpp>

namespace {

using breakeven::Call;

constexpr unsigned kThreads = 256;
constexpr unsigned kValues = 64;
constexpr int kRounds = 8;

unsigned blocks_for(std::uint64_t n) { return (n + kThreads - 1) / kThreads; }

// Neighbouring threads take elements that lie `stride` apart. n is a multiple of the stride.
__global__ void scale(const float* in, float* out, unsigned n, unsigned stride) {
  const unsigned rows = n / stride;
  for (unsigned turn = blockIdx.x * blockDim.x + threadIdx.x; turn < n; turn += gridDim.x * blockDim.x) {
    const unsigned i = turn % rows * stride + turn / rows;
    out[i] = 2 * in[i];
  }
}

// All 64 values are alive at once, so they need as many registers.
__host__ __device__ __forceinline__ std::uint32_t mixed(std::uint32_t seed, int rounds) {
  std::uint32_t values[kValues];
  for (unsigned j = 0; j < kValues; ++j) values[j] = seed + j;
  for (int round = 0; round < rounds; ++round) {
    for (unsigned j = 0; j < kValues; ++j) values[j] = values[j] * values[(j + 1) % kValues] + seed;
  }
  std::uint32_t sum = 0;
  for (const std::uint32_t value : values) sum += value;
  return sum;
}

// The more blocks that must fit on a multiprocessor, the fewer registers the compiler gives each thread.
template <int Blocks>
__global__ void __launch_bounds__(kThreads, Blocks)
    mix(const std::uint32_t* in, std::uint32_t* out, unsigned n, int rounds) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = mixed(in[i], rounds);
}

breakeven::Benchmark scaling() {
  breakeven::Benchmark benchmark("scale");
  const auto n = benchmark.size({1 << 24}, [](std::uint64_t asked) { return (asked + 31) / 32 * 32; });
  const auto in = benchmark.input<float>("in", {n}, breakeven::uniform(0, 1));
  const auto out = benchmark.output<float>("out", {n});
  benchmark
      .cpu("loop",
           [=](const Call& call) {
             std::ranges::transform(call[in], call[out].begin(), [](float value) { return 2 * value; });
           })
      .serial();
  const auto launch = [=](unsigned most_blocks, unsigned stride) {
    return [=](const Call& call) {
      const unsigned blocks = std::min(blocks_for(call.n), most_blocks);
      scale<<<blocks, kThreads, 0, call.stream>>>(call[in].data(), call[out].data(), call.n, stride);
    };
  };
  benchmark.gpu("coalesced", launch(4096, 1));
  benchmark.gpu("strided", launch(4096, 32));
  benchmark.gpu("few_blocks", launch(32, 1));
  return benchmark;
}

breakeven::Benchmark mixing() {
  breakeven::Benchmark benchmark("mix");
  const auto n = benchmark.size({1 << 22});
  const auto in = benchmark.input<std::uint32_t>("in", {n}, breakeven::uniform(0, 1e9));
  const auto out = benchmark.output<std::uint32_t>("out", {n});
  benchmark.operations(
      [](const breakeven::Case& at) { return 2.0 * kValues * kRounds * static_cast<double>(at.n); });
  benchmark
      .cpu("loop",
           [=](const Call& call) {
             std::ranges::transform(call[in], call[out].begin(),
                                    [](std::uint32_t seed) { return mixed(seed, kRounds); });
           })
      .serial();
  const auto launch = [=](auto kernel) {
    return [=](const Call& call) {
      kernel<<<blocks_for(call.n), kThreads, 0, call.stream>>>(call[in].data(), call[out].data(), call.n,
                                                               kRounds);
    };
  };
  benchmark.gpu("registers", launch(mix<2>));
  benchmark.gpu("spilled", launch(mix<8>));
  return benchmark;
}

}  // namespace

int main(int argc, char** argv) { return breakeven::main(argc, argv, {scaling(), mixing()}); }
