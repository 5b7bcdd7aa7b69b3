cmake_minimum_required(VERSION 3.22)
project(ordered_keys LANGUAGES CXX)

find_package(cellar 0.1 REQUIRED)

add_executable(ordered_keys ordered_keys.cc)
target_link_libraries(ordered_keys PRIVATE cellar::client)
