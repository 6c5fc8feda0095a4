// The start of a .npy file: a magic string, a version, a length, and a Python dictionary such as
// {'descr': '<f4', 'fortran_order': False, 'shape': (3,), }
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "bench/io/layout.hpp"

namespace breakeven::io {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";
// NumPy writes 128 bytes for most of the arrays that we read.
inline constexpr std::size_t kLongestNpyHeader = 1 << 17;

struct NpyHeader {
  Layout layout;
  bool foreign_byte_order;
  bool fortran_order;
  std::uint64_t data_offset;
};

// `head` is the file's first kLongestNpyHeader bytes. Throws FileError.
NpyHeader parse_npy_header(std::string_view head, std::uint64_t file_bytes, std::string_view name);

// Version 1, in this machine's byte order.
std::string format_npy_header(const Layout& layout);

}  // namespace breakeven::io
