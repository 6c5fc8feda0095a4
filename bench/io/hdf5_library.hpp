// libhdf5 made safe to use: one caller at a time, handles that close, errors that throw.
#pragma once

#include <hdf5.h>

#include <array>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include "bench/io/array_file.hpp"

namespace breakeven::io::hdf5 {

using Extents = std::array<hsize_t, H5S_MAX_RANK>;

inline constexpr std::string_view kCannotRead = "cannot read";

// Held around every call: most builds of the library are not thread-safe. Also stops it printing errors.
[[nodiscard]] std::unique_lock<std::recursive_mutex> lock_library();

// Throws a FileError that ends with the library's words for its last failure.
[[noreturn]] void throw_last_error(std::string_view name, std::string_view action);

// Returns a call's `result`, unless it is negative, which is how the library fails.
template <class Result>
Result checked(Result result, std::string_view name, std::string_view action) {
  if (result < 0) throw_last_error(name, action);
  return result;
}

// Owns an identifier of any kind, or the negative result of a call that failed to make one.
class Handle {
 public:
  explicit Handle(hid_t id) : id_(id) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  ~Handle();

  operator hid_t() const { return id_; }
  hid_t release() { return std::exchange(id_, H5I_INVALID_HID); }

 private:
  hid_t id_;
};

// `access` is H5F_ACC_RDONLY or H5F_ACC_RDWR.
Handle open_file(const std::string& path, unsigned access, std::string_view name);

}  // namespace breakeven::io::hdf5
