// What the formats share: which shapes and types are arrays to us, and where an element lies.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "bench/io/array_file.hpp"

namespace breakeven::io {

struct Layout {
  ElementType type;
  Shape shape;
  std::uint64_t size;  // the product of the shape

  std::uint64_t bytes() const { return size * type.bytes; }
  // The elements in a piece of `piece_bytes`. Throws std::out_of_range unless it lies within the array.
  std::uint64_t count_piece(std::uint64_t first, std::size_t piece_bytes) const;
  // An element's index along each axis.
  Shape index_of(std::uint64_t element) const;
};

bool is_supported(ElementType type);
inline constexpr std::string_view kSupportedTypes =
    "integers, booleans, float16 to float64, complex64 or complex128";

// "f32", "u64", "i8", "c64", "bool".
std::string name_of(ElementType type);

// Accepts a shape with at least one element, whose bytes fit in a file. Throws FileError.
Layout layout_of(ElementType type, const Shape& shape, std::string_view name);

// Whether C++ has a number type for `type`: an integer, a float or a double.
bool is_arithmetic(ElementType type);

// Calls `visitor` with a zero of that C++ type.
template <class Visitor>
void visit_type(ElementType type, Visitor visitor) {
  const auto integer = [&](auto with_sign, auto without) {
    return type.kind == 'i' ? visitor(with_sign) : visitor(without);
  };
  if (type.kind == 'f') return type.bytes == 4 ? visitor(float{}) : visitor(double{});
  if (type.bytes == 1) return integer(std::int8_t{}, std::uint8_t{});
  if (type.bytes == 2) return integer(std::int16_t{}, std::uint16_t{});
  if (type.bytes == 4) return integer(std::int32_t{}, std::uint32_t{});
  return integer(std::int64_t{}, std::uint64_t{});
}

// The part of a reader that follows from its layout.
class LaidOutReader : public ArrayReader {
 public:
  explicit LaidOutReader(Layout layout) : layout_(std::move(layout)) {}

  ElementType type() const final { return layout_.type; }
  const Shape& shape() const final { return layout_.shape; }
  std::uint64_t size() const final { return layout_.size; }
  const Layout& layout() const { return layout_; }

 private:
  Layout layout_;
};

}  // namespace breakeven::io
