#include "bench/io/hdf5_storage.hpp"

#include <fmt/format.h>

#include <array>
#include <climits>

namespace breakeven::io::hdf5 {
namespace {

using Name = std::array<char, PATH_MAX>;

// Even one whose sources are in its own file can have gaps, or sources that are gone.
void require_not_virtual(hid_t creation, std::string_view name) {
  if (H5Pget_layout(creation) != H5D_VIRTUAL) return;
  Name file{};
  Name source{};
  if (H5Pget_virtual_filename(creation, 0, file.data(), file.size() - 1) < 0) {
    throw FileError(name, "is a virtual dataset with no source");
  }
  H5Pget_virtual_dsetname(creation, 0, source.data(), source.size() - 1);
  const bool same_file = std::string_view(file.data()) == ".";
  throw FileError(
      name,
      fmt::format("is a virtual dataset, with values from {} in {}; name the source, or save a plain copy",
                  source.data(), same_file ? "the same file" : file.data()));
}

void require_no_external_storage(hid_t creation, std::string_view name) {
  if (H5Pget_external_count(creation) <= 0) return;
  Name file{};
  H5Pget_external(creation, 0, file.size() - 1, file.data(), nullptr, nullptr);
  throw FileError(name, fmt::format("keeps its values in another file, {}; save a plain copy", file.data()));
}

void require_every_chunk(hid_t dataset, hid_t creation, std::string_view name) {
  if (H5Pget_layout(creation) != H5D_CHUNKED) return;
  const Handle space(checked(H5Dget_space(dataset), name, kCannotRead));
  Extents shape{};
  Extents chunk{};
  checked(H5Sget_simple_extent_dims(space, shape.data(), nullptr), name, kCannotRead);
  const int rank = checked(H5Pget_chunk(creation, H5S_MAX_RANK, chunk.data()), name, kCannotRead);
  hsize_t needed = 1;
  for (int axis = 0; axis < rank; ++axis) needed *= (shape[axis] + chunk[axis] - 1) / chunk[axis];

  hsize_t written = 0;
  checked(H5Dget_num_chunks(dataset, space, &written), name, kCannotRead);
  if (written >= needed) return;
  throw FileError(name, fmt::format("has missing values: {} of its {} chunks were never written",
                                    needed - written, needed));
}

}  // namespace

void require_no_external_link(hid_t file, const std::string& path, std::string_view name) {
  const auto note_and_stop = [](const char*, const char*, const char* other_file, const char* object,
                                unsigned*, hid_t, void* noted) -> herr_t {
    *static_cast<std::string*>(noted) = fmt::format("{}:{}", other_file, object);
    return -1;
  };
  std::string target;
  const Handle access(H5Pcreate(H5P_LINK_ACCESS));
  checked(H5Pset_elink_cb(access, note_and_stop, &target), name, kCannotRead);
  const Handle object(H5Oopen(file, path.c_str(), access));
  if (target.empty()) return;
  throw FileError(name,
                  fmt::format("{} leads by an external link to {}; name that file instead", path, target));
}

void require_own_values(hid_t dataset, hid_t creation, std::string_view name) {
  require_not_virtual(creation, name);
  require_no_external_storage(creation, name);
  if (H5Dget_storage_size(dataset) == 0)
    throw FileError(name, "has a shape, but its values were never written");
  require_every_chunk(dataset, creation, name);
}

}  // namespace breakeven::io::hdf5
