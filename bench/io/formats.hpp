// A reader and a writer for each format. array_file.cpp chooses among them.
#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "bench/io/array_file.hpp"
#include "bench/io/file.hpp"
#include "bench/io/layout.hpp"

namespace breakeven::io {

struct Location {
  std::filesystem::path file;  // empty for standard input or output
  std::string dataset;         // empty where none is named
};

std::unique_ptr<ArrayReader> open_npy(File file);
std::unique_ptr<ArrayWriter> create_npy(const Location& location, const Layout& layout);

std::unique_ptr<ArrayReader> open_hdf5(const Location& location);
std::unique_ptr<ArrayWriter> create_hdf5(const Location& location, const Layout& layout);

std::unique_ptr<ArrayReader> open_text(File file, ElementType type);
std::unique_ptr<ArrayWriter> create_text(const Location& location, const Layout& layout);

}  // namespace breakeven::io
