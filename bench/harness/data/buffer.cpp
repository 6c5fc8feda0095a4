#include "bench/harness/data/buffer.hpp"

#include <sys/mman.h>

#include <new>

#include "bench/harness/platform/parallel.hpp"
#include "kernels/cuda/stream.hpp"

namespace breakeven::harness {
namespace {

constexpr std::size_t kPage = 4096;
constexpr std::size_t kHugePage = std::size_t{2} << 20;
constexpr std::size_t kGuardBytes = 1024;

// Whole pages, so that locking one buffer never locks part of another.
std::byte* allocate_pages(std::size_t bytes) {
  const std::size_t page = bytes >= 2 * kHugePage ? kHugePage : kPage;
  const std::size_t rounded_up = (bytes + page - 1) / page * page;
  void* memory = std::aligned_alloc(page, rounded_up);
  if (memory == nullptr) throw std::bad_alloc();
  if (page == kHugePage) madvise(memory, rounded_up, MADV_HUGEPAGE);
  return static_cast<std::byte*>(memory);
}

// A CPU holds a load back if a recent store had the same place in another page. So an output starts just
// behind the inputs, and half a page from the scratch array that it swaps with.
std::size_t place_in_page(Role role) {
  if (role == Role::kInput) return 0;
  return role == Role::kScratch ? 1792 : 3840;
}

}  // namespace

// The guards differ by role, or a copy that runs over would carry one into another unseen.
Buffer::Buffer(Memory memory, double bytes, Role role, bool guarded)
    : memory_(memory), guard_(std::byte{0xC1} | static_cast<std::byte>(role) << 1) {
  const auto size = static_cast<std::size_t>(bytes);
  const std::size_t guard = guarded ? kGuardBytes : 0;
  if (size == 0) return;
  if (memory == Memory::kDevice) {
    device_ = gpu::Buffer<std::byte>(size + 2 * guard);
    with_guards_ = device_.span();
  } else {
    const std::size_t start = (kPage + place_in_page(role) - guard) % kPage;
    host_.reset(allocate_pages(start + size + 2 * guard));
    with_guards_ = {host_.get() + start, size + 2 * guard};
    if (memory == Memory::kLocked) lock_ = lock();
  }
  bytes_ = with_guards_.subspan(guard, size);
  if (!guarded) return;
  for (const Bytes end : {with_guards_.first(guard), with_guards_.last(guard)}) {
    memory == Memory::kDevice ? gpu::fill_bytes(end.data(), guard_, guard, nullptr)
                              : fill_host(end, guard_, 1);
  }
}

std::string Buffer::damage() const {
  const std::size_t guard = (with_guards_.size() - bytes_.size()) / 2;
  const auto intact = [&](Bytes end) { return fetch(end, memory_) == std::vector(guard, guard_); };
  if (guard > 0 && !intact(with_guards_.last(guard))) return "past the end";
  return guard > 0 && !intact(with_guards_.first(guard)) ? "before the start" : "";
}

Buffer filled_buffer(Memory memory, double bytes, Role role, int threads) {
  constexpr std::byte kPattern{0xA5};
  Buffer buffer(memory, bytes, role);
  const Bytes all = buffer.bytes();
  memory == Memory::kDevice ? gpu::fill_bytes(all.data(), kPattern, all.size(), nullptr)
                            : fill_host(all, kPattern, threads);
  return buffer;
}

void fill_host(Bytes bytes, std::byte value, int threads) {
  in_parallel_pieces(bytes.size(), threads,
                     [&](Range piece) { std::ranges::fill(bytes.subspan(piece.first, piece.count), value); });
}

void copy_host(ConstBytes from, Bytes to, int threads) {
  in_parallel_pieces(from.size(), threads, [&](Range piece) {
    std::ranges::copy(from.subspan(piece.first, piece.count), to.data() + piece.first);
  });
}

std::vector<std::byte> fetch(ConstBytes bytes, Memory memory) {
  if (memory != Memory::kDevice) return {bytes.begin(), bytes.end()};
  std::vector<std::byte> copy(bytes.size());
  gpu::copy(bytes, Bytes(copy), nullptr);
  gpu::synchronize(nullptr);
  return copy;
}

}  // namespace breakeven::harness
