// The softmax of each of n rows, stored as halves and worked out in floats. The rows' width is a second axis.
#include <breakeven/breakeven.hpp>

#include <cuda_fp16.h>

#include <cmath>
#include <numeric>

namespace {

void on_cpu(const __half* in, __half* out, std::size_t rows, std::size_t width) {
#pragma omp parallel
  {
    std::vector<float> values(width);
#pragma omp for
    for (std::size_t row = 0; row < rows; ++row) {
      std::copy_n(in + row * width, width, values.begin());
      const float largest = std::ranges::max(values);
      for (float& value : values) value = std::exp(value - largest);
      const float scale = 1 / std::reduce(values.begin(), values.end());
      for (std::size_t i = 0; i < width; ++i) out[row * width + i] = values[i] * scale;
    }
  }
}

// Combines the 32 lanes' values, and gives each lane the result.
template <class Combine>
__device__ float across_warp(float value, Combine combine) {
  for (int distance = 16; distance > 0; distance /= 2)
    value = combine(value, __shfl_xor_sync(~0U, value, distance));
  return value;
}

// A warp takes a row, and reads it three times: for its largest value, for its sum, and for the result.
__global__ void warp_a_row(const __half* in, __half* out, std::size_t rows, std::size_t width) {
  const std::size_t row = std::size_t{blockIdx.x} * blockDim.y + threadIdx.y;
  if (row >= rows) return;
  const auto at = [&](std::size_t i) { return __half2float(in[row * width + i]); };
  float largest = -INFINITY;
  for (std::size_t i = threadIdx.x; i < width; i += 32) largest = fmaxf(largest, at(i));
  largest = across_warp(largest, [](float a, float b) { return fmaxf(a, b); });
  float sum = 0;
  for (std::size_t i = threadIdx.x; i < width; i += 32) sum += __expf(at(i) - largest);
  const float scale = 1 / across_warp(sum, [](float a, float b) { return a + b; });
  for (std::size_t i = threadIdx.x; i < width; i += 32)
    out[row * width + i] = __expf(at(i) - largest) * scale;
}

}  // namespace

int main(int argc, char** argv) {
  using breakeven::Call;
  breakeven::Benchmark softmax("softmax");
  const auto n = softmax.size({1, 16, 256, 4096, 32768});
  const auto width = softmax.axis("width", {128, 1024});
  const auto logits = softmax.input<__half>("logits", {n, width}, breakeven::normal(0, 2));
  // Two results may round to neighbouring halves. Those are 2^-10 of their size apart, and at least 2^-24.
  const auto shares =
      softmax.output<__half>("shares", {n, width}).tolerance({.relative = 0x1p-10, .absolute = 0x1p-24});
  softmax.split(logits, shares);

  softmax.cpu("openmp", [=](const Call& call) {
    on_cpu(call[logits].data(), call[shares].data(), call.count, call[width]);
  });
  softmax.gpu("warp_a_row", [=](const Call& call) {
    warp_a_row<<<(call.count + 3) / 4, dim3(32, 4), 0, call.stream>>>(
        call[logits].data(), call[shares].data(), call.count, call[width]);
  });
  return breakeven::main(argc, argv, {softmax});
}
