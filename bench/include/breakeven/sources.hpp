// A Source says where an input's values come from. Give one to Benchmark::input() or Benchmark::in_place().
//
//   auto x = benchmark.input<float>("x", {n}, breakeven::uniform(-1, 1));
#pragma once

#include <breakeven/call.hpp>

namespace breakeven {

// A Chunk is a range of one input's elements, for a Source to fill. Chunks are filled in any order, and by
// several threads at once, so a value should depend only on its index and the seed.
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

// Reads a .npy, HDF5 or text file, which is named as for --input. The file's shape sets the problem's size.
inline Source from_file(std::string location) { return {.generate = nullptr, .file = std::move(location)}; }

// Each input has its own sequence of random 32-bit words. This source makes element i as value_of(word i).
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
