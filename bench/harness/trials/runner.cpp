#include "bench/harness/trials/runner.hpp"

#include <algorithm>

namespace breakeven::harness {

Runner::Runner(const Case& problem, const Variant& variant, const AnyJob& largest, Processor processor,
               int threads, Stream stream)
    : on_gpu_(processor == kGpu), job_(largest) {
  if (on_gpu_) job_.stream = stream != nullptr ? stream : own_stream_.emplace();
  if (!variant.owns_scratch) {
    scratch_ = Block(on_gpu_ ? Memory::kDevice : Memory::kHost, problem.resized(largest.n).scratch_bytes(),
                     Role::kScratch);
  }
  job_.scratch = {scratch_.bytes(), problem.workload->type};
  job_.threads = threads;
  if (variant.prepare) {
    prepared_ = variant.prepare(job_);
  } else {
    prepared_.run = variant.run;
  }
}

void Runner::run(AnyJob piece, const Run& other) const {
  piece.stream = job_.stream;
  piece.threads = job_.threads;
  piece.scratch = job_.scratch;
  if (!piece.scratch.bytes.empty())
    piece.scratch.bytes = piece.scratch.bytes.first(piece.n * piece.scratch.type.bytes);
  (other ? other : prepared_.run)(piece);
}

void Runner::copy(ConstBytes from, Bytes to) const {
  if (from.empty()) return;
  if (on_gpu_) {
    gpu::copy(from, to, stream());
  } else {
    std::ranges::copy(from, to.begin());
  }
}

void Runner::copy_inputs(const AnyJob& from, const AnyJob& to) const {
  for (int which = 0; which < kMaxInputs; ++which) copy(from.in[which].bytes, to.in[which].bytes);
}

void Runner::wait() const {
  if (on_gpu_) gpu::synchronize(stream());
}

void Runner::poison(Bytes bytes) const {
  if (!on_gpu_) return poison_host(bytes, job_.threads);
  gpu::fill_bytes(bytes.data(), kPoison, bytes.size(), stream());
  wait();
}

void Runner::throw_if_failed() const {
  if (prepared_.throw_if_failed) prepared_.throw_if_failed(job_);
}

Counters Runner::extra_counters() const {
  return prepared_.extra_counters ? prepared_.extra_counters(job_) : Counters{};
}

}  // namespace breakeven::harness
