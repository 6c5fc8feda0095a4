// out = a * x + y. Is the GPU worth it, and from what size?
#include <breakeven/breakeven.hpp>

namespace {

constexpr float kA = 2.5F;

void on_cpu(std::span<const float> x, std::span<const float> y, std::span<float> out) {
#pragma omp parallel for
  for (std::size_t i = 0; i < out.size(); ++i) out[i] = kA * x[i] + y[i];
}

__global__ void kernel(const float* x, const float* y, float* out, std::size_t n) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) out[i] = kA * x[i] + y[i];
}

}  // namespace

int main(int argc, char** argv) {
  using breakeven::Call;
  breakeven::Benchmark saxpy("saxpy");
  const auto n = saxpy.size();
  const auto x = saxpy.input<float>("x", {n}, breakeven::uniform(0, 1));
  const auto y = saxpy.input<float>("y", {n}, breakeven::uniform(0, 1));
  // One processor may fuse the multiplication and the addition, and the other not.
  const auto out = saxpy.output<float>("out", {n}).tolerance({.relative = 1e-6});
  saxpy.time_is_independent_of_data();
  saxpy.split(x, y, out);

  saxpy.cpu("loop", [=](const Call& call) { on_cpu(call[x], call[y], call[out]); });
  saxpy.gpu("per_thread", [=](const Call& call) {
    // The call may be on a piece of the problem, so the length comes from its arrays.
    const std::size_t length = call[out].size();
    kernel<<<(length + 255) / 256, 256, 0, call.stream>>>(call[x].data(), call[y].data(), call[out].data(),
                                                          length);
  });
  return breakeven::main(argc, argv, {saxpy});
}
