// Sizes and times, to and from text. What cannot be read throws UsageError.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace breakeven::harness {

constexpr std::uint64_t kLargestCount = std::uint64_t{1} << 62;

// 1000, 1e6 or 2^20.
std::uint64_t parse_count(std::string_view text, std::uint64_t least, std::uint64_t most = kLargestCount);
// Counts and doubling ranges (2^10..2^28) between commas, in the order given and without repeats.
std::vector<std::uint64_t> parse_counts(std::string_view text, std::uint64_t least);
// -3, 0.25 or 1e-5.
double parse_real(std::string_view text);
// 512MiB, 2GB or 1048576.
double parse_bytes(std::string_view text);
// 0.1 or 0.1s.
double parse_seconds(std::string_view text);
std::vector<std::string> split_at_commas(std::string_view text);

// Three significant figures, but all the digits of a larger number.
std::string rounded(double value);
std::string with_commas(std::uint64_t count);
std::string duration_text(double ns);
std::string bytes_text(double bytes);

}  // namespace breakeven::harness
