// In Fortran order the first index varies fastest; in C order the last one does.
#pragma once

#include <memory>
#include <string>

#include "bench/io/layout.hpp"

namespace breakeven::io {

// Gives in C order the elements that `stored` gives in Fortran order. Neighbours in one order lie far apart
// in the other, so the first read brings the whole array into memory, unless the two orders are the same.
std::unique_ptr<ArrayReader> from_fortran_order(std::unique_ptr<LaidOutReader> stored, std::string name);

}  // namespace breakeven::io
