#include "bench/harness/check.hpp"

#include <gtest/gtest.h>

#include "bench/harness/errors.hpp"
#include "bench/scan_judge.hpp"

namespace breakeven::harness {
namespace {

using Floats = std::vector<float>;

AnyArray any(Floats& values) { return {std::as_writable_bytes(std::span(values)), type_of<float>}; }

// The complaint, or nothing.
std::string compared(Floats actual, Floats expected, double tolerance = 0) {
  Workload workload;
  workload.tolerance = tolerance;
  try {
    compare({&workload, actual.size()}, {{.n = actual.size()}, {}, any(actual)}, any(expected).bytes, 2);
  } catch (const WrongResult& wrong) {
    return wrong.what();
  }
  return "";
}

Verdict judged(Floats in, Floats out) {
  return workloads::ScanJudge<float>(in.size())(AnyJob{{.n = in.size()}, {any(in)}, any(out)});
}

TEST(Compare, IsExactButAnyNanMatchesAnyOther) {
  EXPECT_EQ(compared({NAN, INFINITY}, {-NAN, INFINITY}), "");
  EXPECT_EQ(compared({1, 0.F}, {1, -0.F}), "wrong result at index 1: got 0, expected -0");
  EXPECT_NE(compared({std::nextafter(1.F, 2.F)}, {1}), "");
  EXPECT_NE(compared({NAN}, {1}, 0.5), "");
  EXPECT_NE(compared({1}, {INFINITY}, 0.5), "");
}

TEST(Compare, AllowsADeclaredTolerance) {
  EXPECT_EQ(compared({100.05F}, {100}, 1e-3), "");
  EXPECT_NE(compared({100.2F}, {100}, 1e-3), "");
}

TEST(Compare, NamesTheFirstOfSeveralWrongIndices) {
  Floats actual(300'000, 1);
  actual[70'000] = actual[70'001] = actual[299'999] = 2;
  EXPECT_EQ(compared(actual, Floats(300'000, 1)), "wrong result at index 70000: got 2, expected 1");
}

TEST(ScanJudge, AllowsAShareOfTheMagnitudes) {
  const Verdict close = judged({1000, -1000, 5}, {0, 1000, 1});
  EXPECT_EQ(close.first_wrong, std::nullopt);
  EXPECT_DOUBLE_EQ(close.largest_error, 1.0 / 2000);
  EXPECT_EQ(judged({1000, -1000, 5}, {0, 1000, 3}).first_wrong, 2U);
  EXPECT_EQ(judged({1, 1}, {0, NAN}).first_wrong, 1U);
  EXPECT_EQ(judged({1, 1}, {1e-30F, 1}).first_wrong, 0U);
}

TEST(ScanJudge, StopsWhereTheMagnitudesAreNoLongerFinite) {
  for (const Floats& in : {Floats{1, NAN, 1}, Floats{1, INFINITY, 1}, Floats{3e38F, -3e38F, 1}}) {
    const Verdict verdict = judged(in, {0, in[0], 42});
    EXPECT_EQ(verdict.first_wrong, std::nullopt);
    EXPECT_EQ(verdict.unchecked_from, 2U);
  }
}

}  // namespace
}  // namespace breakeven::harness
