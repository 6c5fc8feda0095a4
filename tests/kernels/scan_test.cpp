// What every scan must do.
#include <cmath>
#include <limits>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>

#include "kernels/scan/rivals.hpp"
#include "tests/kernels/on_device.hpp"
#include "tests/kernels/scans.hpp"

namespace breakeven::test {
namespace {

template <class T>
using Scanners = std::map<std::string, gpu::Scanner<T>>;

template <class T>
Scanners<T> tuned_scanners(std::uint64_t max_size) {
  const auto tuned = [scan = std::make_shared<Scan<T>>(max_size)](auto in, auto out, Stream stream) {
    (*scan)(in, out, stream);
  };
  return {{"tuned", tuned}, {"portable", make_portable_scan<T>(max_size)}};
}

template <class T>
Scanners<T> all_scanners(std::uint64_t max_size) {
  Scanners<T> all = tuned_scanners<T>(max_size);
  all["blelloch"] = gpu::make_scan_blelloch<T>(max_size, gpu::Banks::kPadded);
  all["bank_conflicts"] = gpu::make_scan_blelloch<T>(max_size, gpu::Banks::kConflicting);
  all["thrust"] = gpu::make_scan_thrust<T>(max_size);
  all["cub"] = gpu::make_scan_cub<T>(max_size);
  return all;
}

template <class T>
void expect_scan(const Scanners<T>& scanners, const std::vector<T>& values, const std::vector<T>& expected,
                 std::size_t in_shift = 0, std::size_t out_shift = 0) {
  const Guarded<T> in(values, in_shift);
  const gpu::OwnedStream stream;
  for (const auto& [name, scan] : scanners) {
    const Guarded<T> out(values.size(), out_shift);
    scan(in.view(), out.span(), stream);
    EXPECT_TRUE(out.holds(expected)) << name;
  }
  EXPECT_TRUE(in.holds(values));
}

// One set of scanners serves all of the lengths, so each call meets what the last one left in scratch memory.
template <class T>
void expect_plain_results(Scanners<T> (*make)(std::uint64_t), const Lengths& lengths,
                          std::size_t in_shift = 0, std::size_t out_shift = 0) {
  const Scanners<T> scanners = make(std::ranges::max(lengths));
  for (const std::size_t n : lengths) {
    const std::vector<T> values = exactly_summable<T>(n, n);
    expect_scan(scanners, values, plain_scan(values), in_shift, out_shift);
  }
}

template <class T>
class EveryScan : public GpuTest {};
TYPED_TEST_SUITE(EveryScan, ScanTypes);

TYPED_TEST(EveryScan, SmallLengths) { expect_plain_results(all_scanners<TypeParam>, small_lengths()); }

TYPED_TEST(EveryScan, VariedLengths) {
  expect_plain_results(all_scanners<TypeParam>, varied_lengths(4));
  expect_plain_results(all_scanners<TypeParam>, around({512 * 512}));  // a third level of Blelloch's
}

TYPED_TEST(EveryScan, EitherSideOfTheTunedTilesAndGroups) {
  expect_plain_results(tuned_scanners<TypeParam>, around(tuned_edges<TypeParam>()));
}

TYPED_TEST(EveryScan, SmallMisalignedArrays) {
  expect_plain_results(all_scanners<TypeParam>, {20'011}, 1, 1);
  expect_plain_results(tuned_scanners<TypeParam>, {20'011}, 1, 0);
  expect_plain_results(tuned_scanners<TypeParam>, {20'011}, 0, 3);
  expect_plain_results(tuned_scanners<TypeParam>, {20'011}, 4, 4);
}

TYPED_TEST(EveryScan, LongMisalignedArrays) {
  const Lengths lengths{length_of_each_shape<TypeParam>().back(), windowed_length<TypeParam>()};
  expect_plain_results(tuned_scanners<TypeParam>, lengths, 1, 1);
  expect_plain_results(tuned_scanners<TypeParam>, lengths, 15, 2);
}

TYPED_TEST(EveryScan, RefusesLengthsThatDoNotFit) {
  const Guarded<TypeParam> array(11);
  for (const auto& [name, scan] : all_scanners<TypeParam>(10)) {
    EXPECT_THROW(scan(array.view(), array.span(), nullptr), std::invalid_argument) << name;
    EXPECT_THROW(scan(array.view().first(5), array.span().last(4), nullptr), std::invalid_argument) << name;
  }
}

using ScanValues = GpuTest;

TEST_F(ScanValues, SixtyFourBitsAreNotNarrowed) {
  constexpr std::uint64_t kTop = std::uint64_t{1} << 63;
  expect_scan(all_scanners<std::uint64_t>(3), {kTop - 2, 1, 0}, {0, kTop - 2, kTop - 1});
}

TEST_F(ScanValues, DenormalsAreKept) {
  const std::vector<float> values(20'011, std::numeric_limits<float>::denorm_min());
  expect_scan(all_scanners<float>(values.size()), values, plain_scan(values));
}

TEST_F(ScanValues, NanAndInfinityReachOnlyLaterElements) {
  std::vector<float> values = exactly_summable<float>(300'007, 5);
  values[100'001] = std::numeric_limits<float>::infinity();
  values[200'002] = std::numeric_limits<float>::quiet_NaN();
  expect_scan(all_scanners<float>(values.size()), values, plain_scan(values));
}

TEST_F(ScanValues, TunedNeverGivesMinusZero) {
  const std::vector<float> values(300'007, -0.0F);
  expect_scan(tuned_scanners<float>(values.size()), values, std::vector<float>(values.size(), 0.0F));
}

TEST_F(ScanValues, TenthsStayWithinTheTolerance) {
  const Guarded<double> in(std::vector<double>(250'000, 0.1));
  for (const auto& [name, scan] : all_scanners<double>(in.view().size())) {
    const Guarded<double> out(in.view().size());
    scan(in.view(), out.span(), nullptr);
    const std::vector<double> sums = download(out.span());
    for (std::size_t i = 0; i < sums.size(); ++i) ASSERT_NEAR(sums[i], 0.1 * i, 1e-9 * 0.1 * i) << name;
  }
}

TEST_F(ScanValues, HugeRunsOfOnes) {
  constexpr std::uint64_t kBillion = 1 << 30;
  for (const std::uint64_t n : {kBillion + 1, 2 * kBillion - 1, 2 * kBillion + 1, 4 * kBillion + 1}) {
    if (!device_has_room(2 * n * sizeof(std::uint32_t))) GTEST_SKIP() << "too little device memory for " << n;
    const gpu::Buffer<std::uint32_t> in(n);
    const gpu::Buffer<std::uint32_t> out(n);
    fill(in.span(), 1U);
    for (const auto& [name, scan] : all_scanners<std::uint32_t>(n)) {
      fill(out.span(), 0xA5A5A5A5U);
      scan(in.span(), out.span(), nullptr);
      EXPECT_EQ(count_off_ramp(out.span(), {.step = 1}), 0) << name << " at n = " << n;
    }
  }
}

}  // namespace
}  // namespace breakeven::test
