#include "bench/io/hdf5_attributes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "bench/io/layout.hpp"

namespace breakeven::io::hdf5 {
namespace {

using Numbers = std::vector<long double>;

// Nothing if the attribute is absent, or holds something other than numbers.
Numbers numbers_in(hid_t dataset, const char* attribute_name) {
  const Handle attribute(H5Aopen(dataset, attribute_name, H5P_DEFAULT));
  if (attribute < 0) return {};
  Numbers numbers(std::max<hssize_t>(H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))), 0));
  return H5Aread(attribute, H5T_NATIVE_LDOUBLE, numbers.data()) < 0 ? Numbers{} : numbers;
}

// Without a _FillValue, netCDF marks gaps with a default, except in bytes. In plain HDF5 the fill value is
// ordinary data, often zero.
Numbers netcdf_default_fill(hid_t dataset, hid_t creation, ElementType type) {
  if (type.bytes == 1 || H5Aexists_by_name(dataset, "/", "_NCProperties", H5P_DEFAULT) <= 0) return {};
  H5D_fill_value_t origin = H5D_FILL_VALUE_UNDEFINED;
  H5Pfill_value_defined(creation, &origin);
  long double fill = 0;
  if (origin != H5D_FILL_VALUE_USER_DEFINED || H5Pget_fill_value(creation, H5T_NATIVE_LDOUBLE, &fill) < 0)
    return {};
  return {fill};
}

template <class T>
bool is_marked(T value, const Numbers& marks) {
  // A mark for floats is often given as a double, and then has to be rounded as the data were.
  using Common = std::conditional_t<std::is_floating_point_v<T>, T, long double>;
  return std::ranges::any_of(marks, [&](long double mark) { return value == static_cast<Common>(mark); });
}

}  // namespace

void require_unpacked(hid_t dataset, std::string_view name) {
  for (const auto& [attribute, neutral] : {std::pair{"scale_factor", 1.0L}, {"add_offset", 0.0L}}) {
    if (H5Aexists(dataset, attribute) <= 0 || numbers_in(dataset, attribute) == Numbers{neutral}) continue;
    throw FileError(name, fmt::format("is packed: its attribute {} changes every value; "
                                      "read it with xarray or netCDF4, and save it with numpy.save",
                                      attribute));
  }
}

MissingValues::MissingValues(hid_t dataset, hid_t creation, ElementType type) : type_(type) {
  if (!is_arithmetic(type)) return;
  marks_ = numbers_in(dataset, "_FillValue");
  if (marks_.empty()) marks_ = netcdf_default_fill(dataset, creation, type);
  std::ranges::copy(numbers_in(dataset, "missing_value"), std::back_inserter(marks_));
  std::erase_if(marks_, [](long double mark) { return std::isnan(mark); });  // cannot pass for a number
}

std::optional<std::size_t> MissingValues::find_in(std::span<const std::byte> elements) const {
  std::optional<std::size_t> found;
  if (marks_.empty()) return found;
  visit_type(type_, [&]<class T>(T value) {
    for (std::size_t i = 0; !found && i < elements.size() / sizeof(T); ++i) {
      std::memcpy(&value, &elements[i * sizeof(T)], sizeof(T));
      if (is_marked(value, marks_)) found = i;
    }
  });
  return found;
}

}  // namespace breakeven::io::hdf5
