// The ways to cut a problem along its first dimension. Each is a Splitter, in a file of its own.
#pragma once

#include <array>

#include "bench/harness/data/buffer.hpp"
#include "bench/harness/platform/machine.hpp"

namespace breakeven::harness {

// A GPU or the CPU, with one slice of the problem. On a GPU these functions only queue their work.
class Worker {
 public:
  virtual ~Worker() = default;

  virtual bool on_gpu() const = 0;
  // Its arrays, with the halos, and which of their rows are its own.
  virtual const Call& call() const = 0;
  virtual Range own_rows() const = 0;
  // Memory that its variant can use, and host memory that it can copy from and to.
  virtual Buffer own_memory(std::size_t bytes) const = 0;
  virtual Buffer host_memory(std::size_t bytes) const = 0;

  // Takes its own rows of the inputs from the host, and gives its own rows of the outputs back.
  virtual void load() = 0;
  virtual void store(const Call& result) = 0;
  virtual void run(const Call& call) const = 0;
  virtual void copy(ConstBytes from, Bytes to) const = 0;
};

// This process's workers, in the order of their slices. Those of other ranks come before and after.
struct Workers {
  std::vector<Worker*> all;
  // Takes every worker through one phase, side by side, and waits for them all.
  std::function<void(const std::function<void(std::size_t worker)>& phase)> perform;
  const Communicator& ranks;
  int slices;  // in all ranks together
};

class Splitter {
 public:
  virtual ~Splitter() = default;

  // Whether pieces can be finished one after another, with none needing a later one.
  virtual bool streams() const { return true; }
  // Whether a kernel reads each element about once, so that it can work on host memory directly.
  virtual bool suits_zero_copy() const { return false; }
  // How many of each neighbour's rows a slice keeps.
  virtual std::uint64_t halo(const Problem&, int /*slices*/) const { return 0; }

  // Returns the function that solves the problem on these workers.
  virtual std::function<void()> schedule(const Problem& problem, const Workers& workers) const = 0;
  // Leaves one rank's part of the right answer in `slice`. It shares no code with the schedule, which it
  // checks.
  virtual void solve(const Problem& problem, const Machine& machine, const Call& slice,
                     const Function& reference) const = 0;
};

const Splitter& independent_splitter();
const Splitter& carry_splitter();
const Splitter& halo_splitter();

// Null for a benchmark that does not split.
inline const Splitter* splitter_of(const Description& description) {
  const std::array<const Splitter*, 4> by_way = {nullptr, &independent_splitter(), &carry_splitter(),
                                                 &halo_splitter()};
  return by_way.at(description.split.way);
}

}  // namespace breakeven::harness
