// How to read a chunked dataset in pieces without decompressing any chunk over and over.
#pragma once

#include <cstdint>

#include "bench/io/hdf5_library.hpp"
#include "bench/io/layout.hpp"

namespace breakeven::io::hdf5 {

struct ReadPlan {
  Handle access;               // the property list to open the dataset with, which sizes its chunk cache
  std::uint64_t longest_read;  // the most elements to ask the library for in one call
  bool caches_everything;      // the cache grows to hold the whole dataset
};

// `creation` is the dataset's creation property list.
ReadPlan plan_reading(hid_t creation, const Layout& layout);

}  // namespace breakeven::io::hdf5
