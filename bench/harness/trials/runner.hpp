#pragma once

#include <optional>

#include "bench/harness/arrays.hpp"
#include "kernels/cuda/stream.hpp"

namespace breakeven::harness {

// A variant made ready, with its scratch memory and, on a GPU, a stream of its own unless given one.
// There its work is only queued, until wait().
class Runner {
 public:
  enum Processor { kCpu, kGpu };

  Runner(const Case& problem, const Variant& variant, const AnyJob& largest, Processor processor,
         int threads = 1, Stream stream = nullptr);

  Stream stream() const { return job_.stream; }

  void run() const { prepared_.run(job_); }
  // Runs a piece, by `other` in place of the variant if it is given.
  void run(AnyJob piece, const Run& other = nullptr) const;
  void copy(ConstBytes from, Bytes to) const;
  void copy_inputs(const AnyJob& from, const AnyJob& to) const;
  void wait() const;
  // Of the processor's own memory. It waits.
  void poison(Bytes bytes) const;

  void throw_if_failed() const;
  Counters extra_counters() const;

 private:
  bool on_gpu_;
  std::optional<gpu::OwnedStream> own_stream_;
  Block scratch_;
  AnyJob job_;
  Prepared prepared_{Run{}};
};

}  // namespace breakeven::harness
