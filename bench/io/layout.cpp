#include "bench/io/layout.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <stdexcept>

namespace breakeven::io {

std::uint64_t Layout::count_piece(std::uint64_t first, std::size_t piece_bytes) const {
  const std::uint64_t count = piece_bytes / type.bytes;
  if (piece_bytes % type.bytes != 0 || first > size || count > size - first) {
    throw std::out_of_range(fmt::format("{} bytes from element {} are not a piece of {} elements of {}",
                                        piece_bytes, first, size, name_of(type)));
  }
  return count;
}

Shape Layout::index_of(std::uint64_t element) const {
  Shape index(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0; element /= shape[axis])
    index[axis] = element % shape[axis];
  return index;
}

bool is_supported(ElementType type) {
  const auto has_bytes = [&](std::size_t least, std::size_t most) {
    return std::has_single_bit(type.bytes) && least <= type.bytes && type.bytes <= most;
  };
  if (type.kind == 'f') return has_bytes(2, 8);
  if (type.kind == 'c') return has_bytes(8, 16);
  if (type.kind == 'b') return type.bytes == 1;
  return (type.kind == 'i' || type.kind == 'u') && has_bytes(1, 8);
}

bool is_arithmetic(ElementType type) {
  return is_supported(type) &&
         (type.kind == 'i' || type.kind == 'u' || (type.kind == 'f' && type.bytes >= 4));
}

std::string name_of(ElementType type) {
  return type == ElementType{'b', 1} ? "bool" : fmt::format("{}{}", type.kind, type.bytes * 8);
}

Layout layout_of(ElementType type, const Shape& shape, std::string_view name) {
  constexpr std::size_t kMostAxes = 64;  // as in NumPy
  constexpr std::uint64_t kLargestFile = std::uint64_t{1} << 62;
  if (shape.size() > kMostAxes) {
    throw FileError(name, fmt::format("has {} axes, and the most is {}", shape.size(), kMostAxes));
  }
  const auto refusal = [&](std::string_view cause) {
    return FileError(name, fmt::format("shape ({}) {}", fmt::join(shape, ", "), cause));
  };
  if (std::ranges::count(shape, 0) > 0) throw refusal("is an empty array");
  std::uint64_t size = 1;
  for (const std::uint64_t extent : shape) {
    if (extent > kLargestFile / type.bytes / size) throw refusal("is larger than any file");
    size *= extent;
  }
  return {type, shape, size};
}

}  // namespace breakeven::io
