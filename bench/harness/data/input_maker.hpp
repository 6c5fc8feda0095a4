#pragma once

#include "bench/harness/data/buffer.hpp"

namespace breakeven::harness {

// Makes any rows of a problem's inputs: from their files, their sources or the benchmark's fill function.
// That function writes whole arrays, which are kept for as long as the maker lives.
class InputMaker final : private Inputs {
 public:
  explicit InputMaker(const Problem& problem);

  // With the lengths that depend on the data.
  const Problem& problem() const { return problem_; }
  // Fills those of a host call's inputs that have memory. Throws UsageError for a file that cannot be read.
  void fill(const Call& call, int threads) const;

 private:
  const AnyView& room(const Description* owner, std::size_t index, const std::size_t* count) override;
  void fill(std::size_t index, std::uint64_t first, Bytes values) const;

  Problem problem_;
  std::map<std::size_t, Buffer> buffers_;
  std::map<std::size_t, AnyView> filled_;
};

// True of an input that has neither a file nor a source.
bool needs_fill(const Problem& problem, std::size_t index);

// The problem with a guess at the lengths that depend on the data, from how they grow over two small cases.
// That tells whether the real data would fit in memory before they are made.
Problem with_estimated_lengths(const Problem& problem);

}  // namespace breakeven::harness
