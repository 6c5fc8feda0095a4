#include "bench/harness/execute/pipeline.hpp"

#include "bench/harness/platform/parallel.hpp"

namespace breakeven::harness {

Pipeline::Pipeline(const Problem& problem, const Configuration& configuration, PieceLayout layout,
                   const Machine& machine, const Call& host)
    : problem_(problem),
      layout_(layout),
      pieces_(layout.pieces(problem)),
      host_(host),
      shared_uploads_(
          problem.arrays([&](const ArraySpec& array) { return layout.is_whole(array) && !array.resident; })),
      piece_uploads_(
          problem.arrays([&](const ArraySpec& array) { return !layout.is_whole(array) && is_read(array); })),
      zeroed_(problem.arrays(is_zeroed)),
      outputs_(problem.arrays(is_written)) {
  const auto is_whole = [&](const ArraySpec& array) { return layout.is_whole(array); };
  if (configuration.on_gpu()) {
    device_ = machine.devices.front();
    last_kernel_.emplace(gpu::Event::kOrdering);
    whole_ = Workspace(problem, problem.rows(), Memory::kDevice, is_whole);
  }
  on_processor_ = whole_.attached_to(host);
  for (const std::size_t index : problem.arrays(is_folded)) {
    const double bytes =
        problem.bytes([&](const ArraySpec& array) { return &array == &problem.array(index); });
    partials_[index] =
        Buffer(device_ ? Memory::kLocked : Memory::kHost, static_cast<double>(pieces_) * bytes);
  }
  const std::vector<std::byte>& identity = problem.description->split.carry.identity;
  carries_ =
      Buffer(device_ ? Memory::kDevice : Memory::kHost, static_cast<double>((pieces_ + 1) * identity.size()));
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
    lane.staging = Workspace(problem_, layout_.rows, device_ ? Memory::kLocked : Memory::kHost, in_pieces);
  if (device_) lane.device = Workspace(problem_, layout_.rows, Memory::kDevice, in_pieces);
  lane.launcher.prepare(
      problem_, (device_ ? lane.device : lane.staging).attached_to(piece_of(on_processor_, range_of(0))));
}

Range Pipeline::range_of(std::uint64_t index) const {
  const std::uint64_t first = index * layout_.rows;
  return {first, std::min(layout_.rows, problem_.rows() - first)};
}

Bytes Pipeline::partial(std::size_t array, std::uint64_t index) const {
  const Bytes all = partials_.at(array).bytes();
  return all.subspan(index * (all.size() / pieces_), all.size() / pieces_);
}

void Pipeline::take(Lane& lane, std::uint64_t index) const {
  if (std::exchange(lane.index, index) == index) return;
  const Range range = range_of(index);
  lane.host = layout_.staged ? lane.staging.attached_to(problem_.call_on(range)) : piece_of(host_, range);
  for (const auto& [array, copies] : partials_) lane.host.arrays[array].bytes = partial(array, index);
  lane.work = lane.launcher.completed(
      (device_ ? lane.device : lane.staging).attached_to(piece_of(on_processor_, range)));
  const std::size_t size = problem_.description->split.carry.identity.size();
  if (size == 0) return;
  lane.work.carry_in = &carries_.bytes()[index * size];
  lane.work.carry_out = &carries_.bytes()[(index + 1) * size];
}

void Pipeline::queue(const Lane& lane, std::uint64_t index) {
  lane.launcher.copy(lane.host, lane.work, piece_uploads_);
  lane.launcher.fill(lane.work, zeroed_, std::byte{0});
  lane.work.carry_in == nullptr ? lane.launcher.run(lane.work) : run_in_turn(lane, index);
  lane.launcher.copy(lane.work, lane.host, outputs_);
}

void Pipeline::run_in_turn(const Lane& lane, std::uint64_t index) {
  for (std::uint64_t turn = turn_; turn < index; turn = turn_) turn_.wait(turn);
  if (last_kernel_ && index > 0) last_kernel_->hold_back(lane.launcher.stream());
  lane.launcher.run(lane.work);
  if (last_kernel_) last_kernel_->record(lane.launcher.stream());
  ++turn_;
  turn_.notify_all();
}

void Pipeline::run(const Read& read, const Write& write) {
  next_ = 0;
  turn_ = 0;
  if (!shared_uploads_.empty()) {
    lanes_.front().launcher.copy(host_, on_processor_, shared_uploads_);
    lanes_.front().launcher.wait();
  }
  if (layout_.staged) {
    in_parallel(lanes_.size(), layout_.lanes,
                [&](std::uint64_t lane) { work_through(lanes_[lane], read, write); });
  } else {
    for (std::uint64_t index = 0; index < pieces_; ++index) {
      Lane& lane = lanes_[index % lanes_.size()];
      take(lane, index);
      queue(lane, index);
    }
    for (const Lane& lane : lanes_) lane.launcher.wait();
  }
  for (const auto& [array, copies] : partials_) {
    for (std::uint64_t index = 1; index < pieces_; ++index)
      fold_into(partial(array, 0), partial(array, index), problem_.array(array).fold.value());
    write(array, 0, partial(array, 0));
  }
}

void Pipeline::work_through(Lane& lane, const Read& read, const Write& write) try {
  if (device_) gpu::use_device(*device_);
  for (std::uint64_t index = next_++; index < pieces_; index = next_++) {
    take(lane, index);
    read(lane.host);
    queue(lane, index);
    lane.launcher.wait();
    for (const std::size_t array : outputs_) {
      const Bytes values = lane.host.arrays[array].bytes;
      if (!partials_.contains(array))
        write(array, lane.host.first * (values.size() / lane.host.count), values);
    }
  }
} catch (...) {
  // The other lanes take no more pieces, and do not wait for this one's turn.
  next_ += pieces_;
  turn_ += pieces_;
  turn_.notify_all();
  throw;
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
    const Workspace& own = device_ ? lane.device : lane.staging;
    lane.launcher.inspect();
    own.require_intact_guards();
    if (!lane.index) continue;
    const Call fresh = room.attached_to(problem_.call_on(range_of(*lane.index)));
    read(fresh);
    own.require_same_inputs(lane.work, fresh);
  }
}

}  // namespace breakeven::harness
