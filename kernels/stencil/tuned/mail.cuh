// How a block hands a halo to the next block, through global memory. Two extra warps in each block, the
// couriers, do all of this, so the warps that compute never wait for the cache.
//
// A letter is 12 bytes of the halo and the number of the round, stored and loaded as one 16-byte value. In the
// PTX memory model, relaxed accesses of the same size and address at the GPU's scope are single-copy atomic.
// So a lane that sees the round's number has that round's bytes too, and no fence is needed.
//
// A block can run ahead of the next, so a mailbox has slots for several rounds. The receiver stores a receipt
// once it has seen a round's letters, and the sender reuses their slot only after it has seen that receipt.
// Each lane has its own letters and receipt. A new letter thus depends on the load that read the old one, and
// the model's rule against values out of thin air forbids that load to have seen the new one instead.
//
// Every wait ends. A cooperative launch keeps all blocks running, and the block that is furthest behind has
// both the letters that it needs and a free slot to send to.
#pragma once

#include <cstdint>

#include "kernels/stencil/tuned/link.cuh"

namespace breakeven::gpu::tuned_stencil {

using Word = std::uint32_t;

constexpr int kWordsPerLetter = 3;
constexpr int kLettersPerLane = kMostHaloBytes / (sizeof(Word) * kWordsPerLetter * kWarp);
constexpr int kSlots = 8;

struct alignas(16) Letter {
  Word words[kWordsPerLetter];
  Word round;  // counts from 1
};

// It holds zeros between launches.
struct Mailbox {
  Letter slots[kSlots][kLettersPerLane][kWarp];
  Letter receipts[kWarp];
};

// These two are in PTX because cuda::atomic_ref of CUDA 12.4 stops at 8 bytes.
__device__ inline void store_relaxed(Letter& to, Letter letter) {
  asm volatile("{ .reg .b128 bits; mov.b128 bits, {%1, %2, %3, %4}; st.relaxed.gpu.b128 [%0], bits; }"
               :
               : "l"(&to), "r"(letter.words[0]), "r"(letter.words[1]), "r"(letter.words[2]), "r"(letter.round)
               : "memory");
}

__device__ inline Letter load_relaxed(const Letter& from) {
  Letter letter;
  asm volatile("{ .reg .b128 bits; ld.relaxed.gpu.b128 bits, [%4]; mov.b128 {%0, %1, %2, %3}, bits; }"
               : "=r"(letter.words[0]), "=r"(letter.words[1]), "=r"(letter.words[2]), "=r"(letter.round)
               : "l"(&from)
               : "memory");
  return letter;
}

// The halo that a courier carries, in the two copies of its block's tile.
struct Halo {
  Word* after_even_rounds;
  Word* after_odd_rounds;
  int words;

  // Pairs the words of this lane's letters with the halo's.
  template <class Visit>
  __device__ __forceinline__ void for_each_word(Word round, Letter (&letters)[kLettersPerLane], Visit visit) const {
    Word* const halo = round % 2 == 0 ? after_even_rounds : after_odd_rounds;
    __builtin_assume(__isShared(halo));
#pragma unroll
    for (int row = 0; row < kLettersPerLane * kWordsPerLetter; ++row) {
      const int index = row * kWarp + threadIdx.x % kWarp;
      if (index < words) visit(letters[row / kWordsPerLetter].words[row % kWordsPerLetter], halo[index]);
    }
  }
};

// A whole warp calls this. It sends the halo between each round and the next.
__device__ __noinline__ inline void send_halos(Halo halo, Link link, Mailbox& mailbox, Word rounds) {
  const int lane = threadIdx.x % kWarp;
  Letter letters[kLettersPerLane] = {};
  Word received = 0;
  link.meet();  // the first round's halo comes with the tile
#pragma unroll 1
  for (Word round = 1; round < rounds; ++round) {
    while (__any_sync(kAllLanes, received + kSlots < round)) received = load_relaxed(mailbox.receipts[lane]).round;
    link.meet();
    halo.for_each_word(round, letters, [](Word& in_letter, Word in_tile) { in_letter = in_tile; });
#pragma unroll
    for (int k = 0; k < kLettersPerLane; ++k) {
      letters[k].round = round;
      store_relaxed(mailbox.slots[round % kSlots][k][lane], letters[k]);
    }
  }
}

// A whole warp calls this. It refreshes the halo between each round and the next.
__device__ __noinline__ inline void receive_halos(Halo halo, Link link, Mailbox& mailbox, Word rounds) {
  const int lane = threadIdx.x % kWarp;
  link.meet();
#pragma unroll 1
  for (Word round = 1; round < rounds; ++round) {
    Letter letters[kLettersPerLane];
    bool waiting = false;
    do {
      waiting = false;
#pragma unroll
      for (int k = 0; k < kLettersPerLane; ++k) {
        letters[k] = load_relaxed(mailbox.slots[round % kSlots][k][lane]);
        waiting |= letters[k].round != round;
      }
    } while (__any_sync(kAllLanes, waiting));
    halo.for_each_word(round, letters, [](Word in_letter, Word& in_tile) { in_tile = in_letter; });
    link.meet();
    store_relaxed(mailbox.receipts[lane], {.round = round});
  }

  // The sender has finished with the mailbox. Emptying it now saves the next launch a memset.
  store_relaxed(mailbox.receipts[lane], {});
#pragma unroll 1
  for (auto& slot : mailbox.slots) {
    for (auto& row : slot) store_relaxed(row[lane], {});
  }
}

}  // namespace breakeven::gpu::tuned_stencil
