# Tests against real daemons. Each suite runs inside a cluster of its own: see testbed/run.
if(GPUFORENSICS_SANITIZE)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(services ${sources})
target_link_libraries(services PRIVATE test_support PkgConfig::cpp-httplib)
add_dependencies(services gpuforensics)

add_testbed_test(services_ssh ssh $<TARGET_FILE:services> --test-suite=ssh)
add_testbed_test(services_slurm ssh,slurm $<TARGET_FILE:services> --test-suite=slurm)
add_testbed_test(services_node node $<TARGET_FILE:services> --test-suite=node)
add_testbed_test(services_prometheus prometheus $<TARGET_FILE:services> --test-suite=prometheus)
add_testbed_test(services_victoriametrics victoriametrics $<TARGET_FILE:services> --test-suite=prometheus)
add_testbed_test(services_kubernetes kubernetes $<TARGET_FILE:services> --test-suite=kubernetes)
