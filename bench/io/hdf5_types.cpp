#include "bench/io/hdf5_types.hpp"

#include <fmt/format.h>

#include <cstdint>

#include "bench/io/layout.hpp"

namespace breakeven::io::hdf5 {
namespace {

hid_t predefined_type(ElementType type) {
  const bool is_signed = type.kind == 'i';
  if (type.kind == 'f') return type.bytes == 4 ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
  if (type.bytes == 1) return is_signed ? H5T_NATIVE_INT8 : H5T_NATIVE_UINT8;
  if (type.bytes == 2) return is_signed ? H5T_NATIVE_INT16 : H5T_NATIVE_UINT16;
  if (type.bytes == 4) return is_signed ? H5T_NATIVE_INT32 : H5T_NATIVE_UINT32;
  return is_signed ? H5T_NATIVE_INT64 : H5T_NATIVE_UINT64;
}

Handle half_type() {
  Handle half(H5Tcopy(H5T_NATIVE_FLOAT));
  H5Tset_fields(half, /*spos=*/15, /*epos=*/10, /*esize=*/5, /*mpos=*/0, /*msize=*/10);
  H5Tset_size(half, 2);
  H5Tset_ebias(half, 15);
  return half;
}

Handle bool_type() {
  constexpr std::int8_t kFalse = 0;
  constexpr std::int8_t kTrue = 1;
  Handle boolean(H5Tenum_create(H5T_NATIVE_INT8));
  H5Tenum_insert(boolean, "FALSE", &kFalse);
  H5Tenum_insert(boolean, "TRUE", &kTrue);
  return boolean;
}

Handle complex_type(std::size_t bytes) {
  const hid_t part = predefined_type({'f', bytes / 2});
  Handle complex(H5Tcreate(H5T_COMPOUND, bytes));
  H5Tinsert(complex, "r", 0, part);
  H5Tinsert(complex, "i", bytes / 2, part);
  return complex;
}

// Whether `stored` is `type` in either byte order. The library would convert a near miss, such as a
// bfloat16 or a record with other names, and lose values without an error.
bool is_exactly(hid_t stored, ElementType type) {
  if (!is_supported(type)) return false;
  const Handle native(H5Tcopy(stored));
  if (type.bytes > 1) H5Tset_order(native, H5Tget_order(H5T_NATIVE_INT));
  return H5Tequal(native, memory_type(type)) > 0;
}

}  // namespace

Handle memory_type(ElementType type) {
  if (type.kind == 'b') return bool_type();
  if (type.kind == 'c') return complex_type(type.bytes);
  if (type == ElementType{'f', 2}) return half_type();
  return Handle(H5Tcopy(predefined_type(type)));
}

ElementType element_type(hid_t dataset, std::string_view name) {
  const Handle stored(checked(H5Dget_type(dataset), name, kCannotRead));
  const std::size_t bytes = H5Tget_size(stored);
  const auto refusal = [&](std::string_view what) {
    return FileError(name, fmt::format("holds {}; save {}", what, kSupportedTypes));
  };
  switch (H5Tget_class(stored)) {
    case H5T_INTEGER: {
      const ElementType type{H5Tget_sign(stored) == H5T_SGN_NONE ? 'u' : 'i', bytes};
      if (is_supported(type)) return type;
      throw refusal(name_of(type));
    }
    case H5T_FLOAT:
      if (bytes == 4 || bytes == 8 || is_exactly(stored, {'f', bytes})) return {'f', bytes};
      throw refusal(fmt::format("an unusual float of {} bits", 8 * bytes));
    case H5T_ENUM:
      if (is_exactly(stored, {'b', bytes})) return {'b', bytes};
      throw refusal("an enumeration");
    case H5T_COMPOUND:
      if (is_exactly(stored, {'c', bytes})) return {'c', bytes};
      throw refusal("records other than h5py's complex numbers");
    case H5T_STRING:
      throw refusal("strings");
    default:
      throw refusal("no plain numbers");
  }
}

}  // namespace breakeven::io::hdf5
