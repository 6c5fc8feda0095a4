#include "bench/harness/execute/slice.hpp"

#include <utility>

namespace breakeven::harness {

Slice::Slice(const Problem& problem, const Configuration& configuration, const Call& host, std::uint64_t halo,
             std::optional<int> device, int threads)
    : problem_(problem),
      device_(device),
      own_rows_{host.first == 0 ? 0 : halo, host.count},
      partials_(problem, 0, device ? Memory::kLocked : Memory::kHost, is_folded),
      host_(partials_.attached_to(host)),
      uploads_(problem.arrays(is_uploaded)),
      zeroed_(problem.arrays(is_zeroed)),
      outputs_(problem.arrays(is_written)),
      launcher_(configuration),
      marks_(device ? 2 : 0) {
  const std::uint64_t rows = own_rows_.end() + (host.first + host.count == problem.rows() ? 0 : halo);
  Call all = host_;
  if (device || halo > 0) {
    arrays_ = Workspace(problem, rows, device ? Memory::kDevice : Memory::kHost, is_data);
    all = arrays_.attached_to(problem.call_on({host.first - own_rows_.first, rows}));
  }
  own_ = piece_of(all, own_rows_);
  launcher_.copy(host_, own_, problem.arrays(is_read));
  launcher_.prepare(problem, all, threads);
}

Buffer Slice::own_memory(std::size_t bytes) const {
  enter();
  return {device_ ? Memory::kDevice : Memory::kHost, static_cast<double>(bytes)};
}

Buffer Slice::host_memory(std::size_t bytes) const {
  return {device_ ? Memory::kLocked : Memory::kHost, static_cast<double>(bytes)};
}

void Slice::enter() const {
  if (device_) gpu::use_device(*device_);
}

void Slice::load() {
  if (std::exchange(loads_first_, false) && device_) marks_[0].record(launcher_.stream());
  launcher_.copy(host_, own_, uploads_);
  launcher_.fill(call(), zeroed_, std::byte{0});
}

void Slice::store(const Call& result) {
  for (const std::size_t index : outputs_) {
    const Bytes to = host_.arrays[index].bytes;
    launcher_.copy(result.arrays[index].bytes.subspan(own_rows_.first * (to.size() / host_.count), to.size()),
                   to);
  }
  if (std::exchange(timing_, false) && device_) marks_[1].record(launcher_.stream());
}

void Slice::poison(std::byte value) const {
  enter();
  launcher_.fill(call(), problem_.arrays(is_plain_output), value);
  wait();
}

void Slice::inspect() const {
  enter();
  launcher_.inspect();
  partials_.require_intact_guards();
  arrays_.require_intact_guards();
  // From one exchange of halos to the next, the harness itself writes over the array that the steps read.
  const SplitSpec& split = problem_.description->split;
  Call kept = own_;
  if (split.reach > 0 && problem_.iterated()) kept.arrays[split.from].bytes = {};
  arrays_.require_same_inputs(kept, host_);
}

}  // namespace breakeven::harness
