// The processes of a run: this one alone, or the ranks that mpirun started. All that the harness knows of
// MPI. Every rank must make each call.
#pragma once

#include <cstddef>
#include <cstdlib>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "bench/harness/model/problem.hpp"

namespace breakeven::harness {

// One side of a slice: what goes to the neighbour there, and what comes back. Empty without a neighbour.
struct Border {
  Bytes send;
  Bytes receive;
};

// This class is a process by itself. A subclass does the same through MPI.
class Communicator {
 public:
  struct Place {
    bool under_mpi = false;
    int rank = 0;
    int size = 1;
    int rank_on_node = 0;
    int ranks_on_node = 1;
    int cpus_on_node = 0;  // that any of those ranks may run on; 0 outside MPI
  };

  virtual ~Communicator() = default;

  const Place& place() const { return place_; }
  bool leads() const { return place_.rank == 0; }

  virtual void barrier() const {}
  virtual double max(double value) const { return value; }
  // The text of the lowest rank that has any.
  virtual std::string first_text(const std::string& text) const { return text; }
  // Replaces each value by the fold of all ranks' values at that place.
  virtual void fold_all(Bytes /*values*/, const Fold&) const {}
  // The fold of the lower ranks' values.
  virtual std::vector<std::byte> fold_before(ConstBytes, const Fold& fold) const { return fold.identity; }
  virtual void swap_borders(const Border& /*left*/, const Border& /*right*/) const {}
  // Hands all ranks' bytes to the leader's `take`, in order and in pieces of whole numbers.
  virtual void gather(ConstBytes own, const std::function<void(ConstBytes)>& take) const { take(own); }
  // Ends every rank, since the others may be waiting for this one. Only one rank need call it.
  virtual void abort(int status) const { std::_Exit(status); }

 protected:
  Place place_;
};

enum class UseMpi { kIfLaunched, kAlways, kNever };

// Starts MPI if it is to be used. Throws UsageError if so, in a build without it.
std::unique_ptr<Communicator> join_processes(UseMpi use);
// MPI lasts as long as the communicator. Only a build with MPI has this function.
std::unique_ptr<Communicator> start_mpi();

}  // namespace breakeven::harness
