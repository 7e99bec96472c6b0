# What the readers of node tools and the node detectors report. docs/node-evidence.md explains the thresholds.
kinds:
  # GPU memory
  - id: smi.remap_failed
    role: fault
    mechanism: device_aftermath
    on: node
    cause: gpu_memory
    weight: failing
    confidence: high
    remedy: rma
    says: "{device} failed to remap a faulty memory row"
  - id: smi.memory_worn_out
    role: fault
    mechanism: device_aftermath
    on: node
    cause: gpu_memory
    weight: specific
    confidence: medium
    remedy: rma
    says: "{device} has had more uncorrectable memory errors than it can repair[, and has retired {pages} pages]"
  - id: smi.remap_pending
    role: fault
    mechanism: device_aftermath
    on: node
    cause: gpu_memory
    weight: failing
    confidence: high
    remedy: reset
    says: "{device} has faulty memory that stays in use until the GPU is reset"
  - id: smi.ecc_uncorrectable
    role: fault
    mechanism: device_aftermath
    on: node
    cause: gpu_memory
    weight: specific
    confidence: medium
    remedy: reset
    says: "{device} has had {errors} since its driver was loaded"
  - id: smi.remap_precaution
    role: notice
    on: node
    says: "{device} will remap a memory row at its next reset, after corrected errors only"

  # Clocks, heat and power
  - id: smi.thermal_slowdown
    role: fault
    on: node
    cause: gpu_thermal
    weight: slow
    confidence: high
    fatal: false
    says: "{device} is slowed by heat[, at {temperature} C][ and {clock} MHz][, as are all {gpus} GPUs there]"
  - id: smi.power_brake
    role: fault
    on: node
    cause: gpu_power
    weight: slow
    confidence: high
    fatal: false
    says: "{device} is slowed by the node's power brake[ to {clock} MHz][, as are all {gpus} GPUs there]"
  - id: smi.hardware_slowdown
    role: fault
    on: node
    cause: gpu_power
    weight: slow
    confidence: medium
    fatal: false
    says: "{device} is slowed by its hardware[ to {clock} MHz] with no sign of heat[, as are all {gpus} GPUs there]"
  - id: smi.cool_slowdown
    role: notice
    on: node
    says: "{device} reports a thermal slowdown, but is only at {temperature} C"
  - id: smi.hot_gpu
    role: fault
    on: node
    cause: gpu_thermal
    weight: slow
    confidence: medium
    fatal: false
    says: "{device} is at {temperature} C where its busy peers are at {peer_temperature} C[, and runs at {clock} MHz against their {peer_clock} MHz]"
  - id: smi.warm_gpu
    role: notice
    on: node
    says: "{device} is at {temperature} C where its busy peers are at {peer_temperature} C, but keeps up with them"
  - id: smi.low_power_limit
    role: fault
    on: node
    cause: gpu_power
    weight: slow
    confidence: medium
    fatal: false
    says: "{device} is limited to {limit} W where its peers have {peer_limit} W, and runs at {clock} MHz against their {peer_clock} MHz"
  - id: smi.slow_gpu
    role: fault
    on: node
    cause: gpu_straggler
    weight: slow
    confidence: medium
    fatal: false
    says: "{device} runs at {clock} MHz where its equally busy peers run at {peer_clock} MHz"

  # GPUs that are gone or do not answer
  - id: smi.gpu_lost
    role: fault
    mechanism: device_aftermath
    on: node
    cause: gpu_off_bus
    weight: broken
    confidence: high
    says: "{device} is lost to its driver"
  - id: pci.gpu_lost
    role: fault
    on: node
    cause: gpu_off_bus
    weight: broken
    confidence: high
    says: "{device} no longer answers on the PCI bus"
  - id: pci.nic_lost
    role: fault
    on: node
    cause: nic
    weight: node
    confidence: high
    says: "the network adapter at {address}[ on {host}] no longer answers on the PCI bus"
  - id: pci.nvswitch_lost
    role: fault
    on: node
    cause: nvswitch
    weight: failing
    confidence: high
    says: "the NVSwitch at {address}[ on {host}] no longer answers on the PCI bus"
  - id: smi.gpu_missing
    role: fault
    mechanism: device_aftermath
    on: node
    cause: gpu_off_bus
    weight: node
    confidence: medium
    says: "{device} is missing: the driver shows {seen} GPUs where {basis} {expected}"
  - id: smi.fewer_gpus
    role: notice
    on: node
    says: "the driver[ on {host}] shows {seen} of the {expected} GPUs that {basis}, which may be only the job's share"
  - id: smi.unreadable
    role: fault
    mechanism: device_aftermath
    on: node
    cause: gpu_firmware
    weight: node
    confidence: medium
    says: "{device} answers nvidia-smi with errors in place of its readings"
  - id: smi.sensor_error
    role: notice
    on: node
    says: "{device} has a fan or power sensor that cannot be read"
  - id: smi.reset_required
    role: fault
    mechanism: device_aftermath
    on: node
    cause: gpu_firmware
    weight: node
    confidence: medium
    remedy: reset
    says: "{device} cannot be used until it is recovered[ (the driver asks for: {action})]"
  - id: smi.other_failure
    role: notice
    on: node
    weight: vague
    suspects: [gpu_firmware, gpu_memory, nvlink]
    fields: {unsound: true}
    says: "nvidia-smi reports a failure of {device} that no rule knows ({said})"
  - id: smi.gpu_answers
    role: fact
    on: node
    says: "{device} answered"
  - id: probe.gpu_hung
    role: fault
    mechanism: device_aftermath
    on: node
    cause: gpu_firmware
    weight: suspect
    confidence: medium
    remedy: reboot
    says: "{tool}[ on {host}] hung[ for {waited}], as it does when a GPU has stopped answering"
  - id: probe.slow
    role: notice
    on: node
    says: "{tool}[ on {host}] ran out of time, as it did on most nodes"

  # PCIe, NVLink and the NVSwitch fabric
  - id: pci.narrow_link
    role: fault
    on: node
    cause: pcie
    weight: slow
    confidence: medium
    remedy: reseat_card
    fatal: false
    says: "{device} has a PCIe link of width x{width} where it should have x{expected}"
  - id: pci.narrow_adapter
    role: fault
    on: node
    cause: pcie
    weight: slow
    confidence: medium
    remedy: reseat_card
    fatal: false
    says: "the network adapter at {pci}[ on {host}] has a PCIe link of width x{width} where it should have x{expected}"
  - id: smi.nvlink_inactive
    role: fault
    mechanism: device_aftermath
    on: node
    cause: nvlink
    weight: node
    confidence: high
    says: "{device} has only {up} of its {expected} NVLinks up"
  - id: smi.nvlinks_all_inactive
    role: fault
    mechanism: device_aftermath
    on: node
    cause: nvlink
    weight: weak
    confidence: medium
    says: "no GPU[ on {host}] has an NVLink up"
  - id: smi.no_nvlink_up
    role: fault
    on: node
    cause: nvlink
    weight: weak
    confidence: medium
    says: "{device} has no NVLink up"
  - id: smi.nvlink_errors_growing
    role: fault
    mechanism: device_aftermath
    on: node
    cause: nvlink_signal_integrity
    weight: suspect
    confidence: medium
    says: "{device} counted {rise} NVLink errors between two samples[, most on link {link}]"
  - id: smi.nvlink_errors
    role: notice
    on: node
    says: "{device} has counted {errors} NVLink errors since its last reset[, most on link {link}]; a second sample would show whether they still rise"
  - id: smi.fabric_unregistered
    role: fault
    mechanism: device_aftermath
    on: node
    cause: fabric_manager
    weight: node
    confidence: high
    says: "Fabric Manager has not brought {device} into the NVLink fabric ({state})[, nor any of the {gpus} GPUs there]"
  - id: smi.fabric_unhealthy
    role: fault
    mechanism: device_aftermath
    on: node
    cause: nvlink
    weight: suspect
    confidence: medium
    says: "{device} reports its NVLink fabric as {state}[, as do all {gpus} GPUs there]"

  # DCGM. The rules read the cause from the test and its message.
  - id: dcgm.failed
    role: fault
    on: node
    weight: node
    confidence: high
    says: "{device} failed DCGM's[ {test}] check[: {message}]"
  - id: dcgm.warned
    role: notice
    on: node
    says: "DCGM's[ {test}] check warned about {device}[: {message}]"
  - id: dcgm.passed
    role: fact
    on: node
    says: "DCGM's[ {test}] check passed[ on {host}]"
  - id: dcgm.incomplete
    role: fact
    on: node
    says: "DCGM's diagnostic[ on {host}] is incomplete: {message}"
  - id: dcgm.not_run
    role: notice
    on: node
    weight: vague
    suspects: [driver_mismatch, device_config, gpu_firmware]
    fields: {unsound: true}
    says: "DCGM could not run its diagnostic[ on {host}]: {message}"
  - id: dcgm.last_xid
    role: notice
    on: node
    says: "the last Xid that DCGM saw on {device} was {code}, at an unknown time"

  # Versions
  - id: version.nccl_drift
    role: fault
    on: node
    cause: version_drift
    weight: specific
    confidence: medium
    says: "{component} is {version} on {odd_hosts} but {usual} on {usual_hosts}"
  - id: version.drift
    role: fault
    on: node
    cause: version_drift
    weight: vague
    confidence: medium
    says: "the {component} version is {version} on {odd_hosts} but {usual} on {usual_hosts}"
  - id: version.differs
    role: notice
    on: node
    says: "the {component} version is {version} on {odd_hosts} but {usual} on {usual_hosts}"
  - id: version.fabric_manager_mismatch
    role: fault
    on: node
    cause: fabric_manager
    weight: specific
    confidence: medium
    remedy: match_fabric_manager
    says: "Fabric Manager[ on {host}] is {version}, and cannot work with the loaded driver, {driver}"
  - id: version.nvml_mismatch
    role: fault
    on: node
    cause: driver_mismatch
    weight: specific
    confidence: medium
    says: "the driver's libraries[ on {host}] are {version}, but the loaded kernel module is {driver}"
