file(GLOB test_sources CONFIGURE_DEPENDS *.cpp core/*.cpp sim/*.cpp)
add_executable(brokersim_tests ${test_sources})
target_compile_definitions(brokersim_tests PRIVATE BROKERSIM_ROOT="${PROJECT_SOURCE_DIR}")
target_link_libraries(brokersim_tests PRIVATE brokersim_sim GTest::gtest_main)
compile_by_folder(brokersim_tests -O0)
foreach(shard RANGE 3)
  add_test(NAME brokersim_tests_${shard} COMMAND brokersim_tests --gtest_brief=1)
  set_tests_properties(brokersim_tests_${shard} PROPERTIES ENVIRONMENT "GTEST_TOTAL_SHARDS=4;GTEST_SHARD_INDEX=${shard}")
endforeach()

if(NOT BROKERSIM_SANITIZE)
  add_test(NAME installed_library
           COMMAND ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR} -DGENERATOR=${CMAKE_GENERATOR} -DMAKE=${CMAKE_MAKE_PROGRAM}
                   -DCOMPILER=${CMAKE_CXX_COMPILER} -P ${CMAKE_CURRENT_SOURCE_DIR}/consumer/check.cmake)
  set_tests_properties(installed_library PROPERTIES PASS_REGULAR_EXPRESSION "processed 500 messages")
endif()
