#include "bench/io/fortran_order.hpp"

#include <algorithm>
#include <cstring>
#include <functional>
#include <mutex>
#include <numeric>
#include <utility>
#include <vector>

namespace breakeven::io {
namespace {

class FortranOrderReader final : public LaidOutReader {
 public:
  FortranOrderReader(std::unique_ptr<LaidOutReader> stored, std::string name)
      : LaidOutReader(stored->layout()),
        stored_(std::move(stored)),
        strides_(shape().size()),
        name_(std::move(name)) {
    std::exclusive_scan(shape().begin(), shape().end(), strides_.begin(), type().bytes, std::multiplies());
  }

  bool reads_in_pieces() const override { return false; }
  std::vector<std::string> warnings() const override { return stored_->warnings(); }

  void read(std::uint64_t first, std::span<std::byte> into) const override {
    layout().count_piece(first, into.size());
    const std::byte* const whole = load();
    const std::size_t width = type().bytes;
    Shape index = layout().index_of(first);
    std::uint64_t from = std::inner_product(index.begin(), index.end(), strides_.begin(), std::uint64_t{0});
    for (std::size_t to = 0; to < into.size(); to += width) {
      std::memcpy(&into[to], whole + from, width);
      for (std::size_t axis = index.size(); axis-- > 0;) {  // counts the index up, with carries
        from += strides_[axis];
        if (++index[axis] < shape()[axis]) break;
        from -= std::exchange(index[axis], 0) * strides_[axis];
      }
    }
  }

 private:
  // Waits for the first read, so that the caller can first see whether the array fits in memory.
  const std::byte* load() const try {
    const std::scoped_lock lock(mutex_);
    if (whole_.empty()) {
      std::vector<std::byte> bytes(layout().bytes());
      stored_->read(0, bytes);
      whole_ = std::move(bytes);
    }
    return whole_.data();
  } catch (const std::bad_alloc&) {
    throw FileError(name_, "is too large for memory in Fortran order; save it with numpy.ascontiguousarray");
  }

  std::unique_ptr<LaidOutReader> stored_;
  Shape strides_;  // in bytes, in Fortran order
  std::string name_;
  mutable std::mutex mutex_;
  mutable std::vector<std::byte> whole_;
};

}  // namespace

std::unique_ptr<ArrayReader> from_fortran_order(std::unique_ptr<LaidOutReader> stored, std::string name) {
  if (std::ranges::count_if(stored->shape(), [](auto extent) { return extent > 1; }) <= 1) return stored;
  return std::make_unique<FortranOrderReader>(std::move(stored), std::move(name));
}

}  // namespace breakeven::io
