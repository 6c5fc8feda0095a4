#pragma once

#include "bench/harness/data/buffer.hpp"
#include "bench/harness/platform/machine.hpp"

namespace breakeven::harness {

// Empties the caches that a row uses, by reading twice their size of other data.
class CacheEmptier {
 public:
  CacheEmptier(const Machine& machine, bool host, const std::vector<int>& devices);

  void operator()() const;

 private:
  int threads_;
  Buffer on_host_;
  std::map<int, Buffer> on_devices_;
  int first_device_;
};

}  // namespace breakeven::harness
