#include "bench/harness/data/input_files.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "bench/harness/data/input_maker.hpp"
#include "bench/harness/model/numbers.hpp"

namespace breakeven::harness {
namespace {

// In two's complement, signed integers add up as unsigned ones do.
bool takes(const ArraySpec& array, Type held) {
  const Type wanted = stored_as(array.element).type;
  return wanted == held || (array.takes_signed && held.kind == 'i' && wanted == Type{'u', held.bytes});
}

std::string contents(const io::Shape& shape, Type type) {
  return fmt::format("{} values of {}", shape.empty() ? "1" : fmt::to_string(fmt::join(shape, " x ")),
                     type_name(type));
}

io::Shape shape_in_file(const Problem& problem, const ArraySpec& array) {
  io::Shape shape;
  for (const Extent& extent : array.shape) shape.push_back(extent.of(problem));
  if (stored_as(array.element).count > 1) shape.push_back(stored_as(array.element).count);
  return shape;
}

// A column or a row is as good as a plain list.
io::Shape squeezed(io::Shape shape, const ArraySpec& array) {
  const std::size_t rank = array.shape.size() + (stored_as(array.element).count > 1 ? 1 : 0);
  if (shape.size() > rank) std::erase(shape, 1);
  if (shape.empty() && rank == 1) shape = {1};
  return shape;
}

double elements_at(Problem problem, std::size_t index, std::uint64_t n) {
  problem.n = n;
  double count = 1;
  for (const std::uint64_t extent : shape_in_file(problem, problem.array(index)))
    count *= static_cast<double>(extent);
  return count;
}

// The least n at which the array is as large as its file. The bound doubles, as a shape may overflow early.
std::uint64_t size_for(const Problem& problem, std::size_t index, std::uint64_t length) {
  const auto too_short = [&](std::uint64_t n) {
    return elements_at(problem, index, n) < static_cast<double>(length);
  };
  std::uint64_t enough = 1;
  while (enough < length && too_short(enough)) enough *= 2;
  std::uint64_t n = enough;
  for (std::uint64_t stride = enough / 2; stride > 0; stride /= 2) {
    if (!too_short(n - stride)) n -= stride;
  }
  return n;
}

// An axis or a length that is a side of an array takes the first file's word for it.
void take_axes_from_files(Problem& problem) {
  std::map<std::string, std::int64_t> sides;
  for (const auto& [index, file] : problem.files) {
    const ArraySpec& array = problem.array(index);
    const io::Shape shape = squeezed(file->shape(), array);
    for (std::size_t i = 0; i < array.shape.size(); ++i)
      sides.emplace(array.shape[i].axis, i < shape.size() ? shape[i] : 1);
  }
  for (AxisValue& axis : problem.axes) {
    if (sides.contains(axis.axis)) axis.value = sides[axis.axis];
  }
  const auto take_lengths = [&](std::uint64_t n) {
    problem.n = n;
    problem.lengths.clear();
    for (const LengthSpec& length : problem.description->lengths) {
      if (sides.contains(length.name)) {
        problem.lengths.push_back({length.name, sides[length.name]});
      } else if (length.unless_read) {
        problem.lengths.push_back({length.name, static_cast<std::int64_t>(length.unless_read(problem))});
      }
    }
  };
  if (sides.contains("n")) return take_lengths(sides["n"]);
  take_lengths(problem.n);
  for (const auto& [index, file] : problem.files) {
    if (elements_at(problem, index, 1) != elements_at(problem, index, 1024))
      return take_lengths(size_for(problem, index, file->size()));
  }
  // Lengths that would have followed from n have been read, so n counts the elements.
  const auto was_read = [&](const LengthSpec& length) {
    return length.unless_read && sides.contains(length.name);
  };
  if (std::ranges::any_of(problem.description->lengths, was_read))
    take_lengths(problem.files.begin()->second->size());
}

void refuse_misspelt_name(const NamedFile& file, const std::vector<DescriptionPtr>& descriptions) {
  const std::size_t equals = file.location.find('=');
  std::error_code ignored;
  if (!file.array.empty() || equals == std::string::npos || file.location.find('/') < equals ||
      std::filesystem::exists(io::file_of(file.location), ignored))
    return;
  std::set<std::string> names;
  for (const DescriptionPtr& description : descriptions) {
    for (const ArraySpec& array : description->arrays) {
      if (is_read(array)) names.insert(array.name);
    }
  }
  throw UsageError(fmt::format("--input: {} is no file, and '{}' is none of the inputs {}", file.location,
                               file.location.substr(0, equals), fmt::join(names, ", ")));
}

}  // namespace

Stored stored_as(const Element& element) {
  const auto& fields = element.fields;
  const auto like_first = [&](const Field& field) { return field.type == fields.front().type; };
  if (fields.empty() || !std::ranges::all_of(fields, like_first) ||
      fields.size() * fields[0].type.bytes != element.bytes)
    return {{'u', 1}, element.bytes};
  return {fields[0].type.kind == 'B' ? Type{'u', 2} : fields[0].type, fields.size()};
}

std::vector<NamedFile> named_files(const std::vector<std::string>& texts,
                                   const std::vector<DescriptionPtr>& descriptions) {
  std::vector<NamedFile> files;
  for (const std::string& text : texts) {
    const std::string name = text.substr(0, text.find('='));
    const bool named =
        name != text && std::ranges::any_of(descriptions, [&](const DescriptionPtr& description) {
          return std::ranges::count(description->arrays, name, &ArraySpec::name) > 0;
        });
    files.push_back(named ? NamedFile{name, text.substr(name.size() + 1)} : NamedFile{"", text});
  }
  return files;
}

InputFiles::InputFiles(const Settings& settings, const std::vector<DescriptionPtr>& descriptions)
    : given_(named_files(settings.inputs, descriptions)), types_(settings.types) {
  if (std::ranges::count(given_, "-", &NamedFile::location) > 1)
    throw UsageError("--input: standard input can be read only once");
  for (const NamedFile& file : given_) refuse_misspelt_name(file, descriptions);
  const auto unnamed = std::ranges::count(given_, "", &NamedFile::array);
  if (unnamed > 0 && unnamed < std::ssize(given_))
    throw UsageError("--input: name the array for every file, or for none");

  // Text has no type. It takes that of its array, in a workload of f32 or of the one type that --types names.
  const std::string asked = types_.size() == 1 && types_.front() != "all" ? types_.front() : "f32";
  std::vector<DescriptionPtr> in_order = descriptions;
  std::ranges::stable_partition(in_order,
                                [&](const auto& one) { return type_name(type_in_names(*one)) == asked; });
  const auto open = [&](const std::string& location, Type type) {
    if (!readers_.contains(location)) readers_[location] = io::open_array(location, type);
  };
  for (const DescriptionPtr& description : in_order) {
    try {
      for (const auto& [index, location] : locations_for(*description))
        open(location, stored_as(description->arrays[index].element).type);
    } catch (const Misfit&) {
      continue;  // fit() says so
    }
  }
  for (const NamedFile& file : given_) open(file.location, Type{});
}

std::vector<std::string> InputFiles::warnings() const {
  Metrics all;
  for (const auto& [location, reader] : readers_) all.add({{}, reader->warnings()});
  return all.remarks;
}

std::map<std::size_t, std::string> InputFiles::locations_for(const Description& description) const {
  std::map<std::size_t, std::string> locations;
  std::vector<std::string> names;
  for (std::size_t i = 0; i < description.arrays.size(); ++i) {
    const ArraySpec& array = description.arrays[i];
    if (!is_read(array)) continue;
    if (!array.source.file.empty()) locations[i] = array.source.file;
    for (std::size_t k = 0; k < given_.size(); ++k) {
      if (given_[k].array.empty() ? k == names.size() : given_[k].array == array.name)
        locations[i] = given_[k].location;
    }
    names.push_back(array.name);
  }
  for (const NamedFile& file : given_) {
    if (file.array.empty() && names.size() != given_.size())
      throw Misfit(fmt::format("{} takes {} --input, not {}", description.name, names.size(), given_.size()),
                   false);
    if (!file.array.empty() && std::ranges::count(names, file.array) == 0)
      throw Misfit(fmt::format("{} has no input called '{}'", description.name, file.array), false);
  }
  return locations;
}

DescriptionPtr InputFiles::best_of(const std::vector<DescriptionPtr>& family) const {
  return std::ranges::max(family, {}, [&](const DescriptionPtr& description) {
    int score = 0;
    try {
      for (const auto& [index, location] : locations_for(*description)) {
        const ArraySpec& array = description->arrays[index];
        const Type held = readers_.at(location)->type();
        score += takes(array, held) + (stored_as(array.element).type == held);
      }
    } catch (const Misfit&) {
      return -1;
    }
    return score;
  });
}

void InputFiles::require_type(const Problem& problem, const std::vector<DescriptionPtr>& family) const {
  const Description& description = *problem.description;
  const auto& [index, file] = *problem.files.begin();
  const Type type = type_in_names(description);
  if (!takes(problem.array(index), file->type()) && stored_as(problem.array(index).element).type == type) {
    std::vector<std::string> types;
    types.reserve(family.size());
    for (const DescriptionPtr& sibling : family) types.push_back(type_name(type_in_names(*sibling)));
    throw Misfit(
        fmt::format("{} runs on {}, not {}, which {} holds", description.name, fmt::join(types, ", "),
                    type_name(file->type()), locations_for(description).at(index)),
        true);
  }
  const auto names_it = [&](const std::string& asked) { return asked == "all" || asked == type_name(type); };
  if (!types_.empty() && std::ranges::none_of(types_, names_it)) {
    throw Misfit(fmt::format("the input suits {} in {}, a type that --types does not name", description.name,
                             type_name(type)),
                 true);
  }
}

Problem InputFiles::fit(Problem problem, const std::vector<DescriptionPtr>& family) const {
  const std::string& workload = problem.description->name;
  const std::map<std::size_t, std::string> locations = locations_for(*problem.description);
  if (locations.empty()) return problem;
  for (const auto& [index, location] : locations) problem.files[index] = readers_.at(location);
  problem.from_file = true;
  require_type(problem, family);
  take_axes_from_files(problem);
  for (const auto& [index, location] : locations) {
    const ArraySpec& array = problem.array(index);
    const io::ArrayReader& file = *problem.files[index];
    const io::Shape held = squeezed(file.shape(), array);
    const io::Shape wanted = shape_in_file(problem, array);
    if (wanted.size() == 1 && held.size() > 1) {
      throw Misfit(fmt::format("{}: shape ({}) has several columns; save one column, or flatten the array",
                               location, fmt::join(file.shape(), ", ")),
                   true);
    }
    if (held != wanted || !takes(array, file.type())) {
      throw Misfit(fmt::format("{} needs {} for '{}', but {} has {}", workload,
                               contents(wanted, stored_as(array.element).type), array.name, location,
                               contents(file.shape(), file.type())),
                   true);
    }
    for (const std::size_t other : problem.arrays(is_read)) {
      if (needs_fill(problem, other) && !array.source.generate && array.source.file.empty())
        throw Misfit(fmt::format("{} makes '{}' and '{}' together, so both need a file", workload, array.name,
                                 problem.array(other).name),
                     true);
    }
  }
  return problem;
}

}  // namespace breakeven::harness
