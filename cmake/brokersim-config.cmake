# Read by find_package(brokersim). It defines the target brokersim::brokersim.
include(CMakeFindDependencyMacro)
find_dependency(fmt 8 CONFIG)
find_dependency(nlohmann_json 3.10 CONFIG)
find_dependency(Threads)
include(${CMAKE_CURRENT_LIST_DIR}/brokersim-targets.cmake)
