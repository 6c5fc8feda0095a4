// Chooses a format: for reading by the file's first bytes and then its name, for writing by its name.
#include "bench/io/array_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include "bench/io/formats.hpp"
#include "bench/io/signature.hpp"

namespace breakeven::io {
namespace {

namespace fs = std::filesystem;

std::string lower_case_extension(const fs::path& file) {
  std::string extension = file.extension().string();
  std::ranges::transform(extension, extension.begin(), [](unsigned char c) { return std::tolower(c); });
  return extension;
}

Format format_by_extension(const fs::path& file) {
  const std::string extension = lower_case_extension(file);
  if (extension == ".npy") return Format::kNpy;
  if (extension == ".h5" || extension == ".hdf5" || extension == ".hdf") return Format::kHdf5;
  return Format::kText;
}

// A colon begins a dataset after an HDF5 extension, or as ":/" after any existing file.
Location parse_location(const std::string& text) {
  if (text == "-") return {};
  if (text.empty()) throw FileError("the name of the file is empty");
  std::error_code ignored;
  if (fs::exists(text, ignored)) return {text};
  for (auto colon = text.find(':'); colon != std::string::npos; colon = text.find(':', colon + 1)) {
    const Location split{text.substr(0, colon), text.substr(colon + 1)};
    if (format_by_extension(split.file) == Format::kHdf5) return split;
    if (split.dataset.starts_with('/') && fs::is_regular_file(split.file, ignored)) return split;
  }
  return {text};
}

Format format_by_name(const Location& location) {
  return location.dataset.empty() ? format_by_extension(location.file) : Format::kHdf5;
}

// HDF5 may begin with a "user block" of 512, 1024, 2048... bytes, in which MATLAB keeps a header of its own.
bool has_hdf5_after_user_block(const File& file) {
  std::string magic(kHdf5Magic.size(), '\0');
  for (std::uint64_t offset = 512; offset + magic.size() <= file.size(); offset *= 2) {
    file.read_at(offset, std::as_writable_bytes(std::span(magic)));
    if (magic == kHdf5Magic) return true;
  }
  return false;
}

Format format_to_read(const File& file, const Location& location) {
  if (!location.dataset.empty()) return Format::kHdf5;
  if (const Signature* signature = find_signature(file.head(kLongestSignature))) return signature->format;
  return has_hdf5_after_user_block(file) ? Format::kHdf5 : format_by_extension(location.file);
}

// Text under one of these names would fail only later, in the program that opens it.
void require_name_fit_for_text(const fs::path& file) {
  static constexpr auto kBinary = std::to_array<std::string_view>(
      {".7z",    ".arrow",   ".avro",        ".bin",  ".bz2",    ".db",  ".dta", ".feather", ".fits",
       ".gz",    ".he5",     ".joblib",      ".lz4",  ".mat",    ".nc",  ".nc4", ".npz",     ".ods",
       ".orc",   ".parquet", ".pickle",      ".pkl",  ".pq",     ".pt",  ".pth", ".rar",     ".raw",
       ".rdata", ".rds",     ".safetensors", ".sav",  ".sqlite", ".tar", ".tgz", ".xls",     ".xlsb",
       ".xlsm",  ".xlsx",    ".xz",          ".zarr", ".zip",    ".zst"});
  const std::string extension = lower_case_extension(file);
  if (std::ranges::find(kBinary, extension) == kBinary.end()) return;
  throw FileError(
      file.string(),
      fmt::format("cannot write {} files; name it .npy, .h5 (HDF5), or .txt or .csv (text)", extension));
}

}  // namespace

std::unique_ptr<ArrayReader> open_array(const std::string& location, ElementType text_type) {
  reserve_standard_descriptors();
  const Location parsed = parse_location(location);
  if (parsed.file.empty()) return open_text(File::standard_input(), text_type);

  File file(parsed.file, O_RDONLY, parsed.file.string());
  if (fs::is_directory(parsed.file)) throw FileError(file.name(), "is a folder, not a file");
  if (!file.is_regular()) return open_text(std::move(file), text_type);
  if (file.size() == 0) throw FileError(file.name(), "is empty");

  const Format format = format_to_read(file, parsed);
  if (format == Format::kNpy) return open_npy(std::move(file));
  if (format == Format::kHdf5) return open_hdf5(parsed);
  return open_text(std::move(file), text_type);
}

std::unique_ptr<ArrayWriter> create_array(const std::string& location, ElementType type, const Shape& shape) {
  if (!is_supported(type)) throw FileError(location, "no array file holds " + name_of(type));
  reserve_standard_descriptors();
  require_writable_format(location);
  const Location parsed = parse_location(location);
  const Layout layout = layout_of(type, shape, location);
  const Format format = format_by_name(parsed);
  if (format == Format::kNpy) return create_npy(parsed, layout);
  if (format == Format::kHdf5) return create_hdf5(parsed, layout);
  return create_text(parsed, layout);
}

void require_writable_format(const std::string& location) {
  const Location parsed = parse_location(location);
  if (format_by_name(parsed) == Format::kText) require_name_fit_for_text(parsed.file);
}

fs::path file_of(const std::string& location) { return parse_location(location).file; }

}  // namespace breakeven::io
