// One input of a case, on the host, with room for a result and the right answer. Each part is made when first
// needed, and then serves all of the case's rows. An MPI rank holds only its own slice.
#pragma once

#include "bench/harness/data/input_maker.hpp"
#include "bench/harness/data/output_files.hpp"
#include "bench/harness/data/rounding.hpp"
#include "bench/harness/platform/machine.hpp"

namespace breakeven::harness {

class Dataset {
 public:
  // Leaves in `slice` one rank's part of the right answer, given a function that runs the reference.
  using Solver = std::function<void(const Call& slice, const Function& reference)>;

  Dataset(const Problem& problem, const Machine& machine);

  // With the lengths that depend on the data.
  const Problem& problem() const { return problem_; }
  const Machine& machine() const { return machine_; }
  double bytes_held() const;

  // The arrays that variants get.
  const Call& call();
  // The same, except that an array which changes in place is as it was at the start.
  Call initial() { return originals_.attached_to(call()); }
  std::vector<gpu::PageLock> lock();

  // Null once the arrays are made. Whoever has kept it can write the same inputs again.
  std::shared_ptr<const InputMaker> maker() const { return maker_; }
  void write_inputs(const InputMaker& maker);

  // Comes before any variant runs, since one may damage the input.
  bool lacks_answer() const;
  void work_out_answer(const Solver& solve);
  double reference_ns() const { return reference_ns_; }  // that the reference took for that

  // Restores the arrays that change in place, and those that start as zeros.
  void reset();
  void poison(std::byte value);
  // These two throw WrongResult: for a changed input or a write outside an array, and for a wrong output.
  void inspect(const std::string& culprit = "it");
  Metrics verify();
  void save(const Destinations& destinations);

  // Whether the right answer to another input would pass for this one's. Where no reference is needed, a
  // dataset's last result stands for its answer.
  bool passes_answer_of(Dataset& other);
  bool lacks_reference() const { return !answer_; }
  bool has_telling_answer();
  bool has_same_answer(Dataset& other);
  bool has_same_input(const Dataset& other) const { return fingerprints_ == other.fingerprints_; }
  bool has_same_shapes(const Dataset& other) const;

 private:
  std::map<std::size_t, std::uint64_t> fingerprints();
  Call answer() { return answer_ ? answer_->attached_to(call()) : call(); }
  bool passes(const Call& decoy);
  bool own_check_passes_zeros();

  std::shared_ptr<const InputMaker> maker_;
  Problem problem_;
  const Machine& machine_;
  Range slice_;
  Workspace inputs_;
  Workspace outputs_;
  Workspace originals_;
  std::optional<Workspace> answer_;
  bool settled_ = false;
  double reference_ns_ = 0;
  std::optional<Rounding> rounding_;  // once a result has needed it
  std::optional<bool> passes_zeros_;
  Call call_;
  std::map<std::size_t, std::uint64_t> fingerprints_;
};

}  // namespace breakeven::harness
