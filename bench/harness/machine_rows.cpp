#include "bench/harness/machine_rows.hpp"

#include <array>

#include "bench/harness/trials/device_timer.hpp"
#include "bench/harness/trials/timed_stream.hpp"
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

const Workload kLimit{.name = "limit", .inputs = 0};
const Workload kSetup{.name = "setup", .inputs = 0};

template <class T>
const Workload kArithmetic{.name = "limit",
                           .type = type_of<T>,
                           .inputs = 0,
                           .operations_per_item = std::is_integral_v<T> ? 2 : 3,
                           .default_steps = [](std::uint64_t) { return kArithmeticSteps; }};

class HostWork : public Trial {
 public:
  explicit HostWork(std::function<void()> work) : work_(std::move(work)) {}
  void call() override { work_(); }

 private:
  std::function<void()> work_;
};

class DeviceWork : public Trial {
 public:
  DeviceWork(const CaseData& data, std::function<void(Stream)> queue)
      : queue_(std::move(queue)), stream_(timed_stream(data.machine())) {}

  void call() override {
    queue_(stream_);
    gpu::synchronize(stream_);
  }
  Sample sample(int, bool may_gate) override {
    return timer_.time(stream_, [&] { queue_(stream_); }, may_gate);
  }
  bool has_own_clock() const override { return true; }
  Counters breakdown() override { return time_plain_call(*this); }
  bool has_breakdown() const override { return true; }

 private:
  std::function<void(Stream)> queue_;
  Stream stream_;
  DeviceTimer timer_;
};

// A process starts its context once, so there is one sample, whatever the budget.
class ContextStart : public Trial {
 public:
  explicit ContextStart(double ns) : ns_(ns) {}
  void call() override {}
  Sample sample(int, bool) override { return {ns_, ns_}; }
  bool happens_once() const override { return true; }

 private:
  double ns_;
};

// Never zeros, which memory moves faster, and never untouched pages, which all share one.
std::shared_ptr<Block> filled(Memory memory, double bytes, Role role, int threads) {
  auto block = std::make_shared<Block>(memory, bytes, role);
  if (memory == Memory::kDevice) {
    gpu::fill_bytes(block->bytes().data(), kPoison, block->bytes().size(), nullptr);
  } else {
    poison_host(block->bytes(), threads);
  }
  return block;
}

Row machine_row(const Workload& family, const std::string& variant, std::uint64_t n,
                std::function<TrialPtr(CaseData&)> make) {
  return {.problem = {&family, n, family.default_steps ? family.default_steps(n) : 0},
          .variant = variant,
          .kind = Row::kMachine,
          .needs_gpu = true,
          .make_trial = std::move(make)};
}

// Within one memory a byte is both read and written. Across the bus it counts once.
Row copy_row(const std::string& variant, Memory source, Memory target) {
  const std::uint64_t n = source == target ? kCopySize : kTransferSize;
  const double bytes = 4.0 * static_cast<double>(n);
  Row row = machine_row(kLimit, variant, n, [=](CaseData& data) -> TrialPtr {
    const int threads = data.machine().threads;
    const auto from = filled(source, bytes, Role::kInput, threads);
    const auto to = filled(target, bytes, Role::kOutput, threads);
    if (source == Memory::kHost) {
      return std::make_unique<HostWork>([=] { cpu::copy_tuned(from->bytes(), to->bytes(), threads); });
    }
    return std::make_unique<DeviceWork>(
        data, [=](Stream stream) { gpu::copy(from->bytes(), to->bytes(), stream); });
  });
  row.needs_gpu = source != Memory::kHost;
  row.bytes_per_item = source == target ? 8 : 4;
  for (const Memory memory : {source, target})
    (memory == Memory::kDevice ? row.memory.device : row.memory.host) += bytes;
  return row;
}

template <class T>
Row arithmetic_row() {
  return machine_row(kArithmetic<T>, "gpu_arithmetic", kArithmeticCells, [](CaseData& data) {
    return std::make_unique<DeviceWork>(data, [](Stream stream) {
      gpu::compute_in_registers<T>(kArithmeticCells, kArithmeticSteps, stream);
    });
  });
}

// Allocating and locking are timed together with their undoing.
std::array<Row, 3> setup_rows() {
  Row context = machine_row(kSetup, "context", 1, [](CaseData& data) {
    return std::make_unique<ContextStart>(enter_context(data.machine()));
  });
  Row allocate = machine_row(kSetup, "allocate", kTransferSize, [](CaseData&) {
    return std::make_unique<HostWork>([] { const Block block(Memory::kDevice, kTransferBytes); });
  });
  Row page_lock = machine_row(kSetup, "page_lock", kTransferSize, [](CaseData& data) {
    const auto block = filled(Memory::kHost, kTransferBytes, Role::kInput, data.machine().threads);
    return std::make_unique<HostWork>([=] { const gpu::PageLock lock(block->bytes()); });
  });
  allocate.memory.device = page_lock.memory.host = kTransferBytes;
  allocate.bytes_per_item = page_lock.bytes_per_item = 4;
  return {context, allocate, page_lock};
}

}  // namespace

Row cpu_copy_row() { return copy_row("cpu_copy", Memory::kHost, Memory::kHost); }
Row upload_row() { return copy_row("upload", Memory::kLocked, Memory::kDevice); }
Row download_row() { return copy_row("download", Memory::kDevice, Memory::kLocked); }

std::optional<Row> arithmetic_row(Type type) {
  if (type == type_of<std::uint32_t>) return arithmetic_row<std::uint32_t>();
  if (type == type_of<float>) return arithmetic_row<float>();
  if (type == type_of<double>) return arithmetic_row<double>();
  return std::nullopt;
}

std::vector<Row> machine_rows(const std::vector<Type>& types) {
  std::vector<Row> rows = {
      cpu_copy_row(), copy_row("gpu_copy", Memory::kDevice, Memory::kDevice), upload_row(), download_row(),
      machine_row(kLimit, "gpu_launch", 1,
                  [](CaseData& data) { return std::make_unique<DeviceWork>(data, gpu::launch_nothing); })};
  for (const Type type : types) {
    if (const std::optional<Row> row = arithmetic_row(type)) rows.push_back(*row);
  }
  for (const Row& row : setup_rows()) rows.push_back(row);
  return rows;
}

double enter_context(const Machine& machine) {
  const Stopwatch stopwatch;
  gpu::use_device(machine.devices.front());
  static const double first_ns = stopwatch.ns();
  return machine.driver_start_ns + first_ns;
}

}  // namespace breakeven::harness
