#pragma once

#include "bench/harness/execute/launcher.hpp"
#include "bench/harness/split/splitter.hpp"

namespace breakeven::harness {

// One worker's part of a case, on a GPU or on the CPU.
class Slice final : public Worker {
 public:
  // `host` is the slice's piece of the host's arrays. The slice's GPU, if it has one, must be the current
  // one.
  Slice(const Problem& problem, const Configuration& configuration, const Call& host, std::uint64_t halo,
        std::optional<int> device, int threads);

  bool on_gpu() const override { return device_.has_value(); }
  const Call& call() const override { return launcher_.call(); }
  Range own_rows() const override { return own_rows_; }
  Buffer own_memory(std::size_t bytes) const override;
  Buffer host_memory(std::size_t bytes) const override;
  void load() override;
  void store(const Call& result) override;
  void run(const Call& call) const override { launcher_.run(call); }
  void copy(ConstBytes from, Bytes to) const override { launcher_.copy(from, to); }

  // Makes the slice's GPU the calling thread's.
  void enter() const;
  void wait() const { launcher_.wait(); }
  void use_threads(int count) { launcher_.use_threads(count); }
  // Its share of a folded output, after store().
  ConstBytes partial(std::size_t array) const { return host_.arrays[array].bytes; }

  // Has the next call timed by the GPU's own clock, from its load to its store.
  void start_timing() { timing_ = loads_first_ = true; }
  double device_ns() const { return marks_.empty() ? 0 : marks_[1].ns_since(marks_[0]); }

  void poison(std::byte value) const;
  void inspect() const;

 private:
  const Problem& problem_;
  std::optional<int> device_;
  Range own_rows_;
  Workspace partials_;
  Call host_;
  Workspace arrays_;  // the CPU works on the host's own, unless it has halos
  Call own_;
  Indices uploads_;
  Indices zeroed_;
  Indices outputs_;
  Launcher launcher_;
  std::vector<gpu::Event> marks_;
  bool timing_ = false;
  bool loads_first_ = false;
};

}  // namespace breakeven::harness
