#pragma once

#include "bench/harness/data/buffer.hpp"

namespace breakeven::harness {

// Memory for some of a problem's arrays. Those that are cut have room for `rows` rows.
class Workspace {
 public:
  Workspace() = default;
  Workspace(const Problem& problem, std::uint64_t rows, Memory memory, const Which& which);

  // The same call, with these arrays in place of any that it had. It may have fewer rows than there is room.
  Call attached_to(Call call) const;
  // Of ordinary host memory: lets the GPU reach it.
  std::vector<gpu::PageLock> lock() const;

  // These throw WrongResult, and name the array.
  void require_intact_guards() const;
  // The inputs that this workspace holds for `own` must equal those of `original`, which is on the host.
  void require_same_inputs(const Call& own, const Call& original) const;

 private:
  DescriptionPtr description_;
  Memory memory_ = Memory::kHost;
  std::map<std::size_t, Buffer> buffers_;
};

[[noreturn]] void reject_changed_input(const ArraySpec& array, const std::string& culprit = "it");

// Each element of `total` becomes the fold of itself and the element of `more`.
void fold_into(Bytes total, ConstBytes more, const Fold& fold);
void fill_with_identity(Bytes values, const Fold& fold);

}  // namespace breakeven::harness
