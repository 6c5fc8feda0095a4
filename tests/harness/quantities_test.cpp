#include "bench/harness/model/quantities.hpp"

#include <gtest/gtest.h>

#include "bench/harness/model/errors.hpp"

namespace breakeven::harness {
namespace {

using Counts = std::vector<std::uint64_t>;

TEST(Counts, TakeEveryForm) {
  EXPECT_EQ(parse_counts("1000,1e6, 2^20,2.5e3,10^3", 1), (Counts{1000, 1'000'000, 1 << 20, 2500}));
  EXPECT_EQ(parse_counts("2^10..2^12,3..13", 1), (Counts{1024, 2048, 4096, 3, 6, 12}));
  EXPECT_EQ(parse_counts("0..4", 0), (Counts{0, 1, 2, 4}));
  EXPECT_EQ(parse_counts("1..2^62", 1).size(), 63U);
  EXPECT_EQ(parse_count("18446744073709551615", 0, UINT64_MAX), UINT64_MAX);
  EXPECT_EQ(parse_count("9007199254740993", 0), 9007199254740993U);
}

TEST(Counts, RefuseWhatIsNoCount) {
  for (const char* text : {"", "0", "-5", "abc", "2^70", "1.5", "1,,2", "8..4", "1..", "nan", "inf", "2^-1",
                           "1e400", "0x10", "2^99999999999", "1 000"}) {
    EXPECT_THROW(parse_counts(text, 1), UsageError) << text;
  }
}

TEST(Bytes, TakeBinaryAndDecimalUnits) {
  EXPECT_EQ(parse_bytes("512MiB"), 512 << 20);
  EXPECT_EQ(parse_bytes("1.5 gb"), 1.5e9);
  EXPECT_EQ(parse_bytes("2^20"), 1 << 20);
  for (const char* text : {"", "MiB", "0", "-1G", "3 parsecs"})
    EXPECT_THROW(parse_bytes(text), UsageError) << text;
}

TEST(Text, HasThreeFiguresAndAUnit) {
  EXPECT_EQ(duration_text(27.64), "27.6 ns");
  EXPECT_EQ(duration_text(999.7), "1.00 us");
  EXPECT_EQ(duration_text(3.8e12), "3,800 s");
  EXPECT_EQ(rounded(99.96), "100");
  EXPECT_EQ(bytes_text(3 << 29), "1.50 GiB");
}

}  // namespace
}  // namespace breakeven::harness
