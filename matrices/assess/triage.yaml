# The checklist of `triage`, in its order. gpuforensics-checks(5) describes the keys, and how a site adds to them.
version: 1

triage:
  - {id: hardware, title: Hardware}
  - {id: fabric, title: Fabric}
  - {id: software, title: Software}
  - {id: job, title: Job}

checks:
  - id: gpu_count
    question: hardware
    title: GPU count
    each: node
    reads: [gpus]
    value: "{gpus} a node[ ({model})]"
    tests:
      - fail: {gpus: {at_most: 0}}
        says: the driver has no GPU
    fail_on: [smi.gpu_missing, smi.gpu_lost, pci.gpu_lost, smi.unreadable, probe.gpu_hung]
    warn_on: [smi.fewer_gpus]
    blamed: {cause: gpu_off_bus}
    collect: &probe "{collect}"
    advice: Drain the node. A GPU that is gone returns only after a power cycle.

  - id: xids
    question: hardware
    title: Xids
    skip_node: &on_amd {vendor: amd}
    needs: [kernel_log]
    value: none in the kernel log
    warn_on: [kernel.xid*, dcgm.last_xid]
    blamed: {domain: hardware, kind: kernel.xid*}
    collect: *probe
    advice: "`gpuforensics attribute --explain` shows which of them can have reached the job."

  - id: amdgpu_errors
    question: hardware
    title: amdgpu errors
    skip_node: &not_on_amd {vendor: {not: amd}}
    needs: [kernel_log]
    value: none in the kernel log
    warn_on: [amdgpu.*]
    blamed: {domain: hardware, kind: amdgpu.*}
    collect: *probe
    advice: "`gpuforensics attribute --explain` shows which of them can have reached the job."

  - id: ecc
    question: hardware
    title: ECC and remaps
    skip_node: {model: {matches: GeForce|TITAN}}
    each: gpu
    reads: [ecc_uncorrectable, remap_pending, remap_failed, retirement_pending]
    value: "no faulty memory in use[; {remapped_rows} rows remapped][; {retired_pages} pages retired]"
    tests:
      - warn: {remapped_rows: {at_least: 8}, remap_failed: {not: "yes"}}
        says: "{remapped_rows} rows have been remapped after uncorrectable errors"
    fail_on: [smi.remap_failed, smi.remap_pending, smi.memory_worn_out, smi.ecc_uncorrectable]
    warn_on: [smi.remap_precaution]
    blamed: {cause: gpu_memory}
    collect: *probe
    advice: Reset a GPU whose remap is pending, and return one whose remap failed.

  - id: temperature
    question: hardware
    title: Temperature
    each: gpu
    reads: [temperature]
    value: "{temperature} C"
    tests:
      # AMD's tools give the chip's hottest spot, which is allowed to be hotter.
      - fail: {any: [{temperature: {at_least: 100}}, {temperature: {at_least: 90}, vendor: {not: amd}}]}
        says: "{temperature} C[, against {peer.temperature} C for its peers]"
      - warn:
          temperature: {at_least: 75, at_most: 89.9}
          vendor: {not: amd}
          any: [{temperature: {at_least: 85}}, {above.temperature: {at_least: 15}}]
        says: "{temperature} C[, against {peer.temperature} C for its peers]"
      - warn: {temperature: {at_least: 90, at_most: 99.9}, vendor: amd}
        says: "{temperature} C[, against {peer.temperature} C for its peers]"
      - warn: {memory_temperature: {at_least: 95}}
        says: its memory is at {memory_temperature} C
    fail_on: [smi.hot_gpu]
    collect: *probe
    advice: Check the airflow, the coolant and the heat sink.

  - id: slowdown
    question: hardware
    title: Slowdown
    skip_node: *on_amd
    each: gpu
    reads: [hw_slowdown, hw_thermal_slowdown, sw_thermal_slowdown, power_brake]
    value: "none[; clocks at {sm_clock} MHz]"
    fail_on: [smi.thermal_slowdown, smi.power_brake, smi.hardware_slowdown, smi.slow_gpu, smi.low_power_limit]
    warn_on: [smi.cool_slowdown]
    blamed: {cause: [gpu_thermal, gpu_power, gpu_straggler]}
    collect: *probe
    advice: One slow GPU sets the pace of the whole job.

  - id: pcie
    question: hardware
    title: PCIe width
    each: gpu
    reads: [pcie_width]
    value: "x{pcie_width}[ of x{pcie_max_width}]"
    tests:
      - warn: {pcie_width: {at_most: 4}, pcie_max_width: {at_least: 16}, not: {above.pcie_width: {at_most: -1}}}
        says: "x{pcie_width} of x{pcie_max_width}"
    fail_on: [pci.narrow_link, pci.narrow_adapter]
    blamed: {cause: pcie}
    collect: *probe
    advice: Reseat the card or its riser, unless its slot is wired that narrow.

  - id: other_hardware
    question: hardware
    title: Other faults
    needs: [kernel_log]
    value: none
    fail_on: [smi.reset_required, dcgm.failed]
    warn_on: [dcgm.warned, dcgm.not_run, smi.sensor_error]
    blamed: {domain: hardware}
    collect: *probe

  - id: xgmi
    question: fabric
    title: XGMI links
    skip_node: {any: [{vendor: {not: amd}}, {gpus: 1}, {model: {matches: Radeon}}]}
    each: gpu
    reads: [xgmi_uncorrectable, xgmi_errors, xgmi_links_down]
    value: "no errors[; {xgmi_links_down} down]"
    fail_on: [amd_smi.xgmi_errors, amd_smi.xgmi_down]
    collect: *probe
    advice: Drain the node and power-cycle it. If the fault returns, the baseboard needs service.

  - id: nvlinks
    question: fabric
    title: NVLinks
    skip_node: &without_nvswitch
      any:
        - {model: {present: true}, not: {model: {matches: SXM|HBM3|H200|H20|B200|B300}}}
        - {gpus: 1}
        - {vendor: amd}
    each: gpu
    reads: [nvlinks_up]
    value: "{nvlinks_up} up on each GPU"
    fail_on: [smi.nvlink_inactive, smi.nvlinks_all_inactive, smi.nvlink_errors_growing, smi.fabric_unhealthy, pci.nvswitch_lost]
    warn_on: [smi.nvlink_errors]
    blamed: {cause: [nvlink*, nvswitch]}
    collect: *probe
    advice: Drain the node and reset its GPUs. If the fault returns, the board or its connectors need service.

  - id: fabric_manager
    question: fabric
    title: Fabric Manager
    skip_node: *without_nvswitch
    each: gpu
    reads: [fabric_state]
    needs: [fabric_manager]
    value: "no fault[; GPU registration is {fabric_state}]"
    fail_on: [smi.fabric_unregistered]
    warn_on: [fabric_manager.failed, fabric_manager.wrong_driver]
    collect: *probe
    advice: "`systemctl status nvidia-fabricmanager` on the node says why."

  - id: ports
    question: fabric
    title: Port state and rate
    skip_node: &without_rdma
      ports: {present: false}
      any: [{job_nodes: 1}, {probed: "yes"}]
    each: port
    reads: [state]
    value: "{count} {state}[, at {rate} Gb/s]"
    fail_on: [port.down, port.not_activated, port.slow, fabric.link_down, pci.nic_lost]
    warn_on: [port.unused_down]
    blamed: {cause: [link_down, nic]}
    collect: *probe
    advice: Check the cable and the switch port, unless the port is a spare.

  - id: counters
    question: fabric
    title: Error counters
    skip_node: *without_rdma
    each: port
    reads: [link_downed, symbol_errors, receive_errors, bit_error_rate, ack_timeouts, receive_drops, uncorrected_codewords]
    value: "none rising or high[; {link_downed} links lost][ and {symbol_errors} symbol errors since start]"
    tests:
      - warn: {rise.ack_timeouts: {at_least: 1}}
        says: "{rise.ack_timeouts} transfers timed out between two samples"
      - warn: {rise.silent_peers: {at_least: 1}}
        says: "a peer did not answer {rise.silent_peers} times between two samples"
      - warn: {rise.impaired_peers: {at_least: 1}}
        says: "the way to a peer was impaired {rise.impaired_peers} times between two samples"
      - warn: {rise.receive_drops: {at_least: 1}}
        says: "{rise.receive_drops} packets were dropped between two samples"
      - warn: {any: [{rise.failed_reads: {at_least: 1}}, {rise.failed_writes: {at_least: 1}}]}
        says: RDMA reads or writes failed between two samples
      # The link sends such a codeword again, so a few do no harm.
      - warn: {rise.uncorrected_codewords: {at_least: 10}}
        says: "{rise.uncorrected_codewords} codewords could not be corrected between two samples"
    fail_on: [port.flapped, port.errors_growing, port.bad_signal, fabric.link_flapped, fabric.link_degraded]
    warn_on: [port.old_errors, port.unused_errors, fabric.other_link]
    blamed: {cause: [link_flap, link_degraded]}
    collect: *probe
    advice: Counters that rise mean a cable or a transceiver to reseat or replace.

  - id: mtu
    question: fabric
    title: MTU
    skip_node: {job_nodes: 1}
    each: interface
    reads: [mtu]
    value: "{mtu}"
    same: ["* MTU"]
    collect: *probe
    advice: Large packets are lost between nodes whose MTUs differ.

  - id: other_fabric
    question: fabric
    title: Other faults
    needs: [kernel_log]
    value: none
    blamed: {domain: fabric}
    collect: *probe

  - id: driver
    question: software
    title: Driver
    each: node
    reads: [version.driver, version.amdgpu]
    value: "[{version.driver}][; amdgpu {version.amdgpu}]"
    same: [driver, amdgpu]
    constraint: gpu_driver
    fail_on: [version.nvml_mismatch]
    blamed: {cause: driver_mismatch}
    collect: *probe
    advice: &align Install one version everywhere, and reboot the nodes that change.

  - id: fabric_manager_version
    question: software
    title: Fabric Manager
    skip_node: *without_nvswitch
    each: node
    reads: [version.fabric_manager]
    value: "{version.fabric_manager}"
    same: [fabric_manager]
    constraint: fabric_manager
    fail_on: [version.fabric_manager_mismatch]
    blamed: {cause: fabric_manager}
    collect: *probe
    advice: Fabric Manager must have exactly the driver's version.

  - id: cuda
    question: software
    title: CUDA
    skip_node: *on_amd
    each: node
    reads: [version.cuda, version.cuda_runtime, version.cuda_driver, version.cuda_toolkit]
    value: "[{version.cuda}][; runtime {version.cuda_runtime}][; the driver runs up to {version.cuda_driver}][; toolkit {version.cuda_toolkit}]"
    same: [cuda, cuda_runtime, cuda_driver]
    constraint: cuda_runtime
    collect: *probe
    advice: Run one image or environment on every node.

  - id: rocm
    question: software
    title: ROCm
    skip_node: *not_on_amd
    each: node
    reads: [version.rocm]
    value: "{version.rocm}"
    same: [rocm]
    collect: *probe
    advice: Run one image or environment on every node.

  - id: torch_build
    question: software
    title: PyTorch build
    skip_node: {any: [{version.torch: {present: false}}, {vendor: amd}]}
    constraint: torch_build
    value: has code for the GPUs
    collect: *probe

  - id: nccl
    question: software
    title: NCCL
    skip_node:
      any:
        - {probed: "yes", job_nodes: {present: false}, version.nccl_installed: {present: false}}
        - {vendor: amd}
    each: node
    reads: [version.nccl, version.nccl_installed]
    value: "[{version.nccl}][; installed: {version.nccl_installed}]"
    same: [nccl, torch]
    collect: &nccl_lines export NCCL_DEBUG=INFO NCCL_DEBUG_SUBSYS=INIT,NET,ENV
    advice: Run one image or environment on every node. Ranks with different NCCL versions cannot talk to each other.

  - id: rccl
    question: software
    title: RCCL
    skip_node:
      any:
        - {probed: "yes", job_nodes: {present: false}, version.rccl_installed: {present: false}}
        - {vendor: {not: amd}}
    each: node
    reads: [version.nccl, version.rccl_installed]
    value: "[{version.nccl}][; installed: {version.rccl_installed}]"
    same: [nccl, rccl_installed, torch]
    collect: *nccl_lines
    advice: Run one image or environment on every node. Ranks with different RCCL versions cannot talk to each other.

  - id: rdma
    question: software
    title: RDMA stack
    skip_node: *without_rdma
    each: node
    reads: [version.rdma, version.libfabric]
    value: "[{version.rdma}][; libfabric {version.libfabric}]"
    same: [rdma, libfabric]
    collect: *probe
    advice: *align

  - id: firmware
    question: software
    title: Firmware
    each: node
    reads: [version.vbios, version.nic_firmware]
    value: "[GPUs {version.vbios}][; NICs {version.nic_firmware}]"
    same: [vbios, nic_firmware]
    if_different: warn
    collect: *probe
    advice: Bring the odd devices to their peers' firmware at the next maintenance.

  - id: other_software
    question: software
    title: Other faults
    needs: [job_log, kernel_log]
    anywhere: true
    value: none
    same: [kernel]
    if_different: warn
    blamed: {domain: software}
    collect: *probe

  - id: ranks
    question: job
    title: Ranks and GPUs
    each: node
    reads: [spare_gpus]
    value: "{ranks} ranks on {gpus} GPUs a node"
    tests:
      - fail: {spare_gpus: {at_most: -1}}
        says: "{ranks} ranks share {gpus} GPUs"
    blamed: {cause: device_config}
    collect: *nccl_lines
    advice: Start one rank for each GPU.

  - id: parallel_sizes
    question: job
    title: Parallel sizes
    each: job
    reads: [ranks]
    anywhere: true
    value: "{ranks} ranks[, in model-parallel groups of {model_parallel}]"
    tests:
      - fail: {ranks_left_over: {at_least: 1}}
        says: "{ranks} ranks do not divide into model-parallel groups of {model_parallel}"
    collect: *nccl_lines
    advice: The tensor, pipeline and context sizes must multiply to a divisor of the number of ranks.

  - id: transport
    question: job
    title: Socket fallback
    skip_node: {job_nodes: 1}
    each: node
    reads: [transport]
    value: NCCL uses {transport}
    tests:
      - fail: {transport: Socket, ports: {at_least: 1}, NCCL_IB_DISABLE: {not: 1}}
        says: NCCL fell back to sockets, though the node has RDMA ports
      - warn: {transport: Socket, any: [{ports: {present: false}}, {NCCL_IB_DISABLE: 1}]}
        says: NCCL uses sockets, which are many times slower than RDMA
    same: [network]
    blamed: {cause: network_config}
    collect: *nccl_lines
    advice: Check NCCL_IB_HCA and NCCL_SOCKET_IFNAME, and that the container has /dev/infiniband and libibverbs.

  - id: shared_memory
    question: job
    title: Shared memory
    each: node
    reads: [shm.size]
    value: "{size.shm.size}[, {shm.used_percent}% used]"
    tests:
      - fail: {shm.size: {at_most: 67108864}}
        says: /dev/shm has only {size.shm.size}, a container's default
      - warn: {shm.size: {at_least: 67108865, at_most: 1073741823}}
        says: /dev/shm has only {size.shm.size}
      - warn: {shm.used_percent: {at_least: 90}}
        says: /dev/shm is {shm.used_percent}% full
    blamed: {cause: shm}
    collect: *probe
    advice: Give the container --shm-size=16g or --ipc=host; in Kubernetes, mount a Memory emptyDir there.

  - id: memlock
    question: job
    title: Locked memory
    each: node
    reads: [limit.memlock]
    value: "{size.limit.memlock}"
    tests:
      - fail: {limit.memlock: {at_most: 1073741823}, ports: {at_least: 1}}
        says: only {size.limit.memlock} may be locked, too little for RDMA
      - warn: {limit.memlock: {at_most: 1073741823}, ports: {present: false}}
        says: only {size.limit.memlock} may be locked, which would be too little for RDMA
    blamed: {cause: resource_limit}
    collect: *probe
    advice: Set memlock to unlimited for the job; under Slurm, also with `srun --propagate=NONE`.

  - id: nccl_overrides
    question: job
    title: NCCL overrides
    each: node
    reads: [variables]
    anywhere: true
    value: none that is risky
    tests:
      - {warn: {NCCL_P2P_DISABLE: 1}, says: "NCCL_P2P_DISABLE=1 turns off NVLink and PCIe peer access"}
      - {warn: {NCCL_IB_DISABLE: 1}, says: "NCCL_IB_DISABLE=1 turns off RDMA"}
      - {warn: {NCCL_SHM_DISABLE: 1}, says: "NCCL_SHM_DISABLE=1 sends a node's own traffic through the network"}
      - {warn: {NCCL_NET_GDR_LEVEL: [0, LOC]}, says: "NCCL_NET_GDR_LEVEL={NCCL_NET_GDR_LEVEL} turns off GPUDirect RDMA"}
      - {warn: {NCCL_ALGO: {present: true}}, says: "NCCL_ALGO={NCCL_ALGO} overrides NCCL's choice of algorithm"}
      - {warn: {NCCL_PROTO: {matches: "(?i)^[^^]*LL128"}}, says: "NCCL_PROTO={NCCL_PROTO} can corrupt data where LL128 is not supported"}
      - {warn: {NCCL_IB_TIMEOUT: {at_most: 17}}, says: "NCCL_IB_TIMEOUT={NCCL_IB_TIMEOUT} gives up on a busy fabric too soon"}
      - {warn: {NCCL_SOCKET_IFNAME: {matches: "^=?(lo|docker)"}, job_nodes: {at_least: 2}}, says: "NCCL_SOCKET_IFNAME={NCCL_SOCKET_IFNAME} reaches no other node"}
      - {warn: {NCCL_DEBUG: TRACE}, says: "NCCL_DEBUG=TRACE logs every call"}
      - {warn: {CUDA_LAUNCH_BLOCKING: 1}, says: "CUDA_LAUNCH_BLOCKING=1 can deadlock collectives"}
    collect: *nccl_lines
    advice: Remove an override that was only meant for debugging.

  - id: job_errors
    question: job
    title: The job's own errors
    needs: [job_log]
    anywhere: true
    value: none that explains a failure
    blamed: {domain: job}
    advice: "`gpuforensics attribute` shows the proof and the fix."
