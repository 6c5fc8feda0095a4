# Precompiles the standard headers for the two libraries with the most files. Pass it as CMAKE_PROJECT_breakeven_INCLUDE.
# Precompiling would hide a missing #include, so the release build does not use this file.
set(CMAKE_PCH_WARN_INVALID OFF) # a file with options of its own parses them itself
set(standard_headers <algorithm> <cmath> <complex> <filesystem> <functional> <locale> <map> <memory> <mutex>
                     <optional> <set> <span> <string> <variant> <vector>)
cmake_language(DEFER CALL target_precompile_headers breakeven_io PRIVATE ${standard_headers})
cmake_language(DEFER CALL target_precompile_headers breakeven_library PRIVATE ${standard_headers})
