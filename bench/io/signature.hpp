// The first bytes that give a file away, whatever its name.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "bench/io/npy_header.hpp"

namespace breakeven::io {

enum class Format { kNpy, kHdf5, kText };

struct Signature {
  std::string_view magic;
  Format format;             // the reader that gets such a file; kText for those that none can read
  std::string_view refusal;  // what the text reader says to it
};

inline constexpr std::string_view kHdf5Magic = "\x89HDF\r\n\x1a\n";
inline constexpr std::size_t kLongestSignature = 8;

// Null for a file that may be text.
inline const Signature* find_signature(std::string_view head) {
  constexpr std::string_view kUtf16 =
      "is UTF-16 text; save it as UTF-8 (Excel: CSV; PowerShell: -Encoding utf8)";
  static constexpr auto kSignatures = std::to_array<Signature>({
      {kNpyMagic, Format::kNpy, "is .npy, which cannot be read from a stream; name the file itself"},
      {kHdf5Magic, Format::kHdf5, "is HDF5, which cannot be read from a stream; name the file itself"},
      {"\xff\xfe", Format::kText, kUtf16},
      {"\xfe\xff", Format::kText, kUtf16},
      {"PK\x03\x04", Format::kText, "is a zip archive (.npz, .xlsx); save one array as .npy or text"},
      {"\x1f\x8b", Format::kText, "is compressed with gzip; unpack it first"},
      {"\x80", Format::kText, "is a Python pickle or other binary data; save the array with numpy.save"},
  });
  const auto* found =
      std::ranges::find_if(kSignatures, [&](const auto& known) { return head.starts_with(known.magic); });
  return found == kSignatures.end() ? nullptr : found;
}

}  // namespace breakeven::io
