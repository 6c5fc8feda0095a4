#include "bench/harness/model/quantities.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <optional>

#include "bench/harness/model/errors.hpp"

namespace breakeven::harness {
namespace {

template <class T>
std::optional<T> number(std::string_view text) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::string_view trimmed(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  return text;
}

std::optional<long double> value_of(std::string_view text) {
  if (const auto caret = text.find('^'); caret != std::string_view::npos) {
    const auto base = number<std::uint64_t>(text.substr(0, caret));
    const auto exponent = number<int>(text.substr(caret + 1));
    if (!base || !exponent) return std::nullopt;
    return std::pow(static_cast<long double>(*base), *exponent);
  }
  if (const auto exact = number<std::uint64_t>(text)) return *exact;
  return number<double>(text);
}

}  // namespace

std::uint64_t parse_count(std::string_view text, std::uint64_t least, std::uint64_t most) {
  const auto value = value_of(trimmed(text));
  if (!value || *value != std::floor(*value)) {
    throw UsageError(fmt::format("'{}' is not a whole number such as 1000, 1e6 or 2^20", text));
  }
  if (*value < least) throw UsageError(fmt::format("{} is too small: the least is {}", text, least));
  if (*value > most) {
    throw UsageError(fmt::format("{} is too large: the most is {}", text,
                                 most == kLargestCount ? "2^62" : std::to_string(most)));
  }
  return static_cast<std::uint64_t>(*value);
}

std::vector<std::uint64_t> parse_counts(std::string_view text, std::uint64_t least) {
  std::vector<std::uint64_t> counts;
  for (const std::string& item : split_at_commas(text)) {
    const auto dots = item.find("..");
    const bool range = dots != std::string::npos;
    const std::uint64_t low = parse_count(item.substr(0, dots), least);
    const std::uint64_t high = range ? parse_count(item.substr(dots + 2), least) : low;
    if (high < low) throw UsageError(fmt::format("the range {} runs backwards", item));
    for (std::uint64_t count = low; count <= high; count = std::max<std::uint64_t>(2 * count, 1)) {
      if (std::ranges::find(counts, count) == counts.end()) counts.push_back(count);
    }
  }
  return counts;
}

double parse_real(std::string_view text) {
  const auto value = value_of(trimmed(text));
  if (!value || !std::isfinite(*value)) throw UsageError(fmt::format("'{}' is not a number", text));
  return static_cast<double>(*value);
}

double parse_bytes(std::string_view text) {
  static const std::map<std::string, double> units = {
      {"", 1},         {"b", 1},        {"kb", 1e3},   {"mb", 1e6},    {"gb", 1e9},
      {"tb", 1e12},    {"k", 0x1p10},   {"m", 0x1p20}, {"g", 0x1p30},  {"kib", 0x1p10},
      {"mib", 0x1p20}, {"gib", 0x1p30}, {"t", 0x1p40}, {"tib", 0x1p40}};
  const std::size_t digits = text.find_last_of("0123456789") + 1;
  std::string unit(trimmed(text.substr(digits)));
  for (char& letter : unit) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  const auto count = value_of(text.substr(0, digits));
  if (!count || !(*count > 0) || !std::isfinite(*count) || !units.contains(unit)) {
    throw UsageError(fmt::format("'{}' is not an amount of memory such as 512MiB or 2GB", text));
  }
  return static_cast<double>(*count) * units.at(unit);
}

double parse_seconds(std::string_view text) {
  const auto seconds = number<double>(text.substr(0, text.size() - (text.ends_with('s') ? 1 : 0)));
  if (!seconds || !std::isfinite(*seconds) || *seconds < 0) {
    throw UsageError(fmt::format("'{}' is not a number of seconds such as 0.1 or 0.1s", text));
  }
  return *seconds;
}

std::vector<std::string> split_at_commas(std::string_view text) {
  std::vector<std::string> items;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    items.emplace_back(trimmed(text.substr(start, end - start)));
    start = end + 1;
  }
  return items;
}

std::string rounded(double value) {
  if (value >= 1e15) return fmt::format("{:.2e}", value);
  if (value >= 99.95) return with_commas(std::llround(value));
  return fmt::format("{:#.3g}", value);
}

std::string with_commas(std::uint64_t count) { return fmt::to_string(fmt::group_digits(count)); }

std::string duration_text(double ns) {
  for (const char* unit : {"ns", "us", "ms"}) {
    if (ns < 999.5) return rounded(ns) + " " + unit;
    ns /= 1000;
  }
  return rounded(ns) + " s";
}

std::string bytes_text(double bytes) {
  for (const char* unit : {"B", "KiB", "MiB", "GiB"}) {
    if (bytes < 1024) return rounded(bytes) + " " + unit;
    bytes /= 1024;
  }
  return rounded(bytes) + " TiB";
}

}  // namespace breakeven::harness
