// A program written against release 1.0, which must go on building and running.
#include <breakeven/harness.hpp>

namespace {

using Job = breakeven::Job<float>;

constexpr float kA = 2.5F;

void make_input(const breakeven::Input<float>& input) { breakeven::fill_random(input, breakeven::unit); }

void on_cpu(const Job& job) {
  for (std::uint64_t i = 0; i < job.n; ++i) job.out[i] = kA * job.in[0][i] + job.in[1][i];
}

__global__ void saxpy(const float* x, const float* y, float* out, std::uint64_t n) {
  const std::uint64_t i = std::uint64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) out[i] = kA * x[i] + y[i];
}

// The job may be a piece of the problem, so the pointers and the size come from it on every call.
void on_gpu(const Job& job) {
  constexpr unsigned kThreads = 256;
  const auto blocks = static_cast<unsigned>((job.n + kThreads - 1) / kThreads);
  saxpy<<<blocks, kThreads, 0, job.stream>>>(job.in[0].data(), job.in[1].data(), job.out.data(), job.n);
}

}  // namespace

int main(int argc, char** argv) {
  const breakeven::Workload workload{
      .name = "saxpy",
      .type = breakeven::type_of<float>,
      .inputs = 2,
      .make_input = make_input,
      .reference = on_cpu,
      .bytes_per_item = 3 * sizeof(float),
      .split = breakeven::Split::independent(),
      .variants = {{"cpu_loop", on_cpu}, {"gpu_per_thread", on_gpu}},
  };
  return breakeven::run(argc, argv, {workload});
}
