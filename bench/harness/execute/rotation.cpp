// A CPU that is given one small input again and again learns its branches, and then runs several times as
// fast as it would on fresh data. Taking inputs in turn also exposes a variant that replays a stored answer.
#include "bench/harness/execute/ways.hpp"

namespace breakeven::harness {
namespace {

class Rotation final : public Execution {
 public:
  explicit Rotation(std::vector<ExecutionPtr> executions) : all_(std::move(executions)) {}

  void get_ready(int calls) override {
    current_ = next_;
    next_ = (current_ + calls) % all_.size();
    for (std::size_t i = 0; i < std::min<std::size_t>(calls, all_.size()); ++i)
      all_[(current_ + i) % all_.size()]->get_ready(1);
  }
  void call() override { current().call(); }
  Sample sample(int calls, bool may_gate) override {
    if (calls == 1) return current().sample(1, may_gate);
    const Stopwatch stopwatch;
    for (std::size_t at = current_, left = calls; left > 0; --left, at = at + 1 == all_.size() ? 0 : at + 1)
      all_[at]->call();
    const double ns = stopwatch.ns() / calls;
    return {ns, ns};
  }
  int most_calls() const override {
    return current().most_calls() == 1 ? static_cast<int>(all_.size()) : INT_MAX;
  }
  bool has_own_clock() const override { return current().has_own_clock(); }
  double tick_ns() const override { return current().tick_ns(); }

  int threads() const override { return current().threads(); }
  void use_threads(int count) override {
    for (const ExecutionPtr& one : all_) one->use_threads(count);
  }

  void probe() override {
    for (const ExecutionPtr& one : all_) one->probe();
  }
  Counters breakdown() override { return current().breakdown(); }
  bool has_breakdown() const override { return current().has_breakdown(); }
  Counters extra_counters() override { return current().extra_counters(); }

  void poison(std::byte value) override { all_[next_]->poison(value); }
  void inspect() override {
    for (const ExecutionPtr& one : all_) one->inspect();
  }
  Metrics verify() override { return current().verify(); }

  // The first input is the one that the seed stands for.
  void save(const Destinations& destinations) override {
    Execution& first = *all_.front();
    first.get_ready(1);
    first.call();
    first.verify();
    first.save(destinations);
  }

 private:
  Execution& current() const { return *all_[current_]; }

  std::vector<ExecutionPtr> all_;
  std::size_t current_ = 0;
  std::size_t next_ = 0;
};

}  // namespace

ExecutionPtr in_rotation(std::vector<ExecutionPtr> executions) {
  return executions.size() == 1 ? std::move(executions.front())
                                : std::make_unique<Rotation>(std::move(executions));
}

Configuration with_shared_set_up(const Configuration& configuration) {
  struct Kept {
    std::optional<Runnable> runnable;
    Call watched;
    bool saw_arrays = false;
  };
  auto variant = std::make_shared<VariantSpec>(*configuration.variant);
  variant->prepare = [prepare = variant->prepare, kept = std::make_shared<Kept>()](const Call& call) {
    if (kept->saw_arrays || (kept->runnable && call.lengths != kept->watched.lengths)) return prepare(call);
    if (!kept->runnable) {
      kept->watched = call;
      kept->watched.saw_arrays = &kept->saw_arrays;
      kept->runnable = prepare(kept->watched);
    }
    Runnable shared = kept->runnable.value();
    shared.run = [kept, &run = kept->runnable.value().run](const Call& each) { run(each); };
    return shared;
  };
  return {variant, configuration.tuning};
}

}  // namespace breakeven::harness
