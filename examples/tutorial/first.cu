// Scales each of n vectors to unit length, as is done to embeddings before they are compared.
// This is the first attempt of docs/tutorial.md, and faster.cu is the second.
#include <breakeven/breakeven.hpp>

#include <cmath>

namespace {

constexpr int kWidth = 256;  // the numbers in one vector

void on_cpu(const float* in, float* out, std::size_t n) {
#pragma omp parallel for
  for (std::size_t vector = 0; vector < n; ++vector) {
    const float* const x = in + vector * kWidth;
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < kWidth; ++i) sum += x[i] * x[i];
    const float scale = 1 / std::sqrt(sum);
    for (int i = 0; i < kWidth; ++i) out[vector * kWidth + i] = x[i] * scale;
  }
}

// The CPU's outer loop has become the grid: each thread takes one vector.
__global__ void per_thread(const float* in, float* out, std::size_t n) {
  const std::size_t vector = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (vector >= n) return;
  const float* const x = in + vector * kWidth;
  float sum = 0;
  for (int i = 0; i < kWidth; ++i) sum += x[i] * x[i];
  const float scale = 1 / sqrtf(sum);
  for (int i = 0; i < kWidth; ++i) out[vector * kWidth + i] = x[i] * scale;
}

}  // namespace

int main(int argc, char** argv) {
  using breakeven::Call;
  breakeven::Benchmark normalise("normalise");
  const auto n = normalise.size({100, 10'000, 250'000});
  const auto in = normalise.input<float>("in", {n, kWidth}, breakeven::uniform(-1, 1));
  const auto out = normalise.output<float>("out", {n, kWidth}).tolerance({.relative = 1e-5});

  normalise.cpu("openmp", [=](const Call& call) { on_cpu(call[in].data(), call[out].data(), call.n); });
  normalise.gpu("per_thread", [=](const Call& call) {
    per_thread<<<(call.n + 255) / 256, 256, 0, call.stream>>>(call[in].data(), call[out].data(), call.n);
  });
  return breakeven::main(argc, argv, {normalise});
}
