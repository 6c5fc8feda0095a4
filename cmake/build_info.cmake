# Runs at every build, so that results name the commit that they came from.
# The file is rewritten only when that changes. A copy without .git can name it in BREAKEVEN_COMMIT.
set(commit "$ENV{BREAKEVEN_COMMIT}")
if(NOT commit AND EXISTS ${SOURCE}/.git)
  execute_process(COMMAND git describe --always --dirty --abbrev=12 --exclude=* WORKING_DIRECTORY ${SOURCE}
                  OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
if(NOT commit)
  set(commit unknown)
endif()

file(CONFIGURE OUTPUT ${OUTPUT} CONTENT [[
#include "bench/harness/model/build_info.hpp"

const char* const breakeven::harness::kVersion = "@VERSION@";
const char* const breakeven::harness::kCommit = "@commit@";
]] @ONLY)
