// Runs a case piece by piece on several lanes, so that one piece's transfers overlap another's kernel.
//
// A lane has a stream and room for one piece. The caller decides which lane takes which piece, and on which
// thread. Where the pieces pass a carry along, it must call run() in the order of the pieces; an event then
// keeps their kernels in that order on the device.
#pragma once

#include <deque>

#include "bench/harness/execute/launcher.hpp"
#include "bench/harness/execute/piece_layout.hpp"

namespace breakeven::harness {

class Pipeline {
 public:
  // Fills those inputs of a piece that have memory.
  using Read = std::function<void(const Call& piece)>;
  // Takes an output that was folded from all the pieces.
  using Write = std::function<void(std::size_t array, ConstBytes values)>;

  // `host` has the inputs that the layout holds whole, and every other array too unless the layout is staged.
  Pipeline(const Problem& problem, const Configuration& configuration, PieceLayout layout, const Call& host);

  std::uint64_t pieces() const { return pieces_; }
  std::size_t lanes() const { return lanes_.size(); }
  // The arrays that go to the variant a piece at a time, and those that come back so.
  const Indices& inputs() const { return piece_uploads_; }
  const Indices& outputs() const { return piece_downloads_; }
  // A lane's own arrays on the host, at the length of a full piece.
  Call staging(std::size_t lane) const {
    return lanes_[lane].staging.attached_to(problem_.call_on(range_of(0)));
  }

  // Uploads the inputs that all pieces share.
  void begin() const;
  // Gives a piece to a lane, and returns its arrays on the host: the lane's own, if the layout is staged.
  const Call& take(std::size_t lane, std::uint64_t piece);
  // On a GPU, these only queue their work.
  void upload(std::size_t lane) const;
  void run(std::size_t lane);
  void download(std::size_t lane) const;
  void queue(std::size_t lane, std::uint64_t piece);  // all four steps above
  Stream stream(std::size_t lane) const { return lanes_[lane].launcher.stream(); }
  void wait(std::size_t lane) const { lanes_[lane].launcher.wait(); }
  // Once every piece is done.
  void fold(const Write& write) const;

  void poison(std::byte value) const;
  void inspect(const Read& read) const;

 private:
  struct Lane {
    explicit Lane(const Configuration& configuration) : launcher(configuration) {}

    Workspace staging;
    Workspace device;
    Launcher launcher;
    // The piece that it has, or had last: on the host, and as the variant gets it.
    std::optional<std::uint64_t> piece;
    Call host;
    Call work;
  };

  void add_lane(const Configuration& configuration);
  Range range_of(std::uint64_t piece) const;
  Bytes partial(std::size_t array, std::uint64_t piece) const;

  Problem problem_;
  PieceLayout layout_;
  std::uint64_t pieces_;
  bool on_gpu_;
  Call host_;
  Workspace whole_;
  Call on_processor_;  // with the inputs that are held whole
  Indices shared_uploads_;
  Indices piece_uploads_;
  Indices piece_downloads_;
  Indices zeroed_;
  Indices folded_;
  std::map<std::size_t, Buffer> partials_;  // of each folded output, a copy for every piece
  Buffer carries_;                          // the identity, and then what each piece leaves
  std::deque<Lane> lanes_;
  std::optional<gpu::Event> last_kernel_;
};

}  // namespace breakeven::harness
