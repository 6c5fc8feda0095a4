// bench on the stand-in GPU, with cpu_tuned in the part of gpu_tuned; and toy workloads that misbehave,
// which use release 1.0's interface.
#include <sched.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <memory>
#include <thread>

#include "bench/harness/compat/workload.hpp"
#include "bench/workloads.hpp"
#include "tests/program/programs/host_gpu.hpp"
#include "tests/program/programs/toy.hpp"

namespace breakeven::test {
namespace {

constexpr std::uint64_t kWrongIndex = 617;

Benchmark on_the_host(const Benchmark& benchmark) {
  std::vector<VariantSpec>& variants = benchmark.description()->variants;
  std::erase_if(variants, [](const VariantSpec& variant) { return variant.kind != Kind::kCpu; });
  VariantSpec tuned = variants.back();
  tuned.name = "gpu_tuned";
  tuned.kind = Kind::kGpu;
  variants.push_back(tuned);
  return benchmark;
}

void wrong_at_one_index(const ToyJob& job) {
  copy_on_host(job);
  if (job.first <= kWrongIndex && kWrongIndex < job.first + job.n) job.out[kWrongIndex - job.first] ^= 1;
}

Prepared right_only_once(const AnyJob&) {
  return [calls = std::make_shared<int>()](const ToyJob& job) {
    if (++*calls == 1) copy_on_host(job);
  };
}

// `prepare` is called once a repetition.
Variant wrong_in_repetition(const std::string& name, int which) {
  return {.name = name, .prepare = [which, repetition = std::make_shared<int>()](const AnyJob&) {
            return (*repetition)++ == which ? wrong_at_one_index : copy_on_host;
          }};
}

void announce_and_hang(const AnyJob&) {
  std::fputs("hanging\n", stderr);
  while (true) pause();
}

Prepared hang_in_fourth_repetition(const AnyJob&) {
  static int repetition = 0;
  return ++repetition == 4 ? Run(announce_and_hang) : Run(copy_on_host);
}

void microsecond_an_item(const ToyJob& job) {
  std::this_thread::sleep_for(std::chrono::microseconds(job.n));
  copy_on_host(job);
}

void throw_in_later_pieces(const ToyJob& job) {
  if (job.first > 0) throw std::runtime_error("a later piece failed");
  copy_on_host(job);
}

void tell_cpus_of_later_pieces(const ToyJob& job) {
  cpu_set_t cpus{};
  sched_getaffinity(0, sizeof cpus, &cpus);
  if (job.first > 0)
    throw std::runtime_error("a later piece may run on " + std::to_string(CPU_COUNT(&cpus)) + " CPUs");
  copy_on_host(job);
}

std::vector<Workload> toys() {
  return {
      toy("wrong", {{"cpu_index", wrong_at_one_index},
                    {"cpu_idle", [](const AnyJob&) {}},
                    {.name = "cpu_once", .prepare = right_only_once},
                    {"cpu_throws", [](const AnyJob&) { throw std::runtime_error("=1+1, \"no\""); }},
                    {"cpu_mistyped", [](const Job<double>&) {}},
                    {"cpu_right", copy_on_host},
                    {"gpu_tuned", wrong_at_one_index},
                    {"bound_idle", [](const AnyJob&) {}}}),
      toy("flaky", {wrong_in_repetition("cpu_first", 0),
                    wrong_in_repetition("cpu_second", 1),
                    {"cpu_right", copy_on_host}}),
      toy("absent", {{"cpu_unavailable", [](const AnyJob&) { throw Unavailable("no such instruction"); }},
                     {"cpu_right", copy_on_host}}),
      toy("hang", {{"cpu_right", copy_on_host}, {"cpu_forever", announce_and_hang}}),
      toy("tires", {{.name = "cpu_fourth", .prepare = hang_in_fourth_repetition}}),
      toy("slow", {{"cpu_sleeps", microsecond_an_item}}),
      toy("later", {{"cpu_tuned", throw_in_later_pieces}, {"gpu_tuned", throw_in_later_pieces}}),
      toy("crash", {{"cpu_aborts", [](const AnyJob&) { std::abort(); }}}),
      toy("stray",
          {{"gpu_tuned", [](const ToyJob& job) { copy_on_host(job), gpu::work_on_another_stream(); }}}),
      toy("cpus", {{"gpu_tuned", tell_cpus_of_later_pieces}}),
      toy("fault", {{"gpu_before", copy_on_host},
                    {"gpu_faults", [](const AnyJob&) { gpu::fault_host_gpu(); }},
                    {"gpu_after", copy_on_host},
                    {"cpu_after", copy_on_host}}),
  };
}

}  // namespace
}  // namespace breakeven::test

int main(int argc, char** argv) {
  std::vector<breakeven::Benchmark> benchmarks;
  for (const auto& ours : breakeven::workloads::all())
    benchmarks.push_back(breakeven::test::on_the_host(ours));
  for (const auto& toy : breakeven::test::toys()) benchmarks.push_back(breakeven::harness::translate(toy));
  return breakeven::main(argc, argv, benchmarks);
}
