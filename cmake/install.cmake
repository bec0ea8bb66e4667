# What `cmake --install` installs: the programs, and the library with its headers for find_package(brokersim).
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

install(TARGETS ${programs} COMPONENT programs)

set(header_directory ${CMAKE_INSTALL_INCLUDEDIR}/brokersim)
set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/brokersim)
set_target_properties(brokersim_sim PROPERTIES EXPORT_NAME brokersim OUTPUT_NAME brokersim)
install(TARGETS brokersim_sim EXPORT brokersim-targets COMPONENT library INCLUDES DESTINATION ${header_directory})
install(DIRECTORY core sim DESTINATION ${header_directory} COMPONENT library
        FILES_MATCHING PATTERN *.hpp PATTERN cli EXCLUDE PATTERN data EXCLUDE)
install(EXPORT brokersim-targets NAMESPACE brokersim:: DESTINATION ${package_directory} COMPONENT library)
write_basic_package_version_file(brokersim-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/brokersim-config.cmake ${PROJECT_BINARY_DIR}/brokersim-config-version.cmake
        DESTINATION ${package_directory} COMPONENT library)
