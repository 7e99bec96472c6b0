# How the product fits other people's tools: a browser, a schema validator, shells, HTTP clients and dpkg.
set(suites ci_test commands_test help_test manual_test progress_test schema_test serve_test ticket_test)
if(NOT GPUFORENSICS_SANITIZE)
  list(APPEND suites browser_test package_test)
endif()
foreach(suite ${suites})
  add_test(NAME integration_${suite} COMMAND /usr/bin/python3 -B -m unittest ${suite}
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(integration_${suite} PROPERTIES TIMEOUT 900 ENVIRONMENT "BUILD=${PROJECT_BINARY_DIR}"
                       SKIP_REGULAR_EXPRESSION "OK \\(skipped")
endforeach()
if(NOT GPUFORENSICS_SANITIZE)
  set_tests_properties(integration_browser_test PROPERTIES LABELS services)
endif()
