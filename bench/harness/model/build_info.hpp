#pragma once

namespace breakeven::harness {

extern const char* const kVersion;
// With "-dirty" after it where the tracked files had changes; "unknown" outside a git checkout.
extern const char* const kCommit;

}  // namespace breakeven::harness
