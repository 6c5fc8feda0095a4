// Arrays in .npy, HDF5 and text files.
//
// A location is a path, "data.h5:/group/set", or "-" for standard input or output.
#pragma once

#include <breakeven/basics.hpp>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "bench/io/file_error.hpp"

namespace breakeven::io {

// Files hold integers of 1, 2, 4 or 8 bytes, floats of 2, 4 or 8, complex numbers of 8 or 16, and bools of 1.
// Their kinds are NumPy's, which has no bfloat16.
using ElementType = Type;

// An array's extent along each axis. A single value that was saved as a scalar has no axes.
using Shape = std::vector<std::uint64_t>;

// Elements are numbered in C order, in which the last index varies fastest, whatever the file's own order.
class ArrayReader {
 public:
  virtual ~ArrayReader() = default;

  virtual ElementType type() const = 0;
  // Text has one axis.
  virtual const Shape& shape() const = 0;
  // The number of elements.
  virtual std::uint64_t size() const = 0;
  // False where the reader holds the whole array in memory: for text, Fortran order and wide HDF5 chunking.
  virtual bool reads_in_pieces() const = 0;
  // Copies out the elements from `first` on, in this machine's byte order. Safe from several threads.
  virtual void read(std::uint64_t first, std::span<std::byte> into) const = 0;
  // What the user should know about a file that can still be read. Each is one line that names the file.
  virtual std::vector<std::string> warnings() const { return {}; }
};

// Nothing appears at the location before commit(), and a writer destroyed without it leaves nothing behind.
class ArrayWriter {
 public:
  virtual ~ArrayWriter() = default;

  // Pieces may come in any order and from several threads.
  virtual void write(std::uint64_t first, std::span<const std::byte> values) = 0;
  virtual void read_back(std::uint64_t first, std::span<std::byte> into) = 0;
  virtual void commit() = 0;
};

// Text has no type of its own, and is read as `text_type`. Throws FileError.
std::unique_ptr<ArrayReader> open_array(const std::string& location, ElementType text_type);

// The format follows the location's extension. Text does not keep the shape. Throws FileError.
std::unique_ptr<ArrayWriter> create_array(const std::string& location, ElementType type, const Shape& shape);

// Throws what create_array() would for the name of a format that cannot be written, such as .xlsx.
void require_writable_format(const std::string& location);

// The file that a location names, without its dataset; empty for "-".
std::filesystem::path file_of(const std::string& location);

}  // namespace breakeven::io
