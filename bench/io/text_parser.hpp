// One column or one row of numbers. Whatever could mean two things is refused, never guessed.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "bench/io/array_file.hpp"

namespace breakeven::io {

struct ParsedText {
  ElementType type;  // the one asked for, made signed if an integer is negative
  std::vector<std::byte> bytes;
  std::vector<std::string> warnings;
};

// Throws a FileError that begins with `name`.
ParsedText parse_text(std::string_view text, ElementType type, std::string_view name);

}  // namespace breakeven::io
