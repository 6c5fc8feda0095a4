// What Linux says about the CPU and the memory. `root` lets tests put a folder in place of "/".
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

namespace breakeven::harness {

std::string cpu_name(const std::filesystem::path& root = "/");

// All of the highest level's caches together; a guess where Linux does not say.
std::size_t last_level_cache_bytes(const std::filesystem::path& root = "/");

// The CPUs' worth of time that the container may use: infinite without a quota.
double cpu_quota(const std::filesystem::path& root = "/");

// For one of `ranks` processes on a node. It may run on `own_cpus`, and all of them together on `node_cpus`.
int default_threads(int own_cpus, int node_cpus, double quota, int ranks);

struct FreeMemory {
  double bytes;
  std::string bound_by;  // empty for the machine itself
};

// The least of what the machine, the container and `ulimit -v` leave, with room for the threads' stacks.
FreeMemory free_host_memory(int threads, const std::filesystem::path& root = "/");

}  // namespace breakeven::harness
