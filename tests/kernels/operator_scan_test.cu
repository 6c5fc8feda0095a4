// breakeven::Scan with the user's own types and operators.
#include <breakeven/scan.cuh>

#include <cmath>
#include <cstring>
#include <random>
#include <stdexcept>

#include "tests/kernels/scans.hpp"

namespace breakeven::test {
namespace {

using gpu::tuned_scan::Copies;
using gpu::tuned_scan::Form;

// Both kinds of element multiply without rounding, and not commutatively. The random ones are invertible, so
// an element that is missed, repeated or out of order changes every later result.

// The map from x to scale * x + shift. Its default values give it a constructor, as a user's may have.
template <class U>
struct Affine {
  U scale = 1;
  U shift = 0;

  static Affine random(std::mt19937_64& bits) { return {static_cast<U>(bits() | 1), static_cast<U>(bits())}; }

  __host__ __device__ Affine then(const Affine& later) const {
    return {static_cast<U>(later.scale * scale), static_cast<U>(later.scale * shift + later.shift)};
  }
};

template <class U, int Side>
struct Matrix {
  U at[Side][Side];

  // It is odd on the diagonal and even below, so its determinant is odd.
  static Matrix random(std::mt19937_64& bits) {
    Matrix matrix;
    for (int i = 0; i < Side; ++i) {
      for (int j = 0; j < Side; ++j) matrix.at[i][j] = j > i ? bits() : 2 * bits() + (i == j);
    }
    return matrix;
  }

  __host__ __device__ Matrix then(const Matrix& later) const {
    Matrix product{};
    for (int i = 0; i < Side; ++i) {
      for (int j = 0; j < Side; ++j) {
        for (int k = 0; k < Side; ++k) product.at[i][j] += at[i][k] * later.at[k][j];
      }
    }
    return product;
  }
};

struct Compose {
  template <class T>
  __device__ T operator()(const T& earlier, const T& later) const {
    return earlier.then(later);
  }
};

template <class T>
using Runner = gpu::tuned_scan::Runner<T, Compose>;

template <class T>
std::vector<T> random_elements(std::size_t n, std::uint64_t seed) {
  std::mt19937_64 bits(seed);
  std::vector<T> elements(n);
  for (T& element : elements) element = T::random(bits);
  return elements;
}

// Not the identity, so that it shows if it is used twice or not at all.
template <class T>
T initial_value() {
  return random_elements<T>(1, 99).front();
}

template <class T>
std::vector<T> plain_loop(Form form, std::vector<T> elements) {
  T before = initial_value<T>();
  for (T& element : elements) {
    const T after = before.then(element);
    element = form == Form::kInclusive ? after : before;
    before = after;
  }
  return elements;
}

// A guarded array of structs, `shift` times their alignment past an aligned address.
template <class T>
class Elements {
 public:
  explicit Elements(std::size_t n, std::size_t shift = 0) : units_(n * kUnits, shift) {}
  explicit Elements(const std::vector<T>& values, std::size_t shift = 0) : units_(units_of(values), shift) {}

  std::span<T> span() const {
    return {reinterpret_cast<T*>(units_.span().data()), units_.span().size() / kUnits};
  }
  testing::AssertionResult holds(const std::vector<T>& expected) const {
    return units_.holds(units_of(expected));
  }

 private:
  using Unit = std::conditional_t<alignof(T) == 1, std::uint8_t, std::uint32_t>;
  static_assert(sizeof(Unit) == alignof(T));
  static constexpr std::size_t kUnits = sizeof(T) / sizeof(Unit);

  static std::vector<Unit> units_of(const std::vector<T>& values) {
    std::vector<Unit> units(values.size() * kUnits);
    std::ranges::copy(std::as_bytes(std::span(values)), std::as_writable_bytes(std::span(units)).begin());
    return units;
  }

  Guarded<Unit> units_;
};

// Each length is scanned in both forms, with and without bulk copies, between two random addresses.
template <class T>
void expect_plain_results(const Lengths& lengths) {
  Scan<T, Compose> scan(std::ranges::max(lengths), initial_value<T>());
  Runner<T> portable(std::ranges::max(lengths), initial_value<T>(), {}, Copies::kPortable);
  std::mt19937_64 bits(lengths.back());
  for (const std::size_t n : lengths) {
    const std::vector<T> values = random_elements<T>(n, bits());
    const Elements<T> in(values, bits() % 128);
    for (const Form form : {Form::kExclusive, Form::kInclusive}) {
      const std::vector<T> expected = plain_loop(form, values);
      const Elements<T> out(n, bits() % 128);
      form == Form::kExclusive ? scan.exclusive(in.span(), out.span())
                               : scan.inclusive(in.span(), out.span());
      EXPECT_TRUE(out.holds(expected)) << "n = " << n;

      const Elements<T> portable_out(n, bits() % 128);
      portable.run(form, in.span(), portable_out.span(), nullptr);
      EXPECT_TRUE(portable_out.holds(expected)) << "portable, n = " << n;
    }
  }
}

template <class T>
void expect_in_place(Runner<T>& runner, std::size_t n, std::uint64_t seed) {
  const std::vector<T> values = random_elements<T>(n, seed);
  const Elements<T> array(values, seed);
  runner.run(Form::kInclusive, array.span(), array.span(), nullptr);
  EXPECT_TRUE(array.holds(plain_loop(Form::kInclusive, values))) << "n = " << n;
}

template <class T>
class OperatorScan : public GpuTest {};
// Of 2, 8, 9, 16 and 64 bytes.
using ElementTypes = testing::Types<Affine<std::uint8_t>, Affine<std::uint32_t>, Matrix<std::uint8_t, 3>,
                                    Matrix<std::uint32_t, 2>, Matrix<std::uint32_t, 4>>;
TYPED_TEST_SUITE(OperatorScan, ElementTypes);

TYPED_TEST(OperatorScan, SmallLengths) { expect_plain_results<TypeParam>(small_lengths()); }

TYPED_TEST(OperatorScan, SmallestLengthOfEachShape) {
  expect_plain_results<TypeParam>(length_of_each_shape<TypeParam>());
}

TYPED_TEST(OperatorScan, EitherSideOfEveryEdge) {
  expect_plain_results<TypeParam>(around(tuned_edges<TypeParam>()));
}

TYPED_TEST(OperatorScan, RandomLengths) {
  std::mt19937_64 bits(sizeof(TypeParam));
  Lengths lengths;
  for (int width = 6; width <= 23; ++width) lengths.push_back(bits() % (1U << width) / sizeof(TypeParam));
  expect_plain_results<TypeParam>(lengths);
}

TYPED_TEST(OperatorScan, WindowedInPlace) {
  const std::size_t n = windowed_length<TypeParam>();
  Runner<TypeParam> runner(n, initial_value<TypeParam>(), {});
  expect_in_place(runner, n, 3);
}

TYPED_TEST(OperatorScan, SmallPiecesJoin) {
  using T = TypeParam;
  constexpr std::size_t kTile = gpu::tuned_scan::kTileShapes.front().tile<T>();
  const Lengths ends{0, 7, 7, 7 + kTile, 7 + 3 * kTile, 70'001, 70'002};
  const std::vector<T> values = random_elements<T>(ends.back(), 6);
  const std::vector<T> expected = plain_loop(Form::kInclusive, values);
  const Elements<T> array(values);
  const Elements<T> totals(ends.size());
  std::vector<T> expected_totals;

  Scan<T, Compose> scan(values.size(), initial_value<T>());
  for (std::size_t i = 0, first = 0; i < ends.size(); first = ends[i++]) {
    const std::span<T> piece = array.span().subspan(first, ends[i] - first);
    T* after = &totals.span()[i];
    scan.inclusive(piece, piece, nullptr, {.before = i == 0 ? nullptr : after - 1, .after = after});
    expected_totals.push_back(ends[i] == 0 ? initial_value<T>() : expected[ends[i] - 1]);
  }
  EXPECT_TRUE(array.holds(expected));
  EXPECT_TRUE(totals.holds(expected_totals));
}

// The last scan has the same epoch as the first, and only short ones ran in between.
TYPED_TEST(OperatorScan, IgnoresSlotsFromTheLastCycleOfEpochs) {
  const std::size_t longest = length_of_each_shape<TypeParam>().back();
  for (const std::uint32_t epoch : {1U, (1U << 31) + 1}) {
    Runner<TypeParam> runner(longest, initial_value<TypeParam>(), {});
    runner.set_epoch(epoch);
    expect_in_place(runner, longest, 1);
    runner.set_epoch(epoch - 3);
    for (std::uint64_t seed = 2; seed < 5; ++seed) expect_in_place(runner, 8'011, seed);
    expect_in_place(runner, longest, 5);
  }
}

struct Max {
  __device__ float operator()(float earlier, float later) const { return fmaxf(earlier, later); }
};

// Multiplies odd numbers, and reports any operand that is even.
struct WatchedProduct {
  unsigned* saw_even;

  __device__ unsigned operator()(unsigned earlier, unsigned later) const {
    if (earlier % 2 == 0 || later % 2 == 0) atomicOr(saw_even, 1);
    return earlier * later;
  }
};

using OperatorScanValues = GpuTest;

TEST_F(OperatorScanValues, SmallRunningMaximum) {
  const Guarded<float> in(std::vector<float>{-3, -5, 4, 1});
  const Guarded<float> out(4);
  Scan<float, Max> highest(4, -INFINITY);
  highest.inclusive(in.view(), out.span());
  EXPECT_TRUE(out.holds({-3, -3, 4, 4}));
  highest.exclusive(in.view(), out.span());
  EXPECT_TRUE(out.holds({-INFINITY, -3, -3, 4}));
  EXPECT_THROW(highest.inclusive(in.view(), out.span().first(3)), std::invalid_argument);
}

// An operator may look its operands up in a table, so it must never be shown what lies past the array.
TEST_F(OperatorScanValues, TheOperatorSeesOnlyRealValues) {
  const Guarded<unsigned> saw_even(std::vector<unsigned>{0});
  for (const std::size_t n : around(tuned_edges<unsigned>())) {
    const Guarded<unsigned> zeros(std::vector<unsigned>(n + 100'000, 0));
    Scan<unsigned>(zeros.view().size())(zeros.view(), zeros.span());  // leaves zeros in shared memory
    const Guarded<unsigned> array(std::vector<unsigned>(n, 3));
    Scan<unsigned, WatchedProduct> scan(n, 5, {saw_even.span().data()});
    scan.exclusive(array.view(), array.span());
    EXPECT_TRUE(saw_even.holds({0})) << "n = " << n;
  }
}

}  // namespace
}  // namespace breakeven::test
