// device.hpp, memory.hpp and stream.hpp on the CUDA runtime.
#include <map>
#include <mutex>

#include "kernels/cuda/check.hpp"
#include "kernels/cuda/compatibility.hpp"
#include "kernels/cuda/device.hpp"
#include "kernels/cuda/memory.hpp"
#include "kernels/cuda/stream.hpp"

namespace breakeven::gpu {
namespace {

int attribute(cudaDeviceAttr which, int index) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, index), "describing the GPU");
  return value;
}

Stream create_stream(unsigned flags) {
  Stream stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, flags), "creating a stream");
  return stream;
}

cudaEvent_t create_event(unsigned flags) {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, flags), "creating an event");
  return event;
}

}  // namespace

Driver probe_driver() {
  Software software{.toolkit = CUDART_VERSION, .architectures = BREAKEVEN_ARCHITECTURES};
  cudaDriverGetVersion(&software.driver);
  Driver driver{.why_none = why_driver_is_unusable(software),
                .version = software.driver == 0 ? "" : dotted(software.driver),
                .toolkit = dotted(software.toolkit)};
  if (!driver.why_none.empty()) return driver;

  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
    driver.why_none = cudaGetErrorString(status);
    return driver;
  }
  // CUDA numbers the fastest GPUs first, so an old one that only drives the display comes last.
  for (; driver.devices < count; ++driver.devices) {
    const int capability = 10 * attribute(cudaDevAttrComputeCapabilityMajor, driver.devices) +
                           attribute(cudaDevAttrComputeCapabilityMinor, driver.devices);
    const std::string why = why_gpu_is_unusable(capability, software);
    if (why.empty()) continue;
    if (driver.devices == 0)
      driver.why_none = why + (count > 1 ? "; CUDA_VISIBLE_DEVICES picks another GPU" : "");
    break;
  }
  return driver;
}

Device describe_device(int index) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, index), "describing the GPU");
  const double transfers_per_second = 2 * 1e3 * attribute(cudaDevAttrMemoryClockRate, index);
  return {.name = properties.name,
          .capability = 10 * properties.major + properties.minor,
          .sms = properties.multiProcessorCount,
          .threads_per_sm = properties.maxThreadsPerMultiProcessor,
          .registers_per_sm = properties.regsPerMultiprocessor,
          .shared_bytes_per_sm = properties.sharedMemPerMultiprocessor,
          .shared_bytes_per_block = properties.sharedMemPerBlockOptin,
          .l2_bytes = static_cast<std::size_t>(properties.l2CacheSize),
          .memory_bytes = properties.totalGlobalMem,
          .rated_bytes_per_second = transfers_per_second * properties.memoryBusWidth / 8,
          .max_clock_hz = 1e3 * attribute(cudaDevAttrClockRate, index),
          .cooperative_launch = attribute(cudaDevAttrCooperativeLaunch, index) != 0,
          .watchdog = attribute(cudaDevAttrKernelExecTimeout, index) != 0,
          .shares_host_memory = attribute(cudaDevAttrIntegrated, index) != 0};
}

void use_device(int index) { check(cudaSetDevice(index), "choosing the GPU"); }

const Device& current_device() {
  static std::mutex guard;
  static std::map<int, Device> described;
  int index = 0;
  check(cudaGetDevice(&index), "looking for a GPU");
  const std::lock_guard lock(guard);
  if (!described.contains(index)) described.emplace(index, describe_device(index));
  return described.at(index);
}

std::size_t free_device_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "asking for the GPU's free memory");
  return free;
}

void synchronize_device() {
  check_launch();
  check(cudaDeviceSynchronize(), "waiting for the GPU");
}

bool device_usable() { return cudaDeviceSynchronize() == cudaSuccess; }

void* allocate(std::size_t bytes) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes), "allocating on the GPU");
  return memory;
}

void release(void* memory) noexcept { cudaFree(memory); }

void lock_pages(const void* memory, std::size_t bytes) {
  check(cudaHostRegister(const_cast<void*>(memory), bytes, cudaHostRegisterPortable | cudaHostRegisterMapped),
        "locking host pages");
}

void unlock_pages(const void* memory) noexcept { cudaHostUnregister(const_cast<void*>(memory)); }

void* device_address(const void* locked) {
  void* address = nullptr;
  check(cudaHostGetDevicePointer(&address, const_cast<void*>(locked), 0), "mapping host memory");
  return address;
}

void copy_bytes(const void* from, void* to, std::size_t bytes, Stream stream) {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream), "copying");
}

void fill_bytes(void* to, std::byte value, std::size_t bytes, Stream stream) {
  check(cudaMemsetAsync(to, static_cast<int>(value), bytes, stream), "filling memory");
}

void synchronize(Stream stream) {
  check_launch();
  check(cudaStreamSynchronize(stream), "waiting for the GPU");
}

bool is_idle(Stream stream) {
  check_launch();
  const cudaError_t status = cudaStreamQuery(stream);
  if (status != cudaErrorNotReady) check(status, "waiting for the GPU");
  cudaGetLastError();  // "not ready" is no error, and must not be left for the next launch to find
  return status == cudaSuccess;
}

OwnedStream::OwnedStream(Order order)
    : stream_(create_stream(order == kOrdered ? cudaStreamDefault : cudaStreamNonBlocking),
              [](Stream stream) { cudaStreamDestroy(stream); }) {}

Event::Event(Use use)
    : event_(create_event(use == kTiming ? cudaEventDefault : cudaEventDisableTiming),
             [](cudaEvent_t event) { cudaEventDestroy(event); }) {}

void Event::record(Stream stream) { check(cudaEventRecord(event_.get(), stream), "recording an event"); }

void Event::hold_back(Stream stream) const {
  check(cudaStreamWaitEvent(stream, event_.get()), "ordering two streams");
}

void Event::wait() const { check(cudaEventSynchronize(event_.get()), "waiting for the GPU"); }

double Event::ns_since(const Event& start) const {
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, start.event_.get(), event_.get()), "reading an event");
  return 1e6 * milliseconds;
}

}  // namespace breakeven::gpu
