set(PYBIND11_FINDPYTHON ON)
find_package(pybind11 2.12 CONFIG REQUIRED)

file(GLOB module_sources CONFIGURE_DEPENDS *.cpp)
pybind11_add_module(_core NO_EXTRAS ${module_sources})
compile_by_folder(_core -O2)
target_compile_definitions(_core PRIVATE BROKERSIM_VERSION="${PROJECT_VERSION}")
target_link_libraries(_core PRIVATE brokersim_sim)
# Static libraries stay private, so that they cannot clash with the copies in other modules.
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(_core PROPERTIES INSTALL_RPATH "$ORIGIN")
install(TARGETS _core LIBRARY DESTINATION brokersim)

# A wheel cannot hold links, so the library goes in under its soname, which is its file name less the patch version.
file(REAL_PATH ${YAML_CPP_SHARED} yaml_cpp_file)
if(yaml_cpp_file MATCHES "(libyaml-cpp\\.so\\.[0-9]+\\.[0-9]+)")
  install(FILES ${yaml_cpp_file} DESTINATION brokersim RENAME ${CMAKE_MATCH_1})
endif()

if(SKBUILD)
  install(TARGETS brokersim RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR})
else()
  install(TARGETS brokersim)
endif()
