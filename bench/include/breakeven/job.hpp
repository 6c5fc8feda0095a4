// This is part of release 1.0's interface: see harness.hpp. It has the arguments of a workload's functions.
// Write those functions to take a Job<T> or an Input<T>. The harness passes an AnyJob or an AnyInput, which
// converts to the typed form.
#pragma once

#include <breakeven/basics.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <type_traits>
#include <vector>

namespace breakeven {

template <class T>
  requires std::is_arithmetic_v<T> && (sizeof(T) <= 8)
constexpr Type type_of{std::is_floating_point_v<T> ? 'f' : (std::is_signed_v<T> ? 'i' : 'u'), sizeof(T)};

struct AnyArray {
  std::span<std::byte> bytes;
  Type type;

  template <class T>
  std::span<T> as() const {
    if (type != type_of<std::remove_const_t<T>> && !bytes.empty()) {
      throw std::logic_error("a function of this workload takes another type than the workload declares");
    }
    return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
  }
};

constexpr int kMaxInputs = 4;

struct JobSettings {
  std::uint64_t n = 0;
  std::uint64_t first = 0;  // where a piece starts in the whole problem
  std::uint64_t steps = 0;
  std::uint64_t seed = 0;
  Stream stream = nullptr;  // GPU code queues all its work here
  int threads = 1;          // CPU code may use this many
  // These two are for Split::carried, and point into the same memory as the arrays. They are null when the
  // call is on the whole problem.
  const void* carry_in = nullptr;
  void* carry_out = nullptr;
};

struct AnyJob : JobSettings {
  std::array<AnyArray, kMaxInputs> in;
  AnyArray out;
  AnyArray scratch;
};

// A Job holds all that one call needs. The arrays are on the device for a gpu_ variant, and on the host for a
// cpu_ variant.
template <class In, class Out = In>
struct Job : JobSettings {
  Job(const AnyJob& job) : JobSettings(job), out(job.out.as<Out>()), scratch(job.scratch.as<In>()) {
    for (int i = 0; i < kMaxInputs; ++i) in[i] = job.in[i].as<const In>();
  }

  std::array<std::span<const In>, kMaxInputs> in;
  std::span<Out> out;
  std::span<In> scratch;
};

struct InputSettings {
  int which = 0;            // which of the workload's inputs
  std::uint64_t first = 0;  // where the values start in it
  std::uint64_t n = 0;      // the size of the whole problem
  std::uint64_t seed = 0;
};

struct AnyInput : InputSettings {
  AnyArray values;
};

// An Input is a part of one input array, for you to fill in. Parts come in any order, and from several
// threads.
template <class T>
struct Input : InputSettings {
  Input(const AnyInput& input) : InputSettings(input), values(input.values.as<T>()) {}

  std::span<T> values;
};

// Fills the part with random values. Element i of input s is value_of(word i of the random stream s).
template <class T, class ValueOfWord>
void fill_random(const Input<T>& input, ValueOfWord value_of) {
  const auto words = random_words(input.seed, input.which, input.first, input.values.size());
  for (std::size_t i = 0; i < words.size(); ++i) input.values[i] = static_cast<T>(value_of(words[i]));
}

}  // namespace breakeven
