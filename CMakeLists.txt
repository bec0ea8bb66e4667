cmake_minimum_required(VERSION 3.22)
project(brokersim VERSION 0.1.0 LANGUAGES CXX)

option(BROKERSIM_PYTHON "Build the Python module" OFF)
option(BROKERSIM_MEASURE "Build the program behind `brokersim measure`" ON)
option(BROKERSIM_TESTS "Build the C++ tests" ON)
option(BROKERSIM_ASSERTIONS "Check the invariants of the ledger and the queues, also in a release build" OFF)
option(BROKERSIM_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(BROKERSIM_UNITY "Compile many files as one unit, for a faster build and a faster simulator" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

# A switch that forgets a kind must not compile. Fused multiply-adds would make results depend on the processor.
add_compile_options(-Wall -Wextra -Werror=switch -Wno-missing-field-initializers -ffp-contract=off -fno-math-errno)
if(BROKERSIM_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()

include(cmake/dependencies.cmake)
include(cmake/embed.cmake)

# Parsing the headers is most of the cost of a build, and of clang-tidy. So each folder is one unit, and code that a
# run spends no time in is optimised only to the given level.
function(compile_by_folder target level)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${BROKERSIM_UNITY} UNITY_BUILD_MODE GROUP)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:${level}>)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

function(add_part name)
  list(TRANSFORM ARGN APPEND "/*.cpp" OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  add_library(${name} OBJECT ${sources})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PRIVATE fmt::fmt-header-only Boost::headers nlohmann_json::nlohmann_json Eigen3::Eigen)
endfunction()

# All that a message passes through is one unit, so that the compiler can inline across it. Vectorising is off, because
# its wide loads of fields that were just written one by one stall the processor.
add_part(brokersim_run core sim/engine sim/world)
set_target_properties(brokersim_run PROPERTIES UNITY_BUILD ${BROKERSIM_UNITY} UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(brokersim_run PRIVATE -fno-tree-vectorize $<$<BOOL:${BROKERSIM_ASSERTIONS}>:-UNDEBUG>)

add_part(brokersim_files sim/formats sim/scenario)
file(GLOB jobs RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS sim/jobs/*)
list(REMOVE_ITEM jobs sim/jobs/wire sim/jobs/serve sim/jobs/guest)
add_part(brokersim_jobs sim/results ${jobs})
compile_by_folder(brokersim_files -O2)
compile_by_folder(brokersim_jobs -O1)
# Every message of a real client passes through here.
add_part(brokersim_wire sim/jobs/wire sim/jobs/serve sim/jobs/guest)
compile_by_folder(brokersim_wire -O2)
# A run with a trace spends half its time writing it.
set_source_files_properties(sim/results/csv_trace.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                                                                 COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)
embed_yaml(brokersim_files ${PROJECT_SOURCE_DIR}/sim/scenario/presets/data preset_texts.inc)
embed_yaml(brokersim_files ${PROJECT_SOURCE_DIR}/scenarios example_texts.inc)

add_library(brokersim_sim STATIC $<TARGET_OBJECTS:brokersim_run> $<TARGET_OBJECTS:brokersim_files> $<TARGET_OBJECTS:brokersim_jobs>
                                $<TARGET_OBJECTS:brokersim_wire>)
target_include_directories(brokersim_sim PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}> $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(brokersim_sim PUBLIC cxx_std_20)
# The linker may take an inline function from the user's own objects.
target_compile_options(brokersim_sim INTERFACE -ffp-contract=off)
target_link_libraries(brokersim_sim PUBLIC fmt::fmt-header-only $<BUILD_INTERFACE:Boost::headers> nlohmann_json::nlohmann_json
                                    PRIVATE Threads::Threads $<BUILD_INTERFACE:${PCRE2_LIBRARY}> $<BUILD_INTERFACE:${YAML_CPP_LIBRARY}>
                                            $<BUILD_INTERFACE:${RABBITMQ_LIBRARY}> $<INSTALL_INTERFACE:pcre2-8> $<INSTALL_INTERFACE:yaml-cpp>)

file(GLOB cli_sources CONFIGURE_DEPENDS sim/cli/*.cpp)
add_executable(brokersim ${cli_sources})
target_compile_definitions(brokersim PRIVATE BROKERSIM_VERSION="${PROJECT_VERSION}")
target_link_libraries(brokersim PRIVATE brokersim_sim Boost::program_options)
compile_by_folder(brokersim -O1)
set(programs brokersim)

if(BROKERSIM_MEASURE)
  add_subdirectory(sim/cli/measure)
  list(APPEND programs brokersim-measure)
endif()

if(BROKERSIM_PYTHON)
  add_subdirectory(bindings)
endif()

include(cmake/install.cmake)
if(SKBUILD)
  include(cmake/wheel.cmake)
endif()

if(BROKERSIM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
