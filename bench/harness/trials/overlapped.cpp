// The e2e_ rows that move a case in pieces.
#include "bench/harness/trials/pipeline.hpp"
#include "bench/harness/trials/trials.hpp"
#include "cpu_ref/copy.hpp"

namespace breakeven::harness {
namespace {

class PipelineTrial : public CaseTrial {
 public:
  PipelineTrial(CaseData& data, const Variant& variant, Layout layout)
      : CaseTrial(data),
        host_(data.job()),
        staged_(layout.staged),
        locks_(staged_ ? std::vector<gpu::PageLock>{} : lock_pages(host_)),
        pipeline_(data.problem(), variant, layout, data.machine()) {}

  void call() override {
    if (!staged_) return pipeline_.run_direct(host_);
    pipeline_.run_staged([&](const AnyJob& piece) { stage(piece); },
                         [&](std::uint64_t first, ConstBytes values) { deliver(first, values); });
  }

  int feeding_threads() const override { return pipeline_.threads(); }

  void poison() override {
    CaseTrial::poison();
    pipeline_.poison();
  }

 private:
  void stage(const AnyJob& piece) const {
    const AnyJob source = piece_of(host_, {piece.first, piece.n}, /*combined=*/true);
    for (int which = 0; which < data().problem().workload->inputs; ++which) {
      cpu::copy_streaming(source.in[which].bytes, piece.in[which].bytes);
    }
  }

  void deliver(std::uint64_t first, ConstBytes values) const {
    cpu::copy_streaming(values, host_.out.bytes.subspan(first * host_.out.type.bytes, values.size()));
  }

  AnyJob host_;
  bool staged_;
  std::vector<gpu::PageLock> locks_;
  Pipeline pipeline_;
};

}  // namespace

TrialPtr make_overlapped_trial(CaseData& data, const Variant& variant) {
  return std::make_unique<PipelineTrial>(data, variant, overlapped_layout(data.problem()));
}

TrialPtr make_staged_trial(CaseData& data, const Variant& variant) {
  return std::make_unique<PipelineTrial>(data, variant, staged_layout(data.problem(), data.machine()));
}

}  // namespace breakeven::harness
