# The sub-domains of NVIDIA's links, switches and services. A fault of AMD's XGMI counts as `nvlink` too.
causes:
  nvlink:
    domain: fabric
    mechanism: device_fault
    title: a failed NVLink
    hardware: true
    retry: "yes"
    excludes_host: true
    device: gpu
    remedy: reset_fabric
    check: &kernel_log
      summary: "Read the kernel log for GPU faults, link events and kills."
      command: "{collect_from_nodes}"
    proof: &nvlink_proof
      summary: "Prove the repair: every link must be up, and count no errors under load.[ {where_gpu_tools_are}]"
      command: "{test_gpu_links}"
  nvlink_signal_integrity:
    domain: fabric
    mechanism: device_fault
    title: an NVLink with a poor signal
    hardware: true
    retry: "yes"
    excludes_host: true
    device: gpu
    remedy: reseat_nvlink
    check: *kernel_log
    proof: *nvlink_proof
  nvswitch:
    domain: fabric
    mechanism: device_fault
    title: a failed NVSwitch
    hardware: true
    retry: "yes"
    excludes_host: true
    remedy: reset_fabric
    check: *kernel_log
    proof: *nvlink_proof
  fabric_manager:
    domain: software
    title: Fabric Manager or IMEX not running
    hardware: false
    retry: "yes"
    excludes_host: true
    remedy: restart_fabric_manager
    check:
      summary: "See whether Fabric Manager runs.[ {where_gpu_tools_are}]"
      command: "{show_fabric_manager}"
    proof:
      summary: "Prove the repair: each GPU's fabric state must be Completed.[ {where_gpu_tools_are}]"
      command: "{show_fabric_state}"
