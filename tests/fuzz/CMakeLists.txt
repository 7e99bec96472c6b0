add_library(fuzz_targets STATIC targets.cpp parser_targets.cpp command_targets.cpp)
target_include_directories(fuzz_targets PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}/..")
target_link_libraries(fuzz_targets PUBLIC gpuforensics_lib)

add_executable(fuzz_replay replay_test.cpp)
target_link_libraries(fuzz_replay PRIVATE fuzz_targets test_support)
add_test(NAME fuzz_replay COMMAND fuzz_replay)
set_tests_properties(fuzz_replay PROPERTIES TIMEOUT 300)

if(GPUFORENSICS_SANITIZE MATCHES "fuzzer-no-link")
  add_executable(fuzzer fuzzer.cpp)
  target_link_libraries(fuzzer PRIVATE fuzz_targets)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
