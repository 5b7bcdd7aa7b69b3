# Builds by itself or as part of the server's build. Of the rest of the repository it needs only idl/hbase2.thrift.
cmake_minimum_required(VERSION 3.22)
project(cellar_client VERSION 0.1.0 LANGUAGES CXX)

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

find_package(Threads REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(CELLAR_THRIFT REQUIRED IMPORTED_TARGET thrift)
find_package(Boost REQUIRED CONFIG) # Thrift's headers include it.
find_program(THRIFT_COMPILER thrift REQUIRED)

set(idl ${PROJECT_SOURCE_DIR}/../../idl/hbase2.thrift)
set(generate ${PROJECT_SOURCE_DIR}/cmake/generate_wire_types.cmake)
set(generated ${PROJECT_BINARY_DIR}/generated)
add_custom_command(
  OUTPUT ${generated}/wire_types.cpp ${generated}/wire_types.h
  COMMAND ${CMAKE_COMMAND} -DTHRIFT=${THRIFT_COMPILER} -DIDL=${idl} -DDIRECTORY=${generated} -P ${generate}
  DEPENDS ${idl} ${generate})

add_library(cellar_client
  src/channel.cc
  src/client.cc
  src/connection.cc
  src/cursor.cc
  src/keys.cc
  src/open_scanner.cc
  src/piece_scan.cc
  src/pool.cc
  src/read_messages.cc
  src/scan_plan.cc
  src/session.cc
  src/socket.cc
  src/table.cc
  src/tls.cc
  src/values.cc
  src/write_messages.cc
  ${generated}/wire_types.cpp
)
add_library(cellar::client ALIAS cellar_client)
set_target_properties(cellar_client PROPERTIES EXPORT_NAME client POSITION_INDEPENDENT_CODE ON)
target_compile_features(cellar_client PUBLIC cxx_std_20)
target_include_directories(cellar_client PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_include_directories(cellar_client SYSTEM PRIVATE ${generated} ${Boost_INCLUDE_DIRS})
target_link_libraries(cellar_client PRIVATE PkgConfig::CELLAR_THRIFT OpenSSL::SSL PUBLIC Threads::Threads)

if(NOT PROJECT_IS_TOP_LEVEL)
  # `./run build` makes only the server, so installing from its folder first makes the library.
  install(CODE "execute_process(COMMAND \"${CMAKE_COMMAND}\" --build \"${CMAKE_BINARY_DIR}\" --target cellar_client
                                COMMAND_ERROR_IS_FATAL ANY)")
endif()
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/cellar)
write_basic_package_version_file(cellar-config-version.cmake COMPATIBILITY SameMinorVersion)
install(TARGETS cellar_client EXPORT cellar-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/cellar TYPE INCLUDE)
install(EXPORT cellar-targets NAMESPACE cellar:: DESTINATION ${package_folder})
install(FILES cmake/cellar-config.cmake ${PROJECT_BINARY_DIR}/cellar-config-version.cmake DESTINATION ${package_folder})

if(CELLAR_TESTS)
  add_subdirectory(tests)
endif()
