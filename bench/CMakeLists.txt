# The load generator shares no code with the server, so that it judges any endpoint alike.
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(Protobuf REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(BENCH_THRIFT REQUIRED IMPORTED_TARGET thrift)

add_executable(cellar-bench EXCLUDE_FROM_ALL
  loadgen/connection.cc
  loadgen/main.cc
  loadgen/measure.cc
  loadgen/protobuf.cc
  loadgen/rest/cell_sets.cc
  loadgen/rest/http.cc
  loadgen/rest/rest_api.cc
  loadgen/riak/http_api.cc
  loadgen/riak/lag.cc
  loadgen/riak/objects.cc
  loadgen/riak/protobuf_api.cc
  loadgen/riak/tally.cc
  loadgen/riak/workloads.cc
  loadgen/table/workloads.cc
  loadgen/thrift/call_builder.cc
  loadgen/thrift/check_and_put.cc
  loadgen/thrift/filtered_scans.cc
  loadgen/thrift/increments.cc
  loadgen/thrift/reply.cc
  loadgen/thrift/table.cc
  loadgen/thrift/thrift1_api.cc
  loadgen/thrift/thrift2_api.cc
  loadgen/tls.cc
)
target_compile_features(cellar-bench PRIVATE cxx_std_20)
target_include_directories(cellar-bench PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(cellar-bench PRIVATE CLI11::CLI11 fmt::fmt PkgConfig::BENCH_THRIFT protobuf::libprotobuf
                                           OpenSSL::SSL Threads::Threads)
set_target_properties(cellar-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
