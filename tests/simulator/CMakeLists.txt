file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(simulator STATIC ${sources})
target_include_directories(simulator PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}/..")
target_link_libraries(simulator PUBLIC gpuforensics_base)
# These write nearly every byte of a large workload.
set_source_files_properties(output.cpp run.cpp training.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)

add_executable(simulate main.cpp)
target_link_libraries(simulate PRIVATE simulator)
set_target_properties(simulate PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")

if(TARGET e2e_cases)
  target_link_libraries(e2e_cases PRIVATE simulator)
endif()
