cmake_minimum_required(VERSION 3.25)
set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build")
set(CMAKE_CUDA_ARCHITECTURES 75-virtual 90 CACHE STRING "The GPUs to compile for")
project(poisson LANGUAGES CXX CUDA)

find_package(breakeven 1.1 REQUIRED COMPONENTS kernels)

add_executable(poisson poisson.cu)
target_link_libraries(poisson PRIVATE breakeven::algorithms)
