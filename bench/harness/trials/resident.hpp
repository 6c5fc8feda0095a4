#pragma once

#include "bench/harness/case_data.hpp"
#include "bench/harness/trials/runner.hpp"

namespace breakeven::harness {

// A whole case in device memory, with a variant ready to run on it.
class Resident {
 public:
  // Without a stream, it makes one.
  Resident(CaseData& data, const Variant& variant, Stream stream = nullptr);

  const Runner& runner() const { return runner_; }

  void poison() const;
  // These two only queue their work.
  void upload() const { runner_.copy_inputs(host_, device_); }
  void download() const;
  // Waits, and leaves the result in the case's output.
  void finish() const;

 private:
  AnyJob device_job() const;

  const Variant& variant_;
  int threads_;
  AnyJob host_;
  Arrays arrays_;
  // The value an item that a variant with a `finish` writes.
  Block unfinished_on_device_;
  Block unfinished_on_host_;
  AnyJob device_;
  Runner runner_;
};

}  // namespace breakeven::harness
