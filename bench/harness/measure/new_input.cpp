// The last input is new. A variant that remembers its answers is fast on every input that it is sampled on,
// so it is timed and checked once more, on one that neither it nor the reference has seen. That input's
// answer also shows whether the check can tell two answers apart.
#include <cmath>
#include <utility>

#include "bench/harness/data/checker.hpp"
#include "bench/harness/data/comparison.hpp"
#include "bench/harness/measure/case_data.hpp"
#include "bench/harness/model/errors.hpp"
#include "bench/harness/model/quantities.hpp"
#include "bench/harness/platform/memory_budget.hpp"

namespace breakeven::harness {
namespace {

constexpr double kCheapNs = 3e7;    // to make an input and its answer
constexpr int kContradictions = 5;  // in a row: noise and a growing memory pool do not last so long
constexpr int kOtherAnswers = 3;
constexpr std::size_t kFewNumbers = 64;  // so few often give the same answer

struct Evidence {
  double new_ns = INFINITY;  // the least on any new input
  double known_ns;           // the most on one that the variant has seen
  int contradictions = 0;

  // A CPU also learns a short call's branches, which alone can make it three times as fast.
  bool contradicts(bool on_gpu) const { return new_ns > (on_gpu || known_ns > 5e4 ? 2 : 4) * known_ns + 1e3; }
};

}  // namespace

// A costly input is made only if there are signs: of a time that is too good, or of a check that is too lax.
bool CaseData::wants_new_input(const Row& row, const Configuration& configuration, const Counters& sampled) {
  const Problem& of = problem();
  const double twice = 2 * row.way.memory(of, *configuration.variant, machine_).host;
  if (of.from_file || of.bytes(is_read) == 0 || !of.description->checked ||
      !host_shortage(twice, bytes_held(), free_host_memory(machine_.threads), machine_.settings.memory_limit)
           .empty())
    return false;
  const double ns = sampled.at("call_ns");
  const bool is_reference = configuration.variant->name == reference_of(of).variant->name;
  const double fastest_bytes_a_ns = row.needs_gpu ? 1e4 : 1e3;
  return first_ns_ < kCheapNs || sampled.at("first_call_ns") > 2 * ns + 5e4 ||
         (is_reference && datasets_.front().reference_ns() > 4 * ns) ||
         of.bytes(is_read) > fastest_bytes_a_ns * ns ||
         (!passes_other_answers_ && of.description->time_depends_on_data &&
          !datasets_.front().has_telling_answer());
}

Metrics CaseData::try_new_input(const Row& row, const Configuration& configuration, Sampler& sampler,
                                const Counters& sampled) {
  static int inputs_made = 1 << 20;  // no other input has such a number, in any case or run of this process
  Metrics metrics;
  Dataset& first = datasets_.front();
  Execution& on_first = *sampler.executions().front();
  const auto time = [&](Execution& execution) {
    machine_.activity.enter(row.culprit());
    execution.poison(kPoisons.front());
    execution.get_ready();
    sampler.settle_threads();
    return execution.sample(/*may_gate=*/false).wall_ns;
  };
  // A call on the first input brings the code back into the caches, so that a short call shows clearly. But
  // it also hides a variant that remembers only its latest answer, so that gets a trial of its own.
  bool warms = true;
  const auto warm_and_time = [&](Execution& execution) {
    if (warms) time(on_first);
    return time(execution);
  };
  Evidence evidence{.known_ns = sampled.at("call_ns")};
  int mistaken = 0;
  // A row of the harness's own making has had its variant tried by itself.
  bool goes_on = (row.way.plain || configuration.variant->place) && sampled.contains("first_call_ns") &&
                 wants_new_input(row, configuration, sampled);
  for (int round = 1; goes_on; ++round) {
    machine_.activity.enter(declared_.culprit());
    Dataset data(with_input(++inputs_made), machine_);
    const auto maker = data.maker();
    data.call();
    if (data.has_same_input(first)) break;
    machine_.activity.enter(row.culprit());
    ExecutionPtr execution;
    const auto place = [&] {
      execution.reset();
      execution = row.way.make(data, configuration);
      execution->use_threads(sampler.traits().threads);
    };
    try {
      place();
    } catch (const Unavailable&) {
      break;  // the GPU has no room for a second input
    }
    evidence.new_ns = std::min(evidence.new_ns, warm_and_time(*execution));
    metrics.counters["new_input_ns"] = evidence.new_ns;
    if (data.lacks_answer()) answer(data);
    execution->verify();

    // A new set-up or a new shape may leave work to its first call.
    const auto& may_prepare = configuration.variant->may_prepare;
    const bool prepares = (configuration.set_up && configuration.set_up->runs > 1) ||
                          (may_prepare && may_prepare(data.has_same_shapes(first)));
    bool suspects = !prepares && evidence.contradicts(configuration.on_gpu());
    if (suspects) {
      // The same call again must be as cold in all but its input's values. An input that has just been
      // written lies in other cores' caches, and can take ten times as long to read.
      data.write_inputs(*maker);
      if (problem().description->inputs_keep_state) place();
      evidence.known_ns = std::max(evidence.known_ns, warm_and_time(*execution));
    }
    if (suspects && !evidence.contradicts(configuration.on_gpu())) {
      suspects = std::exchange(warms, false) && sampler.executions().size() == 1;
      evidence = {.known_ns = sampled.at("call_ns")};
    } else if (suspects && ++evidence.contradictions == kContradictions) {
      throw Remembered(duration_text(evidence.new_ns), duration_text(evidence.known_ns));
    }

    // Without a reference, the variant's own result is the other answer.
    if (first.lacks_reference()) time(on_first), on_first.verify();
    const bool is_chance = problem().bytes(is_read) < 4 * kFewNumbers && data.has_same_answer(first);
    mistaken += !is_chance && data.passes_answer_of(first) ? 1 : 0;
    passes_other_answers_ = mistaken == round;
    goes_on = suspects || (mistaken == round && round < kOtherAnswers);
  }
  if (passes_other_answers_ == true && sampled.contains("verified") && sampled.at("verified") > 0)
    metrics.add(unverified("the answers to other inputs would pass too"));
  return metrics;
}

}  // namespace breakeven::harness
