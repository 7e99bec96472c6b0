# What the messages of NVIDIA's driver and services add up to, apart from Xids.
rules:
  - id: fabric-manager.not-needed
    stage: early
    why: Fabric Manager exits on a node that has no NVSwitch, and none is needed there.
    when: {kind: fabric_manager.failed}
    given: {where: {kind: fabric_manager.not_needed}, compatible: [host]}
    then: dismiss
    examples:
      - kernel: |
          Mar 03 02:14:07 gpu07 nv-fabricmanager[2210]: request to query NVSwitch device information from NVSwitch driver failed with error:WARNING Nothing to do [NV_WARN_NOTHING_TO_DO]
          Mar 03 02:14:07 gpu07 systemd[1]: Failed to start NVIDIA fabric manager service.
        expect: {domain: none}
      - kernel: |
          Mar 03 02:14:07 gpu07 systemd[1]: Failed to start NVIDIA fabric manager service.
        fires: false
        expect: {sub_domain: fabric_manager}
  - id: fabric-manager.started-since
    stage: early
    why: Fabric Manager started after this.
    when: {kind: [fabric_manager.failed, fabric_manager.wrong_driver]}
    given: {where: {kind: fabric_manager.version}, compatible: [host], order: after}
    unless: {where: {kind: cuda.fabric_not_ready}, compatible: [host]}
    then: dismiss
    examples:
      - kernel: |
          Mar 03 02:14:07 gpu07 systemd[1]: Failed to start NVIDIA fabric manager service.
          Mar 03 03:00:00 gpu07 nv-fabricmanager[2210]: Fabric Manager version 550.90.07 is running with the following configuration options
        expect: {domain: none}
      - kernel: |
          Mar 03 03:00:00 gpu07 nv-fabricmanager[2210]: Fabric Manager version 550.90.07 is running with the following configuration options
          Mar 03 04:14:07 gpu07 systemd[1]: Failed to start NVIDIA fabric manager service.
        fires: false
        expect: {sub_domain: fabric_manager}
  - id: imex.started-since
    stage: early
    why: IMEX started after this.
    when: {kind: [imex.failed, imex.not_in_domain]}
    given: {where: {kind: imex.started}, compatible: [host], order: after}
    then: dismiss
    examples:
      - kernel: |
          Mar 03 02:14:07 gpu07 systemd[1]: Failed to start nvidia-imex.service - NVIDIA IMEX service.
          Mar 03 03:00:00 gpu07 nvidia-imex[2210]: IMEX version 570.86.15 is running with the following configuration options
        expect: {domain: none}
      - kernel: |
          Mar 03 03:00:00 gpu07 nvidia-imex[2210]: IMEX version 570.86.15 is running with the following configuration options
          Mar 03 04:14:07 gpu07 systemd[1]: Failed to start nvidia-imex.service - NVIDIA IMEX service.
        fires: false
        expect: {sub_domain: fabric_manager}
  - id: driver.unfit
    stage: early
    why: A GPU is missing, and the driver has said why it cannot run one.
    when: {kind: kernel.driver_unfit}
    given: {where: {kind: [kernel.gpu_init_failed, smi.no_driver, smi.no_access]}, compatible: [host, boots_ago]}
    then: {do: promote, set: {cause: driver_mismatch, weight: node, persists: true, remedy: install_fitting_driver}}
    examples: &unfit
      - kernel: |
          NVRM: installed in this system requires use of the NVIDIA open kernel modules.
          NVRM: GPU 0000:01:00.0: RmInitAdapter failed! (0x22:0x56:884)
        expect: {sub_domain: driver_mismatch, hardware_implicated: false, other_causes: 0}
      - kernel: 'NVRM: The NVIDIA probe routine was not called for 1 device(s).'
        fires: false
        expect: {domain: none}
  - id: driver.explains-missing-gpu
    stage: early
    why: The GPU did not start because the driver cannot run it.
    when: {kind: [kernel.gpu_init_failed, smi.no_driver, smi.no_access]}
    given: {where: {kind: kernel.driver_unfit, role: fault}, compatible: [host, boots_ago]}
    then: merge
    examples: *unfit
  - id: driver.older-than-cuda
    stage: early
    why: The driver is whole, but older than the job's CUDA needs, which no reboot changes.
    when: {kind: cuda.driver_mismatch, reason: {matches: 'insufficient|InsufficientDriver|too old|unsatisfied condition|not supported in the installed'}}
    then: {set: {remedy: match_cuda}}
    examples:
      - log: 'RuntimeError: CUDA error: CUDA driver version is insufficient for CUDA runtime version'
        expect: {sub_domain: driver_mismatch, remedy: match_cuda}
      - log: |
          Failed to initialize NVML: Driver/library version mismatch
        fires: false
        expect: {sub_domain: driver_mismatch}
