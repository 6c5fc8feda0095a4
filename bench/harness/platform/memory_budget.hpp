// Whether a row fits. Each function returns the reason that it does not, or nothing.
#pragma once

#include <optional>
#include <string>

#include "bench/harness/platform/host.hpp"

namespace breakeven::harness {

// `held` is the part of the need that is allocated already.
std::string host_shortage(double need, double held, const FreeMemory& free, std::optional<double> limit);
std::string device_shortage(double need, double free);

}  // namespace breakeven::harness
