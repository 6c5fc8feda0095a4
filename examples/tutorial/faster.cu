// Scales each of n vectors to unit length, as is done to embeddings before they are compared.
// This is first.cu with the second kernel of docs/tutorial.md added.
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

// The 32 threads of a warp share one vector, so neighbouring threads touch neighbouring floats.
__global__ void per_warp(const float* in, float* out, std::size_t n) {
  const std::size_t vector = std::size_t{blockIdx.x} * blockDim.y + threadIdx.y;
  if (vector >= n) return;
  const std::size_t first = vector * kWidth + threadIdx.x;
  float x[kWidth / 32];  // this thread's share, which stays in registers
  float sum = 0;
  for (int i = 0; i < kWidth / 32; ++i) {
    x[i] = in[first + 32 * i];
    sum += x[i] * x[i];
  }
  // Five exchanges leave the whole vector's sum in every thread.
  for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_xor_sync(~0U, sum, distance);
  const float scale = 1 / sqrtf(sum);
  for (int i = 0; i < kWidth / 32; ++i) out[first + 32 * i] = x[i] * scale;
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
  normalise.gpu("per_warp", [=](const Call& call) {
    per_warp<<<(call.n + 7) / 8, dim3(32, 8), 0, call.stream>>>(call[in].data(), call[out].data(), call.n);
  });
  return breakeven::main(argc, argv, {normalise});
}
