breakeven_test(kernel_tests
               SOURCES add_test.cpp compatibility_test.cpp operator_scan_test.cu pi_test.cpp scan_test.cpp
                       tuned_scan_test.cpp on_device.cu portable_scan.cu
               LIBRARIES breakeven_add breakeven_pi breakeven_scan breakeven_cpu)
