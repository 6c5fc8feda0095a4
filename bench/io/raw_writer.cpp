#include "bench/io/raw_writer.hpp"

#include <utility>

namespace breakeven::io {
namespace {

class RawWriter final : public ArrayWriter {
 public:
  RawWriter(File file, std::uint64_t offset, Layout layout, std::function<void(File&)> publish)
      : file_(std::move(file)), offset_(offset), layout_(std::move(layout)), publish_(std::move(publish)) {
    file_.reserve(offset_ + layout_.bytes());
  }

  void write(std::uint64_t first, std::span<const std::byte> values) override {
    file_.write_at(offset_of(first, values.size()), values);
  }
  void read_back(std::uint64_t first, std::span<std::byte> into) override {
    file_.read_at(offset_of(first, into.size()), into);
  }
  void commit() override { publish_(file_); }

 private:
  std::uint64_t offset_of(std::uint64_t first, std::size_t bytes) const {
    layout_.count_piece(first, bytes);
    return offset_ + first * layout_.type.bytes;
  }

  File file_;
  std::uint64_t offset_;
  Layout layout_;
  std::function<void(File&)> publish_;
};

}  // namespace

std::unique_ptr<ArrayWriter> create_raw(File file, std::uint64_t offset, const Layout& layout,
                                        std::function<void(File&)> publish) {
  return std::make_unique<RawWriter>(std::move(file), offset, layout, std::move(publish));
}

}  // namespace breakeven::io
