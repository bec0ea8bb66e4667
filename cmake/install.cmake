# What `cmake --install` installs: the programs, and the library with its headers for find_package(brokersim).
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

install(TARGETS ${programs} COMPONENT programs)

set(header_directory ${CMAKE_INSTALL_INCLUDEDIR}/brokersim)
set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/brokersim)
set_target_properties(brokersim_sim PROPERTIES EXPORT_NAME brokersim OUTPUT_NAME brokersim)
install(TARGETS brokersim_sim EXPORT brokersim-targets COMPONENT library
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR} ${header_directory})

# The public header, and only what it includes.
install(FILES include/brokersim/brokersim.hpp DESTINATION ${header_directory} COMPONENT library)
set(unread include/brokersim/brokersim.hpp)
set(needed "")
while(unread)
  list(POP_FRONT unread header)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
  file(STRINGS ${header} includes REGEX "^#include \"")
  list(TRANSFORM includes REPLACE "^#include \"(.*)\"$" "\\1")
  foreach(included IN LISTS includes)
    if(NOT included IN_LIST needed)
      list(APPEND needed ${included})
      list(APPEND unread ${included})
      cmake_path(GET included PARENT_PATH folder)
      install(FILES ${included} DESTINATION ${header_directory}/${folder} COMPONENT library)
    endif()
  endforeach()
endwhile()

install(EXPORT brokersim-targets NAMESPACE brokersim:: DESTINATION ${package_directory} COMPONENT library)
write_basic_package_version_file(brokersim-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/brokersim-config.cmake ${PROJECT_BINARY_DIR}/brokersim-config-version.cmake
        DESTINATION ${package_directory} COMPONENT library)
