# One static library for each top folder, linked to the one before it. layers.txt orders the sub-folders too.
set(previous "")
function(add_layer folder)
  set(target gpuforensics_${folder})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${folder}/*.cpp")
  add_library(${target} STATIC ${sources})
  target_include_directories(${target} PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
  target_link_libraries(${target} PUBLIC ${previous} ${ARGN})
  # Only the layers that touch every byte repay the time that -O2 takes to compile.
  if(NOT folder MATCHES "^(base|io|bundle|scan|extract|telemetry|redact)$")
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
  elseif(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND folder MATCHES "^(base|scan|extract|redact)$")
    # GCC lets a unit grow only so much by inlining. A unity build uses that up, and then calls even `substr`.
    target_compile_options(${target} PRIVATE --param=inline-unit-growth=200 --param=max-inline-insns-single=200)
  endif()
  set(previous ${target} PARENT_SCOPE)
endfunction()

# A library of one source file that the build writes.
function(add_generated name)
  add_library(gpuforensics_${name} STATIC "${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp")
  target_include_directories(gpuforensics_${name} PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
  target_compile_options(gpuforensics_${name} PRIVATE -Wno-overlength-strings)
  set_target_properties(gpuforensics_${name} PROPERTIES UNITY_BUILD OFF)
endfunction()

# The data files are built into the binary, with their YAML already parsed.
add_executable(embed "${PROJECT_SOURCE_DIR}/cmake/embed.cpp" base/encoding.cpp base/error.cpp base/text.cpp
               base/yaml.cpp base/parsers/yaml_parser.cpp)
target_compile_options(embed PRIVATE -O0)
target_include_directories(embed PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(embed PRIVATE fmt::fmt PkgConfig::yaml-cpp PkgConfig::icu-uc)
set(resource_globs rulesets/*.yaml redaction/*.yaml matrices/* schemas/* lib/render/report/assets/*)
list(TRANSFORM resource_globs PREPEND "${PROJECT_SOURCE_DIR}/")
file(GLOB_RECURSE resources CONFIGURE_DEPENDS ${resource_globs})
add_custom_command(OUTPUT embedded.cpp DEPENDS embed ${resources} COMMENT "Embedding data files"
                   COMMAND embed embedded.cpp "${PROJECT_SOURCE_DIR}" ${resources})
add_generated(embedded)

add_layer(base gpuforensics_embedded Threads::Threads fmt::fmt nlohmann_json::nlohmann_json OpenSSL::Crypto
          PkgConfig::yaml-cpp PkgConfig::re2 PkgConfig::icu-uc tsl::robin_map ${CCTZ_LIBRARY})
target_include_directories(gpuforensics_base SYSTEM PUBLIC "${XXHASH_INCLUDE_DIR}")
set_source_files_properties(base/version.cpp PROPERTIES COMPILE_DEFINITIONS
                            GPUFORENSICS_VERSION="${PROJECT_VERSION}")
add_layer(io PkgConfig::libarchive PkgConfig::libzstd PkgConfig::zlib PkgConfig::liblzma BZip2::BZip2)
add_layer(bundle)
add_layer(scan PkgConfig::libhs)
add_layer(extract PkgConfig::pugixml)
# The readers of tool output are most of this folder, and see few bytes: they are a unit of their own.
get_target_property(extract_sources gpuforensics_extract SOURCES)
set(reader_sources ${extract_sources})
list(FILTER reader_sources EXCLUDE REGEX "/extract/(log/|classify/|[a-z_]+\\.cpp$)")
set_source_files_properties(${extract_sources} PROPERTIES UNITY_GROUP log)
set_source_files_properties(${reader_sources} PROPERTIES UNITY_GROUP readers)
set_target_properties(gpuforensics_extract PROPERTIES UNITY_BUILD_MODE GROUP)
add_layer(telemetry ${SVM_LIBRARY})
add_layer(incident)

# The scanner for the built-in patterns is built into the binary, already compiled.
add_executable(prepare_scanner "${PROJECT_SOURCE_DIR}/cmake/prepare_scanner.cpp")
target_compile_options(prepare_scanner PRIVATE -O0)
target_link_libraries(prepare_scanner PRIVATE gpuforensics_incident)
add_custom_command(OUTPUT prepared.cpp DEPENDS prepare_scanner COMMENT "Compiling the scanner"
                   COMMAND prepare_scanner prepared.cpp)
add_generated(prepared)

add_layer(attribute gpuforensics_prepared)
add_layer(redact)
add_layer(assess)
add_layer(collect PkgConfig::libcurl)
add_layer(fleet PkgConfig::sqlite3)
add_layer(render)
add_layer(serve)
target_link_libraries(gpuforensics_serve PRIVATE PkgConfig::cpp-httplib)
string(REGEX REPLACE "^0\\.([0-9]+).*" "\\1" httplib_minor "${cpp-httplib_VERSION}")
target_compile_definitions(gpuforensics_serve PRIVATE HTTPLIB_MINOR_VERSION=${httplib_minor})

add_library(gpuforensics_lib INTERFACE)
target_link_libraries(gpuforensics_lib INTERFACE ${previous})
