// The host's side of the tuned scan: its scratch memory, and the choice of tile. single_pass.cuh has the
// kernel.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <span>
#include <stdexcept>
#include <utility>

#include "kernels/cuda/grid.cuh"
#include "kernels/cuda/memory.hpp"
#include "kernels/cuda/stream.hpp"
#include "kernels/scan/lengths.hpp"
#include "kernels/scan/tuned/single_pass.cuh"

namespace breakeven::gpu::tuned_scan {

// The built-in operator. A scan of floats also calls it on doubles.
struct Plus {
  template <class T>
  __device__ T operator()(T left, T right) const {
    return left + right;
  }
};

// kPortable lets the tests run, on any GPU, what those before sm_90 run.
enum class Copies { kBulkWherePossible, kPortable };

template <class T, class Operator, class Total = T>
class Runner {
 public:
  Runner(std::uint64_t max_size, const T& initial, const Operator& combine,
         Copies copies = Copies::kBulkWherePossible)
      : max_size_(max_size),
        initial_(initial),
        combine_(combine),
        copies_(copies),
        groups_(most_groups(max_size)),
        board_(Board<T, Total>::bytes_for(groups_)) {
    for (std::size_t shape = 0; shape < kTileShapes.size(); ++shape) {
      check(cudaFuncSetAttribute(kernel_of(shape), cudaFuncAttributeMaxDynamicSharedMemorySize,
                                 shared_bytes_of(shape)),
            "reserving shared memory for a scan");
    }
    zero(board_.span(), nullptr);
    set_epoch(1);
  }

  void run(Form form, std::span<const T> in, std::span<T> out, Stream stream, ScanCarry<Total> carry = {}) {
    require_lengths(in.size(), out.size(), max_size_);
    require_no_overlap(in, out, carry);
    std::size_t shape = 0;
    while (in.size_bytes() > kTileShapes[shape].up_to_bytes) ++shape;
    const std::uint64_t tile = kTileShapes[shape].tile<T>();

    const Job<T, Operator, Total> job{
        .in = in.data(),
        .out = out.data(),
        .n = in.size(),
        .form = form,
        .combine = combine_,
        .initial = initial_,
        .carry = carry,
        .board = {board_.data(), groups_},
        // A bulk copy takes longer to start than plain loads, which small tiles notice.
        .bulk = shape > 0 && copies_ != Copies::kPortable,
        .window = static_cast<unsigned>(window_bytes(in.size_bytes()) / (tile * sizeof(T)))};
    kernel_of(shape)<<<blocks_for(in.size(), tile), kTileThreads, shared_bytes_of(shape), stream>>>(job);
    check_launch();
  }

  // Gives the next scan of several tiles this epoch; the first has epoch 1. No scan may be running.
  void set_epoch(Epoch epoch) {
    const std::uint64_t counter = std::uint64_t{epoch} << 32;
    copy_bytes(&counter, board_.data(), sizeof(counter), nullptr);
    synchronize(nullptr);
  }

 private:
  // A block may overwrite its own tile, but not one that another block has yet to read.
  static void require_no_overlap(std::span<const T> in, std::span<const T> out, ScanCarry<Total> carry) {
    const auto starts_inside = [](std::span<const T> one, std::span<const T> other) {
      return std::less{}(other.data(), one.data()) && std::less{}(one.data(), other.data() + other.size());
    };
    if (starts_inside(in, out) || starts_inside(out, in)) {
      throw std::invalid_argument(
          "a scan's output may be its input, but must not overlap it in any other way");
    }
    if (carry.after != nullptr && carry.after == carry.before) {
      throw std::invalid_argument("a scan's carry needs different places for `before` and `after`");
    }
  }

  static auto kernel_of(std::size_t shape) {
    return []<std::size_t... Shape>(std::index_sequence<Shape...>) {
      return std::array{scan_single_pass<T, Operator, Total, kTileShapes[Shape].template run<T>()>...};
    }(std::make_index_sequence<kTileShapes.size()>())[shape];
  }

  static int shared_bytes_of(std::size_t shape) {
    return kTileShapes[shape].tile<T>() * sizeof(T) + kCacheLineBytes;
  }

  // The most groups that any array of up to `size` elements has.
  static unsigned most_groups(std::uint64_t size) {
    unsigned groups = 0;
    for (const TileShape& shape : kTileShapes) {
      const std::uint64_t longest = std::min(size, shape.up_to_bytes / sizeof(T));
      groups = std::max(groups, blocks_for(longest, shape.tile<T>() * kGroupTiles));
    }
    return groups;
  }

  // The window must be long enough to keep the memory busy while blocks wait, and short enough to stay in L2.
  // Arrays that fit there together need none.
  static std::uint64_t window_bytes(std::uint64_t array_bytes) {
    const std::uint64_t l2_bytes = current_device().l2_bytes;
    return 2 * array_bytes <= l2_bytes ? 0 : std::min<std::uint64_t>(12 << 20, l2_bytes / 4);
  }

  std::uint64_t max_size_;
  T initial_;
  Operator combine_;
  Copies copies_;
  unsigned groups_;
  Buffer<std::byte> board_;
};

}  // namespace breakeven::gpu::tuned_scan
