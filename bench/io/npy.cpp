// Pieces of a .npy file move straight between the caller's buffer and the file. Nothing is mapped,
// so a file of any size adds nothing to the resident memory.
#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "bench/io/formats.hpp"
#include "bench/io/fortran_order.hpp"
#include "bench/io/npy_header.hpp"
#include "bench/io/pending_file.hpp"
#include "bench/io/raw_writer.hpp"

namespace breakeven::io {
namespace {

template <class Word, class Swap>
void swap_words(std::span<std::byte> bytes, Swap swap) {
  for (std::size_t at = 0; at < bytes.size(); at += sizeof(Word)) {
    Word word;
    std::memcpy(&word, &bytes[at], sizeof word);
    word = swap(word);
    std::memcpy(&bytes[at], &word, sizeof word);
  }
}

void swap_byte_order(std::span<std::byte> bytes, ElementType type) {
  const std::size_t width = type.kind == 'c' ? type.bytes / 2 : type.bytes;  // a complex number is two floats
  if (width == 2) swap_words<std::uint16_t>(bytes, [](auto word) { return __builtin_bswap16(word); });
  if (width == 4) swap_words<std::uint32_t>(bytes, [](auto word) { return __builtin_bswap32(word); });
  if (width == 8) swap_words<std::uint64_t>(bytes, [](auto word) { return __builtin_bswap64(word); });
}

// Gives the elements in the file's own order.
class NpyReader final : public LaidOutReader {
 public:
  NpyReader(File file, const NpyHeader& header)
      : LaidOutReader(header.layout), file_(std::move(file)), header_(header) {}

  bool reads_in_pieces() const override { return true; }

  void read(std::uint64_t first, std::span<std::byte> into) const override {
    layout().count_piece(first, into.size());
    file_.read_at(header_.data_offset + first * type().bytes, into);
    if (header_.foreign_byte_order) swap_byte_order(into, type());
  }

  // Calling numpy.save twice on one open file puts a second array after the first.
  std::vector<std::string> warnings() const override {
    const std::uint64_t end = header_.data_offset + layout().bytes();
    if (file_.size() <= end) return {};
    return {fmt::format("{}: only its first array is read, and not the {} bytes after it", file_.name(),
                        file_.size() - end)};
  }

 private:
  File file_;
  NpyHeader header_;
};

}  // namespace

std::unique_ptr<ArrayReader> open_npy(File file) {
  const NpyHeader header = parse_npy_header(file.head(kLongestNpyHeader), file.size(), file.name());
  std::string name = file.name();
  auto reader = std::make_unique<NpyReader>(std::move(file), header);
  if (header.fortran_order) return from_fortran_order(std::move(reader), std::move(name));
  return reader;
}

std::unique_ptr<ArrayWriter> create_npy(const Location& location, const Layout& layout) {
  const std::string name = location.file.string();
  const auto pending = std::make_shared<PendingFile>(location.file);
  // A pipe or a device cannot take pieces out of order: it gets a copy of the finished file.
  File file = pending->is_draft() ? File(pending->path(), O_RDWR, name) : File::scratch(name);
  const std::string header = format_npy_header(layout);
  file.write_at(0, std::as_bytes(std::span(header)));

  return create_raw(std::move(file), header.size(), layout, [pending, name](File& finished) {
    if (!pending->is_draft()) {
      File stream = File::for_appending(pending->path(), name);
      for (std::string piece; !(piece = finished.read_some()).empty();) stream.append(piece);
    }
    finished.close();
    pending->commit();
  });
}

}  // namespace breakeven::io
