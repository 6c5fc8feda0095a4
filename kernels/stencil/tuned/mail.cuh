// How a block of a ring hands a halo to the next block, through global memory.
//
// A letter is 12 bytes of the halo and the number of the round, stored and loaded as one 16-byte value. In
// the PTX memory model, relaxed accesses of the same size and address at the GPU's scope are single-copy
// atomic. So a lane that sees the round's number has that round's bytes too, and no fence is needed.
//
// A block can run ahead of the next, so a mailbox has slots for several rounds. The receiver stores a receipt
// once it has seen a round's letters, and the sender reuses their slot only after it has seen that receipt.
// Each lane has its own letters and receipt. A new letter thus depends on the load that read the old one, and
// the model's rule against values out of thin air forbids that load to have seen the new one instead.
//
// Where a halo lasts for several rounds of steps, they count as one round here.
//
// Every wait ends. A cooperative launch keeps all blocks running, and a block sends before it receives. So
// the block that is furthest behind has both a free slot to send to and the letters that it needs.
#pragma once

#include <cstdint>

#include "kernels/cuda/launch.cuh"
#include "kernels/stencil/tuned/plan.hpp"

namespace breakeven::gpu::tuned_stencil {

constexpr int kWordsPerLetter = 3;
constexpr int kMostLetters = 3;  // of a lane in a round
constexpr int kSlots = 8;

struct alignas(16) Letter {
  std::uint32_t words[kWordsPerLetter];
  int round;  // the one that needs the halo. The first, number 0, gets its halo with the tile.
};

// It holds zeros between launches.
struct Mailbox {
  Letter slots[kSlots][kMostLetters][kWarp];
  Letter receipts[kWarp];
};

// These two are in PTX because cuda::atomic_ref of CUDA 12.4 stops at 8 bytes.
__device__ inline void store_relaxed(Letter* to, Letter letter) {
  asm volatile("{ .reg .b128 bits; mov.b128 bits, {%1, %2, %3, %4}; st.relaxed.gpu.global.b128 [%0], bits; }"
               :
               : "l"(to), "r"(letter.words[0]), "r"(letter.words[1]), "r"(letter.words[2]), "r"(letter.round)
               : "memory");
}

__device__ inline Letter load_relaxed(const Letter* from) {
  Letter letter;
  asm volatile("{ .reg .b128 bits; ld.relaxed.gpu.global.b128 bits, [%4]; mov.b128 {%0, %1, %2, %3}, bits; }"
               : "=r"(letter.words[0]), "=r"(letter.words[1]), "=r"(letter.words[2]), "=r"(letter.round)
               : "l"(from)
               : "memory");
  return letter;
}

// One warp of each block calls wait_for_slot, exchange and acknowledge, in this order, for round 1, 2 and so
// on.
template <int kLetters>
class Mail {
 public:
  static constexpr int kMostBytes = kLetters * kWarp * sizeof(Letter::words);

  __device__ Mail(Mailbox* mailboxes, int halo_bytes)
      : mailboxes_(mailboxes), lane_(threadIdx.x % kWarp), halo_words_(halo_bytes / 4) {}

  __device__ __forceinline__ void wait_for_slot(int round) {
    while (__any_sync(kAllLanes, acknowledged_ + kSlots < round)) {
      acknowledged_ = load_relaxed(&next_box().receipts[lane_]).round;
    }
  }

  // Sends the next block its halo, which is the end of this block's tile, and receives this block's own.
  __device__ __forceinline__ void exchange(int round, const void* next_halo, void* own_halo) const {
    Letter letters[kLetters] = {};
    for_each_word(letters,
                  [&](auto& word, int i) { word = static_cast<const std::uint32_t*>(next_halo)[i]; });
#pragma unroll
    for (int k = 0; k < kLetters; ++k) {
      letters[k].round = round;
      store_relaxed(letter(next_box(), round, k), letters[k]);
    }

    bool waiting = false;
    do {
      waiting = false;
#pragma unroll
      for (int k = 0; k < kLetters; ++k) {
        letters[k] = load_relaxed(letter(own_box(), round, k));
        waiting |= letters[k].round != round;
      }
    } while (__any_sync(kAllLanes, waiting));
    for_each_word(letters, [&](auto word, int i) { static_cast<std::uint32_t*>(own_halo)[i] = word; });
  }

  __device__ void acknowledge(int round) const {
    store_relaxed(&own_box().receipts[lane_], {.round = round});
  }

  // After the last exchange, the sender has finished with the mailbox. This saves the next launch a memset.
  __device__ void empty_mailbox() const {
    acknowledge(0);
#pragma unroll 1
    for (int slot = 0; slot < kSlots; ++slot) {
      for (int k = 0; k < kLetters; ++k) store_relaxed(letter(own_box(), slot, k), {});
    }
  }

 private:
  __device__ Mailbox& own_box() const { return mailboxes_[blockIdx.x]; }
  __device__ Mailbox& next_box() const { return mailboxes_[blockIdx.x + 1 < gridDim.x ? blockIdx.x + 1 : 0]; }

  __device__ Letter* letter(Mailbox& box, unsigned round, int k) const {
    return &box.slots[round % kSlots][k][lane_];
  }

  // Pairs each word of this lane's letters with its index in the halo.
  template <class Visit>
  __device__ __forceinline__ void for_each_word(Letter (&letters)[kLetters], Visit visit) const {
#pragma unroll
    for (int row = 0; row < kLetters * kWordsPerLetter; ++row) {
      const int i = row * kWarp + lane_;
      if (i < halo_words_) visit(letters[row / kWordsPerLetter].words[row % kWordsPerLetter], i);
    }
  }

  Mailbox* mailboxes_;
  int lane_;
  int halo_words_;
  int acknowledged_ = 0;  // the last round that the next block is known to have received
};

static_assert(kMostHaloBytes == Mail<kMostLetters>::kMostBytes);

}  // namespace breakeven::gpu::tuned_stencil
