// multi_ and ranks_ rows. A process has a slice for each of its GPUs, or one as an MPI rank. The workload's
// splitter says what the slices do, and how they talk.
#include "bench/harness/execute/device_driver.hpp"

namespace breakeven::harness {
namespace {

class Sliced final : public DatasetExecution {
 public:
  // A worker without a device is the CPU.
  Sliced(Dataset& data, const Configuration& configuration, const std::vector<std::optional<int>>& devices,
         Driving driving)
      : DatasetExecution(data),
        ranks_(data.machine().communicator),
        driving_(driving),
        folded_(data.problem().arrays(is_folded)),
        locks_(configuration.on_gpu() ? data.lock() : std::vector<gpu::PageLock>{}) {
    const Problem& problem = data.problem();
    const int count = static_cast<int>(devices.size());
    const int parts = ranks_.place().size * count;
    data.reset();
    for (int i = 0; i < count; ++i) {
      const Range range = problem.slice(ranks_.place().rank * count + i, parts);
      if (range.count == 0) break;
      if (const std::optional<int> device = devices[i]) gpu::use_device(*device);
      slices_.emplace_back(
          problem, configuration, piece_of(data.call(), {range.first - data.call().first, range.count}),
          splitter().halo(problem, parts), devices[i], devices[i] ? 1 : data.machine().threads);
    }
    driver_ = make_device_driver(driving, slices_);
    make_schedule(parts);
  }

  void call() override {
    schedule_();
    for (const std::size_t index : folded_) {
      const Fold& fold = data().problem().array(index).fold.value();
      const Bytes total = data().call().arrays[index].bytes;
      fill_with_identity(total, fold);
      for (const Slice& slice : slices_) fold_into(total, slice.partial(index), fold);
      ranks_.fold_all(total, fold);
    }
  }

  int threads() const override {
    if (driving_ == Driving::kOpenMp) return static_cast<int>(slices_.size());
    return slices_.empty() ? 1 : slices_.front().call().threads;
  }
  void use_threads(int count) override {
    for (Slice& slice : slices_) slice.use_threads(std::min(count, data().machine().threads));
    make_schedule(ranks_.place().size);  // it has copies of the slices' calls
  }

  Counters breakdown() override {
    for (Slice& slice : slices_) slice.start_timing();
    const double whole_ns = sample(1, false).ns;
    Counters parts;
    for (std::size_t i = 0; i < slices_.size(); ++i) {
      const double ns = slices_[i].device_ns();
      parts["device" + std::to_string(i) + "_ns"] = ns;
      parts["overlap"] += ns / whole_ns;
    }
    return parts;
  }
  bool has_breakdown() const override { return !ranks_.place().under_mpi; }

  void poison(std::byte value) override {
    DatasetExecution::poison(value);
    for (const Slice& slice : slices_) slice.poison(value);
  }

  void inspect() override {
    for (const Slice& slice : slices_) slice.inspect();
    DatasetExecution::inspect();
  }

 private:
  const Splitter& splitter() const { return *splitter_of(*data().problem().description); }

  void make_schedule(int parts) {
    Workers workers{{}, [this](const DeviceDriver::Phase& phase) { driver_->perform(phase); }, ranks_, parts};
    for (Slice& slice : slices_) workers.all.push_back(&slice);
    schedule_ = splitter().schedule(data().problem(), workers);
  }

  const Communicator& ranks_;
  Driving driving_;
  Indices folded_;
  std::vector<gpu::PageLock> locks_;
  std::deque<Slice> slices_;
  std::unique_ptr<DeviceDriver> driver_;
  std::function<void()> schedule_;
};

}  // namespace

ExecutionPtr on_several_gpus(Dataset& data, const Configuration& configuration, Driving driving) {
  const std::vector<int>& devices = data.machine().devices;
  return std::make_unique<Sliced>(data, configuration,
                                  std::vector<std::optional<int>>(devices.begin(), devices.end()), driving);
}

ExecutionPtr on_ranks(Dataset& data, const Configuration& configuration) {
  std::optional<int> device;
  if (configuration.on_gpu()) device = data.machine().devices.front();
  return std::make_unique<Sliced>(data, configuration, std::vector{device}, Driving::kOneThread);
}

}  // namespace breakeven::harness
