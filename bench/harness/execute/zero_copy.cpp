// e2e_zero_copy: the kernel reads and writes host memory itself, so both directions of the bus are busy at
// once.
#include "bench/harness/execute/device_timer.hpp"
#include "bench/harness/execute/launcher.hpp"
#include "bench/harness/execute/way.hpp"
#include "bench/harness/split/splitter.hpp"

namespace breakeven::harness {
namespace {

class WithZeroCopy final : public DatasetExecution {
 public:
  WithZeroCopy(Dataset& data, const Configuration& configuration)
      : DatasetExecution(data),
        locks_(data.lock()),
        resident_(data.problem(), data.problem().rows(), Memory::kDevice, &ArraySpec::resident),
        launcher_(configuration) {
    traits.own_clock = true;
    data.reset();
    Call mapped = data.call();
    for (AnyView& view : mapped.arrays) {
      if (!view.bytes.empty())
        view.bytes = {static_cast<std::byte*>(gpu::device_address(view.bytes.data())), view.bytes.size()};
    }
    mapped = resident_.attached_to(mapped);
    launcher_.copy(data.call(), mapped, data.problem().arrays(&ArraySpec::resident));
    launcher_.prepare(data.problem(), mapped);
  }

  void call() override { plain_call_.time(); }

  Sample sample(bool) override {
    const double ns = plain_call_.time();
    return {ns, ns};
  }
  void probe(bool) override {
    plain_call_.probe([&] { get_ready(); });
  }

  void inspect() override {
    launcher_.inspect();
    resident_.require_intact_guards();
    resident_.require_same_inputs(launcher_.call(), data().call());
    DatasetExecution::inspect();
  }

 private:
  std::vector<gpu::PageLock> locks_;
  Workspace resident_;
  Launcher launcher_;
  PlainCall plain_call_{launcher_.stream(), [this] { launcher_.run(); }};
};

}  // namespace

Way with_zero_copy() {
  const auto applies = [](const Problem& problem, const Machine& machine) {
    return transfers_pieces(problem, machine) && splitter_of(*problem.description)->suits_zero_copy();
  };
  const auto memory = [](const Problem& problem, const VariantSpec& variant, const Machine& machine) {
    return Footprint{whole_case(problem, variant, machine).host,
                     problem.bytes([](const ArraySpec& array) { return array.resident || !is_data(array); })};
  };
  return {"e2e_zero_copy", Kind::kTransfer, Way::kGpuInPieces, applies, memory, making<WithZeroCopy>()};
}

}  // namespace breakeven::harness
