breakeven_test(cpu_tests
               SOURCES add_copy_test.cpp environment_test.cpp known_results_test.cpp pi_random_test.cpp
                       heat_test.cpp scan_test.cpp stencil_test.cpp
               LIBRARIES breakeven_cpu)

# Those use the widest vectors that the machine has. All of them run again with each narrower kind.
foreach(bits 128 256)
  add_test(NAME CpuVectors.EverythingWithin${bits}Bits COMMAND cpu_tests --gtest_brief=1)
  set_tests_properties(CpuVectors.EverythingWithin${bits}Bits PROPERTIES
                       ENVIRONMENT BREAKEVEN_MAX_VECTOR_BITS=${bits})
endforeach()
