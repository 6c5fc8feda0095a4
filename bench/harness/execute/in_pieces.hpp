#pragma once

#include "bench/harness/execute/execution.hpp"
#include "bench/harness/execute/pipeline.hpp"

namespace breakeven::harness {

// What the e2e_ rows that move a dataset through a pipeline have in common.
class InPieces : public DatasetExecution {
 public:
  InPieces(Dataset& data, const Configuration& configuration, PieceLayout layout)
      : DatasetExecution(data), pipeline_(data.problem(), configuration, layout, data.call()) {}

  void call() final {
    pipeline_.begin();
    run_pieces();
    pipeline_.fold(
        [&](std::size_t array, ConstBytes values) { std::ranges::copy(values, whole(array).begin()); });
  }

  void poison(std::byte value) override {
    DatasetExecution::poison(value);
    pipeline_.poison(value);
  }

  void inspect() override {
    pipeline_.inspect([&](const Call& piece) {
      const Call original = piece_of(data().call(), {piece.first, piece.count});
      for (const std::size_t array : pipeline_.inputs()) {
        const Bytes into = piece.arrays[array].bytes;
        std::ranges::copy(original.arrays[array].bytes.first(into.size()), into.begin());
      }
    });
    DatasetExecution::inspect();
  }

 protected:
  // Returns when every piece is done.
  virtual void run_pieces() = 0;

  Pipeline& pipeline() { return pipeline_; }
  Bytes whole(std::size_t array) const { return data().call().arrays[array].bytes; }

 private:
  Pipeline pipeline_;
};

}  // namespace breakeven::harness
