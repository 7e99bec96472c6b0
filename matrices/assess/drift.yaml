# What `diff` leaves out, because it differs by design between ranks, nodes or runs. gpuforensics-checks(5) says how to add to it.
version: 1
drift_ignores:
  - NCCL_DEBUG_FILE
  - NCCL_TOPO_DUMP_FILE
  - NCCL_GRAPH_DUMP_FILE
  - NCCL_COMM_ID
  - NCCL_HOSTID
  - NVIDIA_VISIBLE_DEVICES
  - TORCH_FR_DUMP_TEMP_FILE
  - TORCH_NCCL_DEBUG_INFO_*
  - OMPI_MCA_orte_*
  - OMPI_MCA_ess*
  - OMPI_MCA_initial_wdir
  - ROCR_VISIBLE_DEVICES
  - HIP_VISIBLE_DEVICES
  - chassis.*
  - launch.command
  - shm.size
  - shm.used_percent
