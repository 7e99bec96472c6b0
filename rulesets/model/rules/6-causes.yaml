# Weighs a node's faults against the job's own, and makes one fault of several reports of it.
rules:
  - id: cause.job-failed-first
    stage: refine
    why: The job's own error came first, so this fault, though real, did not end it.
    when: {is: node_fault, not: {is: state_now}, weight: {at_least: weak}, zone_differs: {present: false}}
    given: {where: {is: own_error}, order: before}
    unless: {where: {is: own_error}, order: not_before, compatible: [host], within: 10s}
    then: sideline
    examples:
      - kernel: '[Tue Sep 16 14:27:45 2025] NVRM: Xid (PCI:0000:bb:00): 119, Timeout waiting for RPC from GSP!'
        log: '2025-09-16 14:27:05 torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 1.16 GiB.'
        expect: {sub_domain: cuda_oom, other_causes: 1}
      - kernel: |
          [Tue Sep 16 14:26:45 2025] NVRM: Xid (PCI:0000:bb:00): 119, Timeout waiting for RPC from GSP!
        log: |
          2025-09-16 14:27:05 torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 1.16 GiB.
        fires: false
        expect: {sub_domain: gpu_firmware}
  - id: cause.cannot-be-tied
    stage: refine
    why: Nothing ties this fault to the job's time, and the job's own error is one that no faulty device causes.
    when: {is: node_fault, any: [{is: state_now}, {phase: unknown}], weight: {at_least: weak}, domain: {not: software}, job_process: {present: false}}
    given: {where: {is: own_error}}
    unless: {where: {mechanism: [device_error, transfer_error, kill]}, compatible: [host]}
    then: sideline
    examples:
      - kernel: '[ 8123.456789] NVRM: Xid (PCI:0000:3b:00): 79, GPU has fallen off the bus.'
        log: "Traceback (most recent call last):\nKeyError: 'lr'"
        expect: {sub_domain: exception, other_causes: 1}
      - kernel: |
          [ 8123.456789] NVRM: Xid (PCI:0000:3b:00): 79, GPU has fallen off the bus.
        log: |
          Traceback (most recent call last):
          RuntimeError: CUDA error: unspecified launch failure
        fires: false
        expect: {sub_domain: gpu_off_bus}
  - id: cause.link-hurt-nobody
    stage: refine
    why: No transfer failed and no rank waited, so this link did not end the job.
    when: {is: fault, cause: [link_down, link_flap, link_degraded, nic], job_state: [failed, errors], weight: {at_least: weak}}
    given: {where: {is: job_fault, domain: [job, software, scheduler, infrastructure], not: {is: inferred}, weight: {at_least: error}}}
    unless: {where: {mechanism: [transfer_error, wait]}}
    then: sideline
    examples:
      - kernel: '[Tue Sep 16 14:27:00 2025] mlx5_core 0000:5e:00.0 ens5np0: Link down'
        log: '2025-09-16 14:27:05 torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 1.16 GiB.'
        expect: {sub_domain: cuda_oom}
      - kernel: |
          [Tue Sep 16 14:27:00 2025] mlx5_core 0000:5e:00.0 ens5np0: Link down
        log: |
          2025-09-16 14:27:05 gpu07:1315:1689 [5] ib.c:1 NCCL WARN NET/IB : Got completion from peer 192.0.2.14<41877> with status=12 opcode=129 len=65536 vendor err 129
        fires: false
        expect: {sub_domain: link_down}
  - id: cause.time-unknown
    stage: refine
    why: The node's log cannot be placed in the job's time, so the fault may be older than the job.
    when: {is: node_fault, phase: unknown, not: {is: state_now}, confidence: {not: low}, job_state: {not: none}}
    unless: {where: {mechanism: [device_error, kill]}, compatible: [host]}
    then: {set: {confidence: medium}}
    examples:
      - kernel: '[ 8123.456789] NVRM: Xid (PCI:0000:3b:00): 79, GPU has fallen off the bus.'
        log: '[rank0]:[E304 10:15:02.1 ProcessGroupNCCL.cpp:629] [Rank 0] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=1, OpType=ALLREDUCE) ran for 600060 milliseconds'
        expect: {sub_domain: gpu_off_bus, confidence: medium}
      - kernel: |
          [ 8123.456789] NVRM: Xid (PCI:0000:3b:00): 79, GPU has fallen off the bus.
        log: |
          [rank0]:[E304 10:15:02.1 ProcessGroupNCCL.cpp:629] [Rank 0] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=1, OpType=ALLREDUCE) ran for 600060 milliseconds
          [rank1]: RuntimeError: CUDA error: unspecified launch failure
        fires: false
        expect: {sub_domain: gpu_off_bus}
  - id: cause.storage-confirmed
    stage: refine
    why: The job itself hit a storage error while the node could not reach its file server.
    when: {is: node_fault, class: storage}
    given: {where: {any: [{kind: process.storage_error}, {exception: [OSError, BrokenPipeError, TimeoutError]}]}, within: 10m}
    then: {set: {weight: node, confidence: high}}
    examples:
      - kernel: 'nfs: server store1 not responding, timed out'
        log: 'OSError: [Errno 5] Input/output error'
        expect: {sub_domain: storage, kind: kernel.storage_lost}
      - kernel: |
          nfs: server store1 not responding, timed out
        log: |
          Traceback (most recent call last):
          KeyError: 'lr'
        fires: false
        expect: {sub_domain: exception}

  - id: follows.same-device
    stage: refine
    why: Several tools report the same fault of one device.
    when: {is: node_fault}
    given: {where: {is: node_fault}, same: [pci, cause], compatible: [host], stronger: true}
    then: merge
    examples:
      - kernel: 'NVRM: Xid (PCI:0000:82:00): 79, GPU has fallen off the bus.'
        files: {smi.txt: 'Unable to determine the device handle for GPU0000:82:00.0: Unknown Error'}
        expect: {sub_domain: gpu_off_bus, count: 2, other_causes: 0}
      - kernel: |
          NVRM: Xid (PCI:0000:82:00): 79, GPU has fallen off the bus.
        files:
          smi.txt: |
            Unable to determine the device handle for GPU0000:3B:00.0: Unknown Error
        fires: false
        expect: {sub_domain: gpu_off_bus}
  - id: follows.same-fault
    stage: refine
    why: This reports the same fault with less detail.
    when: {is: fault, cause: {present: true}, any: [{pci: {present: false}}, {on: job}], not: {is: unknown_exception}}
    given: {where: {is: fault}, same: [cause], compatible: [host, rank, gpu, nic], different: [kind], stronger: true}
    then: merge
    examples:
      - log: |
          srun: error: Node failure on gpu-a03
          slurmstepd: error: *** STEP 8.0 ON gpu-a02 CANCELLED AT 2026-12-25T08:53:05 DUE TO NODE FAILURE, SEE SLURMCTLD LOG FOR DETAILS ***
        expect: {sub_domain: node_lost, host: gpu-a03, other_causes: 0}
      - log: |
          srun: error: Node failure on gpu-a03
        fires: false
        expect: {sub_domain: node_lost}
  - id: follows.own-error
    stage: refine
    why: The rank stopped taking part because of its own error.
    when: {is: inferred, role: fault, rank: {present: true}}
    given: {where: {is: job_fault}, same: [rank], stronger: true}
    then: merge
    examples:
      - log: |
          [rank0]:[E304 10:15:02.1 ProcessGroupNCCL.cpp:629] [Rank 0] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=1, OpType=ALLREDUCE) ran for 600060 milliseconds
          [rank1]: RuntimeError: CUDA error: unspecified launch failure
        expect: {domain: ambiguous, rank: 1, symptoms: 1}
      - log: |
          [rank0]:[E304 10:15:02.1 ProcessGroupNCCL.cpp:629] [Rank 0] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=1, OpType=ALLREDUCE) ran for 600060 milliseconds
        fires: false
        expect: {domain: ambiguous}
