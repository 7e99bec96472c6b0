# Where the driver and the job report the same error of the application.
rules:
  - id: follows.application-xid
    stage: refine
    after: follows.same-fault
    why: The driver logged the job's own GPU error.
    when: {is: node_fault, any: [{cause: cuda_fault}, {xid: true, cause: {present: false}, demand: {present: false}}, {mechanism: driver_report}]}
    given: {where: {is: job_fault, cause: cuda_fault}, compatible: [host], within: 10m}
    then: merge
    examples:
      - kernel: 'NVRM: Xid (PCI:0000:ca:00): 43, pid=28816, Ch 00000008'
        log: '[rank2]: RuntimeError: CUDA error: device-side assert triggered'
        expect: {sub_domain: cuda_fault, rank: 2, count: 2}
      - kernel: |
          NVRM: Xid (PCI:0000:ca:00): 43, pid=28816, Ch 00000008
        log: |
          [rank2]: torch.OutOfMemoryError: CUDA out of memory.
        fires: false
        expect: {sub_domain: cuda_oom}
  - id: cause.driver-names-the-application
    stage: refine
    after: follows.application-xid
    why: The driver logged an application's fault, and no hardware fault, when the job hit its GPU error.
    when: {is: node_fault, cause: cuda_fault}
    given: {where: {kind: cuda.launch_failure}, compatible: [host], within: 2m}
    then: {set: {weight: specific, confidence: medium}}
    examples:
      - kernel: 'NVRM: Xid (PCI:0000:ca:00): 31, pid=28816, name=python3, MMU Fault: ENGINE GRAPHICS'
        log: '[rank2]: RuntimeError: CUDA error: unspecified launch failure'
        expect: {sub_domain: cuda_fault, rank: 2}
      - kernel: |
          NVRM: Xid (PCI:0000:ca:00): 79, GPU has fallen off the bus.
        log: |
          [rank2]: RuntimeError: CUDA error: unspecified launch failure
        fires: false
        expect: {sub_domain: gpu_off_bus}
