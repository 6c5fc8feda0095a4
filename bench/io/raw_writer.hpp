// The writer behind every format. Elements go, as they lie in memory, to their place in a file,
// so threads need no lock and nothing is held in memory.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "bench/io/file.hpp"
#include "bench/io/layout.hpp"

namespace breakeven::io {

// The elements begin at `offset` in `file`. Committing hands the file to `publish`.
std::unique_ptr<ArrayWriter> create_raw(File file, std::uint64_t offset, const Layout& layout,
                                        std::function<void(File&)> publish);

}  // namespace breakeven::io
