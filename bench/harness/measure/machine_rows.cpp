#include "bench/harness/measure/machine_rows.hpp"

#include <array>
#include <bit>

#include "bench/harness/execute/device_timer.hpp"
#include "bench/harness/execute/timed_stream.hpp"
#include "bench/harness/platform/host.hpp"
#include "cpu_ref/copy.hpp"
#include "kernels/cuda/instruments.hpp"

namespace breakeven::harness {
namespace {

// In f32 elements. The copies are far larger than any cache.
constexpr std::uint64_t kCopySize = 1 << 28;
constexpr std::uint64_t kTransferSize = 1 << 26;
constexpr double kTransferBytes = 4.0 * kTransferSize;
constexpr std::uint64_t kArithmeticCells = 1 << 26;
constexpr int kArithmeticSteps = 256;
constexpr std::uint64_t kMultiplyAdds = std::uint64_t{1} << 35;
constexpr Type kF32{'f', 4};
constexpr Type kF64{'f', 8};
constexpr Type kU32{'u', 4};

class HostWork : public Execution {
 public:
  explicit HostWork(std::function<void()> work, int threads = 1) : work_(std::move(work)) {
    traits.threads = threads;
  }
  void call() override { work_(); }

 private:
  std::function<void()> work_;
};

class DeviceWork : public Execution {
 public:
  DeviceWork(const Machine& machine, std::function<void(Stream)> queue)
      : stream_(timed_stream(machine)),
        queue_([queue = std::move(queue), stream = stream_] { queue(stream); }) {
    traits = {.own_clock = true, .has_breakdown = true, .tick_ns = machine.timer_tick_ns};
  }

  void call() override { plain_call_.time(); }
  void probe(bool) override {
    plain_call_.probe([] {});
  }
  Sample sample(bool may_gate) override { return timer_.time(stream_, queue_, may_gate); }
  Counters breakdown() override { return {{"call_ns", plain_call_.time()}}; }

 private:
  Stream stream_;
  std::function<void()> queue_;
  DeviceTimer timer_;
  PlainCall plain_call_{stream_, queue_};
};

// A process starts its context once, so there is one sample, whatever the budget.
class ContextStart : public Execution {
 public:
  explicit ContextStart(double ns) : ns_(ns) { traits.happens_once = true; }
  void call() override {}
  Sample sample(bool) override { return {ns_, ns_}; }

 private:
  double ns_;
};

// What one call of a machine row does, and the memory that it needs.
struct Work {
  const char* family = "limit";
  Type type = kF32;
  std::uint64_t n = 1;
  std::uint64_t steps = 0;
  double bytes = 0;
  double operations = 0;
  Footprint memory;
};

Row machine_row(const std::string& variant, const Work& work,
                const std::function<ExecutionPtr(const Machine&)>& make) {
  const auto description =
      std::make_shared<Description>(Description{.name = work.family, .type = work.type, .checked = false});
  description->bytes = [work](const Case&) { return work.bytes; };
  description->operations = [work](const Case&) { return work.operations; };
  if (work.steps > 0) description->default_steps = [work](std::uint64_t) { return work.steps; };
  const Way way{.kind = Kind::kMachine,
                .memory = [work](const Problem&, const VariantSpec&, const Machine&) { return work.memory; },
                .make = [make](Dataset& data, const Configuration&) { return make(data.machine()); },
                .has_result = false,
                .uses_host = false};
  return {{{.n = work.n, .steps = work.steps}, description}, variant, way, /*needs_gpu=*/true};
}

Row kernel_row(const std::string& variant, const Work& work, void (*launch)(Stream)) {
  return machine_row(variant, work, [launch](const Machine& machine) {
    return std::make_unique<DeviceWork>(machine, launch);
  });
}

std::size_t least_host_copy_bytes() {
  static const std::size_t bytes = std::max<std::size_t>(2 * last_level_cache_bytes(), 64 << 20);
  return bytes;
}

// Within one memory a byte is both read and written. Across the bus it counts once.
Row copy_row(const std::string& variant, Memory source, Memory target) {
  Work work{.n = source == target ? kCopySize : kTransferSize};
  const std::uint64_t whole = 4 * work.n;
  work.bytes = static_cast<double>(source == target ? 2 * whole : whole);
  // The host copies a smaller buffer several times over, which leaves its caches just as well.
  const std::uint64_t passes =
      source == Memory::kHost ? std::bit_floor(std::max<std::uint64_t>(whole / least_host_copy_bytes(), 1))
                              : 1;
  const auto bytes = static_cast<double>(whole) / static_cast<double>(passes);
  for (const Memory memory : {source, target})
    (memory == Memory::kDevice ? work.memory.device : work.memory.host) += bytes;
  Row row = machine_row(variant, work, [=](const Machine& machine) -> ExecutionPtr {
    const int threads = machine.threads;
    const auto from = std::make_shared<Buffer>(filled_buffer(source, bytes, Role::kInput, threads));
    const auto to = std::make_shared<Buffer>(filled_buffer(target, bytes, Role::kOutput, threads));
    const auto on_host = [=] {
      for (std::uint64_t pass = 0; pass < passes; ++pass)
        cpu::copy_tuned(from->bytes(), to->bytes(), threads);
    };
    if (source == Memory::kHost) return std::make_unique<HostWork>(on_host, threads);
    return std::make_unique<DeviceWork>(
        machine, [=](Stream stream) { gpu::copy(from->bytes(), to->bytes(), stream); });
  });
  row.needs_gpu = source != Memory::kHost;
  return row;
}

template <class T>
Row arithmetic_row(Type type) {
  const double operations = (std::is_integral_v<T> ? 2.0 : 3.0) * kArithmeticCells * kArithmeticSteps;
  return kernel_row(
      "gpu_arithmetic",
      {.type = type, .n = kArithmeticCells, .steps = kArithmeticSteps, .operations = operations},
      [](Stream stream) { gpu::compute_in_registers<T>(kArithmeticCells, kArithmeticSteps, stream); });
}

template <class T>
Row fma_row(Type type) {
  return kernel_row("gpu_fma", {.type = type, .n = kMultiplyAdds, .operations = 2.0 * kMultiplyAdds},
                    [](Stream stream) { gpu::multiply_and_add<T>(kMultiplyAdds, stream); });
}

// Allocating and locking are timed together with their undoing.
std::array<Row, 3> setup_rows() {
  const auto on = [](Footprint memory) {
    return Work{.family = "setup", .n = kTransferSize, .bytes = kTransferBytes, .memory = memory};
  };
  return {machine_row(
              "context", {.family = "setup"},
              [](const Machine& machine) { return std::make_unique<ContextStart>(enter_context(machine)); }),
          machine_row("allocate", on({.device = kTransferBytes}),
                      [](const Machine&) {
                        return std::make_unique<HostWork>(
                            [] { const Buffer buffer(Memory::kDevice, kTransferBytes); });
                      }),
          machine_row("page_lock", on({.host = kTransferBytes}), [](const Machine& machine) {
            const auto buffer = std::make_shared<Buffer>(
                filled_buffer(Memory::kHost, kTransferBytes, Role::kInput, machine.threads));
            return std::make_unique<HostWork>([=] { buffer->lock(); });
          })};
}

}  // namespace

Row cpu_copy_row() { return copy_row("cpu_copy", Memory::kHost, Memory::kHost); }
Row gpu_copy_row() { return copy_row("gpu_copy", Memory::kDevice, Memory::kDevice); }
Row upload_row() { return copy_row("upload", Memory::kLocked, Memory::kDevice); }
Row download_row() { return copy_row("download", Memory::kDevice, Memory::kLocked); }

std::optional<Row> arithmetic_row(Type type) {
  if (type == kU32) return arithmetic_row<std::uint32_t>(type);
  if (type == kF32) return arithmetic_row<float>(type);
  if (type == kF64) return arithmetic_row<double>(type);
  return std::nullopt;
}

std::optional<Row> fma_row(Type type) {
  if (type == kF32) return fma_row<float>(type);
  if (type == kF64) return fma_row<double>(type);
  return std::nullopt;
}

std::vector<Row> machine_rows(const std::vector<Type>& types) {
  std::vector<Row> rows = {cpu_copy_row(),
                           gpu_copy_row(),
                           upload_row(),
                           download_row(),
                           kernel_row("gpu_launch", {}, gpu::launch_nothing),
                           fma_row<float>(kF32)};
  for (const Type type : types) {
    for (const std::optional<Row>& row : {arithmetic_row(type), fma_row(type)}) {
      if (row) rows.push_back(*row);
    }
  }
  for (const Row& row : setup_rows()) rows.push_back(row);
  return rows;
}

}  // namespace breakeven::harness
