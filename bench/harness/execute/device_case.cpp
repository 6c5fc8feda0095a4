#include "bench/harness/execute/device_case.hpp"

namespace breakeven::harness {

DeviceCase::DeviceCase(Dataset& data, const Configuration& configuration, Stream stream)
    : data_(data), variant_(configuration.variant), launcher_(configuration, stream) {
  const Problem& problem = data.problem();
  const auto is_partial = [&](const ArraySpec& array) {
    return variant_->partial && &array == &problem.array(*variant_->partial);
  };
  const auto on_device = [&](const ArraySpec& array) {
    return variant_->returns_on_host ? is_read(array) : is_data(array);
  };
  arrays_ = Workspace(problem, problem.rows(), Memory::kDevice, on_device);
  partial_on_host_ = Workspace(problem, problem.rows(), Memory::kHost, is_partial);
  host_ = configuration.tuned(partial_on_host_.attached_to(data.call()));
  host_.threads = data.machine().threads;
  uploads_ = problem.arrays(is_uploaded);
  if (!variant_->returns_on_host)
    downloads_ = variant_->partial ? problem.arrays(is_partial) : problem.arrays(is_written);

  const Call device = arrays_.attached_to(data.call());
  launcher_.copy(data.initial(), device, problem.arrays(is_read));
  launcher_.prepare(problem, device);
}

void DeviceCase::finish() const {
  launcher_.wait();
  if (variant_->finish) variant_->finish(host_);
}

void DeviceCase::clear_zeroed_outputs() const {
  if (variant_->returns_on_host) return;
  launcher_.fill(launcher_.call(), data_.problem().arrays(is_zeroed), std::byte{0});
}

void DeviceCase::poison(std::byte value) const {
  Indices spoilt = downloads_;
  std::erase_if(spoilt, [&](std::size_t index) { return is_restored(data_.problem().array(index)); });
  launcher_.fill(launcher_.call(), spoilt, value);
  launcher_.wait();
}

void DeviceCase::inspect() const {
  launcher_.inspect();
  arrays_.require_intact_guards();
  arrays_.require_same_inputs(launcher_.call(), host_);
}

}  // namespace breakeven::harness
