// What an HDF5 location gets from a build without libhdf5.
#include "bench/io/formats.hpp"

namespace breakeven::io {
namespace {

[[noreturn]] void refuse(const Location& location) {
  throw FileError(
      location.file.string(),
      "this build has no HDF5; use .npy, or install libhdf5-dev and configure with -DBREAKEVEN_HDF5=ON");
}

}  // namespace

std::unique_ptr<ArrayReader> open_hdf5(const Location& location) { refuse(location); }

std::unique_ptr<ArrayWriter> create_hdf5(const Location& location, const Layout&) { refuse(location); }

}  // namespace breakeven::io
