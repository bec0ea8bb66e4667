find_package(pybind11 2.12 CONFIG REQUIRED)

file(GLOB module_sources CONFIGURE_DEPENDS *.cpp)
pybind11_add_module(_core NO_EXTRAS ${module_sources})
compile_by_folder(_core -O2)
target_compile_definitions(_core PRIVATE BROKERSIM_VERSION="${PROJECT_VERSION}")
target_link_libraries(_core PRIVATE brokersim_sim)
# Static libraries stay private, so that they cannot clash with the copies in other modules.
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)
# See standard_error.cpp.
target_link_options(_core PRIVATE LINKER:--wrap=stderr)
set_target_properties(_core PROPERTIES INSTALL_RPATH "$ORIGIN")
