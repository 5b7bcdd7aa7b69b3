find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
add_executable(cellar_tests ${sources})
target_include_directories(cellar_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
# Optimising GoogleTest's macros takes longer than running them.
target_compile_options(cellar_tests PRIVATE -Og)
# The simulation has none, and runs for long.
file(GLOB simulation support/simul*.cc support/memory_engine.cc support/history.cc support/report_check.cc)
set_source_files_properties(${simulation} PROPERTIES COMPILE_OPTIONS -O2)
set_source_files_properties(stored_sample_test.cc PROPERTIES COMPILE_DEFINITIONS CELLAR_SAMPLES="${PROJECT_SOURCE_DIR}/tests/samples")
target_link_libraries(cellar_tests PRIVATE cellar_embedded cellar_hbase cellar_riak_pb GTest::gmock GTest::gtest_main)
gtest_discover_tests(cellar_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES TIMEOUT 600)
