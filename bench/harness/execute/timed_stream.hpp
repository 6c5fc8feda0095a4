// The stream on which the GPU times its rows.
//
// Streams are not alike. On an H100, each kernel takes 0.12 µs longer on some than on others, for as long
// as the stream lives. Streams that are made one after another are mostly of one kind, so a short row on a
// new stream would differ by 5% from run to run. Many are tried, and a quick one serves the whole run.
#pragma once

#include "bench/harness/platform/machine.hpp"

namespace breakeven::harness {

// Chosen when first asked for, on the current device.
Stream timed_stream(const Machine& machine);

}  // namespace breakeven::harness
