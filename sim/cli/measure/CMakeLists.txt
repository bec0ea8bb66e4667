file(GLOB measure_sources CONFIGURE_DEPENDS *.cpp)
add_executable(brokersim-measure ${measure_sources} ../console.cpp ../interrupts.cpp ../program.cpp)
compile_by_folder(brokersim-measure -O2)
target_link_libraries(brokersim-measure PRIVATE brokersim_sim ${RABBITMQ_LIBRARY} OpenSSL::SSL Threads::Threads)
# `brokersim` looks for it in its own folder.
set_target_properties(brokersim-measure PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
