// Runs a case piece by piece on several lanes, so that one piece's transfers overlap another's kernel.
//
// A lane has a stream and room for one piece. Pieces are handed out in order, and where there is a carry
// their kernels also run in order: the host takes turns at queueing them, and an event chains them on the
// device.
#pragma once

#include <atomic>
#include <deque>

#include "bench/harness/execute/launcher.hpp"
#include "bench/harness/execute/piece_layout.hpp"

namespace breakeven::harness {

class Pipeline {
 public:
  // Fills those inputs of a piece that have memory.
  using Read = std::function<void(const Call& piece)>;
  // Takes a part of an output, which starts at this byte.
  using Write = std::function<void(std::size_t array, std::uint64_t at, ConstBytes values)>;

  // `host` has the inputs that the layout holds whole, and every other array too unless the layout is staged.
  Pipeline(const Problem& problem, const Configuration& configuration, PieceLayout layout,
           const Machine& machine, const Call& host);

  int threads() const { return layout_.staged ? layout_.lanes : 1; }
  // If staged, the lanes' threads call `read` and `write` side by side. Otherwise one thread queues
  // everything, straight from and to locked memory, and only the folded outputs go to `write`.
  void run(const Read& read, const Write& write);

  void poison(std::byte value) const;
  void inspect(const Read& read) const;

 private:
  struct Lane {
    explicit Lane(const Configuration& configuration) : launcher(configuration) {}

    Workspace staging;
    Workspace device;
    Launcher launcher;
    // The piece that it has, or had last: on the host, and as the variant gets it.
    std::optional<std::uint64_t> index;
    Call host;
    Call work;
  };

  void add_lane(const Configuration& configuration);
  Range range_of(std::uint64_t index) const;
  Bytes partial(std::size_t array, std::uint64_t index) const;
  void take(Lane& lane, std::uint64_t index) const;
  void queue(const Lane& lane, std::uint64_t index);
  void run_in_turn(const Lane& lane, std::uint64_t index);
  void work_through(Lane& lane, const Read& read, const Write& write);

  Problem problem_;
  PieceLayout layout_;
  std::uint64_t pieces_;
  std::optional<int> device_;
  Call host_;
  Workspace whole_;
  Call on_processor_;  // with the inputs that are held whole
  Indices shared_uploads_;
  Indices piece_uploads_;
  Indices zeroed_;
  Indices outputs_;
  std::map<std::size_t, Buffer> partials_;  // of each folded output, a copy for every piece
  Buffer carries_;                          // the identity, and then what each piece leaves
  std::deque<Lane> lanes_;
  std::optional<gpu::Event> last_kernel_;
  std::atomic<std::uint64_t> next_ = 0;
  std::atomic<std::uint64_t> turn_ = 0;
};

}  // namespace breakeven::harness
