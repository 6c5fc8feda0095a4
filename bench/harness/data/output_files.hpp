// The files that a checked result is saved in.
#pragma once

#include "bench/harness/model/problem.hpp"

namespace breakeven::harness {

// A location for each output that is to be saved, by the array's index.
using Destinations = std::map<std::size_t, std::string>;

// From what --output was given. Throws UsageError where that does not say which output is meant.
Destinations destinations_of(const Problem& problem, const std::vector<std::string>& outputs);

// A file for one output. Nothing appears at the location before commit().
class OutputFile {
 public:
  OutputFile(const Problem& problem, std::size_t index, const std::string& location);

  // The first two take a position in bytes, and may be called from several threads.
  void write(std::uint64_t at, ConstBytes values) const { writer_->write(at / number_bytes_, values); }
  void read_back(std::uint64_t at, Bytes into) const { writer_->read_back(at / number_bytes_, into); }
  void commit() const { writer_->commit(); }

 private:
  std::size_t number_bytes_;
  std::unique_ptr<io::ArrayWriter> writer_;
};

// Throws FileError now for a location that could not take the output later.
void require_can_hold(const ArraySpec& array, const std::string& location);

}  // namespace breakeven::harness
