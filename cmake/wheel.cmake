# What goes into a wheel besides the Python sources. pip asks for this component, and `cmake --install` leaves it out.
set(in_wheel COMPONENT wheel EXCLUDE_FROM_ALL)

install(TARGETS ${programs} RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR} ${in_wheel})
install(TARGETS _core LIBRARY DESTINATION brokersim ${in_wheel})

# A wheel cannot hold links, so the library goes in under its soname, which is its file name less the patch version.
file(REAL_PATH ${YAML_CPP_SHARED} yaml_cpp_file)
if(yaml_cpp_file MATCHES "(libyaml-cpp\\.so\\.[0-9]+\\.[0-9]+)")
  install(FILES ${yaml_cpp_file} DESTINATION brokersim RENAME ${CMAKE_MATCH_1} ${in_wheel})
endif()

function(install_notice file name)
  if(NOT EXISTS "${file}")
    message(WARNING "The wheel lacks the copyright notice of ${name}; add it before you pass the wheel on.")
    return()
  endif()
  file(REAL_PATH ${file} file)
  install(FILES ${file} DESTINATION ${SKBUILD_METADATA_DIR}/licenses/third-party RENAME ${name} ${in_wheel})
  # Debian's notices only point to the text of the longer licences.
  file(STRINGS ${file} lines REGEX "/usr/share/common-licenses/")
  string(REGEX MATCHALL "/usr/share/common-licenses/[A-Za-z0-9.-]*[A-Za-z0-9]" licences "${lines}")
  list(REMOVE_DUPLICATES licences)
  foreach(licence IN LISTS licences)
    cmake_path(GET licence FILENAME licence_name)
    file(REAL_PATH ${licence} licence)
    install(FILES ${licence} DESTINATION ${SKBUILD_METADATA_DIR}/licenses/third-party/common-licenses
            RENAME ${licence_name} OPTIONAL ${in_wheel})
  endforeach()
endfunction()

foreach(package IN LISTS linked_packages)
  install_notice(/usr/share/doc/${package}/copyright ${package})
endforeach()

execute_process(
  COMMAND ${Python_EXECUTABLE} -c
          "from importlib.metadata import files; print(next(f.locate() for f in files('pybind11') if f.name == 'LICENSE'))"
  OUTPUT_VARIABLE pybind11_notice OUTPUT_STRIP_TRAILING_WHITESPACE)
install_notice("${pybind11_notice}" pybind11)
