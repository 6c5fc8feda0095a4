// libhdf5 only lays out the draft: it sets aside one contiguous run of bytes for the dataset and closes
// the file. The values then go into that run as they do into a .npy file, with no lock between threads.
#include <fcntl.h>
#include <fmt/format.h>

#include <vector>

#include "bench/io/formats.hpp"
#include "bench/io/hdf5_library.hpp"
#include "bench/io/hdf5_types.hpp"
#include "bench/io/pending_file.hpp"
#include "bench/io/raw_writer.hpp"

namespace breakeven::io {
namespace {

namespace fs = std::filesystem;
using hdf5::checked;
using hdf5::Handle;

constexpr std::string_view kCannotWrite = "cannot write";

// The draft starts as a copy of the file that it will replace, which keeps that file's other datasets.
Handle open_draft(const fs::path& original, const fs::path& draft) {
  const std::string& name = original.native();
  std::error_code error;
  if (fs::file_size(original, error) == 0 || error == std::errc::no_such_file_or_directory) {
    return Handle(
        checked(H5Fcreate(draft.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT), name, kCannotWrite));
  }
  const File source(original, O_RDONLY, name);
  File(draft, O_WRONLY, name).copy_at(0, source, 0, source.size());
  return hdf5::open_file(draft, H5F_ACC_RDWR, name);
}

void remove_old_dataset(hid_t file, const std::string& path, hid_t access, std::string_view name) {
  const Handle old(H5Oopen(file, path.c_str(), access));
  if (old < 0) return;
  if (H5Iget_type(old) != H5I_DATASET) throw FileError(name, "is a group; name a dataset");
  checked(H5Ldelete(file, path.c_str(), access), name, "cannot replace the dataset");
}

// Returns where in the file the values belong.
std::uint64_t add_dataset(hid_t file, const std::string& path, const Layout& layout, std::string_view name) {
  const Handle access(H5Pcreate(H5P_DATASET_ACCESS));
  H5Pset_elink_acc_flags(access, H5F_ACC_RDONLY);  // a link may lead to another file, which is no draft
  remove_old_dataset(file, path, access, name);

  const Handle links(H5Pcreate(H5P_LINK_CREATE));
  H5Pset_create_intermediate_group(links, 1);
  const Handle creation(H5Pcreate(H5P_DATASET_CREATE));
  H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY);
  H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER);
  const std::vector<hsize_t> extents(layout.shape.begin(), layout.shape.end());
  const Handle space(checked(H5Screate_simple(extents.size(), extents.data(), nullptr), name, kCannotWrite));
  const Handle dataset(
      checked(H5Dcreate2(file, path.c_str(), hdf5::memory_type(layout.type), space, links, creation, access),
              name, "cannot create the dataset"));

  const haddr_t offset = H5Dget_offset(dataset);
  if (offset == HADDR_UNDEF) hdf5::throw_last_error(name, kCannotWrite);
  return offset;
}

std::uint64_t lay_out(const Location& location, const fs::path& draft, const Layout& layout) {
  const std::string path = location.dataset.empty() ? "/data" : location.dataset;
  const std::string name = fmt::format("{}:{}", location.file.string(), path);
  const auto lock = hdf5::lock_library();
  Handle file = open_draft(location.file, draft);
  const std::uint64_t offset = add_dataset(file, path, layout, name);
  checked(H5Fclose(file.release()), name, kCannotWrite);
  return offset;
}

// If another run has written the file since our draft was copied from it, the draft lacks that run's dataset.
// The values, which lie at `offset` in `finished`, then move to a fresh copy.
void publish(PendingFile& draft, const File& finished, std::uint64_t offset, const Location& location,
             const Layout& layout) {
  if (draft.commit_unless_changed()) return;
  constexpr int kMostAttempts = 100;  // each is lost only to a run that has succeeded
  for (int attempt = 0; attempt < kMostAttempts; ++attempt) {
    PendingFile fresh(location.file);
    const std::uint64_t fresh_offset = lay_out(location, fresh.path(), layout);
    File file(fresh.path(), O_WRONLY, finished.name());
    file.copy_at(fresh_offset, finished, offset, layout.bytes());
    file.close();
    if (fresh.commit_unless_changed()) return;
  }
  throw FileError(finished.name(), "cannot write: another program keeps changing it");
}

}  // namespace

std::unique_ptr<ArrayWriter> create_hdf5(const Location& location, const Layout& layout) {
  const std::string name = location.file.string();
  const auto pending = std::make_shared<PendingFile>(location.file);
  if (!pending->is_draft()) throw FileError(name, "HDF5 cannot be written to a pipe or a device");
  const std::uint64_t offset = lay_out(location, pending->path(), layout);
  return create_raw(File(pending->path(), O_RDWR, name), offset, layout, [=](File& finished) {
    finished.close();
    publish(*pending, File(pending->path(), O_RDONLY, name), offset, location, layout);
  });
}

}  // namespace breakeven::io
