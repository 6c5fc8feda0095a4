#include "bench/harness/data/dataset.hpp"

#include <atomic>

#include "bench/harness/data/checker.hpp"
#include "bench/harness/model/validate.hpp"
#include "bench/harness/platform/parallel.hpp"

namespace breakeven::harness {

Dataset::Dataset(const Problem& problem, const Machine& machine)
    : maker_(std::make_unique<InputMaker>(problem)), problem_(maker_->problem()), machine_(machine) {
  validate(problem_);
  slice_ = problem_.slice(machine.communicator.place().rank, machine.communicator.place().size);
}

const Call& Dataset::call() {
  if (!maker_) return call_;
  arrays_ = Workspace(problem_, slice_.count, Memory::kHost, is_data);
  originals_ = Workspace(problem_, slice_.count, Memory::kHost, is_in_place);
  call_ = arrays_.attached_to(problem_.call_on(slice_));
  maker_->fill(originals_.attached_to(call_), machine_.threads);
  maker_.reset();
  fingerprints_ = fingerprints();
  reset();
  poison(kPoisons.front());  // takes the page faults now
  return call_;
}

double Dataset::bytes_held() const {
  const auto bytes = [&](const Which& which) { return problem_.bytes(which, slice_.count); };
  return (maker_ ? 0 : bytes(is_data) + bytes(is_in_place)) + (answer_ ? bytes(is_written) : 0);
}

std::vector<gpu::PageLock> Dataset::lock() {
  call();
  return arrays_.lock();
}

bool Dataset::lacks_answer() const { return !answer_ && Checker(problem_, machine_).needs_reference(); }

void Dataset::work_out_answer(const Solver& solve) {
  Workspace answer(problem_, slice_.count, Memory::kHost, is_written);
  const Call slice = answer.attached_to(call());
  for (const std::size_t index : problem_.arrays(is_folded))
    fill_with_identity(slice.arrays[index].bytes,
                       problem_.array(index).fold.value());  // a slice may be empty
  const Function reference = [&](const Call& on) {
    for (const std::size_t index : problem_.arrays(is_in_place))
      copy_host(initial().arrays[index].bytes, on.arrays[index].bytes, machine_.threads);
    run_reference(problem_, on, machine_.threads);
  };
  machine_.communicator.place().size > 1 ? solve(slice, reference) : reference(slice);
  for (const std::size_t index : problem_.arrays(is_folded))
    machine_.communicator.fold_all(slice.arrays[index].bytes, problem_.array(index).fold.value());
  inspect("the reference");
  answer_ = std::move(answer);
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
std::map<std::size_t, std::uint64_t> Dataset::fingerprints() const {
  std::map<std::size_t, std::uint64_t> all;
  for (const std::size_t index : problem_.arrays(is_input)) {
    const ConstBytes bytes = call_.arrays[index].bytes;
    std::atomic<std::uint64_t> sum = 0;
    in_parallel_pieces(bytes.size(), machine_.threads, [&](Range piece) {
      const std::string_view text(reinterpret_cast<const char*>(&bytes[piece.first]), piece.count);
      sum += std::hash<std::string_view>{}(text) * (2 * piece.first + 1);
    });
    all[index] = sum;
  }
  return all;
}

void Dataset::inspect(const std::string& culprit) const {
  arrays_.require_intact_guards();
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
  checker.add(call(), answer_ ? answer_->attached_to(call()) : call(), is_written);
  return checker.finish(call());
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
