cmake_minimum_required(VERSION 3.22)
project(cellar VERSION 0.1.0 LANGUAGES CXX)

option(CELLAR_TESTS "Build the unit tests" OFF)
set(CELLAR_SANITIZERS "" CACHE STRING "A value for -fsanitize, such as address,undefined")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# -O3 compiles slower and runs no faster.
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
add_compile_options(-Wall -Wextra -ffunction-sections)
add_link_options(-Wl,--gc-sections)
if(CELLAR_SANITIZERS)
  add_compile_options(-fsanitize=${CELLAR_SANITIZERS} -fno-sanitize=vptr -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${CELLAR_SANITIZERS})
endif()

include(cmake/dependencies.cmake)
include(cmake/generated_code.cmake)

add_subdirectory(src)
add_subdirectory(bench)
if(CELLAR_TESTS)
  enable_testing()
  add_subdirectory(tests/unit)
endif()
add_subdirectory(clients/cpp)
