#include "bench/harness/user_input.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "bench/harness/errors.hpp"
#include "bench/harness/quantities.hpp"

namespace breakeven::harness {
namespace {

// f32, unless --types names one other type or no workload has f32.
Type text_type(const std::vector<std::string>& asked, const std::vector<Workload>& workloads) {
  const std::string name = asked.size() == 1 && asked.front() != "all" ? asked.front() : "f32";
  const auto named = [&](const Workload& workload) { return type_name(workload.type) == name; };
  const auto found = std::ranges::find_if(workloads, named);
  return found == workloads.end() ? workloads.front().type : found->type;
}

std::string describe(const io::ArrayReader& reader) {
  return fmt::format("{} values of {}", reader.size(), type_name({reader.type().kind, reader.type().bytes}));
}

}  // namespace

UserInput::UserInput(const Options& options, const std::vector<Workload>& workloads) {
  const std::vector<std::string>& files = options.inputs;
  if (std::ranges::count(files, "-") > 1) throw UsageError("--input: standard input can be read only once");
  const Type text = text_type(options.types, workloads);
  for (const std::string& file : files) {
    const io::ArrayReader& reader = *readers_.emplace_back(io::open_array(file, {text.kind, text.bytes}));
    if (std::ranges::count_if(reader.shape(), [](auto extent) { return extent > 1; }) > 1) {
      throw UsageError(file + ": has several columns; save one column, or flatten the array");
    }
    if (reader.size() != length() || reader.type() != readers_.front()->type()) {
      throw UsageError(fmt::format("the inputs differ in length or type: {} has {}, but {} has {}",
                                   files.front(), describe(*readers_.front()), file, describe(reader)));
    }
  }
  const auto asked_for = [&](const std::string& name) {
    return name == "all" || name == type_name(type()) ||
           (type().kind == 'i' && name == type_name({'u', type().bytes}));
  };
  if (!options.types.empty() && std::ranges::none_of(options.types, asked_for)) {
    throw UsageError(fmt::format("{} has {}, a type that --types does not name", files.front(),
                                 describe(*readers_.front())));
  }
}

bool UserInput::reads_in_pieces() const {
  return std::ranges::all_of(readers_, [](const auto& reader) { return reader->reads_in_pieces(); });
}

bool UserInput::can_be(Type wanted) const {
  return wanted == type() || (type().kind == 'i' && wanted == Type{'u', type().bytes});
}

void UserInput::read(int which, std::uint64_t first, Bytes into) const {
  try {
    readers_[which]->read(first, into);
  } catch (const io::FileError& error) {
    throw UsageError(error.what());  // an unusable input, however late it shows
  }
}

}  // namespace breakeven::harness
