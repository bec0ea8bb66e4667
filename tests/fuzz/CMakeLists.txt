# A build of its own, with clang. `tests/fuzz/run` makes it.
cmake_minimum_required(VERSION 3.22)
project(brokersim_fuzzers LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_BUILD_TYPE Fuzz)
set(BROKERSIM_SANITIZE ON)
set(BROKERSIM_MEASURE OFF)
set(BROKERSIM_TESTS OFF)
add_compile_options(-O1 -gline-tables-only -fsanitize=fuzzer-no-link)
add_subdirectory(../.. brokersim EXCLUDE_FROM_ALL)

foreach(reader definitions scenario script wire)
  add_executable(fuzz_${reader} ${reader}.cpp $<IF:$<STREQUAL:${reader},wire>,frame_mutator.cpp,mutator.cpp>)
  target_compile_options(fuzz_${reader} PRIVATE -fsanitize=address,undefined -D_GLIBCXX_ASSERTIONS)
  target_link_options(fuzz_${reader} PRIVATE -fsanitize=fuzzer,address,undefined)
  target_link_libraries(fuzz_${reader} PRIVATE brokersim_sim)
endforeach()
