// Where an input's values come from. Give one of these to Benchmark::input().
#pragma once

#include <breakeven/call.hpp>

namespace breakeven {

// A run of one input's elements. Runs are filled in any order, and by several threads at once.
struct Chunk {
  const Case& whole;
  const Element& element;
  int input;            // which of the benchmark's inputs this is, from 0
  std::uint64_t first;  // the index of the first element, in C order
  std::span<std::byte> bytes;

  // Throws UsageError if T is not the input's type.
  template <class T>
  std::span<T> as() const {
    if (element != element_of<T>()) throw UsageError("its source makes another type than it holds");
    return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
  }
};

struct Source {
  std::function<void(const Chunk&)> generate;
  std::string file;
};

// These three fill every number of an element, so they serve structs and complex numbers too. Integers are
// rounded down: uniform(0, 256) gives every value of a byte.
Source uniform(double low, double high);
Source normal(double mean, double deviation);
Source constant(double value);

// A .npy, HDF5 or text file, named as for --input. Its shape sets the size of the problem.
inline Source from_file(std::string location) { return {.generate = nullptr, .file = std::move(location)}; }

// Element i is value_of(word i), where each input has a stream of random 32-bit words of its own.
template <class T, std::invocable<std::uint32_t> Function>
Source from_words(Function value_of) {
  const auto generate = [value_of](const Chunk& chunk) {
    const std::span<T> values = chunk.as<T>();
    const auto words = random_words(chunk.whole.seed, chunk.input, chunk.first, values.size());
    for (std::size_t i = 0; i < words.size(); ++i) values[i] = static_cast<T>(value_of(words[i]));
  };
  return {.generate = generate, .file = ""};
}

}  // namespace breakeven
