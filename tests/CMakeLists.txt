find_package(doctest REQUIRED)
include("${PROJECT_SOURCE_DIR}/cmake/testbed.cmake")

# Test code is not worth optimising: it would double the time of a cold build.
add_compile_options(-O0)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC gpuforensics_base doctest::doctest)
target_compile_definitions(test_support PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
set_source_files_properties(support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_source_files_properties(support/paths.cpp PROPERTIES COMPILE_DEFINITIONS
  "SOURCE_ROOT=\"${PROJECT_SOURCE_DIR}\";BUILD_ROOT=\"${PROJECT_BINARY_DIR}\"")

# One program for each top folder: unit/NAME mirrors lib/NAME, and e2e/NAME runs the binary as a user would.
# A unit test links only the library it tests, except for these, whose tests start from a later stage.
set(library_for_io bundle)
set(library_for_extract attribute)
set(library_for_incident attribute)
foreach(kind unit e2e)
  file(GLOB_RECURSE folders CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/${kind}" ${kind}/*.cpp)
  list(TRANSFORM folders REPLACE "/.*$" "")
  list(REMOVE_DUPLICATES folders)
  foreach(folder ${folders})
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${kind}/${folder}/*.cpp)
    add_executable(${kind}_${folder} ${sources})
    set(library ${folder})
    if(kind STREQUAL "e2e")
      set(library lib)
    elseif(DEFINED library_for_${folder})
      set(library ${library_for_${folder}})
    endif()
    target_link_libraries(${kind}_${folder} PRIVATE test_support gpuforensics_${library})
    if(kind STREQUAL "e2e")
      add_dependencies(${kind}_${folder} gpuforensics)
    endif()
    add_test(NAME ${kind}_${folder} COMMAND ${kind}_${folder})
    set_tests_properties(${kind}_${folder} PROPERTIES TIMEOUT 1800)
  endforeach()
endforeach()

# Suites with a build of their own.
file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
  get_filename_component(folder "${suite}" DIRECTORY)
  add_subdirectory("${folder}")
endforeach()

# Its stand-in for Loki is an HTTP server.
target_link_libraries(e2e_live PRIVATE PkgConfig::cpp-httplib)
