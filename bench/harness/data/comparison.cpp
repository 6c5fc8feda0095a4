#include "bench/harness/data/comparison.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <mutex>

#include "bench/harness/model/numbers.hpp"
#include "bench/harness/model/quantities.hpp"
#include "bench/harness/platform/parallel.hpp"

namespace breakeven::harness {
namespace {

bool is_nan(std::complex<double> value) { return std::isnan(value.real()) || std::isnan(value.imag()); }

// Rounded up, so that the figure that is printed does pass.
std::string tolerance_text(double needed) {
  const double unit = std::pow(10, std::floor(std::log10(needed)) - 1);
  return fmt::format("{:.2g}", (std::floor(needed / unit) + 1) * unit);
}

std::string advice(Tolerance needed) {
  if (!std::isfinite(needed.absolute)) return "No tolerance would pass.";
  if (needed.absolute == 0) return "Any tolerance would pass.";
  const std::string relative =
      std::isfinite(needed.relative) ? ", or a relative one of " + tolerance_text(needed.relative) + "," : "";
  return fmt::format("An absolute tolerance of {}{} would pass.", tolerance_text(needed.absolute), relative);
}

}  // namespace

Comparison::Comparison(const ArraySpec& array, std::vector<std::uint64_t> shape)
    : array_(array), shape_(std::move(shape)) {}

void Comparison::add(std::uint64_t first, ConstBytes got, ConstBytes expected, int threads) {
  const std::size_t size = array_.element.bytes;
  compared_ += got.size() / size;
  std::mutex guard;
  in_parallel_pieces(got.size() / size, threads, [&](Range piece) {
    const std::size_t start = piece.first * size;
    if (!array_.accept && std::memcmp(&got[start], &expected[start], piece.count * size) == 0) return;
    Differences more;
    for (std::uint64_t i = piece.first; i < piece.end(); ++i)
      examine(first + i, &got[i * size], &expected[i * size], more);
    const std::lock_guard lock(guard);
    found_.count += more.count;
    if (more.first.index < found_.first.index) found_.first = more.first;
    if (std::pair(-more.worst_excess, more.worst.index) <
        std::pair(-found_.worst_excess, found_.worst.index)) {
      found_.worst = more.worst;
      found_.worst_excess = more.worst_excess;
    }
    found_.needed = {std::max(found_.needed.relative, more.needed.relative),
                     std::max(found_.needed.absolute, more.needed.absolute)};
  });
}

void Comparison::examine(std::uint64_t index, const std::byte* got, const std::byte* expected,
                         Differences& found) const {
  const Element& element = array_.element;
  if (array_.accept ? array_.accept(got, expected) : std::memcmp(got, expected, element.bytes) == 0) return;
  double excess = array_.accept || element.fields.empty() ? 0 : -1;
  for (const auto& [type, offset] : element.fields) {
    if (std::memcmp(got + offset, expected + offset, type.bytes) == 0) continue;
    const std::complex<double> value = load_number(type, got + offset);
    const std::complex<double> wanted = load_number(type, expected + offset);
    if (is_nan(value) && is_nan(wanted)) continue;
    // A tolerance is for a struct's floats, and not for the indices or labels beside them.
    const bool may_differ = is_floating(type) || element.fields.size() == 1;
    const auto [relative, absolute] = array_.tolerance;
    const double size = type.kind == 'c' ? std::abs(wanted) : std::abs(wanted.real());
    double error = type.kind == 'c' ? std::abs(value - wanted) : std::abs(value.real() - wanted.real());
    if (!may_differ || !std::isfinite(error)) error = INFINITY;
    const double allowed = std::isfinite(error) ? absolute + relative * size : 0;
    if (relative + absolute > 0 && error <= allowed) continue;
    excess = std::max(excess, error - allowed);
    found.needed.absolute = std::max(found.needed.absolute, error - allowed + absolute);
    if (error > 0) found.needed.relative = std::max(found.needed.relative, (error - absolute) / size);
  }
  if (excess < 0) return;
  const auto place = [&] {
    return Place{index, {got, got + element.bytes}, {expected, expected + element.bytes}};
  };
  if (found.count++ == 0) found.first = place();
  if (excess <= found.worst_excess) return;
  found.worst = place();
  found.worst_excess = excess;
}

std::string Comparison::index_text(std::uint64_t index) const {
  if (shape_.size() < 2) return std::to_string(index);
  std::vector<std::uint64_t> indices(shape_.size());
  for (std::size_t axis = shape_.size(); axis-- > 0; index /= shape_[axis])
    indices[axis] = index % shape_[axis];
  return fmt::format("[{}]", fmt::join(indices, ", "));
}

std::string Comparison::element_text(const std::byte* element) const {
  std::vector<std::string> numbers;
  numbers.reserve(array_.element.fields.size());
  for (const auto& [type, offset] : array_.element.fields)
    numbers.push_back(number_text(type, element + offset));
  if (numbers.empty())
    return fmt::format("0x{:02x}", fmt::join(std::span(reinterpret_cast<const unsigned char*>(element),
                                                       std::min<std::size_t>(array_.element.bytes, 16)),
                                             ""));
  return numbers.size() == 1 ? numbers.front() : fmt::format("{{{}}}", fmt::join(numbers, ", "));
}

std::string Comparison::fault_at(std::uint64_t index, const std::byte* got,
                                 const std::string& expected) const {
  return fmt::format("wrong result at index {}: got {}, expected {}", index_text(index), element_text(got),
                     expected);
}

std::string Comparison::fault() const {
  if (found_.count == 0) return "";
  const auto& [count, first, worst, excess, needed] = found_;
  std::string text =
      fmt::format("{}. In '{}', {} of {} elements {}",
                  fault_at(first.index, first.got.data(), element_text(first.expected.data())), array_.name,
                  with_commas(count), with_commas(compared_), count == 1 ? "differs" : "differ");
  if (worst.index != first.index) {
    text += fmt::format("; the worst is at index {}: got {}, expected {}", index_text(worst.index),
                        element_text(worst.got.data()), element_text(worst.expected.data()));
  }
  const auto is_poison = [&](std::byte poison) { return first.got == std::vector(first.got.size(), poison); };
  if (is_plain_output(array_) && first.got.size() > 1 && std::ranges::any_of(kPoisons, is_poison))
    return text +
           ". The first still holds what was there before the call, so it was not written, or only added to.";
  return array_.accept || array_.element.fields.empty() ? text + "." : text + ". " + advice(needed);
}

}  // namespace breakeven::harness
