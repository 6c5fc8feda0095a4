// The stencil tiled in time. A thread copies a tile and a halo on either side into a window, takes that
// through many steps in its own cache, and writes the tile back. Threads meet once a round, not once a step.
//
// A window treats its ends as the ends of the array. Where they are not, the error moves in by one cell a
// step, so a halo as wide as the round is long keeps it from the tile.
#include <algorithm>

#include "cpu_ref/simd.hpp"
#include "cpu_ref/stencil.hpp"
#include "cpu_ref/stencil_rounds.hpp"
#include "cpu_ref/stencil_window.hpp"
#include "cpu_ref/threads.hpp"

namespace breakeven::cpu {
namespace {

// A wider halo repeats more of the neighbours' work; a narrower one means more barriers and more copying.
constexpr std::size_t kHaloBytes = 1024;

// A thread needs a tile that outweighs its halos.
constexpr std::size_t kTileBytesWorthAThread = 3072;

// Fewer steps than this do not pay for rearranging the cells.
constexpr std::uint64_t kFewestSteps = 8;

template <class T>
void advance_tile(std::span<const T> from, std::span<T> to, Range tile, std::uint64_t steps) {
  const std::size_t left_halo = std::min<std::uint64_t>(steps, tile.begin);
  const std::size_t right_halo = std::min<std::uint64_t>(steps, from.size() - tile.end);
  const Range with_halos{tile.begin - left_halo, tile.end + right_halo};
  with_best_vectors([&]<std::size_t Bytes>() {
    Window<T, Bytes> window(with_halos.of(from));
    window.advance(steps);
    window.save(with_halos.of(to), {left_halo, left_halo + tile.size()});
  });
}

}  // namespace

template <class T>
void stencil_tuned(const Field<T>& field, int threads) {
  static_assert(kTileBytesWorthAThread / sizeof(T) >= kFewestWindowCells<T> + 2 * kGrain);
  const std::size_t n = field.in.size();
  const int team = threads_up_to(field.in.size_bytes() / kTileBytesWorthAThread, threads);
  if (n < kFewestWindowCells<T> || field.steps < kFewestSteps) {
    stencil_omp(field, team);
    return;
  }
  if (team == 1 && n <= kMostWindowCells<T>) {
    advance_tile(field.in, field.out, {0, n}, field.steps);
    return;
  }

  constexpr std::size_t kDepth = kHaloBytes / sizeof(T);
  constexpr std::size_t kLargestTile = kMostWindowCells<T> - 2 * kDepth;
  static_assert(kLargestTile % kGrain == 0, "or part_of() could round a tile up past it");
  const std::size_t tiles = divide_up(n, kLargestTile * team) * team;
  const Rounds<T> rounds{field, divide_up(field.steps, kDepth)};
  in_rounds(rounds.count, tiles, team, [&](std::uint64_t round, std::size_t tile) {
    const std::uint64_t steps = std::min<std::uint64_t>(kDepth, field.steps - round * kDepth);
    advance_tile(rounds.source(round), rounds.target(round), part_of(n, tile, tiles), steps);
  });
}

template void stencil_tuned(const Field<std::uint32_t>&, int);
template void stencil_tuned(const Field<float>&, int);
template void stencil_tuned(const Field<double>&, int);

}  // namespace breakeven::cpu
