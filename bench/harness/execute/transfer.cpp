// The e2e_ rows that move whole arrays, and the one that moves none.
#include <array>

#include "bench/harness/execute/device_case.hpp"
#include "bench/harness/execute/device_timer.hpp"
#include "bench/harness/execute/ways.hpp"

namespace breakeven::harness {
namespace {

// Upload, kernel and download, one after another.
class WithCopies final : public DatasetExecution {
 public:
  WithCopies(Dataset& data, const Configuration& configuration, Memory host, std::uint64_t calls)
      : DatasetExecution(data),
        calls_(calls),
        locks_(host == Memory::kLocked ? data.lock() : std::vector<gpu::PageLock>{}),
        case_(data, configuration) {}

  void get_ready(int calls) override {
    if (most_calls() > 1) return;  // nothing needs restoring
    DatasetExecution::get_ready(calls);
    case_.clear_zeroed_outputs();
    case_.launcher().wait();
  }

  void call() override {
    run_phases([](int) {});
  }

  Counters breakdown() override {
    run_phases([&](int boundary) { marks_[boundary].record(case_.launcher().stream()); });
    return {{"upload_ns", marks_[1].ns_since(marks_[0])},
            {"kernel_ns", marks_[2].ns_since(marks_[1])},
            {"download_ns", marks_[3].ns_since(marks_[2])}};
  }
  bool has_breakdown() const override { return true; }

  // The device's inputs are wiped too, so the result shows that the call uploaded them.
  void poison(std::byte value) override {
    DatasetExecution::poison(value);
    case_.launcher().fill(case_.launcher().call(), data().problem().arrays(is_uploaded), std::byte{0});
    case_.poison(value);
  }

  void inspect() override {
    case_.inspect();
    DatasetExecution::inspect();
  }

 private:
  template <class Mark>
  void run_phases(Mark mark) const {
    mark(0);
    case_.upload();
    mark(1);
    for (std::uint64_t i = 0; i < calls_; ++i) case_.launcher().run();
    mark(2);
    case_.download();
    mark(3);
    case_.finish();
  }

  std::uint64_t calls_;
  std::vector<gpu::PageLock> locks_;
  DeviceCase case_;
  std::array<gpu::Event, 4> marks_;
};

// The kernel reads and writes host memory itself, so both directions of the bus are busy at once.
class WithZeroCopy final : public DatasetExecution {
 public:
  WithZeroCopy(Dataset& data, const Configuration& configuration)
      : DatasetExecution(data),
        locks_(data.lock()),
        resident_(data.problem(), data.problem().rows(), Memory::kDevice, &ArraySpec::resident),
        launcher_(configuration) {
    data.reset();
    Call mapped = data.call();
    for (AnyView& view : mapped.arrays) {
      if (!view.bytes.empty())
        view.bytes = {static_cast<std::byte*>(gpu::device_address(view.bytes.data())), view.bytes.size()};
    }
    mapped = resident_.attached_to(mapped);
    launcher_.copy(data.call(), mapped, data.problem().arrays(&ArraySpec::resident));
    launcher_.prepare(data.problem(), mapped);
  }

  void call() override { sample(1, false); }

  Sample sample(int, bool) override {
    const double ns = plain_call_.time();
    return {ns, ns};
  }
  bool has_own_clock() const override { return true; }
  void probe() override {
    plain_call_.probe([&] { get_ready(1); });
  }

  void inspect() override {
    launcher_.inspect();
    resident_.require_intact_guards();
    resident_.require_same_inputs(launcher_.call(), data().call());
    DatasetExecution::inspect();
  }

 private:
  std::vector<gpu::PageLock> locks_;
  Workspace resident_;
  Launcher launcher_;
  PlainCall plain_call_{launcher_.stream(), [this] { launcher_.run(); }};
};

}  // namespace

ExecutionPtr with_copies(Dataset& data, const Configuration& configuration, Memory host,
                         std::uint64_t calls) {
  if (calls > 1 && !data.problem().arrays(is_restored).empty())
    throw Unavailable("--calls cannot repeat a variant that works in place or adds to its output");
  if (configuration.variant->owns_arrays) {
    if (host == Memory::kLocked) throw Unavailable("the variant makes its own copies, from ordinary memory");
    return with_own_copies(data, configuration, calls);
  }
  return std::make_unique<WithCopies>(data, configuration, host, calls);
}

ExecutionPtr with_zero_copy(Dataset& data, const Configuration& configuration) {
  return std::make_unique<WithZeroCopy>(data, configuration);
}

}  // namespace breakeven::harness
