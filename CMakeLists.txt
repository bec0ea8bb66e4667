cmake_minimum_required(VERSION 3.22)
project(brokersim VERSION 0.1.0 LANGUAGES CXX)

option(BROKERSIM_PYTHON "Build the Python module" OFF)
option(BROKERSIM_TESTS "Build the C++ tests" ON)
option(BROKERSIM_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(BROKERSIM_LTO "Optimise across files in release builds" ON)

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
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION_RELEASE ${BROKERSIM_LTO})

# Fused multiply-adds would make results depend on the processor.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off)
if(BROKERSIM_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()

# Static or header-only, so that a wheel runs where none of them is installed.
set(Boost_USE_STATIC_LIBS ON)
find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS program_options)
find_package(fmt 8 REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_library(PCRE2_LIBRARY NAMES libpcre2-8.a pcre2-8 REQUIRED)
find_library(YAML_CPP_STATIC NAMES libyaml-cpp.a yaml-cpp REQUIRED)
find_library(YAML_CPP_SHARED yaml-cpp REQUIRED)
# Debian's archive is not position-independent, so the Python module takes the shared library and the wheel carries it.
set(YAML_CPP_LIBRARY "$<IF:$<STREQUAL:$<TARGET_PROPERTY:TYPE>,MODULE_LIBRARY>,${YAML_CPP_SHARED},${YAML_CPP_STATIC}>")

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS core/*.cpp)
add_library(brokersim_core STATIC ${core_sources})
target_include_directories(brokersim_core PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(brokersim_core PUBLIC fmt::fmt-header-only PRIVATE ${PCRE2_LIBRARY})

file(GLOB_RECURSE sim_sources CONFIGURE_DEPENDS sim/*.cpp)
list(FILTER sim_sources EXCLUDE REGEX "/sim/cli/[^/]*$")
add_library(brokersim_sim STATIC ${sim_sources})
target_link_libraries(brokersim_sim PUBLIC brokersim_core Boost::headers nlohmann_json::nlohmann_json PRIVATE ${YAML_CPP_LIBRARY})

file(GLOB cli_sources CONFIGURE_DEPENDS sim/cli/*.cpp)
add_executable(brokersim ${cli_sources})
target_compile_definitions(brokersim PRIVATE BROKERSIM_VERSION="${PROJECT_VERSION}")
target_link_libraries(brokersim PRIVATE brokersim_sim Boost::program_options)

if(BROKERSIM_PYTHON)
  add_subdirectory(bindings)
else()
  install(TARGETS brokersim)
endif()

if(BROKERSIM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
