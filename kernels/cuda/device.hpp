// What a GPU is like. Launch shapes and budgets are plain functions of this, so they are tested without one.
#pragma once

#include <cstddef>
#include <string>

namespace breakeven::gpu {

struct Device {
  std::string name;
  int capability = 0;  // 90 for sm_90
  int sms = 0;
  int threads_per_sm = 0;
  int registers_per_sm = 0;
  std::size_t shared_bytes_per_sm = 0;
  std::size_t shared_bytes_per_block = 0;  // the most that a kernel can ask for
  std::size_t l2_bytes = 0;
  std::size_t memory_bytes = 0;
  double rated_bytes_per_second = 0;
  double max_clock_hz = 0;
  bool cooperative_launch = false;
  bool watchdog = false;            // it drives a display, which ends any kernel that runs for seconds
  bool shares_host_memory = false;  // as on a Jetson
};

struct Driver {
  int devices = 0;
  std::string why_none;  // set where there are no devices
  std::string version;
  std::string toolkit;  // empty in a build without CUDA
};

Driver probe_driver();
Device describe_device(int index);

// The calling thread's device.
void use_device(int index);
const Device& current_device();
std::size_t free_device_bytes();

// Waits for all work on the device, and throws what a launch or a kernel left behind.
void synchronize_device();
// False after a kernel fault, for as long as the process lives.
bool device_usable();

}  // namespace breakeven::gpu
