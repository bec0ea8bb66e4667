# Static, so that a wheel runs where neither is installed.
set(OPENSSL_USE_STATIC_LIBS ON)
find_package(OpenSSL REQUIRED)
find_library(RABBITMQ_LIBRARY NAMES librabbitmq.a rabbitmq REQUIRED)

file(GLOB measure_sources CONFIGURE_DEPENDS *.cpp)
add_executable(brokersim-measure ${measure_sources})
compile_by_folder(brokersim-measure -O2)
target_link_libraries(brokersim-measure PRIVATE brokersim_sim ${RABBITMQ_LIBRARY} OpenSSL::SSL Threads::Threads)
# `brokersim` looks for it in its own folder.
set_target_properties(brokersim-measure PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(SKBUILD)
  install(TARGETS brokersim-measure RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR})
else()
  install(TARGETS brokersim-measure)
endif()
