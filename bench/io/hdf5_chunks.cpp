// Reading in C order goes to and fro among the chunks that lie side by side, which we call a band: in a
// matrix, a row of chunks. A cache smaller than a band would decompress each chunk once for each of its rows.
#include "bench/io/hdf5_chunks.hpp"

#include <algorithm>
#include <utility>

namespace breakeven::io::hdf5 {
namespace {

constexpr std::uint64_t kMiB = 1 << 20;
constexpr std::uint64_t kSmallestCache = 8 * kMiB;
constexpr std::uint64_t kLargestCache = 64 * kMiB;
// Room for a few bands lets several threads each be part of the way through one.
constexpr std::uint64_t kBandsCached = 4;
// The library keeps a few kilobytes for each chunk that one call touches, and chunks can be tiny.
constexpr std::uint64_t kChunksAtOnce = 256;

struct Chunks {
  std::uint64_t elements = 1;  // in each
  std::uint64_t in_band = 1;
  std::uint64_t in_all = 1;
};

Chunks count_chunks(hid_t creation, const Shape& shape) {
  Extents extents;
  extents.fill(1);
  H5Pget_chunk(creation, H5S_MAX_RANK, extents.data());
  Chunks chunks;
  bool revisited = false;  // a chunk spans several indices of an earlier axis
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const std::uint64_t along_axis = (shape[axis] + extents[axis] - 1) / extents[axis];
    chunks.elements *= extents[axis];
    chunks.in_all *= along_axis;
    if (revisited) chunks.in_band *= along_axis;
    revisited = revisited || (extents[axis] > 1 && shape[axis] > 1);
  }
  return chunks;
}

}  // namespace

ReadPlan plan_reading(hid_t creation, const Layout& layout) {
  Handle access(H5Pcreate(H5P_DATASET_ACCESS));
  if (H5Pget_layout(creation) != H5D_CHUNKED) return {std::move(access), layout.size, false};

  const Chunks chunks = count_chunks(creation, layout.shape);
  const std::uint64_t chunk_bytes = chunks.elements * layout.type.bytes;
  const bool everything = chunks.in_band > 1 && kBandsCached * chunks.in_band * chunk_bytes > kLargestCache;
  const std::uint64_t cached = everything ? chunks.in_all : kBandsCached * chunks.in_band;
  const std::uint64_t bytes =
      everything ? cached * chunk_bytes
                 : std::max(chunk_bytes, std::clamp(cached * chunk_bytes, kSmallestCache, kLargestCache));

  // The cache is a hash table in which a collision evicts, so it needs slots to spare.
  const std::uint64_t slots = 521 + 8 * cached;
  constexpr double kEvictFinishedChunksFirst = 1;
  H5Pset_chunk_cache(access, slots, bytes, kEvictFinishedChunksFirst);
  return {std::move(access), kChunksAtOnce * chunks.elements, everything};
}

}  // namespace breakeven::io::hdf5
