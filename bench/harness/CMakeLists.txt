set(build_info ${CMAKE_CURRENT_BINARY_DIR}/build_info.cpp)
add_custom_target(breakeven_build_info
                  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DVERSION=${PROJECT_VERSION}
                          -DOUTPUT=${build_info} -P ${PROJECT_SOURCE_DIR}/cmake/build_info.cmake
                  BYPRODUCTS ${build_info} VERBATIM)

add_library(breakeven_library STATIC ${build_info})
add_library(breakeven::breakeven ALIAS breakeven_library)

# breakeven_layer(FOLDER name...) adds a folder's files. Each folder uses only those before it.
function(breakeven_layer folder)
  list(TRANSFORM ARGN REPLACE "(.+)" "${folder}/\\1.cpp" OUTPUT_VARIABLE files)
  target_sources(breakeven_library PRIVATE ${files})
endfunction()

breakeven_layer(model benchmark numbers problem quantities statistics validate)
breakeven_layer(platform communicator host machine memory_budget parallel thread_state)
breakeven_layer(data buffer checker comparison dataset input_files input_maker output_files sources workspace)
breakeven_layer(split carry halo independent)
breakeven_layer(execute chunked cpu device_case device_driver device_timer gpu launcher overlapped own_arrays
                piece_layout pipeline rotation slice sliced staged timed_stream transfer)
breakeven_layer(measure axes case_data checks cold_cache counters forecast machine_rows plan row runner sampling session
                settings thread_choice workload_rows)
breakeven_layer(report console csv json ranking)
breakeven_layer(cli fixture main options reporter signals)
breakeven_layer(compat workload)

add_dependencies(breakeven_library breakeven_build_info)
breakeven_configure(breakeven_library)
target_include_directories(breakeven_library PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/bench/include>)
target_compile_options(breakeven_library INTERFACE ${BREAKEVEN_STANDARD_FLAGS})
target_link_libraries(breakeven_library
                      PUBLIC breakeven_cuda
                      PRIVATE breakeven_cpu breakeven_io benchmark::benchmark fmt::fmt OpenMP::OpenMP_CXX
                              Threads::Threads $<BUILD_INTERFACE:CLI11::CLI11>
                              $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

if(BREAKEVEN_MPI)
  breakeven_layer(platform mpi_communicator)
  target_link_libraries(breakeven_library PRIVATE MPI::MPI_CXX)
endif()
set_source_files_properties(platform/communicator.cpp PROPERTIES COMPILE_DEFINITIONS
                            BREAKEVEN_MPI=$<BOOL:${BREAKEVEN_MPI}>)

# This is the same library, with our rounding for the user's code too.
add_library(breakeven_harness INTERFACE)
add_library(breakeven::harness ALIAS breakeven_harness)
target_link_libraries(breakeven_harness INTERFACE breakeven_library)
target_compile_options(breakeven_harness INTERFACE ${BREAKEVEN_EXACT_FLAGS})

# Planning and reporting take no time to speak of, and their libraries take long to optimise.
set_source_files_properties(cli/options.cpp cli/reporter.cpp model/validate.cpp data/input_files.cpp
                            data/output_files.cpp measure/axes.cpp measure/plan.cpp measure/settings.cpp
                            report/json.cpp PROPERTIES COMPILE_OPTIONS -O0)
