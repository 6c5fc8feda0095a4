// What goes into a run, and what comes out, as plain data.
#pragma once

#include <breakeven/description.hpp>

namespace breakeven {

// How long each row is sampled.
struct Budget {
  double seconds = 0.1;
  std::uint64_t samples = 0;  // if above 0, in place of the seconds
  double warmup_seconds = 0;
  bool once = false;  // one call in all, which is checked
};

// Each of these is the command line's flag of the same name. An empty list asks for the default.
struct Settings {
  std::string filter = {};
  std::vector<std::uint64_t> sizes = {};
  std::vector<std::uint64_t> steps = {};
  std::map<std::string, std::vector<std::string>> axes = {};  // the values are spelt as in a row's name
  std::vector<std::string> types = {};
  std::vector<std::string> inputs = {};
  std::vector<std::string> outputs = {};
  std::vector<int> devices = {};
  std::uint64_t seed = 7;
  bool require_gpu = false;

  Budget budget = {};
  bool profile = false;
  bool cold = false;
  int threads = 0;  // 0: as many as this process may use
  int repetitions = 1;
  std::uint64_t calls = 1;
  double max_row_seconds = 60;
  std::optional<double> memory_limit = {};
};

// One measurement of one row, or its failure. A row is one variant on one case.
struct Record {
  std::string name;
  std::string workload;
  std::string variant;
  std::string type;
  Kind kind = Kind::kCpu;
  bool on_gpu = false;
  std::vector<AxisValue> problem_axes;  // n comes first
  std::vector<AxisValue> tuning_axes;
  bool threaded = false;              // a CPU variant that may use several threads
  std::string around;                 // the variant that the harness built this row around, if it did
  std::vector<std::string> resident;  // the inputs that its transfers leave out

  std::size_t row = 0;  // the row's place among those that the settings select
  int repetition = 0;
  std::string aggregate;  // mean, median, stddev or cv, in a statistic that the command line adds
  double ns = 0;          // for a gpu_ row, the device's time
  Counters counters;
  std::string label;
  std::string error;  // empty unless the row failed

  // What the caller waits, by which rows are ranked. For a gpu_ row it includes the launch.
  double wait_ns() const {
    return kind == Kind::kGpu && counters.contains("call_ns") ? counters.at("call_ns") : ns;
  }
};

// A row that cannot run here, which is no failure.
struct LeftOut {
  std::string name;
  std::string reason;
};

// The machine, and how the benchmarks were compiled.
struct Context {
  std::string gpu;  // empty without one
  int gpu_sms = 0;
  std::size_t gpu_memory_bytes = 0;
  std::size_t gpu_l2_bytes = 0;
  double gpu_rated_gb_per_s = 0;
  double gpu_max_clock_mhz = 0;
  double gpu_timer_tick_ns = 0;  // 0 until a GPU row has run
  std::vector<int> devices;
  std::string driver;
  std::string toolkit;
  std::string cpu;
  std::string cpu_vectors;
  std::size_t cpu_cache_bytes = 0;
  int threads = 1;
  int ranks = 1;
  Build build;
  std::vector<std::string> warnings;
  std::map<std::string, Counters> limits;  // the limit/ rows that were measured for other rows' sake
};

struct Results {
  Settings settings;
  Context context;
  std::vector<Record> records;
  std::vector<LeftOut> left_out;
  bool interrupted = false;

  // True if no row failed.
  bool ok() const {
    return std::ranges::all_of(records, [](const Record& record) { return record.error.empty(); });
  }
};

}  // namespace breakeven
