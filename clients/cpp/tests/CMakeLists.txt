find_package(GTest REQUIRED)
include(GoogleTest)
add_compile_options(-Og)

add_executable(cellar_client_tests keys_test.cc)
target_compile_definitions(cellar_client_tests PRIVATE KEY_VECTORS="${PROJECT_SOURCE_DIR}/../key-vectors.json")
target_link_libraries(cellar_client_tests PRIVATE cellar::client Boost::headers GTest::gtest_main)
gtest_discover_tests(cellar_client_tests DISCOVERY_MODE PRE_TEST)

# tests/clients/test_cpp*.py run these two against servers that they start.
add_executable(cellar_client_live_tests scan_test.cc table_test.cc)
target_link_libraries(cellar_client_live_tests PRIVATE cellar::client GTest::gtest_main)
add_executable(cellar_client_probe probe.cc)
target_link_libraries(cellar_client_probe PRIVATE cellar::client)

# Never built: it gives clang-tidy the example's flags. The tests build the example against the installed package.
add_library(cellar_client_example OBJECT EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/../../examples/cpp/ordered_keys.cc)
target_link_libraries(cellar_client_example PRIVATE cellar::client)

add_custom_target(cellar_client_checks DEPENDS cellar_client_tests cellar_client_live_tests cellar_client_probe)
