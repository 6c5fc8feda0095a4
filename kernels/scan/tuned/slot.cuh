// A value that one block publishes, once in a launch, for other blocks to poll.
//
// Each 32 bits of the value share a 64-bit atomic word with the number of the launch, its epoch. A reader
// that finds this launch's epoch in every word has the whole value. Nothing else is passed through the slot,
// so relaxed order is enough; and what earlier launches left reads as empty, so nothing is ever cleared.
#pragma once

#include <cuda/atomic>

#include <cstdint>

#include "kernels/scan/tuned/words.cuh"

namespace breakeven::gpu::tuned_scan {

using Epoch = std::uint32_t;
using AtomicWord = cuda::atomic_ref<std::uint64_t, cuda::thread_scope_device>;

template <class T>
class Slot {
 public:
  __device__ void publish(const T& value, Epoch epoch) {
    const auto parts = Words<T>::of(value);
    for (int i = 0; i < Words<T>::kCount; ++i) {
      AtomicWord(tagged_[i]).store(std::uint64_t{epoch} << 32 | parts.words[i], cuda::memory_order_relaxed);
    }
  }

  // Sets `value` and returns true, if it has been published in this epoch.
  __device__ bool try_read(T& value, Epoch epoch) {
    Words<T> parts;
    bool published = true;
    for (int i = 0; i < Words<T>::kCount; ++i) {
      const std::uint64_t word = AtomicWord(tagged_[i]).load(cuda::memory_order_relaxed);
      parts.words[i] = static_cast<std::uint32_t>(word);
      published &= word >> 32 == epoch;
    }
    if (published) value = parts.value();
    return published;
  }

 private:
  std::uint64_t tagged_[Words<T>::kCount];
};

}  // namespace breakeven::gpu::tuned_scan
