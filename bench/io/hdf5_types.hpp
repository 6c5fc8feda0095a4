// Element types in HDF5. Those that HDF5 itself lacks are stored as h5py stores them: a half is a float of
// 16 bits, a bool is the enumeration of FALSE and TRUE, and a complex number is a record of r and i.
#pragma once

#include <string_view>

#include "bench/io/hdf5_library.hpp"

namespace breakeven::io::hdf5 {

// The library's description of `type` as it lies in this machine's memory.
Handle memory_type(ElementType type);

// Throws a FileError for a dataset of any other type.
ElementType element_type(hid_t dataset, std::string_view name);

}  // namespace breakeven::io::hdf5
