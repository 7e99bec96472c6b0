# The pages are built into the program, which takes --help from them, and adds its flags when it writes them out.
find_program(LOWDOWN lowdown REQUIRED)
file(GLOB pages CONFIGURE_DEPENDS man?/*.md)
add_custom_command(OUTPUT pages.cpp DEPENDS embed-pages.cmake ${pages} COMMENT "Formatting the man pages" VERBATIM
                   COMMAND "${CMAKE_COMMAND}" "-DLOWDOWN=${LOWDOWN}" "-DPAGES=${pages}" -DOUTPUT=pages.cpp
                           -P "${CMAKE_CURRENT_SOURCE_DIR}/embed-pages.cmake")
add_library(gpuforensics_pages STATIC "${CMAKE_CURRENT_BINARY_DIR}/pages.cpp")
target_include_directories(gpuforensics_pages PRIVATE "${PROJECT_SOURCE_DIR}")
target_compile_options(gpuforensics_pages PRIVATE -Wno-overlength-strings)
set_target_properties(gpuforensics_pages PROPERTIES UNITY_BUILD OFF)
