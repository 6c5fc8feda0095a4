// How a tile learns the sum of all tiles before it, with the same bits on every run. "Sum" stands for the
// result of any associative operator, whose left operand is always the earlier one.
//
// Tiles form groups of 32. Within a group, their sums add up by a fixed tree. Groups add up strictly from
// left to right: start[g + 1] = start[g] + sum[g]. A tile takes the nearest start that has been published and
// repeats those additions from there, so it does not matter which one that was.
//
// A tile waits only for earlier tiles. CUDA may start blocks in any order, so a block takes its tile from a
// ticket counter: every earlier tile then belongs to a block that is already running, and the waits end.
#pragma once

#include <cstddef>

#include "kernels/cuda/packet.cuh"
#include "kernels/scan/tuned/shapes.hpp"
#include "kernels/scan/tuned/slot.cuh"

namespace breakeven::gpu::tuned_scan {

struct Ticket {
  unsigned tile;
  Epoch epoch;

  __device__ unsigned group() const { return tile / kGroupTiles; }
  __device__ unsigned place() const { return tile % kGroupTiles; }
};

// The scratch memory. It starts as zeros but for the counter's epoch, and each launch leaves it ready for the
// next. The host keeps no count of launches, so a CUDA graph can replay one.
//
// The groups' starts are kept as `Total`, which may be more precise than `T`.
template <class T, class Total>
class Board {
 public:
  static std::size_t bytes_for(unsigned groups) {
    return kCounterBytes + groups * ((kGroupTiles + 1) * sizeof(Slot<T>) + sizeof(Slot<Total>));
  }

  Board(std::byte* memory, unsigned groups)
      : counter_(reinterpret_cast<std::uint64_t*>(memory)),
        tile_sums_(reinterpret_cast<Slot<T>*>(memory + kCounterBytes)),
        group_sums_(tile_sums_ + groups * kGroupTiles),
        group_starts_(reinterpret_cast<Slot<Total>*>(group_sums_ + groups)),
        groups_(groups) {}

  // One thread of each block calls this.
  __device__ Ticket draw_ticket() const {
    const std::uint64_t drawn = AtomicWord(*counter_).fetch_add(1, cuda::memory_order_relaxed);
    const Ticket ticket{static_cast<unsigned>(drawn), static_cast<Epoch>(drawn >> 32)};
    if (ticket.tile == gridDim.x - 1) {
      AtomicWord(*counter_).store(std::uint64_t{ticket.epoch + 1} << 32, cuda::memory_order_relaxed);
      if (ticket.epoch % (1U << 31) == 0) renew_unused_slots(ticket.epoch);
    }
    return ticket;
  }

  // Returns once an earlier tile has published its sum.
  __device__ void wait_for_tile(unsigned tile, Epoch epoch) const {
    for (T sum; !tile_sums_[tile].try_read(sum, epoch);) continue;
  }

  // Publishes this tile's sum, and returns that of the group's earlier tiles, if there are any.
  // One whole warp calls this: lane k watches the group's tile k.
  template <class Operator>
  __device__ T sum_within_group(Ticket ticket, T sum, const Operator& combine) const {
    const unsigned lane = lane_in_warp();
    if (lane == 0) tile_sums_[ticket.tile].publish(sum, ticket.epoch);
    bool known = lane >= ticket.place();
    while (!__all_sync(kAllLanes, known)) {
      if (!known) known = tile_sums_[ticket.group() * kGroupTiles + lane].try_read(sum, ticket.epoch);
    }
    sum = warp_inclusive_scan(sum, combine);
    if (lane == kGroupTiles - 1 && ticket.place() == lane)
      group_sums_[ticket.group()].publish(sum, ticket.epoch);
    return from_lane(sum, ticket.place() - 1);
  }

  // Returns `first_start` plus all earlier groups. One whole warp calls this: lane k watches the group k
  // back.
  template <class Operator>
  __device__ Total start_of_group(Ticket ticket, const Total& first_start, const Operator& combine) const {
    const int lane = lane_in_warp();
    const int watched = static_cast<int>(ticket.group()) - lane;
    Total start = first_start;
    T sum{};
    bool start_known = watched <= 0;
    bool sum_known = watched < 0 || lane == 0;
    int nearest = kWarp;
    do {
      if (lane <= nearest && !start_known) start_known = group_starts_[watched].try_read(start, ticket.epoch);
      if (lane <= nearest && !sum_known) sum_known = group_sums_[watched].try_read(sum, ticket.epoch);
      nearest = __clz(__brev(__ballot_sync(kAllLanes, start_known)));  // 32 if there is none
    } while (nearest == kWarp || __any_sync(kAllLanes, lane <= nearest && !sum_known));

    start = from_lane(start, nearest);
    for (int back = nearest; back > 0; --back)
      start = combine(start, static_cast<Total>(from_lane(sum, back)));
    if (lane == 0 && ticket.place() == 0) group_starts_[ticket.group()].publish(start, ticket.epoch);
    return start;
  }

 private:
  // The counter has a cache line to itself, away from the slots that are being polled.
  static constexpr std::size_t kCounterBytes = kCacheLineBytes;

  // Epochs wrap, and a slot that only a long array reaches could sit untouched until its epoch came round
  // again. So twice in each cycle, the slots that this launch neither writes nor reads get its epoch too.
  __device__ void renew_unused_slots(Epoch epoch) const {
#pragma unroll 1
    for (unsigned tile = gridDim.x; tile < groups_ * kGroupTiles; ++tile) {
      const Ticket unused{tile, epoch};
      tile_sums_[tile].publish({}, epoch);
      if (unused.place() == 0) group_starts_[unused.group()].publish({}, epoch);
      if (unused.place() == kGroupTiles - 1) group_sums_[unused.group()].publish({}, epoch);
    }
  }

  std::uint64_t* counter_;  // the epoch in the high half, the next tile in the low
  Slot<T>* tile_sums_;
  Slot<T>* group_sums_;
  Slot<Total>* group_starts_;
  unsigned groups_;  // that there is room for
};

}  // namespace breakeven::gpu::tuned_scan
