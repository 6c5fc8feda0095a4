// What the tests of the scans share.
#pragma once

#include <breakeven/scan.hpp>

#include "cpu_ref/scan.hpp"
#include "kernels/scan/rivals.hpp"
#include "kernels/scan/tuned/shapes.hpp"
#include "tests/kernels/arrays.hpp"

namespace breakeven::test {

using ScanTypes = testing::Types<std::uint32_t, std::uint64_t, float, double>;

template <class T>
std::vector<T> plain_scan(const std::vector<T>& in) {
  std::vector<T> out(in.size());
  cpu::scan_scalar<T>(in, out);
  return out;
}

// The tuned scan as GPUs before sm_90 run it, without bulk copies.
template <class T>
gpu::Scanner<T> make_portable_scan(std::uint64_t max_size);

// Where the tuned scan changes to another shape of tile, and where a run, a warp's runs, a tile and a group
// of each shape end.
template <class T>
Lengths tuned_edges() {
  Lengths edges;
  std::uint64_t from = 0;
  for (const auto& shape : gpu::tuned_scan::kTileShapes) {
    if (from != 0) edges.push_back(from);
    const std::uint64_t run = shape.run<T>();
    const std::uint64_t up_to = shape.up_to_bytes / sizeof(T);
    for (const std::uint64_t unit : {run, 32 * run, shape.tile<T>(), 32 * shape.tile<T>()}) {
      const std::uint64_t end = (from / unit + 1) * unit;
      if (end <= up_to) edges.push_back(end);
    }
    from = up_to;
  }
  return edges;
}

// For each shape of tile, a short length that has several such tiles, of which the last is not whole.
template <class T>
Lengths length_of_each_shape() {
  Lengths lengths;
  std::uint64_t from = 0;
  for (const auto& shape : gpu::tuned_scan::kTileShapes) {
    lengths.push_back(from + 2 * shape.tile<T>() + 101);
    from = shape.up_to_bytes / sizeof(T);
  }
  return lengths;
}

// Two arrays of this length do not fit in L2, so the tuned scan slides its window over them.
template <class T>
std::size_t windowed_length() {
  return gpu::current_device().l2_bytes / 2 / sizeof(T) + 1003;
}

}  // namespace breakeven::test
