# Each sub-domain. 'check' is what would confirm it where the evidence does not decide, 'remedy' names its
# usual repair in remedies.yaml, and 'proof' shows that the repair worked. The names are part of the verdict's
# format, and hold for any vendor's GPUs. A source's folder has the sub-domains that only its product has.
causes:
  gpu_off_bus:
    domain: hardware
    title: a GPU that fell off the bus
    hardware: true
    retry: "yes"
    excludes_host: true
    device: gpu
    remedy: power_cycle
    check: &kernel_log
      summary: "Read the kernel log for GPU faults, link events and kills."
      command: "{collect_from_nodes}"
    proof: &gpu_proof
      summary: "Prove the repair before the node returns.[ {where_gpu_tools_are}]"
      command: "{test_gpus}"
  gpu_memory:
    domain: hardware
    title: an uncorrectable error in GPU memory
    hardware: true
    retry: "yes"
    excludes_host: true
    device: gpu
    remedy: reset
    check:
      summary: "Look for uncorrectable errors and pending remaps."
      command: "{show_gpu_memory_errors}"
    proof:
      summary: "Prove the repair: no remap may be pending, and the memory test must pass.[ {where_gpu_tools_are}]"
      command: "{test_gpu_memory}"
  gpu_firmware:
    domain: hardware
    title: GPU firmware that stopped answering
    hardware: true
    retry: "yes"
    excludes_host: true
    device: gpu
    remedy: reset
    check: *kernel_log
    proof: *gpu_proof
  gpu_thermal:
    domain: hardware
    title: a GPU slowed by heat
    hardware: true
    retry: "yes"
    excludes_host: true
    device: gpu
    remedy: cooling
    check: &clocks
      summary: "Compare the GPUs' clocks and temperatures under load."
      command: "gpuforensics triage --nodes {suspect_hosts}"
    proof: &load_proof
      summary: "Prove the repair: under load the GPU must hold its peers' clock.[ {where_gpu_tools_are}]"
      command: "{stress_gpus}"
  gpu_power:
    domain: hardware
    title: a GPU short of power
    hardware: true
    retry: "yes"
    excludes_host: true
    device: gpu
    remedy: power_supply
    check: *clocks
    proof: *load_proof
  gpu_straggler:
    domain: hardware
    mechanism: lag
    title: one GPU slower than its peers
    hardware: true
    retry: "yes"
    excludes_host: true
    device: gpu
    remedy: reset
    check: *clocks
    proof: *load_proof
  pcie:
    domain: hardware
    title: a faulty PCIe link
    hardware: true
    retry: "yes"
    excludes_host: true
    device: gpu
    remedy: reseat_card
    check: *kernel_log
    proof:
      summary: "Prove the repair: the link must run at its full width without errors.[ {where_gpu_tools_are}]"
      command: "{test_pcie}"
  host_hardware:
    domain: hardware
    title: a faulty CPU or host memory
    hardware: true
    retry: "yes"
    excludes_host: true
    remedy: service_host
    check: *kernel_log
    proof:
      summary: "Prove the repair: after a memory test, no new errors may be counted."
      command: "{count_memory_errors}"
  node_lost:
    domain: hardware
    mechanism: node_loss
    title: a node that crashed or lost its network
    hardware: true
    retry: "yes"
    excludes_host: true
    remedy: find_node
    check:
      summary: "See whether the scheduler lost a node."
      command: "{list_lost_nodes}"
    proof: *gpu_proof

  link_down:
    domain: fabric
    title: a network port that went down
    hardware: true
    retry: "yes"
    excludes_host: true
    device: nic
    remedy: reseat
    check: &ports
      summary: "Read the ports' states and error counters, and the kernel logs."
      command: "{collect_from_nodes}"
    proof: &port_proof
      summary: "Prove the repair: run a collective benchmark across the node, and see that its ports are up and count no new errors."
      command: "gpuforensics triage --nodes {host}"
  link_flap:
    domain: fabric
    title: a network port that flaps
    hardware: true
    retry: "yes"
    excludes_host: true
    device: nic
    remedy: reseat
    check: *ports
    proof: *port_proof
  link_degraded:
    domain: fabric
    title: a network link that is slow or counts errors
    hardware: true
    retry: "yes"
    excludes_host: true
    device: nic
    remedy: reseat
    check: *ports
    proof: *port_proof
  nic:
    domain: fabric
    title: a failed network adapter
    hardware: true
    retry: "yes"
    excludes_host: true
    device: nic
    remedy: restart_adapter
    check: *ports
    proof: *port_proof
  transport:
    domain: fabric
    mechanism: transfer_error
    title: transfers that failed in the network
    hardware: unknown
    retry: unknown
    excludes_host: true
    device: nic
    remedy: find_port
    check: *ports

  driver_mismatch:
    domain: software
    title: a driver that does not match its libraries
    hardware: false
    retry: "yes"
    excludes_host: true
    remedy: match_driver
    check:
      summary: "Compare the loaded module with its libraries."
      command: "{show_driver_versions}"
    proof:
      summary: "Prove the repair: every GPU must be listed.[ {where_gpu_tools_are}]"
      command: "{list_gpus}"
  version_drift:
    domain: software
    title: nodes that run different versions
    hardware: false
    retry: "yes"
    excludes_host: true
    remedy: align_versions
    check:
      summary: "Compare the nodes' versions with 'gpuforensics diff' on this evidence."
      command: "gpuforensics diff {input}"
    proof:
      summary: "Prove the repair: collect again, and 'gpuforensics diff' must show no drift."
  library:
    domain: software
    title: a missing or broken library
    hardware: false
    retry: "no"
    remedy: fix_environment
    check:
      summary: "Compare the environment with one that works: give 'gpuforensics diff' the bundles of both."

  exception:
    domain: job
    mechanism: exception
    title: an error in the job itself
    hardware: false
    retry: "no"
    remedy: fix_code
    check:
      summary: "Add the logs of the rank or node that ended first: its own error is there."
  cuda_oom:
    domain: job
    title: the job ran out of GPU memory
    hardware: false
    retry: "no"
    device: gpu
    remedy: use_less_gpu_memory
  host_oom:
    domain: job
    title: the job ran out of host memory
    hardware: false
    retry: "no"
    remedy: use_less_memory
    check:
      summary: "See whether the kernel's OOM killer sent it."
      command: "{find_memory_kills}"
  cuda_fault:
    domain: job
    title: a GPU kernel of the job that faulted
    hardware: false
    retry: "no"
    device: gpu
    remedy: debug_kernel
    check:
      summary: "Run again on other nodes[ with {serial_kernels_setting}]: a fault of the job's own comes back at the same place."
  dataloader:
    domain: job
    title: a failure in loading data
    hardware: false
    retry: "no"
    remedy: fix_data
  numerics:
    domain: job
    title: a loss or gradient that is not finite
    hardware: false
    retry: "no"
    remedy: fix_numerics
  crash:
    domain: job
    mechanism: crash
    title: a process that died of a fatal signal
    hardware: false
    retry: "no"
    remedy: debug_crash
    check:
      summary: "Run again with a core file[ or {crash_stack_setting}], so that a crash leaves its stack."
  collective_mismatch:
    domain: job
    title: ranks that called different collectives
    hardware: false
    retry: "no"
    remedy: fix_collectives
    check: &dumps
      summary: "Run again with {collective_recorder} on: its dumps show who never arrived, or called something else."
      command: "gpuforensics collect --print-env"
  rank_stalled:
    domain: job
    mechanism: absence
    title: a rank that never arrived
    hardware: unknown
    retry: unknown
    remedy: find_stall
    check: *dumps
  network_config:
    domain: job
    title: a wrong interface or a blocked port
    hardware: false
    retry: "no"
    remedy: fix_network
    check:
      summary: "Run again with the collective library's own log on[ ({network_log_setting})], which prints the interface that it chose and the call that failed."
  shm:
    domain: job
    title: too little shared memory
    hardware: false
    retry: "no"
    remedy: raise_shm
    check:
      summary: "Look at the size of /dev/shm where the job runs."
      command: "df -h /dev/shm"
  resource_limit:
    domain: job
    title: a resource limit
    hardware: false
    retry: "no"
    remedy: raise_limit
  device_config:
    domain: job
    title: ranks given the wrong GPUs
    hardware: false
    retry: "no"
    remedy: fix_devices
    check:
      summary: "See which GPUs the node has, their compute mode, and who holds them."
      command: "{list_gpus}"
  rendezvous:
    domain: job
    title: a job that never formed
    hardware: false
    retry: "no"
    remedy: fix_rendezvous
    check:
      summary: "Check that every node started, with the same address, port and job size."

  storage:
    domain: infrastructure
    title: a file system that is full or stopped answering
    hardware: false
    retry: unknown
    remedy: fix_storage
    check: *kernel_log

  time_limit:
    domain: scheduler
    title: the time limit
    hardware: false
    retry: "no"
    remedy: check_progress
    check: &accounting
      summary: "Ask the scheduler how the job ended."
      command: "{show_job_ending}"
  preempted:
    domain: scheduler
    title: preemption
    hardware: false
    retry: "yes"
    remedy: resubmit
    check: *accounting
  cancelled:
    domain: scheduler
    title: somebody cancelled it
    hardware: false
    retry: "yes"
    remedy: ask_who_cancelled
    check: *accounting
