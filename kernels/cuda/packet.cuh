// Neighbouring elements that one instruction loads or stores.
#pragma once

#include <cstdint>

namespace breakeven::gpu {

constexpr int kPacketBytes = 16;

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
