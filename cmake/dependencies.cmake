# Finds the system's libraries, and names all that are missing at once. They are linked statically or have only headers,
# so that a wheel runs where none of them is installed.

set(missing_packages "")
# Of what goes into the programs, for its copyright notice.
set(linked_packages "")

# `found` names the variable that tells whether this Debian package, or its like on another system, is there.
macro(need package found)
  if(NOT ${found})
    list(APPEND missing_packages ${package})
  endif()
endmacro()

macro(need_to_link package found)
  need(${package} ${found})
  list(APPEND linked_packages ${package})
endmacro()

find_package(Threads REQUIRED)

set(Boost_USE_STATIC_LIBS ON)
find_package(Boost 1.74 CONFIG QUIET COMPONENTS program_options)
need(libboost-program-options-dev Boost_FOUND)
list(APPEND linked_packages libboost${Boost_VERSION_MAJOR}.${Boost_VERSION_MINOR}-dev)

find_package(Eigen3 3.4 CONFIG QUIET)
need_to_link(libeigen3-dev Eigen3_FOUND)
find_package(fmt 8 CONFIG QUIET)
need_to_link(libfmt-dev fmt_FOUND)
find_package(nlohmann_json 3.10 CONFIG QUIET)
need_to_link(nlohmann-json3-dev nlohmann_json_FOUND)
find_library(PCRE2_LIBRARY NAMES libpcre2-8.a pcre2-8)
need_to_link(libpcre2-dev PCRE2_LIBRARY)

find_library(YAML_CPP_STATIC NAMES libyaml-cpp.a yaml-cpp)
find_library(YAML_CPP_SHARED yaml-cpp)
need_to_link(libyaml-cpp-dev YAML_CPP_SHARED)
# Debian's archive is not position-independent, so the Python module takes the shared library and the wheel carries it.
set(YAML_CPP_LIBRARY "$<IF:$<STREQUAL:$<TARGET_PROPERTY:TYPE>,MODULE_LIBRARY>,${YAML_CPP_SHARED},${YAML_CPP_STATIC}>")

find_library(RABBITMQ_LIBRARY NAMES librabbitmq.a rabbitmq)
need_to_link(librabbitmq-dev RABBITMQ_LIBRARY)

if(BROKERSIM_MEASURE)
  set(OPENSSL_USE_STATIC_LIBS ON)
  find_package(OpenSSL QUIET)
  need_to_link(libssl-dev OpenSSL_FOUND)
  # Some systems build it with compression, and its archive then needs these.
  foreach(pair "z;zlib1g-dev" "zstd;libzstd-dev")
    list(POP_FRONT pair library package)
    if(OPENSSL_LIBRARIES MATCHES "(^|;|/lib)${library}(\\.|;|$)")
      find_library(COMPRESSION_${library} ${library})
      need_to_link(${package} COMPRESSION_${library})
    endif()
  endforeach()
endif()

if(BROKERSIM_PYTHON)
  find_package(Python 3.10 QUIET COMPONENTS Interpreter Development.Module)
  need(python3-dev Python_FOUND)
endif()

if(BROKERSIM_TESTS)
  find_package(GTest QUIET)
  need(libgtest-dev GTest_FOUND)
endif()

if(missing_packages)
  list(JOIN missing_packages " " names)
  message(FATAL_ERROR "brokersim needs libraries that are missing or too old. On Debian or Ubuntu:\n"
                      "  sudo apt-get install ${names}\n"
                      "docs/install.md lists the versions.")
endif()
