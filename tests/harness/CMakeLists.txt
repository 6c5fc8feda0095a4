breakeven_test(harness_tests
               SOURCES case_test.cpp check_test.cpp forecast_test.cpp host_test.cpp parallel_test.cpp
                       quantities_test.cpp sampling_test.cpp validate_test.cpp
               LIBRARIES breakeven_workloads)
