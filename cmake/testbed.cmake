# add_testbed_test(NAME SERVICES COMMAND...): a test that runs inside a throwaway cluster of real services.
# SERVICES is a list with commas, as tests/services/testbed/run takes it.
function(add_testbed_test name services)
  add_test(NAME ${name} COMMAND "${PROJECT_SOURCE_DIR}/tests/services/testbed/run" ${services} ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS services SKIP_RETURN_CODE 77 TIMEOUT 900
                       ENVIRONMENT "GPUFORENSICS=${PROJECT_BINARY_DIR}/gpuforensics")
endfunction()
