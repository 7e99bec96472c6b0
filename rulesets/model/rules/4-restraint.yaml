# Dismisses what cannot have reached this job, or did it no harm.
rules:
  - id: restraint.other-host
    stage: filter
    why: The job did not run on this host.
    when: {on: node, in_job: false, role: {not: fact}}
    then: dismiss
    examples:
      - files: {gpu09/dmesg.txt: 'NVRM: Xid (PCI:0000:3b:00): 79, GPU has fallen off the bus.'}
        log: "Traceback (most recent call last):\nKeyError: 'lr'"
        nodes: gpu[01-04]
        expect: {sub_domain: exception}
      - files:
          gpu02/dmesg.txt: |
            NVRM: Xid (PCI:0000:3b:00): 79, GPU has fallen off the bus.
        log: |
          Traceback (most recent call last):
          KeyError: 'lr'
        nodes: "gpu[01-04]"
        fires: false
        expect: {sub_domain: exception}
  - id: restraint.never-reset
    stage: filter
    why: This fault is older than the job, but nothing has cleared it, and the job failed on that host as it would.
    when: {is: node_fault, phase: before, persists: true, outlived: false, job_state: [failed, errors]}
    given: {where: {any: [{mechanism: device_error, cause: {not: cuda_fault}}, {mechanism: device_error, job_stepped: false}]}, compatible: [host]}
    then: {set: {phase: during, confidence: medium}}
    examples:
      - kernel: '[Mon Sep 15 19:15:05 2025] NVRM: Xid (PCI:0000:bb:00): 95, Uncontained: FBHUB. RST: Yes, D-RST: No'
        log: '2025-09-16 14:27:05 RuntimeError: CUDA error: CUDA-capable device(s) is/are busy or unavailable'
        expect: {sub_domain: gpu_memory, pci: '0000:bb:00.0'}
      - kernel: "[Mon Sep 15 19:15:05 2025] NVRM: Xid (PCI:0000:bb:00): 95, Uncontained: FBHUB. RST: Yes, D-RST: No\n[Mon Sep 15 21:00:00 2025] NVRM: loading NVIDIA UNIX x86_64 Kernel Module  550.90.07  Fri May 31 09:35:42 UTC 2024"
        log: '2025-09-16 14:27:05 RuntimeError: CUDA error: CUDA-capable device(s) is/are busy or unavailable'
        fires: false
        expect: {domain: ambiguous, pci: {present: false}}
  - id: restraint.other-zone
    stage: filter
    why: The job's GPU error and this fault are a whole number of hours apart, to the minute, so the logs are in different zones.
    when: {is: gpu_fault, phase: [before, after], whole_hours_apart: true}
    given: {where: {mechanism: device_error}, compatible: [host]}
    then: {set: {phase: during, outlived: false, confidence: medium, zone_differs: true}}
    examples:
      - kernel: '[Tue Mar  3 11:14:07 2026] NVRM: Xid (PCI:0000:3b:00): 79, GPU has fallen off the bus.'
        log: '2026-03-03 02:14:09 [rank1]: RuntimeError: CUDA error: unspecified launch failure'
        expect: {sub_domain: gpu_off_bus, confidence: medium}
      - kernel: '[Tue Mar  3 11:34:07 2026] NVRM: Xid (PCI:0000:3b:00): 79, GPU has fallen off the bus.'
        log: '2026-03-03 02:14:09 [rank1]: RuntimeError: CUDA error: unspecified launch failure'
        fires: false
        expect: {domain: ambiguous}
  - id: restraint.before-the-job
    stage: filter
    why: It happened before the job started, and the job did not fail in a way that it would explain.
    when: {on: node, role: {not: fact}, phase: before, not: {is: state_now}}
    then: dismiss
    examples:
      - kernel: '[Mon Sep 15 19:15:05 2025] NVRM: Xid (PCI:0000:bb:00): 95, Uncontained: FBHUB. RST: Yes, D-RST: No'
        log: '2025-09-16 14:27:05 torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 1.16 GiB.'
        expect: {sub_domain: cuda_oom}
      - kernel: |
          [Tue Sep 16 14:27:00 2025] NVRM: Xid (PCI:0000:bb:00): 95, Uncontained: FBHUB. RST: Yes, D-RST: No
        log: |
          2025-09-16 14:27:05 torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 1.16 GiB.
        fires: false
        expect: {sub_domain: gpu_memory}
  - id: restraint.after-the-job
    stage: filter
    why: It happened after the job had ended.
    when: {on: node, role: {not: fact}, phase: after, not: {is: state_now}, cause: {not: node_lost}}
    then: dismiss
    examples:
      - kernel: '[Tue Sep 16 16:10:05 2025] NVRM: Xid (PCI:0000:bb:00): 79, GPU has fallen off the bus.'
        log: '2025-09-16 14:27:05 torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 1.16 GiB.'
        expect: {sub_domain: cuda_oom}
      - kernel: |
          [Tue Sep 16 14:27:00 2025] NVRM: Xid (PCI:0000:bb:00): 79, GPU has fallen off the bus.
        log: |
          2025-09-16 14:27:05 torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 1.16 GiB.
        fires: false
        expect: {sub_domain: gpu_off_bus}
  - id: restraint.lost-afterwards
    stage: filter
    why: The scheduler noticed this node's loss too long after the job had ended for it to be the cause.
    when: {is: node_fault, cause: node_lost, lead_s: {at_most: -1800}}
    then: dismiss
    examples:
      - kernel: '[Tue Sep 16 16:10:05 2025] Kernel panic - not syncing: Fatal exception in interrupt'
        log: '2025-09-16 14:27:05 torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 1.16 GiB.'
        expect: {sub_domain: cuda_oom, other_causes: 0}
      - kernel: |
          [Tue Sep 16 14:27:00 2025] Kernel panic - not syncing: Fatal exception in interrupt
        log: |
          2025-09-16 14:27:05 torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 1.16 GiB.
        fires: false
        expect: {sub_domain: node_lost}
  - id: restraint.other-gpu
    stage: filter
    why: The job did not use this GPU.
    when:
      is: node_fault
      cause: [gpu_memory, gpu_firmware, gpu_thermal, gpu_power, gpu_straggler, gpu_off_bus, cuda_fault]
      device_in_job: false
      job_process: {present: false}
    unless: {where: {mechanism: device_error, cause: {not: cuda_fault}}, compatible: [host]}
    then: dismiss
    examples:
      - files: {gpu07/dmesg.txt: 'NVRM: Xid (PCI:0000:9b:00): 48, An uncorrectable double bit error (DBE) has been detected on GPU'}
        log: |
          gpu07:4121:4188 [0] NCCL INFO comm 0x55d0c0 rank 0 nranks 1 cudaDev 0 busId 3b000 - Init COMPLETE
          [rank0]: torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 1.16 GiB.
        expect: {sub_domain: cuda_oom, other_causes: 0}
      - files:
          gpu07/dmesg.txt: |
            NVRM: Xid (PCI:0000:3b:00): 48, An uncorrectable double bit error (DBE) has been detected on GPU
        log: |
          gpu07:4121:4188 [0] NCCL INFO comm 0x55d0c0 rank 0 nranks 1 cudaDev 0 busId 3b000 - Init COMPLETE
          [rank0]: torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 1.16 GiB.
        fires: false
        expect: {exclude_hosts: {present: false}}
  - id: restraint.outlived
    stage: filter
    why: The job went on making steps after it.
    when: {on: node, is: trouble, outlived: true, fatal: {not: false}}
    then: dismiss
    examples:
      - kernel: '[Wed Mar  4 10:00:05 2026] NVRM: Xid (PCI:0000:3b:00): 31, pid=4711, name=python3, MMU Fault'
        log: "2026-03-04 10:00:00 step 1/100\n2026-03-04 10:05:00 step 60/100"
        expect: {domain: none, terminal_state: running}
      - kernel: |
          [Wed Mar  4 10:05:30 2026] NVRM: Xid (PCI:0000:3b:00): 31, pid=4711, name=python3, MMU Fault
        log: |
          2026-03-04 10:00:00 step 1/100
          2026-03-04 10:05:00 step 60/100
        fires: false
        expect: {sub_domain: cuda_fault}
  - id: restraint.teardown
    stage: filter
    why: The job finished its work, and this did not end any of its processes.
    when:
      job_state: completed
      is: trouble
      final: {present: false}
      any:
        - {mechanism: [lost_peer, teardown, shutdown, consequence, passed_on, stall]}
        - {recorded_complete: true, fatal: {not: false}}
    then: dismiss
    examples:
      - log: |
          training complete
          gpu012:4121:4203 [3] misc/socket.cc:49 NCCL WARN socketProgress: Connection closed by remote peer gpu013<40112>
        expect: {domain: none, terminal_state: completed}
      - log: "training complete\nFatal Python error: Segmentation fault"
        fires: false
        expect: {sub_domain: crash, terminal_state: failed}
  - id: restraint.completed
    stage: filter
    why: The job finished its work all the same.
    when: {on: node, is: trouble, job_state: completed, fatal: {not: false}}
    given: {where: {state: completed, any: [{closing: {present: false}}, {job_stepped: true}]}}
    then: dismiss
    examples:
      - kernel: 'NVRM: Xid (PCI:0000:3b:00): 31, pid=4711, name=python3, MMU Fault'
        log: 'training complete'
        expect: {domain: none, terminal_state: completed}
      - kernel: 'NVRM: Xid (PCI:0000:3b:00): 79, GPU has fallen off the bus.'
        log: 'Done.'
        fires: false
        expect: {sub_domain: gpu_off_bus}
  - id: restraint.job-unharmed
    stage: filter
    why: The job shows no sign of trouble, and nothing says that this happened while it ran.
    when: {is: node_fault, job_state: running, job_stepped: true, phase: unknown, not: {is: state_now}, fatal: {not: false}}
    unless: {where: {state: hung}}
    then: dismiss
    examples:
      - kernel: '[ 8123.456789] NVRM: Xid (PCI:0000:3b:00): 31, pid=4711, name=python3, MMU Fault'
        log: '2026-03-04 10:00:00 step 1/100'
        expect: {domain: none}
      - kernel: |
          [ 8123.456789] NVRM: Xid (PCI:0000:3b:00): 31, pid=4711, name=python3, MMU Fault
        log: |
          2026-03-04 10:00:00 step 1/100
          RuntimeError: CUDA error: an illegal memory access was encountered
        fires: false
        expect: {sub_domain: cuda_fault}
