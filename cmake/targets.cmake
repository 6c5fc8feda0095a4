# CMake 3.25 passes nvcc no flag for C++20, so it is spelled out.
set(BREAKEVEN_STANDARD_FLAGS $<$<COMPILE_LANGUAGE:CUDA>:-std=c++20>)
# Every operation is rounded as written, on both processors: that is what makes our own checks exact.
set(BREAKEVEN_EXACT_FLAGS
    $<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off>
    $<$<COMPILE_LANGUAGE:CUDA>:--fmad=false -Xcompiler=-ffp-contract=off>)

# The settings that all of our own targets share.
function(breakeven_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF CXX_SCAN_FOR_MODULES OFF
                                             POSITION_INDEPENDENT_CODE ON)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(${target} PRIVATE ${BREAKEVEN_STANDARD_FLAGS} ${BREAKEVEN_EXACT_FLAGS}
                         $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra -Wno-missing-field-initializers>
                         $<$<COMPILE_LANGUAGE:CUDA>:-lineinfo -Xcompiler=-Wall>)
endfunction()
