# The NVIDIA driver's kernel messages. catalogues/ says what each code means.
artifact: kernel_log
kinds:
  - id: kernel.xid_nvlink5
    role: notice
    on: node
    says: "{device} logged Xid {code} ({unit}, {severity})"
    fields: {xid: true}
    match: 'NVRM: Xid \((?:PCI:)?(?P<pci>[0-9a-fA-F:.]+)[^)]*\): (?P<code>14[4-9]|150), (?:pid=\D*?(?P<pid>\d+)?\S*, name=(?P<process>.*?), )?(?P<unit>[A-Z][A-Z0-9_/]+)\s+(?P<severity>Fatal|Nonfatal)\s+XC\s?\d\s+i\s?(?P<injected>\d)\s+Link\s+0?(?P<link>-?\d+) \((?P<intr_info>0x[0-9a-fA-F]+) (?P<error_status>0x[0-9a-fA-F]+)'
    varies: [pid, process, link]
    examples:
      - line: 'NVRM: Xid (PCI:0018:01:00): 149, NETIR_LINK_EVT  Fatal   XC0 i0 Link 05 (0x0044a5c6 0x00000000 0x00000000)'
        expect: {pci: '0018:01:00.0', code: 149, unit: NETIR_LINK_EVT, intr_info: '0x0044a5c6'}
      - line: 'NVRM: Xid (PCI:0000:53:00): 145, pid=77, name=python3, RLW_RXPIPE Nonfatal XC0 i0 Link -1 (0x0409a0c2 0x00000008)'
        expect: {pid: 77, severity: Nonfatal}
  - id: kernel.xid
    role: notice
    on: node
    fallback: 1
    says: "{device} logged Xid {code}[ ({name})]"
    fields: {xid: true}
    match: '(?:NVRM:? +|^|[^S])Xid \((?:PCI:)?(?P<pci>[0-9a-fA-F:.]+)[^)]*\): (?P<code>\d+)(?:, pid=(?:(?P<pid>\d+)|[^,]*))?(?:, name=(?P<process>[^,]*))?'
    within_lines: 0
    followed_by:
      - 'caused by previous Xid (?P<caused_by>\d+)'
      - 'recovery action changed from .* to 0x(?P<recovery>\d+)(?: \((?P<action>[^)]*)\))?'
      - 'detected on link (?P<link>\d+) ?\((?P<word1>0x\w+)(?:, 0x\w+, (?P<word3>0x\w+)(?:, (?P<word4>0x\w+)(?:, (?P<word5>0x\w+))?)?)?'
    varies: [pid, process, link]
    examples:
      - {line: 'NVRM: Xid (0000:3b:00): 13, Graphics Exception', expect: {pci: '0000:3b:00.0', code: 13}}
      - {line: "[ 8.123456] NVRM: Xid (PCI:0000:3b:00): 79, pid='<unknown>', name=<unknown>, GPU has fallen off the bus.", expect: {code: 79, pid: {present: false}}}
      - {line: 'NVRM: Xid (PCI:0000:3b:00 GPU-I:05 GPU-CI:00): 94, pid=4711, name=VLLM::Worker, Contained', expect: {pid: 4711, process: 'VLLM::Worker'}}
      - {line: 'NVRM: Xid (PCI:0000:3b:00): 45, pid=4711, name=python3, channel 0x00000008 caused by previous Xid 149', expect: {caused_by: 149}}
      - {line: 'NVRM: Xid (PCI:0000:87:00): 74, NVLink: fatal error detected on link 6(0x200000, 0x0, 0x10000)', expect: {word1: '0x200000', word3: '0x10000'}}
    counterexamples: ['nvidia-nvswitch2: SXid (PCI:0000:85:00.0): 20034, Fatal, Link 30 LTSSM Fault Up']
  - id: device_plugin.xid
    role: notice
    on: node
    says: "the device plugin saw Xid {code}[ ({name})] on {gpu_uuid}"
    fields: {xid: true}
    match: 'XidCriticalError: Xid=(?P<code>\d+) on (?:Device|GPU)=(?P<gpu_uuid>GPU-[0-9a-f-]+)'
    examples: [{line: 'XidCriticalError: Xid=79 on Device=GPU-ac896b35-5782-c478-4b2a-a661de07770f; marking device as unhealthy.', expect: {code: 79}}]
  - id: kernel.sxid
    role: notice
    on: node
    says: "the NVSwitch at {pci}[ on {host}] logged SXid {code}[ ({name})][, {severity}]"
    fields: {shared: host}
    match: 'SXid \(PCI:(?P<pci>[0-9a-fA-F:.]+)\): (?P<code>\d+), (?:(?P<severity>Fatal|Non-fatal|Correctable|Severity [01]\b),?(?: Link (?P<link>\d+))?)?'
    varies: [link]
    examples:
      - {line: 'nvidia-nvswitch2: SXid (PCI:0000:85:00.0): 20034, Fatal, Link 30 LTSSM Fault Up', expect: {code: 20034, severity: Fatal, link: 30}}
  - id: kernel.gpu_identity
    role: fact
    on: node
    match: 'NVRM: GPU at (?:PCI:)?(?P<pci>[0-9a-fA-F:.]+): (?P<gpu_uuid>GPU-[0-9a-fA-F-]+)'
    within_lines: 1
    followed_by: ['GPU Board Serial Number: (?P<serial>\d*[1-9]\d*)']
    examples:
      - line: "NVRM: GPU at PCI:0000:3b:00: GPU-1c2d3e4f-0a1b-2c3d-4e5f-60718293a4b5\nNVRM: GPU Board Serial Number: 1650000000001"
        expect: {serial: 1650000000001}
  - id: kernel.gpu_fell_off
    role: fault
    on: node
    cause: gpu_off_bus
    weight: lost
    persists: true
    fallback: 2
    says: "{device} fell off the bus"
    match:
      - 'NVRM: GPU (?:at )?(?P<pci>[0-9a-fA-F]{4}:[0-9a-fA-F:.]+?):? (?:GPU )?has fallen off the bus'
      - 'GPU has fallen off the bus'
      - 'nvidia (?P<pci>[0-9a-f]{4}:[0-9a-f:.]+): Unable to change power state from \w+ to D0, device inaccessible'
    examples:
      - {line: 'NVRM: GPU 0000:3b:00.0: GPU has fallen off the bus.', expect: {pci: '0000:3b:00.0'}}
      - 'nvidia 0000:3b:00.0: Unable to change power state from D3cold to D0, device inaccessible'
    counterexamples: ['snd_hda_intel 0000:3b:00.1: Unable to change power state from D3cold to D0, device inaccessible']
  - id: kernel.gpu_not_responding
    role: fault
    on: node
    cause: gpu_off_bus
    weight: lost
    persists: true
    says: "{device} fell off the bus"
    match: 'NVRM: The NVIDIA GPU (?P<pci>[0-9a-fA-F:.]+)'
    followed_by: ['(?P<lost>fallen off the bus)']
    requires: lost
    examples:
      - "NVRM: The NVIDIA GPU 0000:3b:00.0\nNVRM: (PCI ID: 10de:2330) installed in this system has\nNVRM: fallen off the bus and is not responding to commands."
    counterexamples: ["NVRM: The NVIDIA GPU 0000:3b:00.0 (PCI ID: 10de:2330)\nNVRM: installed in this system is not supported by the"]
  - id: kernel.gpu_init_failed
    role: fault
    mechanism: device_aftermath
    on: node
    cause: gpu_firmware
    weight: failing
    confidence: medium
    persists: true
    remedy: cold_start
    says: "the driver could not initialise {device}"
    fields: {checked_at_start: true}
    match:
      - 'NVRM: GPU (?P<pci>[0-9a-fA-F:.]+): (?:RmInitAdapter failed|rm_init_adapter failed)'
      - 'NVRM: RmInitAdapter failed'
    examples: ['NVRM: GPU 0000:3b:00.0: RmInitAdapter failed! (0x62:0x40:1860)']
    counterexamples: ['NVRM: GPU 0000:3b:00.0: Failed to enable MSI; falling back to PCIe virtual-wire interrupts.']
  - id: kernel.driver_unfit
    role: notice
    on: node
    says: "the driver[ on {host}] cannot run a GPU[ without the {open} kernel modules][ without its {firmware} firmware][, for which its probe was {taken}]"
    fields: {checked_at_start: true}
    match:
      - 'NVRM: .*(?:requires use of the NVIDIA (?P<open>open) kernel modules|is not supported by (?:the|open))'
      - 'NVRM: .*supported through the NVIDIA \S+ Legacy drivers'
      - 'NVRM: The NVIDIA probe routine was (?P<taken>not called) for'
      - 'Direct firmware load for nvidia/\S+/(?P<firmware>gsp\w*)\.bin failed'
    examples:
      - 'NVRM: installed in this system requires use of the NVIDIA open kernel modules.'
      - 'NVRM: installed in this system is not supported by the'
      - 'NVRM: The NVIDIA probe routine was not called for 1 device(s).'
      - 'nvidia 0000:3b:00.0: Direct firmware load for nvidia/550.90.07/gsp_ga10x.bin failed with error -2'
  - id: kernel.gpu_needs_reset
    role: fault
    on: node
    weight: specific
    mechanism: device_aftermath
    suspects: [gpu_memory, gpu_firmware]
    says: "the driver[ on {host}] refuses to use a GPU until it is reset"
    match: 'NVRM: .*NV_ERR_(?:RESET_REQUIRED|GPU_IN_FULLCHIP_RESET)'
    examples: ['NVRM: nvAssertOkFailedNoLog: Assertion failed: Reset required [NV_ERR_RESET_REQUIRED] (0x00000062) returned from status']
  - id: kernel.gpu_needs_reboot
    role: fault
    on: node
    weight: weak
    mechanism: device_aftermath
    persists: true
    suspects: [gpu_firmware, gpu_off_bus, cuda_fault]
    says: "the driver[ on {host}] can run no CUDA program until the node is rebooted"
    fields: {demand: reboot}
    match: 'uvm encountered global fatal error \w+, requiring os reboot to recover'
    examples: ['NVRM: nvGpuOpsReportFatalError: uvm encountered global fatal error 0x60, requiring os reboot to recover.']
  - id: kernel.gpu_is_lost
    role: fault
    on: node
    cause: gpu_off_bus
    weight: failing
    mechanism: device_aftermath
    says: "the driver[ on {host}] has lost a GPU"
    match: 'NVRM: .*(?:NV_ERR_GPU_IS_LOST|GPU lost from the bus)'
    examples: ['NVRM: nvAssertOkFailedNoLog: Assertion failed: GPU lost from the bus [NV_ERR_GPU_IS_LOST] (0x0000000F)']
    counterexamples: ['NVRM: nvAssertOkFailedNoLog: Assertion failed: Out of memory [NV_ERR_NO_MEMORY] (0x00000051)']
  - id: kernel.gpu_degraded
    role: fault
    on: node
    cause: nvlink
    weight: failing
    persists: true
    says: "the driver[ on {host}] took a GPU out of the NVLink fabric after an error on link {link}"
    match: 'marked Degraded\. Error originated on linkId (?P<link>\d+)'
    examples: ['NVRM: knvlinkSetDegradedMode_IMPL: GPU2 marked Degraded. Error originated on linkId 5!']
    counterexamples: ['nvidia-nvlink: Nvlink Core is being initialized, major device number 236']
  - id: kernel.nvlink_undetected
    role: fault
    on: node
    cause: nvlink
    weight: suspect
    confidence: medium
    mechanism: device_aftermath
    says: "the driver[ on {host}] cannot detect a GPU's NVLinks"
    match: 'NVRM: .*(?:postRxDetLinkMask failed|Failed to update Rx Detect Link mask)'
    examples: ["NVRM: knvlinkDiscoverPostRxDetLinks_GH100: Getting peer0's postRxDetLinkMask failed!"]
    counterexamples: ['nvidia-nvlink: Unregistered Nvlink Core, major device number 236']
  - id: kernel.gpu_unmapped
    role: fault
    on: node
    cause: pcie
    weight: specific
    confidence: medium
    persists: true
    remedy: map_gpu_memory
    says: "the firmware or kernel gave {device} no usable PCI memory region"
    fields: {checked_at_start: true}
    match: 'NVRM: BAR\d is 0M @ 0x0+ \(PCI:(?P<pci>[0-9a-fA-F:.]+)\)'
    examples: [{line: 'NVRM: BAR1 is 0M @ 0x0 (PCI:0000:3b:00.0)', expect: {pci: '0000:3b:00.0'}}]
    counterexamples: ['NVRM: BAR1 is 256M @ 0xe0000000 (PCI:0000:3b:00.0)']
  - id: kernel.gpu_power_cable
    role: fault
    on: node
    cause: gpu_power
    weight: failing
    persists: true
    remedy: reseat_card
    says: "{device} lacks a power cable"
    fields: {checked_at_start: true}
    match: 'NVRM: (?:GPU (?P<pci>[0-9a-fA-F:.]+): )?GPU does not have the necessary power cables'
    examples: ['NVRM: GPU 0000:01:00.0: GPU does not have the necessary power cables connected.']
    counterexamples: ['mlx5_core 0000:5e:00.0: Detected insufficient power on the PCIe slot (27W).']
  - id: kernel.api_mismatch
    role: fault
    on: node
    cause: driver_mismatch
    weight: specific
    persists: true
    says: "the driver's libraries[ ({client})][ on {host}] do not match its loaded kernel module[ ({module})]"
    match: 'NVRM: API mismatch: the client'
    followed_by:
      - 'has the version (?P<client>\d[\d.]*\d), but'
      - '(?:module has|NVRM:) the version (?P<module>\d[\d.]*\d)\. '
    examples:
      - line: "NVRM: API mismatch: the client has the version 550.127.05, but\nNVRM: this kernel module has the version 550.90.07.  Please"
        expect: {client: 550.127.05, module: 550.90.07}
      - line: "NVRM: API mismatch: the client 'python3' (pid 4711)\nNVRM: has the version 580.95.05, but this kernel module has\nNVRM: the version 580.65.06. Please make sure that this"
        expect: {client: 580.95.05, module: 580.65.06}
  - id: kernel.driver_loaded
    role: fact
    on: node
    class: boot
    says: "the NVIDIA driver {version} was loaded[ on {host}]"
    fields: {component: driver, restarts_driver: NVRM SXid}
    match: 'NVRM: loading NVIDIA UNIX .*?  (?P<version>\d{3}\.[\d.]*\d)'
    examples:
      - {line: 'NVRM: loading NVIDIA UNIX Open Kernel Module for x86_64  570.158.01  Release Build', expect: {version: 570.158.01}}
      - {line: 'NVRM: loading NVIDIA UNIX x86_64 Kernel Module  550.90.07  Fri May 31 09:35:42 UTC 2024', expect: {version: 550.90.07}}
  - id: kernel.imex_stopped
    role: fault
    on: node
    cause: fabric_manager
    weight: node
    remedy: restart_imex
    says: "the IMEX daemon[ on {host}] stopped abruptly"
    match: 'Abrupt nvidia-imex daemon shutdown detected'
    examples: ['NVRM: imexsessionapiDestruct_IMPL: Abrupt nvidia-imex daemon shutdown detected, robust channel recovery invoked!']
  - id: kernel.imex_recovery
    role: symptom
    on: node
    suspects: [node_lost, fabric_manager]
    says: "IMEX[ on {host}] stopped GPU work that used the memory of its node {remote}"
    match: 'nvidia-imex daemon has invoked robust channel recovery for remote node: (?P<remote>\d+)'
    examples: ['NVRM: nvidia-imex daemon has invoked robust channel recovery for remote node: 3']
