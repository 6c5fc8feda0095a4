cmake_minimum_required(VERSION 3.25)
set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build")
set(CMAKE_CUDA_ARCHITECTURES 75-virtual 90 CACHE STRING "The GPUs to compile for")
project(own_rule LANGUAGES CXX CUDA)

find_package(breakeven 1.1 REQUIRED COMPONENTS kernels)

add_executable(own_rule own_rule.cu)
target_link_libraries(own_rule PRIVATE breakeven::algorithms)
# It compares the GPU with the CPU bit for bit, so neither may fuse a multiplication with an addition.
target_compile_options(own_rule PRIVATE --fmad=false -Xcompiler=-ffp-contract=off)
