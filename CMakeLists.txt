cmake_minimum_required(VERSION 3.24...4.1)
project(irisfast LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

include_directories(csrc)
add_compile_options(-Wall -Wextra -Wno-psabi -fno-math-errno -fno-trapping-math)

add_library(irisfast_core STATIC)
include(cmake/simd.cmake)

add_subdirectory(csrc/simd)
add_subdirectory(csrc/imgproc)
add_subdirectory(csrc/geometry)
add_subdirectory(csrc/quality)
add_subdirectory(csrc/svdd)
add_subdirectory(csrc/circles)
add_subdirectory(csrc/bindings)
