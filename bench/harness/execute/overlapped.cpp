// The e2e_ rows that move a case in pieces.
#include "bench/harness/execute/pipeline.hpp"
#include "bench/harness/execute/ways.hpp"
#include "cpu_ref/copy.hpp"

namespace breakeven::harness {
namespace {

class InPieces final : public DatasetExecution {
 public:
  InPieces(Dataset& data, const Configuration& configuration, PieceLayout layout)
      : DatasetExecution(data),
        host_(data.call()),
        inputs_(data.problem().arrays(is_read)),
        locks_(layout.staged ? std::vector<gpu::PageLock>{} : data.lock()),
        pipeline_(data.problem(), configuration, layout, data.machine(), host_) {}

  void call() override {
    pipeline_.run([&](const Call& piece) { stage(piece); },
                  [&](std::size_t array, std::uint64_t at, ConstBytes values) {
                    cpu::copy_streaming(values, host_.arrays[array].bytes.subspan(at, values.size()));
                  });
  }

  int threads() const override { return pipeline_.threads(); }

  void poison(std::byte value) override {
    DatasetExecution::poison(value);
    pipeline_.poison(value);
  }

  void inspect() override {
    pipeline_.inspect([&](const Call& piece) { stage(piece); });
    DatasetExecution::inspect();
  }

 private:
  void stage(const Call& piece) const {
    for (const std::size_t index : inputs_) {
      const Bytes into = piece.arrays[index].bytes;
      cpu::copy_streaming(
          host_.arrays[index].bytes.subspan(piece.first * (into.size() / piece.count), into.size()), into);
    }
  }

  const Call& host_;
  Indices inputs_;
  std::vector<gpu::PageLock> locks_;
  Pipeline pipeline_;
};

}  // namespace

ExecutionPtr overlapped(Dataset& data, const Configuration& configuration) {
  return std::make_unique<InPieces>(data, configuration, PieceLayout::overlapped(data.problem()));
}

ExecutionPtr staged(Dataset& data, const Configuration& configuration) {
  return std::make_unique<InPieces>(data, configuration,
                                    PieceLayout::staged_in_memory(data.problem(), data.machine()));
}

}  // namespace breakeven::harness
