# What the driver and CUDA say about the versions that they support, and when a wrong version did not end a job.
kinds:
  # The newest CUDA that the loaded driver library runs, where 12040 is 12.4.
  - id: cuda.library_version
    role: fact
    per_host: true
    fields: {component: libcuda}
    match: 'cudaDriverVersion (?P<version>[1-9]\d0\d0)\b'
    examples: [{line: 'gpu012:4121:4121 [0] NCCL INFO cudaDriverVersion 12040', expect: {version: 12040}}]
  # NVIDIA's images print this as they start, if forward compatibility is in use.
  - id: cuda.compat_version
    role: fact
    per_host: true
    fields: {component: cuda_compat}
    match: 'Using CUDA (?P<version>\d+\.\d+) driver version \S+ with kernel driver version'
    examples:
      - line: '  Using CUDA 13.0 driver version 580.65.06 with kernel driver version 535.161.08.'
        expect: {version: "13.0"}
  # The line is also kernel.driver_unfit, which reports it. This adds which driver said so.
  - id: kernel.gpu_unsupported
    role: fact
    on: node
    says: "the driver {driver} does not support a GPU[ of {host}]"
    match: 'NVRM: installed in this system is not supported by the'
    followed_by: ['NVIDIA (?P<driver>\d{3}\.[\d.]*\d) driver release']
    requires: driver
    examples:
      - line: "NVRM: installed in this system is not supported by the\nNVRM: NVIDIA 535.161.08 driver release."
        expect: {driver: 535.161.08}

rules:
  - id: version.error-does-not-fit
    stage: filter
    why: A Fabric Manager of the wrong version gives error 802 as CUDA starts, and the job failed in another way.
    when: {kind: version.fabric_manager_mismatch}
    given: {where: {is: job_fault, not: {is: inferred}}}
    unless: {where: {kind: cuda.fabric_not_ready}, compatible: [host]}
    then: sideline
    examples:
      - files:
          gpu07/versions.txt: &mismatch "# gpuforensics versions 1\ndriver: 550.90.07\nfabric_manager: 550.127.05\n"
          gpu07/train.log: "Traceback (most recent call last):\nKeyError: 'lr'"
        expect: {sub_domain: exception, other_causes: 1}
      - files:
          gpu07/versions.txt: *mismatch
          gpu07/train.log: "Traceback (most recent call last):\nRuntimeError: Error 802: system not yet initialized"
        expect: {sub_domain: fabric_manager}
        fires: false
  - id: version.job-ran-regardless
    stage: filter
    why: The job made progress, so the Fabric Manager that was running then did work.
    when: {kind: version.fabric_manager_mismatch, any: [{job_stepped: true}, {job_state: completed}]}
    unless: {where: {kind: cuda.fabric_not_ready}, compatible: [host]}
    then: dismiss
    examples:
      - files:
          gpu07/versions.txt: *mismatch
          gpu07/train.log: |
            2026-03-04 02:00:00,000 INFO step 100/1000 loss 2.5
            2026-03-04 02:00:10,000 INFO step 101/1000 loss 2.5
            [rank0]:[E304 02:10:12.1 ProcessGroupNCCL.cpp:629] [Rank 0] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=1, OpType=ALLREDUCE) ran for 600060 milliseconds
        expect: {sub_domain: {not: fabric_manager}}
      - files:
          gpu07/versions.txt: |
            # gpuforensics versions 1
            driver: 550.90.07
            fabric_manager: 550.127.05
          gpu07/train.log: |
            [rank0]:[E304 02:10:12.1 ProcessGroupNCCL.cpp:629] [Rank 0] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=1, OpType=ALLREDUCE) ran for 600060 milliseconds
        fires: false
        expect: {sub_domain: fabric_manager}
