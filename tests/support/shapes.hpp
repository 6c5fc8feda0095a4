// The shapes of grids.
#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <numeric>
#include <random>
#include <vector>

namespace breakeven::test {

using Shape = std::vector<std::uint64_t>;

inline std::uint64_t cells_of(const Shape& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::uint64_t{1}, std::multiplies());
}

// Short sides are about as likely as long ones. Half of the shapes have rows of whole 16-byte packets.
inline Shape random_shape(std::mt19937_64& random, int rank, double longest, double most_cells) {
  Shape shape(rank);
  do {
    for (std::uint64_t& side : shape) side = std::pow(longest, static_cast<double>(random() % 1001) / 1000);
    if (random() % 2 == 0) shape.back() += -shape.back() % 4;
  } while (std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies()) > most_cells);
  return shape;
}

// Every shape whose sides are among `sides`.
inline std::vector<Shape> shapes_of_sides(const Shape& sides) {
  std::vector<Shape> shapes;
  for (const std::uint64_t rows : sides) {
    for (const std::uint64_t columns : sides) {
      shapes.push_back({rows, columns});
      for (const std::uint64_t planes : sides) shapes.push_back({planes, rows, columns});
    }
  }
  return shapes;
}

}  // namespace breakeven::test
