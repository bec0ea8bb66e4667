cmake_minimum_required(VERSION 3.22)
project(brokersim VERSION 0.1.0 LANGUAGES CXX)

option(BROKERSIM_PYTHON "Build the Python module" OFF)
option(BROKERSIM_MEASURE "Build the program behind `brokersim measure`" ON)
option(BROKERSIM_TESTS "Build the C++ tests" ON)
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

# Fused multiply-adds would make results depend on the processor.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off -fno-math-errno)
if(BROKERSIM_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()

# Static or header-only, so that a wheel runs where none of them is installed.
set(Boost_USE_STATIC_LIBS ON)
find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS program_options)
find_package(Eigen3 3.4 CONFIG REQUIRED)
find_package(fmt 8 REQUIRED)
find_package(Threads REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_library(PCRE2_LIBRARY NAMES libpcre2-8.a pcre2-8 REQUIRED)
find_library(YAML_CPP_STATIC NAMES libyaml-cpp.a yaml-cpp REQUIRED)
find_library(YAML_CPP_SHARED yaml-cpp REQUIRED)
# Debian's archive is not position-independent, so the Python module takes the shared library and the wheel carries it.
set(YAML_CPP_LIBRARY "$<IF:$<STREQUAL:$<TARGET_PROPERTY:TYPE>,MODULE_LIBRARY>,${YAML_CPP_SHARED},${YAML_CPP_STATIC}>")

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
add_part(brokersim_run core sim/clients sim/consumers sim/faults sim/ledger sim/network sim/node sim/publishers sim/storage sim/world)
set_target_properties(brokersim_run PROPERTIES UNITY_BUILD ${BROKERSIM_UNITY} UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(brokersim_run PRIVATE -fno-tree-vectorize)

add_part(brokersim_files sim/input sim/output sim/scenario)
add_part(brokersim_jobs sim/analysis sim/audit sim/calibration sim/explain sim/hunt sim/presets sim/script sim/sweep sim/theory)
compile_by_folder(brokersim_files -O2)
compile_by_folder(brokersim_jobs -O1)
include(sim/presets/embed.cmake)

add_library(brokersim_sim STATIC $<TARGET_OBJECTS:brokersim_run> $<TARGET_OBJECTS:brokersim_files> $<TARGET_OBJECTS:brokersim_jobs>)
target_include_directories(brokersim_sim PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(brokersim_sim PUBLIC fmt::fmt-header-only Boost::headers nlohmann_json::nlohmann_json
                                    PRIVATE Threads::Threads ${PCRE2_LIBRARY} ${YAML_CPP_LIBRARY})

file(GLOB cli_sources CONFIGURE_DEPENDS sim/cli/*.cpp)
add_executable(brokersim ${cli_sources})
target_compile_definitions(brokersim PRIVATE BROKERSIM_VERSION="${PROJECT_VERSION}")
target_link_libraries(brokersim PRIVATE brokersim_sim Boost::program_options)
compile_by_folder(brokersim -O1)

if(BROKERSIM_MEASURE)
  add_subdirectory(measure)
endif()

if(BROKERSIM_PYTHON)
  add_subdirectory(bindings)
else()
  install(TARGETS brokersim)
endif()

if(BROKERSIM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
