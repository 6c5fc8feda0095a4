#include "bench/harness/data/workspace.hpp"

#include <fmt/format.h>

#include "bench/harness/model/errors.hpp"

namespace breakeven::harness {

Workspace::Workspace(const Problem& problem, std::uint64_t rows, Memory memory, const Which& which)
    : description_(problem.description), memory_(memory) {
  for (const std::size_t index : problem.arrays(which))
    buffers_[index] =
        Buffer(memory, problem.bytes_of(index, rows), problem.array(index).role, problem.guarded);
}

Call Workspace::attached_to(Call call) const {
  for (const auto& [index, buffer] : buffers_) {
    const ArraySpec& array = description_->arrays[index];
    AnyView& view = call.arrays[index];
    view.bytes = buffer.bytes();
    if (array.cut) view.bytes = view.bytes.first(call.count * elements_in_row(view) * array.element.bytes);
    view.given = true;
  }
  return call;
}

std::vector<gpu::PageLock> Workspace::lock() const {
  std::vector<gpu::PageLock> locks;
  for (const auto& [index, buffer] : buffers_) {
    if (!buffer.bytes().empty()) locks.push_back(buffer.lock());
  }
  return locks;
}

void Workspace::require_intact_guards() const {
  for (const auto& [index, buffer] : buffers_) {
    if (const std::string where = buffer.damage(); !where.empty())
      throw WrongResult(fmt::format("it writes {} of '{}'", where, description_->arrays[index].name));
  }
}

void Workspace::require_same_inputs(const Call& own, const Call& original) const {
  constexpr std::size_t kPiece = 8 << 20;
  for (const auto& [index, buffer] : buffers_) {
    const ConstBytes held = own.arrays[index].bytes;
    if (!is_input(description_->arrays[index])) continue;
    for (std::size_t at = 0; at < held.size(); at += kPiece) {
      const std::vector<std::byte> piece =
          fetch(held.subspan(at, std::min(kPiece, held.size() - at)), memory_);
      if (std::memcmp(piece.data(), &original.arrays[index].bytes[at], piece.size()) != 0)
        reject_changed_input(description_->arrays[index]);
    }
  }
}

void reject_changed_input(const ArraySpec& array, const std::string& culprit) {
  throw WrongResult(fmt::format("{} changes the input '{}': work on a copy, or declare it as in_place",
                                culprit, array.name));
}

void fold_into(Bytes total, ConstBytes more, const Fold& fold) {
  for (std::size_t at = 0; at < total.size(); at += fold.identity.size())
    fold.apply(&total[at], &more[at], &total[at]);
}

void fill_with_identity(Bytes values, const Fold& fold) {
  for (std::size_t at = 0; at < values.size(); at += fold.identity.size())
    std::ranges::copy(fold.identity, &values[at]);
}

}  // namespace breakeven::harness
