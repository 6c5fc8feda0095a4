#include <complex>
#include <random>

#include "bench/harness/model/numbers.hpp"
#include "tests/harness/support.hpp"

namespace breakeven::test {
namespace {

using harness::Range;

TEST(Slices, CoverTheProblemInOrderAndNoneIsNarrowerThanTheReach) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    Halving halving;
    const std::uint64_t reach = 1 + random() % 4;
    halving.toy.split_with_halo(reach, halving.in, halving.out);
    const harness::Problem problem = problem_of(halving.toy, 1 + random() % 40);
    const int parts = 1 + static_cast<int>(random() % 8);
    std::uint64_t covered = 0;
    for (int part = 0; part < parts; ++part) {
      const Range slice = problem.slice(part, parts);
      ASSERT_EQ(slice.first, covered);
      ASSERT_TRUE(slice.count >= reach || slice.end() == problem.n);
      covered = slice.end();
    }
    ASSERT_EQ(covered, problem.n);
  }
}

TEST(Slices, AreNearlyEqual) {
  const harness::Problem problem = problem_of(Halving().toy, 1003);
  EXPECT_EQ(problem.slice(0, 3).count, 335U);
  EXPECT_EQ(problem.slice(1, 3).count, 334U);
  EXPECT_EQ(problem.slice(2, 3).count, 334U);
}

struct Padded {
  char tag;
  double weight;
  std::array<short, 2> pair;
  std::complex<float> phase;
};

struct Opaque {
  explicit Opaque(int start) : value(start) {}
  int value;
};

TEST(Elements, TheNumbersOfAStructAreFoundWithTheirPlaces) {
  const std::vector<Field> expected = {{{std::is_signed_v<char> ? 'i' : 'u', 1}, 0},
                                       {{'f', 8}, 8},
                                       {{'i', 2}, 16},
                                       {{'i', 2}, 18},
                                       {{'c', 8}, 20}};
  EXPECT_EQ(element_of<Padded>().fields, expected);
  EXPECT_EQ(element_of<bool>(), Element::number({'b', 1}));
  EXPECT_EQ(element_of<Opaque>(), (Element{4, {}}));
}

TEST(Numbers, EveryHalfAndBfloat16SurvivesALoadAndAStore) {
  for (const Type type : {Type{'f', 2}, Type{'B', 2}}) {
    for (unsigned bits = 0; bits < 0x10000; ++bits) {
      const auto before = static_cast<std::uint16_t>(bits);
      const double value = harness::load_number(type, reinterpret_cast<const std::byte*>(&before)).real();
      std::uint16_t after = 0;
      harness::store_number(type, value, reinterpret_cast<std::byte*>(&after));
      ASSERT_TRUE(std::isnan(value) || after == before) << bits;
    }
  }
  const std::uint16_t largest_half = 0x7BFF;
  EXPECT_EQ(harness::load_number({'f', 2}, reinterpret_cast<const std::byte*>(&largest_half)), 65504.0);
  const std::uint16_t one_and_a_half = 0x3FC0;
  EXPECT_EQ(harness::load_number({'B', 2}, reinterpret_cast<const std::byte*>(&one_and_a_half)), 1.5);
}

}  // namespace
}  // namespace breakeven::test
