// The rows of a variant that keeps its data in another library's arrays, as a Python function does. The
// dataset's arrays then serve only to hand the input over, and to check the result.
#include <omp.h>

#include "bench/harness/execute/device_timer.hpp"
#include "bench/harness/execute/timed_stream.hpp"
#include "bench/harness/execute/ways.hpp"
#include "bench/harness/model/statistics.hpp"
#include "kernels/cuda/instruments.hpp"

namespace breakeven::harness {
namespace {

constexpr std::size_t kProbes = 5;
constexpr double kLongestProbingNs = 1e8;
// The libraries queue their work on the legacy default stream, unless they are told otherwise.
constexpr CUstream_st* kDefaultStream = nullptr;

class InOwnArrays : public DatasetExecution {
 public:
  InOwnArrays(Dataset& data, const Configuration& configuration)
      : DatasetExecution(data),
        call_(configuration.tuned(data.call())),
        runnable_(configuration.variant->prepare(call_)) {
    upload();
  }

  int most_calls() const override { return own().changes_inputs ? 1 : INT_MAX; }
  Counters extra_counters() override { return runnable_.counters ? runnable_.counters(call_) : Counters{}; }

  void inspect() override {
    if (runnable_.throw_if_failed) runnable_.throw_if_failed(call_);
    DatasetExecution::inspect();
  }

  Metrics verify() override {
    fetch_result();
    own().store(call_);
    return DatasetExecution::verify();
  }

 protected:
  const OwnArrays& own() const { return runnable_.own; }
  void upload() const { own().upload(call_); }
  void run() const { runnable_.run(call_); }
  void download() const { own().download(call_); }
  virtual void fetch_result() const { download(); }

 private:
  Call call_;
  Runnable runnable_;
};

class OnCpu final : public InOwnArrays {
 public:
  OnCpu(Dataset& data, const Configuration& configuration) : InOwnArrays(data, configuration) {
    use_threads(configuration.variant->threaded ? data.machine().threads : 1);
  }

  void get_ready(int) override {
    if (own().changes_inputs) upload();
  }
  void call() override { run(); }

  int threads() const override { return threads_; }
  void use_threads(int count) override {
    threads_ = count;
    omp_set_num_threads(count);
    if (own().use_threads) own().use_threads(count);
  }

 private:
  int threads_ = 1;
};

// Events behind a gate time a variant whose work is all in order with the default stream. Any other is timed
// by the host, until the whole GPU is idle.
class OnGpu final : public InOwnArrays {
 public:
  OnGpu(Dataset& data, const Configuration& configuration)
      : InOwnArrays(data, configuration), may_be_gated_(configuration.variant->gated) {
    timed_stream(data.machine());  // finds the events' tick, and loads the instruments' code
    gpu::synchronize_device();
  }
  // An exception may leave the gate closed, and its kernel reading the timer's memory.
  ~OnGpu() override { gpu::device_usable(); }

  void get_ready(int) override {
    if (!own().changes_inputs) return;
    upload();
    gpu::synchronize_device();
  }

  void call() override {
    run();
    gpu::synchronize_device();
  }

  Sample sample(int, bool may_gate) override {
    if (gated_ && may_gate) return time_gated([&] { run(); });
    double ns = 0;
    const auto time_by_host = [&] {
      gpu::synchronize_device();
      const Stopwatch stopwatch;
      call();
      ns = stopwatch.ns();
    };
    const double clock_hz = timer_.time(kDefaultStream, time_by_host, /*gated=*/false).clock_hz;
    return {ns, ns, clock_hz};
  }
  bool has_own_clock() const override { return true; }
  double tick_ns() const override { return gated_ ? data().machine().timer_tick_ns : 0; }

  void probe() override { gated_ = may_be_gated_ && (never_waits() || never_waits()) && keeps_in_order(); }

  Counters breakdown() override { return {{"call_ns", plain_call_.time()}}; }
  bool has_breakdown() const override { return gated_; }
  Counters extra_counters() override {
    Counters counters = InOwnArrays::extra_counters();
    counters["gated"] = gated_ ? 1 : 0;
    return counters;
  }

 private:
  Sample time_gated(const std::function<void()>& queue_work) {
    return timer_.time(kDefaultStream, queue_work, /*gated=*/true);
  }

  // A first call may wait for its memory or its code, so a variant gets two tries.
  bool never_waits() {
    get_ready(1);
    return timer_.while_held(kDefaultStream, [&] { run(); });
  }

  // Work on another stream either outlasts the events, or leaves less than one launch between them.
  bool keeps_in_order() {
    std::vector<double> idle, launch, work, stray;
    for (const Stopwatch stopwatch;
         work.empty() || (work.size() < kProbes && stopwatch.ns() < kLongestProbingNs);) {
      idle.push_back(time_gated([] {}).ns);
      launch.push_back(time_gated([] { gpu::launch_nothing(kDefaultStream); }).ns);
      const double usual_ns = std::max(timer_.stray_ns(), 0.0);
      get_ready(1);
      work.push_back(time_gated([&] { run(); }).ns);
      stray.push_back(timer_.stray_ns() - usual_ns);
    }
    const auto median = [](const std::vector<double>& values) { return quantile(values, 0.5); };
    return !is_stray(std::ranges::min(stray), median(work)) &&
           median(work) > (median(idle) + median(launch)) / 2;
  }

  bool may_be_gated_;
  bool gated_ = false;
  DeviceTimer timer_;
  PlainCall plain_call_{kDefaultStream, [this] { run(); }};
};

// Upload, calls and download, all made by the variant's library.
class WithOwnCopies final : public InOwnArrays {
 public:
  WithOwnCopies(Dataset& data, const Configuration& configuration, std::uint64_t calls)
      : InOwnArrays(data, configuration), calls_(calls) {
    if (calls > 1 && own().changes_inputs)
      throw Unavailable("a variant that works in place cannot be repeated");
  }

  int most_calls() const override { return INT_MAX; }

  void call() override {
    upload();
    compute();
    download();
  }

  Counters breakdown() override {
    const Stopwatch stopwatch;
    upload();
    gpu::synchronize_device();
    const double uploaded_ns = stopwatch.ns();
    compute();
    const double computed_ns = stopwatch.ns();
    download();
    const double downloaded_ns = stopwatch.ns();
    return {{"upload_ns", uploaded_ns},
            {"kernel_ns", computed_ns - uploaded_ns},
            {"download_ns", downloaded_ns - computed_ns}};
  }
  bool has_breakdown() const override { return true; }

 private:
  void compute() const {
    for (std::uint64_t i = 0; i < calls_; ++i) run();
    gpu::synchronize_device();
  }
  void fetch_result() const override {}  // the call has done that

  std::uint64_t calls_;
};

}  // namespace

ExecutionPtr on_cpu_in_own_arrays(Dataset& data, const Configuration& configuration) {
  return std::make_unique<OnCpu>(data, configuration);
}

ExecutionPtr on_gpu_in_own_arrays(Dataset& data, const Configuration& configuration) {
  return std::make_unique<OnGpu>(data, configuration);
}

ExecutionPtr with_own_copies(Dataset& data, const Configuration& configuration, std::uint64_t calls) {
  return std::make_unique<WithOwnCopies>(data, configuration, calls);
}

}  // namespace breakeven::harness
