// netCDF-4 files are HDF5 files whose attributes can change what the stored numbers mean (the CF
// conventions). libhdf5 knows nothing of that.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "bench/io/hdf5_library.hpp"

namespace breakeven::io::hdf5 {

// Throws if the stored numbers must be scaled or shifted to give the values.
void require_unpacked(hid_t dataset, std::string_view name);

// The numbers that stand for "no value" in a dataset.
class MissingValues {
 public:
  // `creation` is the dataset's creation property list.
  MissingValues(hid_t dataset, hid_t creation, ElementType type);

  // The position of the first one among `elements`.
  std::optional<std::size_t> find_in(std::span<const std::byte> elements) const;

 private:
  ElementType type_;
  std::vector<long double> marks_;  // wide enough for any 64-bit integer
};

}  // namespace breakeven::io::hdf5
