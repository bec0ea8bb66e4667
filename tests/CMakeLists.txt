find_package(GTest REQUIRED)

file(GLOB test_sources CONFIGURE_DEPENDS *.cpp core/*.cpp sim/*.cpp)
add_executable(brokersim_tests ${test_sources})
target_compile_definitions(brokersim_tests PRIVATE BROKERSIM_ROOT="${PROJECT_SOURCE_DIR}")
target_link_libraries(brokersim_tests PRIVATE brokersim_sim GTest::gtest_main)
compile_by_folder(brokersim_tests)
add_test(NAME brokersim_tests COMMAND brokersim_tests --gtest_brief=1)
