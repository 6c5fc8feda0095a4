// A slice starts from a value that the slices before it leave. So that none has to wait for the others' work,
// each first works out only its own total. The totals are then folded, and all slices run side by side.
#include "bench/harness/split/splitter.hpp"

namespace breakeven::harness {
namespace {

class TwoPasses {
 public:
  TwoPasses(const Problem& problem, const Workers& workers)
      : split_(problem.description->split),
        rows_(problem.rows()),
        spoils_its_arrays_(!problem.arrays(is_restored).empty()),
        workers_(workers) {
    const std::size_t size = split_.carry.identity.size();
    for (const Worker* worker : workers.all) {
      Passes& own = passes_.emplace_back(
          Passes{worker->host_memory(size), worker->own_memory(size), worker->call(), worker->call()});
      own.first.carry_out = own.carry.bytes().data();
      own.second.carry_in = own.carry.bytes().data();
    }
  }

  void run() const {
    workers_.perform([&](std::size_t i) { find_total(*workers_.all[i], passes_[i]); });
    pass_carries();
    workers_.perform([&](std::size_t i) {
      Worker& worker = *workers_.all[i];
      if (spoils_its_arrays_) worker.load();
      worker.copy(passes_[i].value.bytes(), passes_[i].carry.bytes());
      worker.run(passes_[i].second);
      worker.store(passes_[i].second);
    });
  }

 private:
  struct Passes {
    Buffer value;  // on the host: first the slice's total, and then what it starts from
    Buffer carry;
    Call first;
    Call second;
  };

  void find_total(Worker& worker, const Passes& own) const {
    worker.load();
    std::ranges::copy(split_.carry.identity, own.value.bytes().begin());
    if (own.first.first + own.first.count == rows_) return;  // nothing comes after the last slice
    // A GPU runs the whole variant twice in far less time than the transfers take.
    worker.on_gpu() ? worker.run(own.first) : split_.total(own.first);
    worker.copy(own.carry.bytes(), own.value.bytes());
  }

  // Each slice's total gives way to the fold of all those before it.
  void pass_carries() const {
    const Fold& fold = split_.carry;
    std::vector<std::byte> total = fold.identity;
    for (const Passes& own : passes_) fold.apply(total.data(), own.value.bytes().data(), total.data());
    std::vector<std::byte> carry = workers_.ranks.fold_before(total, fold);
    for (const Passes& own : passes_) {
      fold.apply(carry.data(), own.value.bytes().data(), own.value.bytes().data());
      std::ranges::swap_ranges(carry, own.value.bytes());
    }
  }

  const SplitSpec& split_;
  std::uint64_t rows_;
  bool spoils_its_arrays_;
  Workers workers_;
  std::vector<Passes> passes_;
};

class WithCarry : public Splitter {
 public:
  std::function<void()> schedule(const Problem& problem, const Workers& workers) const override {
    return [passes = std::make_shared<TwoPasses>(problem, workers)] { passes->run(); };
  }

  void solve(const Problem& problem, const Machine& machine, const Call& slice,
             const Function& reference) const override {
    const Fold& fold = problem.description->split.carry;
    std::vector<std::byte> total = fold.identity;
    Call call = slice;
    call.carry_out = total.data();
    reference(call);
    const std::vector<std::byte> before = machine.communicator.fold_before(total, fold);
    call.carry_in = before.data();
    reference(call);
  }
};

}  // namespace

const Splitter& carry_splitter() {
  static const WithCarry splitter;
  return splitter;
}

}  // namespace breakeven::harness
