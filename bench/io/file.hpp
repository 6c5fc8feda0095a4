// An open file whose every failure is a FileError.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace breakeven::io {

// Throws a FileError that ends with the system's words for errno.
[[noreturn]] void throw_errno(std::string_view name, std::string_view action);

// A program that starts with a standard stream closed would give its number to the next file that it opens,
// and then print into that file. This fills such numbers with descriptors on which reads and writes fail.
void reserve_standard_descriptors();

class File {
 public:
  // `flags` are those of open(2). Messages say `name`, since users do not know a draft's path.
  File(const std::filesystem::path& path, int flags, std::string name);
  static File standard_input();
  static File standard_output();
  // For append(). Where `path` is standard output (/dev/stdout), shares its position with what else is
  // printed.
  static File for_appending(const std::filesystem::path& path, std::string name);
  // A file in the temporary folder that has no path, and so cannot be left behind.
  static File scratch(const std::string& name);

  File(File&& other) noexcept;
  ~File();

  const std::string& name() const { return name_; }
  bool is_regular() const;
  std::uint64_t size() const;

  // These share no position, so any number of threads may call them. They move all the bytes or throw.
  void read_at(std::uint64_t offset, std::span<std::byte> into) const;
  void write_at(std::uint64_t offset, std::span<const std::byte> bytes);
  // The first `bytes` bytes, or all of a shorter file.
  std::string head(std::size_t bytes) const;

  // These work on pipes too. An empty result is the end of the file.
  std::string read_some();
  void append(std::string_view text);

  // Copies `bytes` bytes from `source`, a piece at a time.
  void copy_at(std::uint64_t offset, const File& source, std::uint64_t source_offset, std::uint64_t bytes);

  // Grows the file to `bytes`, so that a full disk shows before the work rather than after it.
  void reserve(std::uint64_t bytes);
  void sync();
  // Some file systems report a failed write only here.
  void close();

 private:
  File(int descriptor, std::string name);

  int descriptor_;
  std::string name_;
};

}  // namespace breakeven::io
