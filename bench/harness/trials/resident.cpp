#include "bench/harness/trials/resident.hpp"

namespace breakeven::harness {

Resident::Resident(CaseData& data, const Variant& variant, Stream stream)
    : variant_(variant),
      threads_(data.machine().threads),
      host_(data.job()),
      arrays_(data.problem(), Memory::kDevice),
      unfinished_on_device_(Memory::kDevice, variant.finish ? data.problem().array_bytes() : 0),
      unfinished_on_host_(Memory::kHost, variant.finish ? data.problem().array_bytes() : 0),
      device_(device_job()),
      runner_(data.problem(), variant, device_, Runner::kGpu, 1, stream) {}

AnyJob Resident::device_job() const {
  AnyJob job = arrays_.job();
  if (variant_.finish) job.out = {unfinished_on_device_.bytes(), job.in[0].type};
  if (variant_.result_on_host) job.out = host_.out;
  return job;
}

void Resident::download() const {
  if (variant_.result_on_host) return;
  runner_.copy(device_.out.bytes, variant_.finish ? unfinished_on_host_.bytes() : host_.out.bytes);
}

void Resident::poison() const {
  if (variant_.result_on_host) return poison_host(host_.out.bytes, 1);
  runner_.poison(device_.out.bytes);
}

void Resident::finish() const {
  runner_.wait();
  if (!variant_.finish) return;
  AnyJob job = host_;
  job.in = {AnyArray{unfinished_on_host_.bytes(), device_.out.type}};
  job.threads = threads_;
  variant_.finish(job);
}

}  // namespace breakeven::harness
