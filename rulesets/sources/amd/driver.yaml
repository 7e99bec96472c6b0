# Kernel messages of amdgpu, AMD's driver. RAS is its name for the reporting of hardware errors, and XGMI is the
# link between a node's GPUs, whose faults have the cause nvlink.
artifact: kernel_log
kinds:
  - id: amdgpu.uncorrectable
    role: fault
    on: node
    cause: gpu_memory
    weight: broken
    persists: true
    says: "{device} had an uncorrectable error in its {part}"
    fields: {vendor: amd, part: on-chip memory}
    match:
      - 'amdgpu (?P<pci>[0-9a-f]{4}:[0-9a-f:.]+): .*?\b[1-9]\d* (?:new )?uncorrectable hardware errors detected in (?P<block>[\w.]+) block'
      - 'amdgpu (?P<pci>[0-9a-f]{4}:[0-9a-f:.]+): .*Uncorrectable error detected in (?P<block>UMC) inst'
    examples:
      - {line: 'amdgpu 0000:c1:00.0: amdgpu: 2 uncorrectable hardware errors detected in umc block', expect: {pci: '0000:c1:00.0', block: umc}}
      - 'amdgpu 0000:1b:00.0: {3}socket: 2, die: 0, 1 new uncorrectable hardware errors detected in xgmi_wafl block'
    counterexamples:
      - 'amdgpu 0000:c1:00.0: amdgpu: 14 correctable hardware errors detected in umc block'
      - 'amdgpu 0000:1b:00.0: {3}socket: 2, die: 0, 0 uncorrectable hardware errors detected in total in umc block'
  # Every GPU of an XGMI hive gets this interrupt, and the first to handle it logs it.
  - id: amdgpu.fatal_interrupt
    role: fault
    on: node
    mechanism: device_aftermath
    cause: gpu_firmware
    weight: failing
    confidence: medium
    persists: true
    says: "{device} was stopped by an uncorrectable hardware error"
    fields: {vendor: amd}
    match: 'amdgpu (?P<pci>[0-9a-f]{4}:[0-9a-f:.]+): .*uncorrectable hardware error ?\(ERREVENT_ATHUB_INTERRUPT\) detected'
    examples: ['amdgpu 0000:1c:00.0: {1}uncorrectable hardware error(ERREVENT_ATHUB_INTERRUPT) detected!']
    counterexamples: ['[drm] UVD VCPU state may lost due to RAS ERREVENT_ATHUB_INTERRUPT']
  - id: amdgpu.poison_consumed
    role: fault
    on: node
    cause: gpu_memory
    weight: failing
    says: "{device} read data that an uncorrectable memory error had spoilt"
    fields: {vendor: amd}
    match: 'amdgpu (?P<pci>[0-9a-f]{4}:[0-9a-f:.]+): .*(?:RAS poison consumption|poison is consumed by client)'
    examples: ['amdgpu 0000:1b:00.0: amdgpu: {5}poison is consumed by client 10, kick off gpu reset flow']
    counterexamples: ['amdgpu 0000:1b:00.0: amdgpu: client 4 does not support poison consumption']
  - id: amdgpu.corrected
    role: notice
    on: node
    says: "{device} corrected or set aside errors in its {block} block"
    match: 'amdgpu (?P<pci>[0-9a-f]{4}:[0-9a-f:.]+): .*?\b[1-9]\d* (?:new )?(?:correctable|deferred) hardware errors detected in (?P<block>[\w.]+) block'
    examples: ['amdgpu 0000:1b:00.0: {2}socket: 2, die: 1, 3 new deferred hardware errors detected in umc block']
  - id: amdgpu.worn_out
    role: fault
    on: node
    cause: gpu_memory
    weight: broken
    persists: true
    remedy: rma
    says: "{device} has retired as many memory pages as it may ({pages})"
    fields: {vendor: amd}
    match: 'amdgpu (?P<pci>[0-9a-f]{4}:[0-9a-f:.]+): .*(?:Saved bad pages (?P<pages>\d+) reaches threshold|RAS records:(?P<pages>\d+) exceed threshold)'
    examples: [{line: 'amdgpu 0000:1b:00.0: amdgpu: Saved bad pages 128 reaches threshold value 128', expect: {pages: 128}}]
    counterexamples: ['amdgpu 0000:1b:00.0: amdgpu: RAS records:118 exceeds 90% of threshold:128']
  - id: amdgpu.fell_off
    role: fault
    on: node
    cause: gpu_off_bus
    weight: lost
    persists: true
    says: "{device} fell off the bus"
    fields: {vendor: amd}
    match:
      - 'amdgpu (?P<pci>[0-9a-f]{4}:[0-9a-f:.]+): .*device lost from bus'
      - 'amdgpu (?P<pci>[0-9a-f]{4}:[0-9a-f:.]+): Unable to change power state from \w+ to D0, device inaccessible'
    examples: ['amdgpu 0000:03:00.0: amdgpu: device lost from bus!']
    counterexamples: ['snd_hda_intel 0000:03:00.1: Unable to change power state from D3hot to D0, device inaccessible']
  - id: amdgpu.init_failed
    role: fault
    on: node
    mechanism: device_aftermath
    cause: gpu_firmware
    weight: failing
    confidence: medium
    persists: true
    remedy: cold_start
    says: "the driver could not initialise {device}"
    fields: {vendor: amd, checked_at_start: true}
    match: 'amdgpu (?P<pci>[0-9a-f]{4}:[0-9a-f:.]+): .*Fatal error during GPU init'
    examples: ['amdgpu 0000:c1:00.0: amdgpu: Fatal error during GPU init']
    counterexamples: ['amdgpu 0000:c1:00.0: amdgpu: RAP: optional rap ta ucode is not available']
  - id: amdgpu.xgmi_untrained
    role: fault
    on: node
    cause: nvlink
    weight: broken
    persists: true
    says: "an XGMI link of {device} failed to train"
    fields: {vendor: amd}
    match: 'amdgpu (?P<pci>[0-9a-f]{4}:[0-9a-f:.]+): .*xgmi link training failed'
    examples: ['amdgpu 0000:1b:00.0: amdgpu: socket: 2, aid: 0, fw_status: 0x1, xgmi link training failed']
    counterexamples: ['amdgpu 0000:1b:00.0: amdgpu: XGMI: Add node 2, hive 0x1a2b3c.']
  - id: amdgpu.xgmi_error
    role: notice
    on: node
    says: "an XGMI link of {device} reported {error}"
    match: 'amdgpu (?P<pci>[0-9a-f]{4}:[0-9a-f:.]+): (?:amdgpu: )?(?:XGMI3?X?\d* PCS|WAFL PCS) (?P<error>\w+) detected'
    examples: [{line: 'amdgpu 0000:1b:00.0: amdgpu: XGMI PCS CRCErr detected', expect: {error: CRCErr}}]
  - id: amdgpu.overheated
    role: fault
    on: node
    mechanism: device_fault
    cause: gpu_thermal
    weight: broken
    says: "{device} reached its critical temperature, at which the driver shuts the node down"
    fields: {vendor: amd}
    match: 'amdgpu (?P<pci>[0-9a-f]{4}:[0-9a-f:.]+): .*ERROR: GPU (?:over temperature range|HW Critical Temperature Fault)'
    examples: ['amdgpu 0000:1b:00.0: amdgpu: ERROR: GPU over temperature range(SW CTF) detected!']
    counterexamples: ['amdgpu 0000:1b:00.0: amdgpu: ERROR: GPU under temperature range detected']
  - id: amdgpu.throttled
    role: fault
    on: node
    cause: gpu_thermal
    weight: slow
    confidence: medium
    fatal: false
    says: "{device} was slowed by heat"
    fields: {vendor: amd}
    match: 'amdgpu (?P<pci>[0-9a-f]{4}:[0-9a-f:.]+): .*GPU thermal throttling temperature reached'
    examples: ['amdgpu 0000:46:00.0: amdgpu: WARN: GPU thermal throttling temperature reached, expect performance decrease. TEMP_HOTSPOT.']
    counterexamples: ['amdgpu 0000:46:00.0: amdgpu: SMU is initialized successfully!']
  - id: amdgpu.firmware_silent
    role: fault
    on: node
    mechanism: device_aftermath
    cause: gpu_firmware
    weight: specific
    confidence: medium
    says: "the power-management firmware of {device} stopped answering"
    fields: {vendor: amd}
    match: 'amdgpu (?P<pci>[0-9a-f]{4}:[0-9a-f:.]+): .*SMU(?:: I.m not done with your previous command| is in hanged state)'
    examples: ["amdgpu 0000:1b:00.0: amdgpu: SMU: I'm not done with your previous command: SMN_C2PMSG_66:0x00000012"]
    counterexamples: ['amdgpu 0000:1b:00.0: amdgpu: SMU driver if version not matched']
  - id: amdgpu.reset_failed
    role: fault
    on: node
    mechanism: device_aftermath
    cause: gpu_firmware
    weight: failing
    persists: true
    remedy: reboot
    says: "the driver could not reset {device}"
    fields: {vendor: amd, demand: reboot}
    match: 'amdgpu (?P<pci>[0-9a-f]{4}:[0-9a-f:.]+): .*(?:GPU reset\(\d+\) failed|GPU reset end with ret = -|GPU Recovery Failed|ASIC reset failed)'
    examples: ['amdgpu 0000:1b:00.0: amdgpu: GPU reset(2) failed', 'amdgpu 0000:1b:00.0: amdgpu: GPU reset end with ret = -62']
    counterexamples: ['amdgpu 0000:1b:00.0: amdgpu: GPU reset(2) succeeded!', 'amdgpu 0000:1b:00.0: amdgpu: soft reset failed, will fallback to full reset!']

  # A kernel of the job's that never ends stops a queue just as a faulty GPU does.
  - id: amdgpu.queue_stuck
    role: fault
    on: node
    mechanism: driver_report
    weight: weak
    suspects: [cuda_fault, gpu_firmware]
    says: "a queue[ ({ring})] of {device} stopped making progress"
    fields: {vendor: amd}
    match:
      - '(?:amdgpu (?P<pci>[0-9a-f]{4}:[0-9a-f:.]+): |amdgpu_job_timedout).*ring (?P<ring>\S+) timeout, signaled seq'
      - 'amdgpu(?: (?P<pci>[0-9a-f]{4}:[0-9a-f:.]+))?: .*(?:qcm fence wait loop timeout expired|unsuccessful queues preemption|MES might be in unrecoverable state)'
    within_lines: 1
    followed_by: ['Process information: process (?P<process>\S+) pid (?P<pid>[1-9]\d*)']
    varies: [pid, process, ring]
    examples:
      - line: "amdgpu 0000:1b:00.0: amdgpu: ring comp_1.0.0 timeout, signaled seq=41, emitted seq=43\namdgpu 0000:1b:00.0: amdgpu: Process information: process python3 pid 4711 thread python3 pid 4711"
        expect: {ring: comp_1.0.0, pid: 4711}
      - '[drm:amdgpu_job_timedout [amdgpu]] *ERROR* ring sdma0 timeout, signaled seq=1, emitted seq=3'
      - 'amdgpu: qcm fence wait loop timeout expired'
    counterexamples: ['amdgpu 0000:1b:00.0: amdgpu: ring gfx_0.0.0 timeout, but soft recovered']
  - id: amdgpu.page_fault
    role: fault
    on: node
    mechanism: driver_report
    cause: cuda_fault
    weight: suspect
    says: "a kernel[ of {process}] used a bad address on {device}"
    fields: {vendor: amd}
    match: 'amdgpu (?P<pci>[0-9a-f]{4}:[0-9a-f:.]+): .*\[(?:gfxhub|mmhub)\d*\] (?:no-retry |retry )?page fault \('
    within_lines: 1
    followed_by: ['(?:for|in) process (?P<process>\S+) pid (?P<pid>[1-9]\d*)']
    varies: [pid, process]
    examples:
      - line: 'amdgpu 0000:1b:00.0: amdgpu: [gfxhub0] no-retry page fault (src_id:0 ring:24 vmid:3 pasid:32770, for process python3 pid 4711 thread python3 pid 4711)'
        expect: {pid: 4711}
  - id: amdgpu.bad_command
    role: fault
    on: node
    mechanism: driver_report
    cause: cuda_fault
    weight: suspect
    says: "a program gave {device} a command with an illegal {what}"
    fields: {vendor: amd}
    match: '(?:amdgpu (?P<pci>[0-9a-f]{4}:[0-9a-f:.]+): |\[amdgpu\]\] ).*Illegal (?P<what>register access|instruction|opcode) in command stream'
    examples: ['[drm:gfx_v10_0_priv_reg_irq [amdgpu]] *ERROR* Illegal register access in command stream']
  - id: amdgpu.reset_begun
    role: fault
    on: node
    mechanism: driver_report
    weight: vague
    suspects: [cuda_fault, gpu_firmware]
    says: "{device} was reset, which ends all work on it"
    fields: {vendor: amd}
    match: 'amdgpu (?P<pci>[0-9a-f]{4}:[0-9a-f:.]+): .*GPU reset begin!'
    examples: ['amdgpu 0000:1b:00.0: amdgpu: GPU reset begin!']
  - id: amdgpu.reset_done
    role: fact
    on: node
    says: "{device} came back from its reset"
    match: 'amdgpu (?P<pci>[0-9a-f]{4}:[0-9a-f:.]+): .*GPU reset\(\d+\) succeeded'
    examples: ['amdgpu 0000:1b:00.0: amdgpu: GPU reset(2) succeeded!']

tables:
  amdgpu_block:
    key: block
    columns: [part, cause]
    rows:
      umc: [memory]
      UMC: [memory]
      xgmi_wafl: [XGMI links, nvlink]
      pcie_bif: [PCIe interface, pcie]
      mp0: [security processor, gpu_firmware]
      mp1: [power-management processor, gpu_firmware]
      smn: [management network, gpu_firmware]

rules:
  - id: amdgpu.block
    stage: early
    why: The block that counted the error says which part of the GPU failed.
    when: {kind: amdgpu.uncorrectable}
    then: {lookup: amdgpu_block}
    examples:
      - kernel: 'amdgpu 0000:1b:00.0: {3}socket: 2, die: 0, 1 new uncorrectable hardware errors detected in xgmi_wafl block'
        expect: {sub_domain: nvlink, pci: '0000:1b:00.0'}
      - kernel: |
          [ 900.100000] amdgpu 0000:1c:00.0: {1}uncorrectable hardware error(ERREVENT_ATHUB_INTERRUPT) detected!
          [ 900.200000] amdgpu 0000:1c:00.0: amdgpu: GPU reset begin!
          [ 900.300000] amdgpu 0000:42:00.0: {1}socket: 1, die: 2, 1 new uncorrectable hardware errors detected in umc block
        expect: {sub_domain: gpu_memory, pci: '0000:42:00.0', other_causes: 0}
      - kernel: 'amdgpu 0000:c1:00.0: amdgpu: 14 correctable hardware errors detected in xgmi_wafl block'
        fires: false
        expect: {domain: none}
  - id: amdgpu.reset-worked
    stage: early
    why: The driver has reset the GPU since, so the fault cannot reach a later job.
    when: {kind: [amdgpu.uncorrectable, amdgpu.fatal_interrupt]}
    given: {where: {kind: amdgpu.reset_done}, compatible: [host], order: after, within: 10m}
    then: {set: {persists: ~, remedy: amd.already_reset}}
    examples:
      - kernel: |
          [ 900.100000] amdgpu 0000:c1:00.0: amdgpu: 1 uncorrectable hardware errors detected in umc block
          [ 930.000000] amdgpu 0000:c1:00.0: amdgpu: GPU reset(1) succeeded!
        expect: {sub_domain: gpu_memory, actions: {not: "reset*"}}
      - kernel: |
          [ 900.100000] amdgpu 0000:c1:00.0: amdgpu: 1 uncorrectable hardware errors detected in umc block
        fires: false
        expect: {sub_domain: gpu_memory}
  - id: amdgpu.one-hang
    stage: early
    why: A bad kernel stops its queue, and the driver resets the GPU to free it.
    when: {kind: [amdgpu.queue_stuck, amdgpu.reset_begun]}
    given: {where: {kind: [amdgpu.page_fault, amdgpu.bad_command, amdgpu.queue_stuck]}, compatible: [host, pci, boots_ago], within: 2m, stronger: true}
    then: merge
    examples:
      - kernel: |
          [ 900.100000] [drm:amdgpu_job_timedout [amdgpu]] *ERROR* ring gfx_0.0.0 timeout, signaled seq=1, emitted seq=3
          [ 900.200000] amdgpu 0000:0b:00.0: amdgpu: GPU reset begin!
        expect: {domain: ambiguous, pci: '0000:0b:00.0', other_causes: 0}
      - kernel: |
          [ 890.100000] amdgpu 0000:0b:00.0: amdgpu: [gfxhub0] no-retry page fault (src_id:0 ring:24 vmid:3 pasid:32770)
          [ 900.100000] amdgpu 0000:0b:00.0: amdgpu: ring comp_1.0.0 timeout, signaled seq=1, emitted seq=3
        expect: {sub_domain: cuda_fault, hardware_implicated: false, other_causes: 0}
      - kernel: |
          [ 900.100000] [drm:amdgpu_job_timedout [amdgpu]] *ERROR* ring gfx_0.0.0 timeout, signaled seq=1, emitted seq=3
          [ 9000.200000] amdgpu 0000:0b:00.0: amdgpu: GPU reset begin!
        fires: false
        expect: {domain: ambiguous}
