set(build_info ${CMAKE_CURRENT_BINARY_DIR}/build_info.cpp)
add_custom_target(breakeven_build_info
                  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DVERSION=${PROJECT_VERSION}
                          -DOUTPUT=${build_info} -P ${PROJECT_SOURCE_DIR}/cmake/build_info.cmake
                  BYPRODUCTS ${build_info} VERBATIM)

add_library(breakeven_harness STATIC
            arrays.cpp bench.cpp case.cpp case_data.cpp check.cpp cold_cache.cpp counters.cpp fixture.cpp
            forecast.cpp host.cpp machine.cpp machine_rows.cpp memory_budget.cpp options.cpp parallel.cpp plan.cpp
            quantities.cpp row.cpp run.cpp sampling.cpp signals.cpp team.cpp user_input.cpp validate.cpp
            workload_rows.cpp ${build_info}
            report/console.cpp report/csv.cpp report/json.cpp report/ranking.cpp report/results.cpp
            trials/chunked.cpp trials/cpu.cpp trials/crew.cpp trials/device_timer.cpp trials/gpu.cpp
            trials/overlapped.cpp trials/pipeline.cpp trials/resident.cpp trials/runner.cpp trials/slice.cpp
            trials/sliced.cpp trials/timed_stream.cpp trials/transfer.cpp)
add_library(breakeven::harness ALIAS breakeven_harness)
add_dependencies(breakeven_harness breakeven_build_info)
breakeven_configure(breakeven_harness)
target_include_directories(breakeven_harness PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/bench/include>)
# A user's variants are checked bit for bit too, so they need our rounding.
target_compile_options(breakeven_harness INTERFACE ${BREAKEVEN_EXACT_FLAGS})
target_link_libraries(breakeven_harness
                      PUBLIC breakeven_cuda
                      PRIVATE breakeven_cpu breakeven_io benchmark::benchmark fmt::fmt OpenMP::OpenMP_CXX
                              Threads::Threads $<BUILD_INTERFACE:CLI11::CLI11>
                              $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

if(BREAKEVEN_MPI)
  target_sources(breakeven_harness PRIVATE mpi_team.cpp)
  target_link_libraries(breakeven_harness PRIVATE MPI::MPI_CXX)
endif()
target_compile_definitions(breakeven_harness PRIVATE BREAKEVEN_MPI=$<BOOL:${BREAKEVEN_MPI}>)

# Reading flags and writing reports take no time to speak of, and their libraries take long to optimise.
set_source_files_properties(options.cpp plan.cpp report/json.cpp PROPERTIES COMPILE_OPTIONS -O0)
