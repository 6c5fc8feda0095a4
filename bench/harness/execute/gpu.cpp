// gpu_ and bound_ rows: the data are on the device before the clock starts, and stay there.
#include "bench/harness/execute/device_case.hpp"
#include "bench/harness/execute/device_timer.hpp"
#include "bench/harness/execute/timed_stream.hpp"
#include "bench/harness/execute/ways.hpp"
#include "bench/harness/model/errors.hpp"

namespace breakeven::harness {
namespace {

constexpr int kStraysInARow = 6;  // the host's own hiccups do not come that regularly
constexpr std::size_t kGlimpseBytes = 4096;
constexpr double kTimeToShowNs = 1e5;

class OnGpu final : public DatasetExecution {
 public:
  OnGpu(Dataset& data, const Configuration& configuration)
      : DatasetExecution(data),
        variant_(configuration.variant),
        gated_(variant_->gated && !variant_->returns_on_host),
        case_(data, configuration, timed_stream(data.machine())),
        in_place_(data.problem().arrays(is_in_place)),
        originals_(data.problem(), data.problem().rows(), Memory::kDevice, is_in_place),
        initial_(originals_.attached_to(data.call())) {
    launcher().copy(data.initial(), initial_, in_place_);
    launcher().wait();
  }

  void get_ready(int calls) override {
    if (most_calls() > 1) return;  // nothing needs restoring
    if (variant_->returns_on_host || variant_->finish) DatasetExecution::get_ready(calls);
    launcher().copy(initial_, launcher().call(), in_place_);
    case_.clear_zeroed_outputs();
    launcher().wait();
  }

  void call() override {
    launcher().run();
    gpu::synchronize_device();
  }

  Sample sample(int, bool may_gate) override {
    const Sample sample = timer_.time(launcher().stream(), [&] { launcher().run(); }, gated_ && may_gate);
    strayed_ = is_stray(timer_.stray_ns(), sample.ns);
    return sample;
  }
  bool has_own_clock() const override { return true; }
  double tick_ns() const override { return data().machine().timer_tick_ns; }

  // While the gate holds the stream, no output may change. If the gate gives up, the variant was waiting for
  // the GPU, and only a time from its first launch has all of its work.
  void probe() override {
    for (int attempt = 0; attempt < 2 && gated_; ++attempt) {
      get_ready(1);
      case_.poison(std::byte{0xA5});
      const gpu::OwnedStream aside(gpu::OwnedStream::kUnordered);
      const std::vector<std::byte> before = glimpse_outputs(aside);
      bool changed = false;
      const bool held = timer_.while_held(launcher().stream(), [&] {
        launcher().run();
        for (const Stopwatch stopwatch; stopwatch.ns() < kTimeToShowNs;) continue;
        changed = glimpse_outputs(aside) != before;
      });
      if (held && changed) throw StrayWork();
      if (held) return plain_call_.probe([&] { get_ready(1); });
    }
    gated_ = false;
  }

  Counters breakdown() override { return {{"call_ns", plain_call_.time()}}; }
  bool has_breakdown() const override { return gated_; }
  Counters extra_counters() override {
    Counters counters = launcher().extra_counters();
    counters["gated"] = gated_ ? 1 : 0;
    return counters;
  }

  void poison(std::byte value) override {
    if (variant_->returns_on_host || variant_->finish) DatasetExecution::poison(value);
    case_.poison(value);
  }

  void inspect() override {
    if (variant_->kind == Kind::kBound) return launcher().inspect();
    case_.inspect();
    DatasetExecution::inspect();
    // A profile has no room for the calls that would make sure.
    if (strayed_ && data().problem().guarded && always_strays()) throw StrayWork();
  }

  Metrics verify() override {
    if (variant_->kind == Kind::kBound) return {};
    case_.download();
    case_.finish();
    return DatasetExecution::verify();
  }

  // inspect() may have made further calls.
  void save(const Destinations& destinations) override {
    verify();
    DatasetExecution::save(destinations);
  }

 private:
  const Launcher& launcher() const { return case_.launcher(); }

  // Each call is held against an empty kernel. Beside another process the waits prove nothing, and the row is
  // flagged in any case.
  bool always_strays() {
    for (int call = 0; call < kStraysInARow; ++call) {
      const double usual_ns = timer_.usual_stray_ns(launcher().stream());
      get_ready(1);
      const double ns = sample(1, /*may_gate=*/false).ns;
      if (!is_stray(timer_.stray_ns() - usual_ns, ns)) return false;
    }
    return !timer_.sees_another_process();
  }

  // Both ends of every output.
  std::vector<std::byte> glimpse_outputs(Stream stream) const {
    std::vector<std::byte> ends;
    for (const std::size_t index : data().problem().arrays(is_written)) {
      const Bytes all = launcher().call().arrays[index].bytes;
      const std::size_t size = std::min(all.size(), kGlimpseBytes);
      for (const Bytes end : {all.first(size), all.last(size)}) {
        ends.resize(ends.size() + size);
        if (size > 0) gpu::copy(end, Bytes(ends).last(size), stream);
        gpu::synchronize(stream);
      }
    }
    return ends;
  }

  std::shared_ptr<const VariantSpec> variant_;
  bool gated_;
  DeviceCase case_;
  Indices in_place_;
  Workspace originals_;
  Call initial_;
  DeviceTimer timer_;
  PlainCall plain_call_{launcher().stream(), [this] { launcher().run(); }};
  bool strayed_ = false;
};

}  // namespace

ExecutionPtr on_gpu(Dataset& data, const Configuration& configuration) {
  if (configuration.variant->owns_arrays) return on_gpu_in_own_arrays(data, configuration);
  return std::make_unique<OnGpu>(data, configuration);
}

}  // namespace breakeven::harness
