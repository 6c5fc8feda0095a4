// "Verified" means right, right code is verified, and code fits as it is.
#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <thread>

#include "tests/harness/support.hpp"

namespace breakeven::test {
namespace {

double verified(const Benchmark& toy) {
  const Record record = measure({toy}, quick("toy/cpu")).records.at(0);
  EXPECT_EQ(record.error, "");
  EXPECT_EQ(record.counters.at("verified") == 0, says(record.label, "the check cannot fail")) << record.label;
  return record.counters.at("verified");
}

TEST(Decoys, ACheckThatCannotFailVerifiesNothing) {
  const auto with = [](const std::function<void(const Halving&)>& change) {
    Halving h;
    change(h);
    h.toy.cpu("it", h.halve);
    return verified(h.toy);
  };
  EXPECT_EQ(with([](const Halving& h) { h.out.tolerance({.absolute = 0.01}); }), 1);
  EXPECT_EQ(with([](const Halving& h) { h.out.tolerance({.absolute = 1}); }), 0);    // zeros pass
  EXPECT_EQ(with([](const Halving& h) { h.out.tolerance({.absolute = 0.6}); }), 0);  // other answers pass
  EXPECT_EQ(with([](const Halving& h) { h.out.check([](const Call&) { return true; }); }), 0);
}

TEST(Decoys, AnAnswerOfOnlyNaNVerifiesNothing) {
  Halving h;
  const Function nan = [=](const Call& call) { std::ranges::fill(call[h.out], NAN); };
  h.toy.reference(nan);
  h.toy.cpu("it", nan);
  EXPECT_EQ(verified(h.toy), 0);
}

TEST(NewInput, RememberedAnswersFailInEveryKindOfRow) {
  Halving h;
  const auto known = std::make_shared<std::map<float, std::vector<float>>>();
  const Function remembers = [=](const Call& call) {
    std::vector<float>& answer = (*known)[call[h.in][0]];
    if (answer.empty()) {
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
      h.halve(call), answer.assign(call[h.out].begin(), call[h.out].end());
    }
    std::ranges::copy(answer, call[h.out].begin());
  };
  h.toy.time_is_independent_of_data();
  h.toy.cpu("it", remembers);
  h.toy.gpu("it", remembers);
  const Results results = measure({h.toy}, quick("pu_it|pageable"));
  ASSERT_EQ(results.records.size(), 3U);
  for (const Record& record : results.records) EXPECT_TRUE(says(record.error, "new input")) << record.name;
}

// As on a host with many cores, where the input is in the caches of those that wrote it.
TEST(NewInput, ASlowFirstReadIsNoRememberedAnswer) {
  Benchmark toy("toy");
  const auto n = toy.size({1001});
  const auto unread = std::make_shared<std::set<const void*>>();
  const auto generate = [=](const Chunk& chunk) {
    uniform(1, 2).generate(chunk);
    unread->insert(chunk.bytes.data());
  };
  const auto in = toy.input<float>("in", {n}, Source{.generate = generate, .file = {}});
  const auto out = toy.output<float>("out", {n});
  const Function copy = [=](const Call& call) { std::ranges::copy(call[in], call[out].begin()); };
  toy.reference(copy);
  toy.time_is_independent_of_data();
  toy.cpu("it", [=](const Call& call) {
    if (unread->erase(call[in].data()) > 0) std::this_thread::sleep_for(std::chrono::milliseconds(5));
    copy(call);
  });
  const Record record = measure({toy}, quick("cpu_it")).records.at(0);
  ASSERT_EQ(record.error, "");
  EXPECT_GE(record.counters.at("new_input_ns"), 5e6);
  EXPECT_LT(record.counters.at("call_ns"), 1e6);
}

TEST(MeasuredTolerance, AllowsAnotherOrderOfAddingButNotALostTerm) {
  Benchmark toy("toy");
  const auto in = toy.input<float>("in", {toy.size({20'000})}, normal(0, 1));
  const auto sum = toy.output<float>("sum", {}).measured_tolerance();
  toy.cpu("forwards", [=](const Call& c) { c[sum][0] = std::accumulate(c[in].begin(), c[in].end(), 0.0F); });
  toy.cpu("back", [=](const Call& c) { c[sum][0] = std::accumulate(c[in].rbegin(), c[in].rend(), 0.0F); });
  toy.cpu("wide", [=](const Call& c) {
    c[sum][0] = static_cast<float>(std::accumulate(c[in].begin(), c[in].end(), 0.0));
  });
  toy.cpu("short", [=](const Call& c) { c[sum][0] = std::accumulate(c[in].begin() + 1, c[in].end(), 0.0F); });
  Results results = measure({toy}, quick());
  EXPECT_TRUE(says(record_of(results, "cpu_short").error, "wrong result"));
  results.records.pop_back();
  expect_all_right(results, 3);
}

TEST(Offloaded, GetsHostArraysAndCountsAsATransferRow) {
  Halving h;
  h.toy.offloaded("library", h.halve);
  h.toy.offloaded("idle", [](const Call&) {});
  const Results results = measure({h.toy}, quick("e2e"));
  const Record& record = record_of(results, "e2e_library");
  EXPECT_TRUE(record.kind == Kind::kTransfer && record.offloaded && record.on_gpu);
  EXPECT_EQ(record.counters.at("verified"), 1);
  EXPECT_TRUE(says(to_json(results), "\"offloaded\""));
  EXPECT_TRUE(says(record_of(results, "e2e_idle").error, "wrong result"));
}

TEST(Report, ACallAddsACounterButReplacesNone) {
  Halving h;
  const auto reporting = [&](const char* name) {
    return [=](const Call& call) { h.halve(call), call.report(name, 12); };
  };
  h.toy.cpu("it", reporting("passes"));
  h.toy.gpu("it", reporting("passes"));
  h.toy.cpu("forger", reporting("verified"));
  const Results results = measure({h.toy}, quick("pu_it|pageable"));
  expect_all_right(results, 3);
  for (const Record& record : results.records) EXPECT_EQ(record.counters.at("passes"), 12) << record.name;
  EXPECT_THROW(measure({h.toy}, quick("forger")), UsageError);
}

}  // namespace
}  // namespace breakeven::test
