// MPI's default error handler ends the job with a message, so no status is checked here.
#include <mpi.h>

#include <algorithm>

#include "bench/harness/platform/communicator.hpp"
#include "bench/harness/platform/parallel.hpp"

namespace breakeven::harness {
namespace {

constexpr std::size_t kPieceBytes = std::size_t{4} << 20;

int count_of(ConstBytes bytes) { return static_cast<int>(bytes.size()); }

// A fold as an MPI operation.
class MpiFold {
 public:
  explicit MpiFold(const Fold& fold) {
    current = &fold;
    MPI_Type_contiguous(count_of(fold.identity), MPI_BYTE, &type);
    MPI_Type_commit(&type);
    const auto apply = [](void* left, void* right, int* count, MPI_Datatype*) {
      for (std::size_t size = current->identity.size(), at = 0; at < *count * size; at += size) {
        std::byte* const result = static_cast<std::byte*>(right) + at;
        current->apply(static_cast<std::byte*>(left) + at, result, result);
      }
    };
    MPI_Op_create(apply, /*commute=*/0, &operation);
  }
  MpiFold(const MpiFold&) = delete;
  ~MpiFold() {
    MPI_Op_free(&operation);
    MPI_Type_free(&type);
  }

  MPI_Datatype type{};
  MPI_Op operation{};

 private:
  static inline const Fold* current = nullptr;  // MPI's callback has no argument for it
};

class MpiCommunicator : public Communicator {
 public:
  MpiCommunicator() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    place_.under_mpi = true;
    MPI_Comm_rank(MPI_COMM_WORLD, &place_.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &place_.size);

    MPI_Comm node{};
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, place_.rank, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &place_.rank_on_node);
    MPI_Comm_size(node, &place_.ranks_on_node);
    cpu_set_t cpus = process_cpus();
    MPI_Allreduce(MPI_IN_PLACE, &cpus, sizeof cpus, MPI_BYTE, MPI_BOR, node);
    place_.cpus_on_node = CPU_COUNT(&cpus);
    MPI_Comm_free(&node);
  }
  ~MpiCommunicator() override { MPI_Finalize(); }

  void barrier() const override { MPI_Barrier(MPI_COMM_WORLD); }

  double max(double value) const override {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return value;
  }

  std::string first_text(const std::string& text) const override {
    int speaker = text.empty() ? place_.size : place_.rank;
    MPI_Allreduce(MPI_IN_PLACE, &speaker, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    if (speaker == place_.size) return "";
    std::string first = text;
    int length = static_cast<int>(first.size());
    MPI_Bcast(&length, 1, MPI_INT, speaker, MPI_COMM_WORLD);
    first.resize(length);
    MPI_Bcast(first.data(), length, MPI_CHAR, speaker, MPI_COMM_WORLD);
    return speaker == 0 ? first : "rank " + std::to_string(speaker) + ": " + first;
  }

  void fold_all(Bytes values, const Fold& fold) const override {
    const MpiFold mpi(fold);
    const auto count = static_cast<int>(values.size() / fold.identity.size());
    MPI_Allreduce(MPI_IN_PLACE, values.data(), count, mpi.type, mpi.operation, MPI_COMM_WORLD);
  }

  std::vector<std::byte> fold_before(ConstBytes value, const Fold& fold) const override {
    const MpiFold mpi(fold);
    std::vector<std::byte> before(value.size());
    MPI_Exscan(value.data(), before.data(), 1, mpi.type, mpi.operation, MPI_COMM_WORLD);
    return leads() ? fold.identity : before;  // MPI leaves rank 0's undefined
  }

  void swap_borders(const Border& left, const Border& right) const override {
    const int left_rank = left.send.empty() ? MPI_PROC_NULL : place_.rank - 1;
    const int right_rank = right.send.empty() ? MPI_PROC_NULL : place_.rank + 1;
    shift(right.send, right_rank, left.receive, left_rank);
    shift(left.send, left_rank, right.receive, right_rank);
  }

  // An empty message ends a rank's bytes.
  void gather(ConstBytes own, const std::function<void(ConstBytes)>& take) const override {
    if (!leads()) {
      for (std::size_t sent = 1; sent != 0; own = own.subspan(sent)) {
        sent = std::min(own.size(), kPieceBytes);
        MPI_Ssend(own.data(), static_cast<int>(sent), MPI_BYTE, 0, 0, MPI_COMM_WORLD);
      }
      return;
    }
    take(own);
    std::vector<std::byte> piece(kPieceBytes);
    for (int rank = 1; rank < place_.size; ++rank) {
      for (int received = 1; received != 0;) {
        MPI_Status status{};
        MPI_Recv(piece.data(), count_of(piece), MPI_BYTE, rank, 0, MPI_COMM_WORLD, &status);
        MPI_Get_count(&status, MPI_BYTE, &received);
        take(ConstBytes(piece).first(received));
      }
    }
  }

  void abort(int status) const override { MPI_Abort(MPI_COMM_WORLD, status); }

 private:
  static void shift(ConstBytes send, int to, Bytes receive, int from) {
    MPI_Sendrecv(send.data(), count_of(send), MPI_BYTE, to, 0, receive.data(), count_of(receive), MPI_BYTE,
                 from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }
};

}  // namespace

std::unique_ptr<Communicator> start_mpi() { return std::make_unique<MpiCommunicator>(); }

}  // namespace breakeven::harness
