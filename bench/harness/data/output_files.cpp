#include "bench/harness/data/output_files.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "bench/harness/data/input_files.hpp"

namespace breakeven::harness {

Destinations destinations_of(const Problem& problem, const std::vector<std::string>& outputs) {
  const std::vector<std::size_t> written = problem.arrays(is_written);
  std::vector<std::string> names;
  names.reserve(written.size());
  for (const std::size_t index : written) names.push_back(problem.array(index).name);
  Destinations destinations;
  for (const NamedFile& file : named_files(outputs, {problem.description})) {
    const auto found =
        file.array.empty() && names.size() == 1 ? names.begin() : std::ranges::find(names, file.array);
    if (found == names.end()) {
      throw UsageError(fmt::format("--output: say which output of {} is meant, as NAME=FILE; it has {}",
                                   problem.description->name, fmt::join(names, ", ")));
    }
    destinations[written[found - names.begin()]] = file.location;
  }
  return destinations;
}

OutputFile::OutputFile(const Problem& problem, std::size_t index, const std::string& location) {
  const ArraySpec& array = problem.array(index);
  auto [type, count] = stored_as(array.element);
  io::Shape shape = problem.call_on({0, problem.rows()}).arrays[index].shape;
  if (count > 1 || shape.empty()) shape.push_back(count);
  // Signed data that stood in for unsigned give a signed result.
  for (const auto& [input, file] : problem.files) {
    if (array.takes_signed && problem.array(input).element == array.element) type = file->type();
  }
  number_bytes_ = type.bytes;
  writer_ = io::create_array(location, type, shape);
}

void require_can_hold(const ArraySpec& array, const std::string& location) {
  io::create_array(location, stored_as(array.element).type, {1});  // never committed, so it leaves nothing
}

}  // namespace breakeven::harness
