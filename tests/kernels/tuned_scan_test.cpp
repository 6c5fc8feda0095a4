// What only breakeven::Scan promises of its sums. The host's compiler builds this file, as it may a user's.
#include <breakeven/scan.hpp>

#include <limits>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "tests/kernels/on_device.hpp"
#include "tests/kernels/scans.hpp"

namespace breakeven::test {
namespace {

// Scans the pieces one after another, each starting from the last one's carry.
template <class T>
void expect_pieces_join(const Lengths& pieces) {
  using Total = typename Scan<T>::Total;
  std::size_t n = 0;
  for (const std::size_t piece : pieces) n += piece;
  const std::vector<T> values = exactly_summable<T>(n, 6);
  const Guarded<T> in(values);
  const Guarded<T> out(n);
  const Guarded<Total> totals(pieces.size());
  std::vector<T> expected(n);
  std::vector<Total> expected_totals;

  Scan<T> scan(std::ranges::max(pieces));
  std::size_t first = 0;
  for (std::size_t i = 0; i < pieces.size(); first += pieces[i++]) {
    Total* after = totals.span().data() + i;
    scan(in.view().subspan(first, pieces[i]), out.span().subspan(first, pieces[i]), nullptr,
         {.before = i == 0 ? nullptr : after - 1, .after = after});
    expected_totals.push_back(cpu::scan_scalar<T>(std::span(values).first(first + pieces[i]),
                                                  std::span(expected).first(first + pieces[i])));
  }
  EXPECT_TRUE(out.holds(expected));
  EXPECT_TRUE(totals.holds(expected_totals));
}

template <class T, class Scanner>
void expect_in_place(Scanner& scan, std::size_t n, std::uint64_t seed) {
  const std::vector<T> values = exactly_summable<T>(n, seed);
  const Guarded<T> array(values);
  scan(array.view(), array.span(), nullptr);
  EXPECT_TRUE(array.holds(plain_scan(values)));
}

template <class T>
class TunedScan : public GpuTest {};
TYPED_TEST_SUITE(TunedScan, ScanTypes);

TYPED_TEST(TunedScan, SmallPiecesJoin) {
  expect_pieces_join<TypeParam>({335, 334, 334});
  expect_pieces_join<TypeParam>({0, 7, 0, 70'001, 1});
}

TYPED_TEST(TunedScan, LongPiecesJoin) {
  expect_pieces_join<TypeParam>({1 << 20, 3'000'017, 50'000, 1'000'003});
}

// One length for each shape of tile, so that compute-sanitizer sees every kernel.
TYPED_TEST(TunedScan, SmallestLengthOfEachShapeInPlace) {
  for (const std::size_t n : length_of_each_shape<TypeParam>()) {
    Scan<TypeParam> scan(n);
    expect_in_place<TypeParam>(scan, n, 7);
  }
}

TYPED_TEST(TunedScan, Inclusive) {
  using T = TypeParam;
  const Lengths lengths = around(tuned_edges<T>());
  Scan<T> scan(std::ranges::max(lengths));
  for (const std::size_t n : lengths) {
    const std::vector<T> values = exactly_summable<T>(n, n);
    std::vector<T> expected(n);
    std::partial_sum(values.begin(), values.end(), expected.begin());
    const Guarded<T> in(values, n % 3);
    const Guarded<T> out(n, n % 5);
    scan.inclusive(in.view(), out.span());
    EXPECT_TRUE(out.holds(expected));
  }
}

TYPED_TEST(TunedScan, ReplaysFromAGraphOnNewInput) {
  using T = TypeParam;
  constexpr std::size_t kLength = 500'009;
  const Guarded<T> array(kLength);
  const gpu::OwnedStream stream;
  Scan<T> scan(kLength);
  const auto replay = capture(stream, [&] { scan(array.view(), array.span(), stream); });
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    const std::vector<T> values = exactly_summable<T>(kLength, seed);
    gpu::copy(std::span(values), array.span(), stream);
    replay();
    EXPECT_TRUE(array.holds(plain_scan(values)));
    if (seed == 2) expect_in_place<T>(scan, kLength / 3, seed);
  }
}

template <class T>
class SignedScan : public GpuTest {};
using SignedTypes = testing::Types<int, long, long long>;
TYPED_TEST_SUITE(SignedScan, SignedTypes);

TYPED_TEST(SignedScan, SmallSumsGoBelowZeroAndWrap) {
  using T = TypeParam;
  constexpr T kMax = std::numeric_limits<T>::max();
  constexpr T kMin = std::numeric_limits<T>::min();
  const Guarded<T> in(std::vector<T>{3, -5, 2, kMax, 1});
  const Guarded<T> out(5);
  const Guarded<T> before(std::vector<T>{-10});
  const Guarded<T> after(1);
  Scan<T> scan(5);
  scan.inclusive(in.view(), out.span());
  EXPECT_TRUE(out.holds({3, -2, 0, kMax, kMin}));
  scan.exclusive(in.view(), out.span(), nullptr, {before.view().data(), after.span().data()});
  EXPECT_TRUE(out.holds({-10, -7, -12, -10, kMax - 10}));
  EXPECT_TRUE(after.holds({kMax - 9}));
}

template <class T>
void expect_same_bits_every_run(const std::vector<T>& values) {
  const Guarded<T> in(values);
  const Guarded<T> out(values.size());
  make_portable_scan<T>(values.size())(in.view(), out.span(), nullptr);
  const std::vector<T> first = download(out.span());
  Scan<T> scan(values.size());
  for (const std::size_t shift : {0, 0, 1, 2}) {
    const Guarded<T> again(values, shift);
    scan(again.view(), again.span());
    ASSERT_TRUE(again.holds(first));
  }
}

using TunedScanValues = GpuTest;

TEST_F(TunedScanValues, RealValuesGiveTheSameBitsEveryRunAndAtAnyAddress) {
  expect_same_bits_every_run(std::vector<double>(250'000, 0.1));
  expect_same_bits_every_run(random_values<double>(4'000'037, 8, -1, 2));
  expect_same_bits_every_run(random_values<float>(10'000'019, 9, -1, 2));
}

TEST_F(TunedScanValues, SeveralWindowsLongInPlace) {
  const std::size_t n = 2 * gpu::current_device().l2_bytes / sizeof(std::uint64_t) + 1;
  Scan<std::uint64_t> scan(n);
  expect_in_place<std::uint64_t>(scan, n, 11);
}

TEST_F(TunedScanValues, HugeSumOfPositiveFloatsStaysAccurate) {
  constexpr std::uint64_t kLength = 1'000'000'000;
  if (!device_has_room(kLength * sizeof(float))) GTEST_SKIP() << "too little device memory";
  const gpu::Buffer<float> array(kLength);
  fill(array.span(), 0.1F);
  Scan<float> scan(kLength);
  scan(array.span(), array.span());
  EXPECT_EQ(count_off_ramp(array.span(), {.step = 0.1F, .relative_tolerance = 1e-5}), 0);
}

TEST_F(TunedScanValues, RefusesOnePlaceForBothCarries) {
  const Guarded<float> array(4);
  const gpu::Buffer<double> total(1);
  Scan<float> scan(4);
  EXPECT_THROW(scan(array.view(), array.span(), nullptr, {total.data(), total.data()}),
               std::invalid_argument);
}

TEST_F(TunedScanValues, RefusesArraysThatPartlyOverlap) {
  const Guarded<float> array(std::vector<float>{1, 2, 3, 4});
  Scan<float> scan(4);
  EXPECT_THROW(scan(array.view().first(3), array.span().last(3)), std::invalid_argument);
  EXPECT_THROW(scan(array.view().last(3), array.span().first(3)), std::invalid_argument);
  scan(array.view().first(2), array.span().last(2));
  EXPECT_TRUE(array.holds({1, 2, 0, 1}));
}

TEST_F(TunedScanValues, RefusesAnImpossibleMaximumSize) {
  EXPECT_THROW(Scan<float>{UINT64_MAX}, Unavailable);
}

TEST_F(TunedScanValues, KeepsItsScratchMemoryWhenMoved) {
  Scan<float> first(20'011);
  Scan<float> second(1);
  second = std::move(first);
  expect_in_place<float>(second, 20'011, 10);
}

}  // namespace
}  // namespace breakeven::test
