#include <breakeven/sources.hpp>

#include <cmath>
#include <numbers>

#include "bench/harness/model/numbers.hpp"
#include "cpu_ref/random.hpp"

namespace breakeven {
namespace {

// Each real number of each element is value_of(word), with a word of its own.
Source each_number(const std::function<double(std::uint32_t)>& value_of) {
  const auto generate = [value_of](const Chunk& chunk) {
    std::vector<Field> reals;
    for (const Field& field : chunk.element.fields) {
      const Type real = harness::real_type(field.type);
      for (std::size_t part = 0; part < field.type.bytes; part += real.bytes)
        reals.push_back({real, field.offset + part});
    }
    if (reals.empty()) throw UsageError("the numbers in its elements cannot be found, so it needs fill()");
    const std::size_t count = chunk.bytes.size() / chunk.element.bytes;
    const auto words =
        random_words(chunk.whole.seed, chunk.input, chunk.first * reals.size(), count * reals.size());
    std::ranges::fill(chunk.bytes, std::byte{0});  // a struct's padding
    auto word = words.begin();
    for (std::size_t at = 0; at < chunk.bytes.size(); at += chunk.element.bytes) {
      for (const Field& real : reals)
        harness::store_number(real.type, value_of(*word++), &chunk.bytes[at + real.offset]);
    }
  };
  return {generate};
}

}  // namespace

std::vector<std::uint32_t> random_words(std::uint64_t seed, int stream, std::uint64_t first,
                                        std::size_t count) {
  std::vector<std::uint32_t> words(count);
  cpu::random_words(seed, stream, first, words);
  return words;
}

Source uniform(double low, double high) {
  return each_number([=](std::uint32_t word) { return low + (high - low) * (word * 0x1p-32); });
}

// Box and Muller's method. The word's upper 20 bits give the radius, and the others the angle.
Source normal(double mean, double deviation) {
  return each_number([=](std::uint32_t word) {
    const double radius = std::sqrt(-2 * std::log(((word >> 12) + 0.5) * 0x1p-20));
    return mean + deviation * radius * std::cos(std::numbers::pi * ((word & 0xFFF) + 0.5) * 0x1p-12);
  });
}

Source constant(double value) {
  return each_number([=](std::uint32_t) { return value; });
}

}  // namespace breakeven
