#include "bench/harness/execute/launcher.hpp"
#include "bench/harness/execute/ways.hpp"

namespace breakeven::harness {
namespace {

class OnCpu final : public DatasetExecution {
 public:
  OnCpu(Dataset& data, const Configuration& configuration)
      : DatasetExecution(data), launcher_(configuration) {
    data.reset();
    launcher_.prepare(data.problem(), data.call(), data.machine().threads);
  }

  void call() override { launcher_.run(); }
  int threads() const override { return launcher_.call().threads; }
  void use_threads(int count) override { launcher_.use_threads(count); }
  Counters extra_counters() override { return launcher_.extra_counters(); }

  void inspect() override {
    launcher_.inspect();
    DatasetExecution::inspect();
  }

 private:
  Launcher launcher_;
};

}  // namespace

ExecutionPtr on_cpu(Dataset& data, const Configuration& configuration) {
  if (configuration.variant->owns_arrays) return on_cpu_in_own_arrays(data, configuration);
  return std::make_unique<OnCpu>(data, configuration);
}

}  // namespace breakeven::harness
