// Memory on either processor, with a guard at both ends.
#pragma once

#include <cstdlib>
#include <memory>
#include <optional>

#include "bench/harness/model/problem.hpp"
#include "kernels/cuda/memory.hpp"

namespace breakeven::harness {

enum class Memory { kHost, kLocked, kDevice };

// Uninitialised bytes. A guard is a run of known bytes, in which a write just outside the array shows.
class Buffer {
 public:
  Buffer() = default;
  Buffer(Memory memory, double bytes, Role role = Role::kInput, bool guarded = false);

  Bytes bytes() const { return bytes_; }
  // Of ordinary host memory: lets the GPU reach it.
  gpu::PageLock lock() const { return gpu::PageLock(with_guards_); }
  // "before the start" or "past the end" where a guard has been written to, and otherwise nothing.
  std::string damage() const;

 private:
  struct Free {
    void operator()(std::byte* memory) const { std::free(memory); }
  };

  Memory memory_ = Memory::kHost;
  std::unique_ptr<std::byte, Free> host_;
  std::optional<gpu::PageLock> lock_;
  gpu::Buffer<std::byte> device_;
  Bytes bytes_;
  Bytes with_guards_;
  std::byte guard_{};
};

// For traffic that stands for real data. It is neither zeros, which memory moves faster, nor untouched pages,
// which all share one.
Buffer filled_buffer(Memory memory, double bytes, Role role, int threads);

// Of host memory, on several threads.
void fill_host(Bytes bytes, std::byte value, int threads);
void copy_host(ConstBytes from, Bytes to, int threads);

// A copy in host memory of bytes that may be on the GPU. It waits for the work that is queued there.
std::vector<std::byte> fetch(ConstBytes bytes, Memory memory);

}  // namespace breakeven::harness
