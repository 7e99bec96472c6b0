# From a failed job to a node's return, against real schedulers. See ../services/testbed/run.
if(GPUFORENSICS_SANITIZE)
  return()
endif()

add_testbed_test(loop_slurm ssh,slurm "${CMAKE_CURRENT_SOURCE_DIR}/slurm.sh")
add_testbed_test(loop_kubernetes kubernetes "${CMAKE_CURRENT_SOURCE_DIR}/kubernetes.sh")
