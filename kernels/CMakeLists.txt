# The wrappers around the CUDA runtime. Without a toolkit they report that there is no GPU.
add_library(breakeven_cuda STATIC)
breakeven_configure(breakeven_cuda)
target_include_directories(breakeven_cuda PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
if(NOT BREAKEVEN_CUDA)
  target_sources(breakeven_cuda PRIVATE cuda/absent.cpp)
  return()
endif()
target_sources(breakeven_cuda PRIVATE cuda/compatibility.cpp cuda/runtime.cpp cuda/instruments.cu)
list(JOIN CMAKE_CUDA_ARCHITECTURES " " architectures)
set_source_files_properties(cuda/runtime.cpp PROPERTIES COMPILE_DEFINITIONS BREAKEVEN_ARCHITECTURES="${architectures}")
target_link_libraries(breakeven_cuda PUBLIC CUDA::cudart_static)

# breakeven_workload(NAME file...) makes the library breakeven_NAME.
function(breakeven_workload name)
  add_library(breakeven_${name} STATIC ${ARGN})
  breakeven_configure(breakeven_${name})
  target_link_libraries(breakeven_${name} PUBLIC breakeven_cuda)
endfunction()

foreach(workload add heat pi scan stencil)
  add_subdirectory(${workload})
endforeach()

# What users link. The scan and the stencils are templates, so they compile our internal headers.
add_library(breakeven_algorithms INTERFACE)
add_library(breakeven::algorithms ALIAS breakeven_algorithms)
target_link_libraries(breakeven_algorithms INTERFACE breakeven_heat_plan breakeven_scan breakeven_stencil)
target_include_directories(breakeven_algorithms INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_compile_options(breakeven_algorithms INTERFACE ${BREAKEVEN_STANDARD_FLAGS})

# The same, with our rounding for the user's code too.
add_library(breakeven_kernels INTERFACE)
add_library(breakeven::kernels ALIAS breakeven_kernels)
target_link_libraries(breakeven_kernels INTERFACE breakeven_algorithms)
target_compile_options(breakeven_kernels INTERFACE ${BREAKEVEN_EXACT_FLAGS})
