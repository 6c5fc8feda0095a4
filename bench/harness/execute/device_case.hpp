#pragma once

#include "bench/harness/data/dataset.hpp"
#include "bench/harness/execute/launcher.hpp"

namespace breakeven::harness {

// A whole dataset in device memory, with a variant ready to run on it.
class DeviceCase {
 public:
  // Without a stream, it makes one.
  DeviceCase(Dataset& data, const Configuration& configuration, Stream stream = nullptr);

  const Launcher& launcher() const { return launcher_; }

  // These two only queue their work. Resident inputs are not uploaded again.
  void upload() const { launcher_.copy(host_, launcher_.call(), uploads_); }
  void download() const { launcher_.copy(launcher_.call(), host_, downloads_); }
  // Waits, and leaves the result in the dataset's outputs.
  void finish() const;

  void clear_zeroed_outputs() const;
  void poison(std::byte value) const;
  void inspect() const;

 private:
  Dataset& data_;
  std::shared_ptr<const VariantSpec> variant_;
  Workspace arrays_;
  Workspace partial_on_host_;
  Call host_;
  Indices uploads_;
  Indices downloads_;
  Launcher launcher_;
};

}  // namespace breakeven::harness
