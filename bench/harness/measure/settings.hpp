// Refusing settings at the start that would otherwise fail late, or destroy a file. All throw UsageError or
// FileError.
#pragma once

#include "bench/harness/measure/row.hpp"

namespace breakeven::harness {

void validate_settings(const Settings& settings, const std::vector<DescriptionPtr>& descriptions);

// Each file that is to be written must be writable, and must be none of the run's other files.
void validate_destinations(const Settings& settings, const std::vector<DescriptionPtr>& descriptions,
                           const std::string& results_file);

// Where the result of the one selected row goes. The process that `writes` also tries the files' formats.
Destinations destinations_for(const Settings& settings, const std::vector<Row>& rows, bool writes);

}  // namespace breakeven::harness
