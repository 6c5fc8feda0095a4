# For CMAKE_PROJECT_breakeven_INCLUDE. The two libraries with the most files then parse the standard headers once.
# That hides a missing #include of one of them, so the release build goes without.
set(CMAKE_PCH_WARN_INVALID OFF) # a file with options of its own parses them itself
set(standard_headers <algorithm> <cmath> <complex> <filesystem> <functional> <locale> <map> <memory> <mutex>
                     <optional> <set> <span> <string> <variant> <vector>)
cmake_language(DEFER CALL target_precompile_headers breakeven_io PRIVATE ${standard_headers})
cmake_language(DEFER CALL target_precompile_headers breakeven_library PRIVATE ${standard_headers})
