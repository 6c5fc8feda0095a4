#include "bench/io/npy_header.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <optional>

namespace breakeven::io {
namespace {

constexpr char kNativeOrder = std::endian::native == std::endian::little ? '<' : '>';
constexpr char kForeignOrder = kNativeOrder == '<' ? '>' : '<';

// Reads the few Python literals that a header holds.
class Literals {
 public:
  Literals(std::string_view header, std::size_t start, std::string_view name)
      : rest_(header.substr(start)), end_(header.size()), name_(name) {}

  [[noreturn]] void refuse(std::string_view cause) const {
    throw FileError(name_, fmt::format("header, byte {}: {}", end_ - rest_.size(), cause));
  }

  bool accept(std::string_view token) {
    skip_spaces();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) refuse(fmt::format("damaged, expected {}", token));
  }

  // Calls `read_item` for each of the comma-separated items between two brackets.
  template <class ReadItem>
  void items(std::string_view open, std::string_view close, ReadItem read_item) {
    expect(open);
    while (!accept(close)) {
      read_item();
      if (!accept(",")) return expect(close);
    }
  }

  std::string_view string() {
    const char quote = accept("\"") ? '"' : (expect("'"), '\'');
    const std::size_t length = rest_.find(quote);
    if (length == std::string_view::npos) refuse("damaged, a string has no end");
    const std::string_view text = rest_.substr(0, length);
    rest_.remove_prefix(length + 1);
    return text;
  }

  std::uint64_t extent() {
    skip_spaces();
    std::uint64_t value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error != std::errc{}) refuse("the shape must hold whole numbers from 0 to 2^64 - 1");
    rest_.remove_prefix(end - rest_.data());
    accept("L");  // Python 2's long
    return value;
  }

 private:
  void skip_spaces() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

  std::string_view rest_;
  std::size_t end_;
  std::string_view name_;
};

std::string_view describe_unsupported(ElementType type) {
  switch (type.kind) {
    case 'O':
      return "pickled Python objects";
    case 'c':
    case 'f':
      return "extended-precision floats";
    case 'S':
    case 'U':
      return "strings";
    case 'M':
    case 'm':
      return "dates or durations";
    default:
      return "an unknown type";
  }
}

// `descr` is an optional byte order, a kind and a width: "<f4", "|u1".
ElementType element_type(std::string_view descr, std::string_view name) {
  const std::string_view code = descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0);
  ElementType type{code.empty() ? '?' : code[0], 0};
  const char* const last = code.data() + code.size();
  if (!code.empty() && std::from_chars(code.data() + 1, last, type.bytes).ptr == last && is_supported(type))
    return type;
  throw FileError(name, fmt::format("holds {} ('{}'); save {}, with astype()", describe_unsupported(type),
                                    descr.substr(0, 16), kSupportedTypes));
}

struct Dictionary {
  std::string_view descr;
  Shape shape;
  bool fortran_order;
};

Dictionary read_dictionary(Literals literals) {
  std::optional<std::string_view> descr;
  std::optional<Shape> shape;
  bool fortran_order = false;
  literals.items("{", "}", [&] {
    const std::string_view key = literals.string();
    literals.expect(":");
    if (key == "descr") {
      if (literals.accept("[")) literals.refuse("a structured array; save one of its fields");
      descr = literals.string();
    } else if (key == "shape") {
      Shape& extents = shape.emplace();
      literals.items("(", ")", [&] { extents.push_back(literals.extent()); });
    } else if (key == "fortran_order") {
      fortran_order = literals.accept("True");
      if (!fortran_order) literals.expect("False");
    } else {
      literals.refuse("damaged, a key is none of descr, fortran_order and shape");
    }
  });
  if (!descr || !shape) literals.refuse("damaged, descr or shape is missing");
  return {*descr, *shape, fortran_order};
}

}  // namespace

NpyHeader parse_npy_header(std::string_view head, std::uint64_t file_bytes, std::string_view name) {
  constexpr std::size_t kVersionAt = kNpyMagic.size();
  constexpr std::size_t kLengthAt = kVersionAt + 2;
  if (!head.starts_with(kNpyMagic.substr(0, head.size()))) {
    throw FileError(name, "does not begin as a .npy file does; if it is text, give it another extension");
  }
  if (head.size() < kLengthAt + 4) {
    throw FileError(name, fmt::format("truncated in its header, after {} bytes", head.size()));
  }
  const auto byte = [&](std::size_t at) -> std::uint64_t { return static_cast<unsigned char>(head[at]); };
  const std::uint64_t version = byte(kVersionAt);
  if (version < 1 || version > 3) {
    throw FileError(name, fmt::format("is .npy version {}; versions 1 to 3 can be read", version));
  }

  const std::size_t length_bytes = version == 1 ? 2 : 4;
  const std::size_t dictionary_at = kLengthAt + length_bytes;
  std::uint64_t data_at = dictionary_at;
  for (std::size_t i = 0; i < length_bytes; ++i) data_at += byte(kLengthAt + i) << (8 * i);
  if (data_at > head.size()) {
    throw FileError(
        name, fmt::format("truncated or damaged: the header claims to be {} bytes long, and {}", data_at,
                          data_at > file_bytes ? "the file is shorter" : "no plain array's is"));
  }

  const auto [descr, shape, fortran_order] = read_dictionary({head.substr(0, data_at), dictionary_at, name});
  const Layout layout = layout_of(element_type(descr, name), shape, name);
  if (layout.bytes() > file_bytes - data_at) {
    throw FileError(
        name, fmt::format("truncated: the header claims {} elements of {}, and the file holds {}",
                          layout.size, name_of(layout.type), (file_bytes - data_at) / layout.type.bytes));
  }
  return {layout, descr.starts_with(kForeignOrder), fortran_order, data_at};
}

std::string format_npy_header(const Layout& layout) {
  const auto [kind, bytes] = layout.type;
  const std::string dictionary = fmt::format(
      "{{'descr': '{}{}{}', 'fortran_order': False, 'shape': ({}{}), }}", bytes == 1 ? '|' : kNativeOrder,
      kind, bytes, fmt::join(layout.shape, ", "), layout.shape.size() == 1 ? "," : "");
  // Spaces and a newline bring the data to a multiple of 64 bytes, as NumPy does.
  constexpr std::size_t kDictionaryAt = kNpyMagic.size() + 4;
  const std::size_t length = ((kDictionaryAt + dictionary.size()) / 64 + 1) * 64 - kDictionaryAt;
  const std::string version_and_length{1, 0, static_cast<char>(length % 256),
                                       static_cast<char>(length / 256)};
  return fmt::format("{}{}{:{}}\n", kNpyMagic, version_and_length, dictionary, length - 1);
}

}  // namespace breakeven::io
