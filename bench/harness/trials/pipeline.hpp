// Runs a case piece by piece on several lanes, so that one piece's transfers overlap another's kernel.
//
// A lane has a stream and room for one piece. Pieces are handed out in order, and where there is a carry
// their kernels also run in order: the host takes turns at queueing them, and an event chains them on the
// device.
#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <optional>

#include "bench/harness/machine.hpp"
#include "bench/harness/trials/runner.hpp"

namespace breakeven::harness {

struct Layout {
  std::uint64_t piece;  // items
  int lanes;
  bool staged;  // each lane has host buffers and a thread of its own

  // Of host memory if staged, and again of device memory.
  double bytes(const Case& problem) const;
};

Layout overlapped_layout(const Case& problem);
Layout staged_layout(const Case& problem, const Machine& machine);
Layout chunked_layout(const Case& problem, const Machine& machine);

class Pipeline {
 public:
  // Fills the inputs of a piece.
  using Read = std::function<void(const AnyJob& piece)>;
  // Takes the output from element `first` on.
  using Write = std::function<void(std::uint64_t first, ConstBytes values)>;

  Pipeline(const Case& problem, const Variant& variant, Layout layout, const Machine& machine);

  // One thread queues everything, straight from and to locked memory.
  void run_direct(const AnyJob& host);
  int threads() const { return layout_.staged ? layout_.lanes : 1; }

  // The lanes' threads call `read` and `write`, side by side.
  void run_staged(const Read& read, const Write& write);

  void poison();

 private:
  struct Lane {
    Lane(const Case& piece, const Variant& variant, bool on_gpu, bool staged);

    std::optional<Arrays> staging;
    std::optional<Arrays> device;
    Runner runner;
  };

  Range range_of(std::uint64_t index) const;
  Bytes value(std::uint64_t index) const;
  void queue(const Lane& lane, std::uint64_t index, const AnyJob& host);
  void run_in_turn(const Lane& lane, std::uint64_t index, AnyJob job);
  void work_through(const Lane& lane, const Read& read, const Write& write);
  std::vector<std::byte> combined_result() const;
  bool combined() const { return problem_.split().kind == Split::kCombined; }

  Case problem_;
  Layout layout_;
  std::uint64_t pieces_;
  std::optional<int> device_;
  Block values_;  // each piece's result, or its carry
  std::deque<Lane> lanes_;
  std::optional<gpu::Event> last_kernel_;
  std::atomic<std::uint64_t> next_ = 0;
  std::atomic<std::uint64_t> turn_ = 0;
};

}  // namespace breakeven::harness
