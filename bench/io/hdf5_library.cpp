#include "bench/io/hdf5_library.hpp"

#include <fmt/format.h>

namespace breakeven::io::hdf5 {

std::unique_lock<std::recursive_mutex> lock_library() {
  static std::recursive_mutex mutex;
  std::unique_lock lock(mutex);
  H5dont_atexit();  // its clean-up at exit crashes on a file that a full disk kept from closing
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);  // a setting of each thread, in thread-safe builds
  return lock;
}

void throw_last_error(std::string_view name, std::string_view action) {
  std::string cause = "libhdf5 gives no reason";
  const auto keep_innermost = [](unsigned depth, const H5E_error2_t* error, void* kept) -> herr_t {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(kept) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, &cause);
  throw FileError(name, fmt::format("{}: {}", action, cause));
}

Handle::~Handle() {
  if (id_ < 0) return;
  const auto lock = lock_library();
  H5Idec_ref(id_);
}

Handle open_file(const std::string& path, unsigned access, std::string_view name) {
  return Handle(checked(H5Fopen(path.c_str(), access, H5P_DEFAULT), name, "cannot open as HDF5"));
}

}  // namespace breakeven::io::hdf5
