// An array's element type is described at run time, so that one compiled harness serves every type.
//
// An element is a number (an integer, a float, __half, __nv_bfloat16, bool or a complex number) or a struct.
// The numbers inside a plain struct, such as float4, are found automatically. A struct whose numbers cannot
// be found, because it has a constructor or more than 64 of them, is treated as bytes and checked exactly.
#pragma once

#include <breakeven/basics.hpp>

#include <algorithm>
#include <cstring>
#include <type_traits>
#include <utility>

struct __half;         // NOLINT(bugprone-reserved-identifier,readability-identifier-naming): CUDA's own
struct __nv_bfloat16;  // NOLINT(bugprone-reserved-identifier,readability-identifier-naming)

namespace breakeven {

// A Field is one of the numbers in an element. Its offset is in bytes.
struct Field {
  Type type;
  std::size_t offset = 0;

  bool operator==(const Field&) const = default;
};

struct Element {
  std::size_t bytes = 0;
  std::vector<Field> fields;

  static Element number(Type type) { return {type.bytes, {{type, 0}}}; }
  bool operator==(const Element&) const = default;
};

namespace detail {

template <class T>
constexpr char kind_of() {
  if constexpr (std::is_same_v<T, bool>) return 'b';
  if constexpr (std::is_same_v<T, __nv_bfloat16>) return 'B';
  if constexpr (std::is_same_v<T, __half> || std::is_same_v<T, float> || std::is_same_v<T, double>)
    return 'f';
  if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) return std::is_signed_v<T> ? 'i' : 'u';
  if constexpr (requires(T z) { z.imag(); }) return kind_of<typename T::value_type>() == 'f' ? 'c' : '\0';
  return '\0';
}

template <class T>
concept Number = kind_of<T>() != '\0' && sizeof(T) <= (kind_of<T>() == 'c' ? 16 : 8);

// C++ cannot list a struct's members, but it can initialise them. A probe turns into whichever number it
// initialises and notes the type. The number's bytes are a mark, by which its place is found afterwards.
struct Probe {
  std::vector<Field>* fields;

  static unsigned char mark(Type type, std::size_t index) { return type.kind == 'b' ? 1 : 0x11 + index; }

  template <Number T>
  operator T() const {
    const Type type{kind_of<T>(), sizeof(T)};
    T value;
    std::memset(static_cast<void*>(&value), mark(type, fields->size()), sizeof value);
    fields->push_back({type});
    return value;
  }
};

struct Anything {
  template <class T>
  operator T() const;
};

template <class T, class... Probes>
std::vector<Field> fields_of(std::vector<Field>& found, Probes... probes) {
  if constexpr (sizeof...(Probes) < 64 && requires { T{probes..., Probe{}}; }) {
    return fields_of<T>(found, probes..., Probe{&found});
  } else if constexpr (requires { T{probes..., Anything{}}; }) {
    return {};  // a member that is no number
  } else {
    const T marked{probes...};
    const auto* bytes = reinterpret_cast<const unsigned char*>(&marked);
    const unsigned char* next = bytes;
    for (std::size_t i = 0; i < found.size(); ++i) {
      const Type type = found[i].type;
      next = std::search_n(next, bytes + sizeof(T), type.bytes, Probe::mark(type, i));
      if (next == bytes + sizeof(T)) return {};  // a bit-field
      found[i].offset = next - bytes;
      next += type.bytes;
    }
    return found;
  }
}

}  // namespace detail

// Returns the description of the type T.
template <class T>
Element element_of() {
  static_assert(std::is_standard_layout_v<T> && std::is_trivially_destructible_v<T> && !std::is_pointer_v<T>,
                "an array's elements must be numbers or plain structs, which can be copied byte by byte");
  if constexpr (detail::Number<T>) {
    return Element::number({detail::kind_of<T>(), sizeof(T)});
  } else if constexpr (std::is_aggregate_v<T> && std::is_class_v<T>) {
    std::vector<Field> found;
    return {sizeof(T), detail::fields_of<T>(found)};
  } else {
    return {sizeof(T), {}};
  }
}

}  // namespace breakeven
