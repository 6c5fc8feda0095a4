#include "bench/harness/execute/pipeline.hpp"

namespace breakeven::harness {

Pipeline::Pipeline(const Problem& problem, const Configuration& configuration, PieceLayout layout,
                   const Call& host)
    : problem_(problem),
      layout_(layout),
      pieces_(layout.pieces(problem)),
      on_gpu_(configuration.on_gpu()),
      host_(host),
      shared_uploads_(
          problem.arrays([&](const ArraySpec& array) { return layout.is_whole(array) && !array.resident; })),
      piece_uploads_(
          problem.arrays([&](const ArraySpec& array) { return !layout.is_whole(array) && is_read(array); })),
      piece_downloads_(problem.arrays(is_cut_output)),
      zeroed_(problem.arrays(is_zeroed)),
      folded_(problem.arrays(is_folded)) {
  const auto is_whole = [&](const ArraySpec& array) { return layout.is_whole(array); };
  if (on_gpu_) {
    last_kernel_.emplace(gpu::Event::kOrdering);
    whole_ = Workspace(problem, problem.rows(), Memory::kDevice, is_whole);
  }
  on_processor_ = whole_.attached_to(host);
  for (const std::size_t index : folded_) {
    const double bytes = problem.bytes_of(index, 0);
    partials_[index] =
        Buffer(on_gpu_ ? Memory::kLocked : Memory::kHost, static_cast<double>(pieces_) * bytes);
  }
  const std::vector<std::byte>& identity = problem.description->split.carry.identity;
  carries_ =
      Buffer(on_gpu_ ? Memory::kDevice : Memory::kHost, static_cast<double>((pieces_ + 1) * identity.size()));
  const Launcher copier(configuration);
  copier.copy(host, on_processor_, problem.arrays(is_whole));
  copier.copy(identity, carries_.bytes());
  copier.wait();
  for (int i = 0; i < layout.lanes; ++i) add_lane(configuration);
}

void Pipeline::add_lane(const Configuration& configuration) {
  Lane& lane = lanes_.emplace_back(configuration);
  const auto in_pieces = [&](const ArraySpec& array) { return is_data(array) && !layout_.is_whole(array); };
  if (layout_.staged)
    lane.staging = Workspace(problem_, layout_.rows, on_gpu_ ? Memory::kLocked : Memory::kHost, in_pieces);
  if (on_gpu_) lane.device = Workspace(problem_, layout_.rows, Memory::kDevice, in_pieces);
  lane.launcher.prepare(
      problem_, (on_gpu_ ? lane.device : lane.staging).attached_to(piece_of(on_processor_, range_of(0))));
}

Range Pipeline::range_of(std::uint64_t piece) const {
  const std::uint64_t first = piece * layout_.rows;
  return {first, std::min(layout_.rows, problem_.rows() - first)};
}

Bytes Pipeline::partial(std::size_t array, std::uint64_t piece) const {
  const Bytes all = partials_.at(array).bytes();
  return all.subspan(piece * (all.size() / pieces_), all.size() / pieces_);
}

void Pipeline::begin() const {
  if (shared_uploads_.empty()) return;
  lanes_.front().launcher.copy(host_, on_processor_, shared_uploads_);
  wait(0);
}

const Call& Pipeline::take(std::size_t lane, std::uint64_t piece) {
  Lane& own = lanes_[lane];
  if (std::exchange(own.piece, piece) == piece) return own.host;
  const Range range = range_of(piece);
  own.host = layout_.staged ? own.staging.attached_to(problem_.call_on(range)) : piece_of(host_, range);
  for (const std::size_t array : folded_) own.host.arrays[array].bytes = partial(array, piece);
  own.work = own.launcher.completed(
      (on_gpu_ ? own.device : own.staging).attached_to(piece_of(on_processor_, range)));
  if (const std::size_t size = problem_.description->split.carry.identity.size(); size > 0) {
    own.work.carry_in = &carries_.bytes()[piece * size];
    own.work.carry_out = &carries_.bytes()[(piece + 1) * size];
  }
  return own.host;
}

void Pipeline::upload(std::size_t lane) const {
  const Lane& own = lanes_[lane];
  own.launcher.copy(own.host, own.work, piece_uploads_);
  own.launcher.fill(own.work, zeroed_, std::byte{0});
}

void Pipeline::run(std::size_t lane) {
  const Lane& own = lanes_[lane];
  const bool chained = last_kernel_ && own.work.carry_in != nullptr;
  if (chained && own.piece > 0U) last_kernel_->hold_back(stream(lane));
  own.launcher.run(own.work);
  if (chained) last_kernel_->record(stream(lane));
}

void Pipeline::download(std::size_t lane) const {
  const Lane& own = lanes_[lane];
  own.launcher.copy(own.work, own.host, piece_downloads_);
  own.launcher.copy(own.work, own.host, folded_);
}

void Pipeline::queue(std::size_t lane, std::uint64_t piece) {
  take(lane, piece);
  upload(lane);
  run(lane);
  download(lane);
}

void Pipeline::fold(const Write& write) const {
  for (const std::size_t array : folded_) {
    for (std::uint64_t piece = 1; piece < pieces_; ++piece)
      fold_into(partial(array, 0), partial(array, piece), problem_.array(array).fold.value());
    write(array, partial(array, 0));
  }
}

void Pipeline::poison(std::byte value) const {
  for (const Lane& lane : lanes_) {
    lane.launcher.fill(lane.launcher.call(), problem_.arrays(is_plain_output), value);
    lane.launcher.wait();
  }
}

// A lane still holds its last piece, which is compared with a fresh copy.
void Pipeline::inspect(const Read& read) const {
  whole_.require_intact_guards();
  whole_.require_same_inputs(on_processor_, host_);
  const Workspace room(problem_, layout_.rows, Memory::kHost,
                       [&](const ArraySpec& array) { return is_input(array) && !layout_.is_whole(array); });
  for (const Lane& lane : lanes_) {
    const Workspace& own = on_gpu_ ? lane.device : lane.staging;
    lane.launcher.inspect();
    own.require_intact_guards();
    if (!lane.piece) continue;
    const Call fresh = room.attached_to(problem_.call_on(range_of(*lane.piece)));
    read(fresh);
    own.require_same_inputs(lane.work, fresh);
  }
}

}  // namespace breakeven::harness
