// The pieces in which memory moves: a packet of neighbouring elements for one instruction, and a cache line.
#pragma once

#include <cstdint>

namespace breakeven::gpu {

constexpr int kPacketBytes = 16;
constexpr unsigned kCacheLineBytes = 128;

template <class T>
constexpr int kFullWidth = kPacketBytes / sizeof(T);

template <class T, int Width = kFullWidth<T>>
struct alignas(Width * sizeof(T)) Packet {
  T items[Width];
};

// Whether all of the arrays can be read as full-width packets.
template <class... T>
bool packet_aligned(const T*... arrays) {
  return ((reinterpret_cast<std::uintptr_t>(arrays) % kPacketBytes == 0) && ...);
}

}  // namespace breakeven::gpu
