// No slice needs anything of another.
#include "bench/harness/split/splitter.hpp"

namespace breakeven::harness {
namespace {

class Independent : public Splitter {
 public:
  bool suits_zero_copy() const override { return true; }

  std::function<void()> schedule(const Problem&, const Workers& workers) const override {
    return [workers] {
      workers.perform([&](std::size_t i) {
        Worker& worker = *workers.all[i];
        worker.load();
        worker.run(worker.call());
        worker.store(worker.call());
      });
    };
  }

  void solve(const Problem&, const Machine&, const Call& slice, const Function& reference) const override {
    reference(slice);
  }
};

}  // namespace

const Splitter& independent_splitter() {
  static const Independent splitter;
  return splitter;
}

}  // namespace breakeven::harness
