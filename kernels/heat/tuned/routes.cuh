// Which cells a brick sends to which neighbour, and where its ghosts come from.
//
// The ghosts form slabs, one in each direction from the brick. A brick is at least a radius thick unless it
// is alone on its axis, so a slab's cells all come from one brick. A block sends its cells that lie in a
// direction, and gets its ghosts that lie there, in parcels of the same numbers. Beyond an edge, its ghosts
// are those very cells.
#pragma once

#include "kernels/heat/tuned/job.cuh"
#include "kernels/heat/tuned/letters.cuh"
#include "kernels/heat/tuned/spots.cuh"

namespace breakeven::gpu::tuned_heat {

struct Route {
  static constexpr std::uint16_t kNowhere = 0xffff;

  unsigned address;  // of the parcel's first letter, among the inboxes of all blocks
  // Places in the brick.
  std::uint16_t faces[kParcelCells];
  std::uint16_t travels;  // or else the block keeps the parcel
  std::uint16_t ghosts[kParcelCells];
};

static_assert(sizeof(Route) == BrickLayout::kRouteBytes);

template <class Scheme>
__device__ __forceinline__ Route route_of(int parcel, const Job<Scheme>& job, const Scheme& scheme,
                                          const BrickLayout& layout) {
  constexpr int kRadius = Scheme::kRadius;
  int axes = 1;
  int number = parcel;
  for (; number >= layout.parcels_beyond(axes); ++axes) number -= layout.parcels_beyond(axes);
  const int slab_parcels = layout.parcels_beyond(axes) >> __popc(axes);
  const int slab = number / slab_parcels;  // a bit for each of `axes`, set towards its last cell

  int rest[kParcelCells];  // of a cell's number in the slab, as each axis takes its part
  int faces[kParcelCells] = {};
  int ghosts[kParcelCells] = {};
  bool exists[kParcelCells];
#pragma unroll
  for (int i = 0; i < kParcelCells; ++i) {
    rest[i] = number + (i - slab) * slab_parcels;
    exists[i] = true;
  }
  int receiver = blockIdx.x;
  int its_slab = slab;
  int bit = 1;
  const auto take_axis = [&](int axis, const Axis& cut, int piece, int block_stride, int stride) {
    const auto ends = scheme.ends(axis);
    const int pieces = static_cast<int>(cut.pieces);
    const int origin = piece * cut.span;
    const int length = min(cut.span, static_cast<int>(cut.cells) - origin);
    const bool across = (axes >> axis & 1) != 0;
    const bool last = (slab & bit) != 0;
    const int neighbour = piece + (last ? 1 : -1);
    const bool at_edge = neighbour < 0 || neighbour == pieces;
    const bool leaves = across && pieces > 1 && (ends.first.kind == EdgeKind::kPeriodic || !at_edge);
    if (leaves) {
      receiver += ((at_edge ? pieces - 1 - piece : neighbour) - piece) * block_stride;
      its_slab ^= bit;
    }
    if (across) bit *= 2;
    const int side = across ? kRadius : cut.span;
#pragma unroll
    for (int i = 0; i < kParcelCells; ++i) {
      const int k = rest[i] % side;
      rest[i] /= side;
      const int ghost = across ? (last ? length + k : -1 - k) : min(k, length - 1);
      const int sent = leaves ? (last ? length - 1 - k : k) : ghost;
      const Spot found(ends, origin + sent, static_cast<int>(cut.cells));
      exists[i] &= !found.fixed() && (across || k < length);
      faces[i] += (found.index - origin + kRadius) * stride;
      ghosts[i] += (ghost + kRadius) * stride;
    }
  };
  const uint3 own = job.pieces_of(blockIdx.x);
  take_axis(0, job.x, own.x, 1, 1);
  take_axis(1, job.y, own.y, static_cast<int>(job.x.pieces), layout.pitch);
  take_axis(2, job.z, own.z, static_cast<int>(job.x.pieces * job.y.pieces), layout.plane);

  const int inbox = receiver * layout.parcels * Parcel<typename Scheme::Cell>::kLetters;
  Route route{.address = static_cast<unsigned>(inbox + parcel + (its_slab - slab) * slab_parcels),
              .travels = its_slab != slab};
#pragma unroll
  for (int i = 0; i < kParcelCells; ++i) {
    route.faces[i] = faces[i];
    route.ghosts[i] = exists[i] && rest[i] == 0 ? ghosts[i] : Route::kNowhere;
  }
  return route;
}

}  // namespace breakeven::gpu::tuned_heat
