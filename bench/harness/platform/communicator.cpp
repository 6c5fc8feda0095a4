#include "bench/harness/platform/communicator.hpp"

#include <cstdlib>

#include "bench/harness/model/errors.hpp"

namespace breakeven::harness {
namespace {

bool is_set(const char* variable) { return std::getenv(variable) != nullptr; }
bool is_one(const char* variable) { return is_set(variable) && std::getenv(variable) == std::string("1"); }

// Slurm sets the PMI variables for an interactive shell too, as a job of one task. The first two are set only
// by the mpirun of Open MPI and of MPICH.
bool was_launched() {
  if (is_set("OMPI_COMM_WORLD_SIZE") || is_set("MPI_LOCALNRANKS")) return true;
  if (is_set("PMI_SIZE")) return !is_one("PMI_SIZE");
  return is_set("PMIX_RANK") && !is_one("SLURM_STEP_NUM_TASKS");
}

}  // namespace

std::unique_ptr<Communicator> join_processes(UseMpi use) {
  // Starting MPI without a launcher takes a second, or fails, so a plain run never touches it.
  if (use == UseMpi::kNever || (use == UseMpi::kIfLaunched && !was_launched()))
    return std::make_unique<Communicator>();
#if BREAKEVEN_MPI
  return start_mpi();
#else
  throw UsageError(
      "started by an MPI launcher, but built without MPI: install it and build again, or pass --mpi=off");
#endif
}

}  // namespace breakeven::harness
