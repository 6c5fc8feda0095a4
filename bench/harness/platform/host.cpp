#include "bench/harness/platform/host.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <limits>
#include <map>
#include <optional>
#include <sstream>
#include <vector>

namespace breakeven::harness {
namespace {

namespace fs = std::filesystem;

constexpr double kUnlimited = std::numeric_limits<double>::infinity();
constexpr double kStackBytes = 8 << 20;  // OpenMP ends the process if a thread cannot start

// What follows `key` on the first line that starts with it.
std::string text_after(const fs::path& file, const std::string& key = "") {
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(key)) return line.substr(key.size());
  }
  return "";
}

std::optional<double> number_after(const fs::path& file, const std::string& key = "") {
  double value = 0;
  if (std::istringstream(text_after(file, key)) >> value) return value;
  return std::nullopt;
}

// The process's control groups, of version 1 or 2, and all that enclose them: a limit on any of them binds.
std::vector<fs::path> control_groups(const fs::path& root, const std::string& controller) {
  std::vector<fs::path> groups;
  std::ifstream lines(root / "proc/self/cgroup");
  for (std::string id, controllers, path;
       std::getline(lines, id, ':') && std::getline(lines, controllers, ':') && std::getline(lines, path);) {
    const bool unified = controllers.empty();
    if (!unified && ("," + controllers + ",").find("," + controller + ",") == std::string::npos) continue;
    groups.push_back(root / "sys/fs/cgroup" / (unified ? "" : controller));
    for (const fs::path& part : fs::path(path).relative_path()) groups.push_back(groups.back() / part);
  }
  return groups;
}

double quota_of(const fs::path& group) {
  double quota = 0;
  double period = 0;
  if (!(std::istringstream(text_after(group / "cpu.max")) >> quota >> period)) {
    quota = number_after(group / "cpu.cfs_quota_us").value_or(0);
    period = number_after(group / "cpu.cfs_period_us").value_or(0);
  }
  return quota > 0 && period > 0 ? quota / period : kUnlimited;
}

// Cached files count as free: the kernel drops them when the memory is needed.
double room_in(const fs::path& group) {
  const auto room = [&](const char* limit, const char* used, const std::string& prefix) {
    return number_after(group / limit).value_or(kUnlimited) - number_after(group / used).value_or(0) +
           number_after(group / "memory.stat", prefix + "inactive_file ").value_or(0) +
           number_after(group / "memory.stat", prefix + "active_file ").value_or(0);
  };
  return std::min(room("memory.max", "memory.current", ""),
                  room("memory.limit_in_bytes", "memory.usage_in_bytes", "total_"));
}

double room_in_address_space(const fs::path& root) {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return kUnlimited;
  return static_cast<double>(limit.rlim_cur) -
         1024 * number_after(root / "proc/self/status", "VmSize:").value_or(0);
}

}  // namespace

std::string cpu_name(const fs::path& root) {
  const std::string name = text_after(root / "proc/cpuinfo", "model name\t: ");
  return name.empty() ? "unknown" : name;
}

std::size_t last_level_cache_bytes(const fs::path& root) {
  std::map<double, std::map<std::string, double>> kib_by_level_and_sharers;
  for (int cpu = 0;; ++cpu) {
    const fs::path folder = root / "sys/devices/system/cpu" / ("cpu" + std::to_string(cpu));
    if (!fs::exists(folder)) break;
    for (int index = 0;; ++index) {
      const fs::path cache = folder / "cache" / ("index" + std::to_string(index));
      const auto level = number_after(cache / "level");
      if (!level) break;
      kib_by_level_and_sharers[*level][text_after(cache / "shared_cpu_list")] =
          number_after(cache / "size").value_or(0);
    }
  }
  double kib = 0;
  if (!kib_by_level_and_sharers.empty()) {
    for (const auto& [sharers, size] : kib_by_level_and_sharers.rbegin()->second) kib += size;
  }
  return kib > 0 ? static_cast<std::size_t>(1024 * kib) : std::size_t{32} << 20;
}

double cpu_quota(const fs::path& root) {
  double quota = kUnlimited;
  for (const fs::path& group : control_groups(root, "cpu")) quota = std::min(quota, quota_of(group));
  return quota;
}

int default_threads(int own_cpus, int node_cpus, double quota, int ranks) {
  // Rounded down, since a thread that is throttled holds up all the others.
  const int share = static_cast<int>(std::min<double>(node_cpus, quota)) / ranks;
  return std::max(1, std::min(own_cpus, share));
}

FreeMemory free_host_memory(int threads, const fs::path& root) {
  FreeMemory free{1024 * number_after(root / "proc/meminfo", "MemAvailable:").value_or(kUnlimited), ""};
  const auto bound = [&](double bytes, const char* by) {
    if (bytes < free.bytes) free = {std::max(bytes, 0.0), by};
  };
  for (const fs::path& group : control_groups(root, "memory")) bound(room_in(group), "the container's limit");
  bound(room_in_address_space(root) - (threads - 1) * kStackBytes, "ulimit -v");
  return free;
}

}  // namespace breakeven::harness
