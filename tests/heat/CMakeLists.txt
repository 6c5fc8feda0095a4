# These kernels are compiled for sm_75 alone. A newer GPU then runs that code too, by way of its driver.
add_library(heat_portable_tests OBJECT portable_test.cu)
breakeven_configure(heat_portable_tests)
set_target_properties(heat_portable_tests PROPERTIES CUDA_ARCHITECTURES 75-virtual)
target_link_libraries(heat_portable_tests PRIVATE breakeven_heat_plan GTest::gtest)

breakeven_test(heat_tests SOURCES built_in_test.cpp own_rule_test.cu plan_test.cpp
               LIBRARIES breakeven_heat breakeven_cpu heat_portable_tests)
