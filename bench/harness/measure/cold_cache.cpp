#include "bench/harness/measure/cold_cache.hpp"

#include "bench/harness/platform/parallel.hpp"
#include "kernels/cuda/instruments.hpp"

namespace breakeven::harness {
namespace {

constexpr std::size_t kLineBytes = 64;
constexpr double kPrivateCacheBytes = 2 << 20;  // a core's own caches, which the last level may not include

}  // namespace

CacheEmptier::CacheEmptier(const Machine& machine, bool host, const std::vector<int>& devices)
    : threads_(machine.threads), first_device_(machine.devices.front()) {
  const double host_bytes = 2 * (static_cast<double>(machine.cache_bytes) + threads_ * kPrivateCacheBytes);
  if (host) on_host_ = filled_buffer(Memory::kHost, host_bytes, Role::kInput, threads_);
  for (const int device : devices) {
    gpu::use_device(device);
    on_devices_[device] = filled_buffer(
        Memory::kDevice, 2 * static_cast<double>(gpu::current_device().l2_bytes), Role::kInput, 1);
  }
  if (!devices.empty()) gpu::use_device(first_device_);
}

void CacheEmptier::operator()() const {
  const volatile std::byte* bytes = on_host_.bytes().data();  // or the reads would be dropped
  in_parallel_pieces(on_host_.bytes().size(), threads_, [&](Range piece) {
    for (std::uint64_t i = piece.first; i < piece.end(); i += kLineBytes)
      static_cast<void>(std::byte{bytes[i]});
  });
  for (const auto& [device, buffer] : on_devices_) {
    gpu::use_device(device);
    gpu::read_through_l2(buffer.bytes(), nullptr);
    gpu::synchronize_device();
    gpu::use_device(first_device_);
  }
}

}  // namespace breakeven::harness
