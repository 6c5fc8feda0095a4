// Kernels whose behaviour is known, run through the harness on a real GPU.
// `probes --benchmark_filter=^spin/gpu` holds the timer against kernels that last 0, 10, 100 and 1,000 µs.
#include <cuda/std/chrono>

#include <memory>

#include "kernels/cuda/stream.hpp"
#include "tests/program/programs/toy.hpp"

namespace breakeven::test {
namespace {

__global__ void spin(std::int64_t ns, const std::uint32_t* in, std::uint32_t* out) {
  const auto until = cuda::std::chrono::system_clock::now() + cuda::std::chrono::nanoseconds(ns);
  *out = *in;
  while (cuda::std::chrono::system_clock::now() < until) continue;
}

Run spinning(std::int64_t microseconds) {
  return [=](const ToyJob& job) {
    spin<<<1, 1, 0, job.stream>>>(1000 * microseconds, job.in[0].data(), job.out.data());
  };
}

void write_nowhere(const ToyJob& job) { spin<<<1, 1, 0, job.stream>>>(0, job.in[0].data(), nullptr); }

void forget_the_stream(const ToyJob& job) { spin<<<1, 1>>>(100'000, job.in[0].data(), job.out.data()); }

// Either would hang behind a gate that only the host can open.
void wait_for_the_stream(const AnyJob& job) {
  spinning(0)(job);
  cudaStreamSynchronize(job.stream);
}

void fill_the_queue(const AnyJob& job) {
  for (int launch = 0; launch < 3000; ++launch) spinning(0)(job);
}

// Some of the work, or all, goes to a stream that does not keep in order with the call's.
std::function<Prepared(const AnyJob&)> straying(bool wholly, bool joined = false) {
  return [=](const AnyJob&) -> Prepared {
    const auto other = std::make_shared<gpu::OwnedStream>(gpu::OwnedStream::kUnordered);
    return [=, event = std::make_shared<gpu::Event>()](const ToyJob& job) {
      if (!wholly) spin<<<1, 1, 0, job.stream>>>(0, job.in[0].data(), job.out.data());
      if (joined) event->record(job.stream), event->hold_back(*other);
      spin<<<1, 1, 0, *other>>>(30'000, job.in[0].data(), job.out.data());
      if (joined) event->record(*other), event->hold_back(job.stream);
    };
  };
}

void write_past_the_end(const ToyJob& job) {
  spin<<<1, 1, 0, job.stream>>>(0, job.in[0].data(), job.out.data());
  spin<<<1, 1, 0, job.stream>>>(0, job.in[0].data(), job.out.data() + 1);
}

void spoil_the_input(const ToyJob& job) {
  spin<<<1, 1, 0, job.stream>>>(0, job.in[0].data(), job.out.data());
  cudaMemsetAsync(const_cast<std::uint32_t*>(job.in[0].data()), 0, 4, job.stream);
}

Workload of_one_element(const std::string& name, const std::vector<Variant>& variants) {
  Workload workload = toy(name, variants);
  workload.default_sizes = {1};
  return workload;
}

}  // namespace
}  // namespace breakeven::test

int main(int argc, char** argv) {
  using namespace breakeven::test;
  return breakeven::run(argc, argv,
                        {of_one_element("spin", {{"gpu_none", spinning(0)},
                                                 {"gpu_10us", spinning(10)},
                                                 {"gpu_100us", spinning(100)},
                                                 {"gpu_1ms", spinning(1000)}}),
                         of_one_element("awkward", {{"gpu_waits", wait_for_the_stream},
                                                    {"gpu_floods", fill_the_queue},
                                                    {"gpu_default_stream", forget_the_stream},
                                                    {.name = "gpu_joined", .prepare = straying(true, true)}}),
                         of_one_element("stray", {{.name = "gpu_wholly", .prepare = straying(true)},
                                                  {.name = "gpu_partly", .prepare = straying(false)}}),
                         of_one_element("overrun", {{"gpu_past", write_past_the_end}}),
                         of_one_element("spoil", {{"gpu_input", spoil_the_input}}),
                         of_one_element("fault", {{"gpu_before", spinning(0)},
                                                  {"gpu_faults", write_nowhere},
                                                  {"gpu_after", spinning(0)},
                                                  {"cpu_after", copy_on_host}})});
}
