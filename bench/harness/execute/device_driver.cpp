#include "bench/harness/execute/device_driver.hpp"

#include <barrier>
#include <exception>
#include <thread>
#include <tuple>
#include <utility>

#include "bench/harness/platform/parallel.hpp"

namespace breakeven::harness {
namespace {

void take_through(const DeviceDriver::Phase& phase, const std::deque<Slice>& slices, std::size_t i) {
  slices[i].enter();
  phase(i);
  slices[i].wait();
}

// Nothing in a phase waits, so one thread can set every device going before it waits for the first.
class OneThread : public DeviceDriver {
 public:
  explicit OneThread(std::deque<Slice>& slices) : slices_(slices) {}

  void perform(const Phase& phase) override {
    for (std::size_t i = 0; i < slices_.size(); ++i) {
      slices_[i].enter();
      phase(i);
    }
    for (const Slice& slice : slices_) slice.wait();
  }

 private:
  std::deque<Slice>& slices_;
};

class OpenMp : public DeviceDriver {
 public:
  explicit OpenMp(std::deque<Slice>& slices) : slices_(slices) {}

  void perform(const Phase& phase) override {
    in_parallel(slices_.size(), static_cast<int>(slices_.size()),
                [&](std::uint64_t i) { take_through(phase, slices_, i); });
  }

 private:
  std::deque<Slice>& slices_;
};

// The threads last as long as the driver, and meet at a barrier before and after each phase.
// The caller is one of them, as it is in OpenMP.
class Threads : public DeviceDriver {
 public:
  explicit Threads(std::deque<Slice>& slices)
      : slices_(slices), meeting_(static_cast<std::ptrdiff_t>(slices.size())), failures_(slices.size()) {
    try {
      for (std::size_t i = 1; i < slices.size(); ++i) {
        threads_.emplace_back([this, i, cpus = process_cpus()] {
          sched_setaffinity(0, sizeof cpus, &cpus);
          while (take_part(i)) continue;
        });
      }
    } catch (...) {
      // Arriving for all who are missing sends home the threads that did start.
      std::ignore = meeting_.arrive(std::ssize(slices) - std::ssize(threads_));
      throw;
    }
  }

  ~Threads() override {
    phase_ = nullptr;
    take_part(0);
  }

  void perform(const Phase& phase) override {
    phase_ = &phase;
    take_part(0);
    for (std::exception_ptr& failure : failures_) {
      if (failure) std::rethrow_exception(std::exchange(failure, nullptr));
    }
  }

 private:
  // False once there are no more phases.
  bool take_part(std::size_t i) {
    meeting_.arrive_and_wait();
    if (phase_ == nullptr) return false;
    try {
      take_through(*phase_, slices_, i);
    } catch (...) {
      failures_[i] = std::current_exception();
    }
    meeting_.arrive_and_wait();
    return true;
  }

  std::deque<Slice>& slices_;
  std::barrier<> meeting_;
  const Phase* phase_ = nullptr;
  std::vector<std::exception_ptr> failures_;
  std::vector<std::jthread> threads_;
};

}  // namespace

std::unique_ptr<DeviceDriver> make_device_driver(Driving driving, std::deque<Slice>& slices) {
  if (driving == Driving::kOpenMp) return std::make_unique<OpenMp>(slices);
  if (driving == Driving::kThreads) return std::make_unique<Threads>(slices);
  return std::make_unique<OneThread>(slices);
}

}  // namespace breakeven::harness
