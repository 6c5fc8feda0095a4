// The rows that measure the machine itself: its limits, and its one-off costs.
#pragma once

#include "bench/harness/measure/row.hpp"

namespace breakeven::harness {

Row cpu_copy_row();
Row gpu_copy_row();
Row upload_row();
Row download_row();
// Adding and multiplying apart, as the stencils must, in u32, f32 or f64.
std::optional<Row> arithmetic_row(Type type);
// Fused multiply-adds, in f32 or f64.
std::optional<Row> fma_row(Type type);

// All of them, with the last two in these types. Estimates need the f32 FMA limit, so that is always there.
std::vector<Row> machine_rows(const std::vector<Type>& types);

}  // namespace breakeven::harness
