# These kernels are compiled for sm_75 alone. A newer GPU then runs that code too, by way of its driver.
add_library(heat_portable_tests OBJECT portable_test.cu)
breakeven_configure(heat_portable_tests)
set_target_properties(heat_portable_tests PROPERTIES CUDA_ARCHITECTURES 75-virtual)
target_link_libraries(heat_portable_tests PRIVATE breakeven_heat_plan GTest::gtest)

breakeven_test(heat_tests SOURCES built_in_test.cpp column_test.cu own_rule_test.cu plan_test.cpp wide_rule_test.cu
               LIBRARIES breakeven_heat breakeven_cpu heat_portable_tests)
# The tests' rules also run on the host, whose compiler does not know `#pragma unroll`.
foreach(target heat_tests heat_portable_tests)
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wno-unknown-pragmas>)
endforeach()

add_executable(slow_sizes slow_sizes.cpp)
breakeven_configure(slow_sizes)
set_target_properties(slow_sizes PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(slow_sizes PRIVATE breakeven_heat breakeven_stencil)
