#include "bench/harness/data/dataset.hpp"

#include <atomic>

#include "bench/harness/data/checker.hpp"
#include "bench/harness/model/errors.hpp"
#include "bench/harness/model/validate.hpp"
#include "bench/harness/platform/parallel.hpp"
#include "bench/harness/platform/stopwatch.hpp"
#include "bench/harness/platform/thread_state.hpp"

namespace breakeven::harness {

Dataset::Dataset(const Problem& problem, const Machine& machine)
    : maker_(std::make_shared<InputMaker>(problem)), problem_(maker_->problem()), machine_(machine) {
  validate(problem_);
  slice_ = problem_.slice(machine.communicator.place().rank, machine.communicator.place().size);
}

const Call& Dataset::call() {
  if (!maker_) return call_;
  inputs_ = Workspace(problem_, slice_.count, Memory::kHost, is_input);
  outputs_ = Workspace(problem_, slice_.count, Memory::kHost, is_written);
  originals_ = Workspace(problem_, slice_.count, Memory::kHost, is_in_place);
  call_ = outputs_.attached_to(inputs_.attached_to(problem_.call_on(slice_)));
  write_inputs(*maker_);
  maker_.reset();
  reset();
  poison(kPoisons.front());  // takes the page faults now
  return call_;
}

void Dataset::write_inputs(const InputMaker& maker) {
  maker.fill(originals_.attached_to(call_), machine_.threads);
  fingerprints_ = fingerprints();
}

double Dataset::bytes_held() const {
  const auto bytes = [&](const Which& which) { return problem_.bytes(which, slice_.count); };
  return (maker_ ? 0 : bytes(is_data) + bytes(is_in_place)) + (answer_ ? bytes(is_written) : 0);
}

std::vector<gpu::PageLock> Dataset::lock() {
  call();
  std::vector<gpu::PageLock> locks = inputs_.lock();
  std::ranges::move(outputs_.lock(), std::back_inserter(locks));
  return locks;
}

bool Dataset::lacks_answer() const {
  return !settled_ && (problem_.description->settle_lengths || Checker(problem_, machine_).needs_reference());
}

void Dataset::work_out_answer(const Solver& solve) {
  if (const auto& settle = problem_.description->settle_lengths) {
    const Stopwatch stopwatch;
    problem_.lengths = settle(call());
    reference_ns_ += stopwatch.ns();
    outputs_ = Workspace(problem_, slice_.count, Memory::kHost, is_written);
    call_ = outputs_.attached_to(inputs_.attached_to(problem_.call_on(slice_)));
  }
  Workspace answer(problem_, slice_.count, Memory::kHost, is_written);
  const Call slice = answer.attached_to(call());
  for (const std::size_t index : problem_.arrays(is_folded))
    fill_with_identity(slice.arrays[index].bytes,
                       problem_.array(index).fold.value());  // a slice may be empty
  const Function reference = [&](const Call& on) {
    for (const std::size_t index : problem_.arrays(is_in_place))
      copy_host(initial().arrays[index].bytes, on.arrays[index].bytes, machine_.threads);
    reference_ns_ += run_reference(problem_, on, machine_.threads);
  };
  machine_.communicator.place().size > 1 ? solve(slice, reference) : reference(slice);
  for (const std::size_t index : problem_.arrays(is_folded))
    machine_.communicator.fold_all(slice.arrays[index].bytes, problem_.array(index).fold.value());
  inspect("the reference");
  answer_ = std::move(answer);
  settled_ = true;
}

// On one thread, since others would go on spinning beside the timed call.
void Dataset::reset() {
  for (const std::size_t index : problem_.arrays(is_in_place))
    copy_host(initial().arrays[index].bytes, call().arrays[index].bytes, 1);
  for (const std::size_t index : problem_.arrays(is_zeroed))
    fill_host(call().arrays[index].bytes, std::byte{0}, 1);
}

void Dataset::poison(std::byte value) {
  for (const std::size_t index : problem_.arrays(is_plain_output))
    fill_host(call().arrays[index].bytes, value, machine_.threads);
}

// A second copy of the inputs would tell where they changed, but would halve the largest case that fits.
std::map<std::size_t, std::uint64_t> Dataset::fingerprints() {
  std::map<std::size_t, std::uint64_t> all;
  for (const std::size_t index : problem_.arrays(is_read)) {
    const ConstBytes bytes = originals_.attached_to(call_).arrays[index].bytes;
    std::atomic<std::uint64_t> sum = 0;
    in_parallel_pieces(bytes.size(), machine_.threads, [&](Range piece) {
      const std::string_view text(reinterpret_cast<const char*>(&bytes[piece.first]), piece.count);
      sum += std::hash<std::string_view>{}(text) * (2 * piece.first + 1);
    });
    all[index] = sum;
  }
  return all;
}

void Dataset::inspect(const std::string& culprit) {
  inputs_.require_intact_guards();
  outputs_.require_intact_guards();
  for (const auto& [index, fingerprint] : fingerprints()) {
    if (fingerprint != fingerprints_.at(index)) reject_changed_input(problem_.array(index), culprit);
  }
}

Metrics Dataset::verify() {
  Checker checker(problem_, machine_);
  // An inspector starts from row 0, so a later rank first shows it the earlier input, a little at a time.
  if (checker.has_inspectors() && slice_.first > 0) {
    const std::uint64_t rows = std::min(slice_.first, std::clamp<std::uint64_t>(slice_.count, 1, 1 << 18));
    const InputMaker maker(problem_);
    const Workspace room(problem_, rows, Memory::kHost, is_input);
    for (std::uint64_t first = 0; first < slice_.first; first += rows) {
      Call earlier = room.attached_to(problem_.call_on({first, std::min(rows, slice_.first - first)}));
      for (const std::size_t index : problem_.arrays(is_written)) earlier.arrays[index].given = true;
      maker.fill(earlier, machine_.threads);
      checker.add(earlier, earlier, is_cut_output);
    }
  }
  try {
    checker.add(call(), answer(), is_written);
    Metrics metrics = checker.finish(call());
    if (checker.has_inspectors() || problem_.description->judge) {
      if (!passes_zeros_) passes_zeros_ = slice_.count == problem_.rows() && own_check_passes_zeros();
      if (*passes_zeros_) metrics.add(unverified("zeros would pass"));
    }
    return metrics;
  } catch (const WrongResult&) {
    if (problem_.arrays(&ArraySpec::measures_tolerance).empty() || problem_.description->judge) throw;
  }
  // Measuring the rounding takes several calls of the reference, which most results do without.
  if (!rounding_) {
    const ThreadState restored;
    rounding_.emplace(problem_, initial(), answer(), machine_.threads);
  }
  Checker lenient(problem_, machine_, &*rounding_);
  lenient.add(call(), rounding_->centred(answer()), is_written);
  return lenient.finish(call());
}

bool Dataset::passes(const Call& decoy) {
  const Checker checker(problem_, machine_, rounding_ ? &*rounding_ : nullptr);
  return checker.passes(decoy, rounding_ ? rounding_->centred(answer()) : answer());
}

bool Dataset::own_check_passes_zeros() {
  const Workspace zeros(problem_, slice_.count, Memory::kHost, is_written);
  const Call decoy = zeros.attached_to(call());
  bool differs = false;
  for (const std::size_t index : problem_.arrays(is_written)) {
    fill_host(decoy.arrays[index].bytes, std::byte{0}, machine_.threads);
    differs = differs || !std::ranges::equal(decoy.arrays[index].bytes, answer().arrays[index].bytes);
  }
  return differs && passes(decoy);
}

bool Dataset::passes_answer_of(Dataset& other) {
  Call decoy = call();
  const Call theirs = other.answer();
  for (const std::size_t index : problem_.arrays(is_written)) decoy.arrays[index] = theirs.arrays[index];
  if (problem_.description->judge) decoy.lengths = theirs.lengths;
  return passes(decoy);
}

// A long answer that does not even pass for itself, moved along by one element, will not pass for another's.
bool Dataset::has_telling_answer() {
  constexpr std::size_t kFewElements = 64;
  return answer_ && !problem_.description->judge &&
         std::ranges::any_of(problem_.arrays(is_written), [&](std::size_t index) {
           const ArraySpec array = with_least_tolerance(problem_, index);
           const Bytes all = answer().arrays[index].bytes;
           const std::size_t step = array.element.bytes;
           return all.size() > kFewElements * step &&
                  !Comparison(array, {}).passes(all.subspan(step), all.first(all.size() - step));
         });
}

bool Dataset::has_same_answer(Dataset& other) {
  return std::ranges::all_of(problem_.arrays(is_written), [&](std::size_t index) {
    return std::ranges::equal(answer().arrays[index].bytes, other.answer().arrays[index].bytes);
  });
}

bool Dataset::has_same_shapes(const Dataset& other) const {
  return std::ranges::all_of(problem_.arrays(is_data), [&](std::size_t index) {
    return call_.arrays[index].shape == other.call_.arrays[index].shape;
  });
}

void Dataset::save(const Destinations& destinations) {
  const Communicator& ranks = machine_.communicator;
  std::vector<OutputFile> files;
  for (const auto& [index, location] : destinations) {
    if (ranks.leads()) files.emplace_back(problem_, index, location);
    std::uint64_t written = 0;
    const bool held_by_all = !problem_.array(index).cut;
    ranks.gather(held_by_all && !ranks.leads() ? Bytes{} : call().arrays[index].bytes,
                 [&](ConstBytes values) {
                   if (!values.empty()) files.back().write(written, values);
                   written += values.size();
                 });
  }
  for (const OutputFile& file : files) file.commit();
}

}  // namespace breakeven::harness
