#include "bench/io/file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <system_error>
#include <utility>
#include <vector>

#include "bench/io/file_error.hpp"

namespace breakeven::io {
namespace {

template <class SystemCall>
auto uninterrupted(SystemCall call) {
  auto result = call();
  while (result < 0 && errno == EINTR) result = call();
  return result;
}

struct stat status_of(int descriptor, std::string_view name) {
  struct stat status{};
  if (::fstat(descriptor, &status) != 0) throw_errno(name, "cannot read");
  return status;
}

int duplicate(int standard_descriptor, std::string_view name) {
  const int flags = ::fcntl(standard_descriptor, F_GETFL);
  if (flags < 0 || (flags & O_PATH) != 0) throw FileError(name, "is closed");
  return ::dup(standard_descriptor);
}

}  // namespace

void reserve_standard_descriptors() {
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(descriptor, F_GETFD) < 0) ::open("/", O_PATH);  // takes the lowest free number
  }
}

void throw_errno(std::string_view name, std::string_view action) {
  const std::string cause = std::generic_category().message(errno);
  throw FileError(name, fmt::format("{}: {}", action, cause));
}

File::File(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {
  if (descriptor_ < 0) throw_errno(name_, "cannot open");
}

File::File(const std::filesystem::path& path, int flags, std::string name)
    : File(uninterrupted([&] { return ::open(path.c_str(), flags | O_CLOEXEC); }), std::move(name)) {}

File File::standard_input() { return {duplicate(STDIN_FILENO, "standard input"), "standard input"}; }

File File::standard_output() {
  std::fflush(stdout);
  return {duplicate(STDOUT_FILENO, "standard output"), "standard output"};
}

File File::for_appending(const std::filesystem::path& path, std::string name) {
  std::error_code ignored;
  if (std::filesystem::equivalent(path, "/dev/stdout", ignored)) return standard_output();
  return {path, O_WRONLY | O_APPEND, std::move(name)};
}

File File::scratch(const std::string& name) {
  const char* chosen = std::getenv("TMPDIR");
  const std::string folder = chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
  std::string path = folder + "/breakeven-XXXXXX";
  std::string description = fmt::format("{} (by way of {})", name, folder);
  File file(::mkostemp(path.data(), O_CLOEXEC), std::move(description));
  ::unlink(path.c_str());
  return file;
}

File::File(File&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)), name_(std::move(other.name_)) {}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

bool File::is_regular() const { return S_ISREG(status_of(descriptor_, name_).st_mode); }

std::uint64_t File::size() const { return status_of(descriptor_, name_).st_size; }

void File::read_at(std::uint64_t offset, std::span<std::byte> into) const {
  while (!into.empty()) {
    const auto count = uninterrupted([&] { return ::pread(descriptor_, into.data(), into.size(), offset); });
    if (count < 0) throw_errno(name_, "cannot read");
    if (count == 0)
      throw FileError(name_, fmt::format("byte {}: the file was cut short while in use", offset));
    into = into.subspan(count);
    offset += count;
  }
}

void File::write_at(std::uint64_t offset, std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const auto count =
        uninterrupted([&] { return ::pwrite(descriptor_, bytes.data(), bytes.size(), offset); });
    if (count < 0) throw_errno(name_, "cannot write");
    bytes = bytes.subspan(count);
    offset += count;
  }
}

std::string File::head(std::size_t bytes) const {
  std::string text(std::min<std::uint64_t>(bytes, size()), '\0');
  read_at(0, std::as_writable_bytes(std::span(text)));
  return text;
}

std::string File::read_some() {
  std::string text(1 << 16, '\0');
  const auto count = uninterrupted([&] { return ::read(descriptor_, text.data(), text.size()); });
  if (count < 0) throw_errno(name_, "cannot read");
  text.resize(count);
  return text;
}

void File::append(std::string_view text) {
  while (!text.empty()) {
    const auto count = uninterrupted([&] { return ::write(descriptor_, text.data(), text.size()); });
    if (count < 0) throw_errno(name_, "cannot write");
    text.remove_prefix(count);
  }
}

void File::copy_at(std::uint64_t offset, const File& source, std::uint64_t source_offset,
                   std::uint64_t bytes) {
  std::vector<std::byte> buffer(1 << 20);
  for (std::uint64_t done = 0; done < bytes; done += buffer.size()) {
    buffer.resize(std::min<std::uint64_t>(buffer.size(), bytes - done));
    source.read_at(source_offset + done, buffer);
    write_at(offset + done, buffer);
  }
}

void File::reserve(std::uint64_t bytes) {
  if (bytes == 0 || uninterrupted([&] { return ::fallocate(descriptor_, 0, 0, bytes); }) == 0) return;
  if (errno == EOPNOTSUPP && (size() >= bytes || ::ftruncate(descriptor_, bytes) == 0)) return;
  throw_errno(name_, fmt::format("cannot write {} bytes", bytes));
}

void File::sync() {
  if (::fsync(descriptor_) != 0 && errno != EINVAL) throw_errno(name_, "cannot write");
}

void File::close() {
  if (::close(std::exchange(descriptor_, -1)) != 0 && errno != EINTR) throw_errno(name_, "cannot write");
}

}  // namespace breakeven::io
