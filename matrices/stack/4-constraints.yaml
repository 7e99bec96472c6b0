# What judges a node's stack, in `triage` and `stack --check`. gpuforensics-checks(5) describes the keys.
version: 1
stack:
  # `explains` is the job's error that a breach gives. With any other error, the breach did not end the job.
  constraints:
    - id: fabric_manager
      title: Fabric Manager and driver
      explains: {error: {matches: '(?i)system not yet initialized|SYSTEM_NOT_READY|cudaErrorSystemNotReady'}}
      advice: Install Fabric Manager in exactly the driver's version, and restart it.
      cite: {fabric-manager-package: line 12}
    - id: gpu_driver
      title: Driver and GPU
      explains:
        error:
          matches: '(?i)no CUDA-capable device|No CUDA GPUs are available|CUDA_ERROR_NO_DEVICE|Found no NVIDIA driver|No devices were found'
      advice: Install a newer driver. `gpuforensics stack` names one.
      cite: {gpus-580: each branch lists the GPUs that it supports}
    - id: cuda_runtime
      title: CUDA runtime and driver
      explains:
        error:
          matches: '(?i)driver version is insufficient|INSUFFICIENT_DRIVER|driver on your system is too old|unsatisfied condition: cuda>=|forward compatibility was attempted|COMPAT_NOT_SUPPORTED_ON_DEVICE|unsupported toolchain|UNSUPPORTED_PTX_VERSION|not supported in the installed CUDA driver'
      advice: >-
        Install a newer driver or use a build for an older CUDA. On data center GPUs, the forward compatibility package
        cuda-compat is a third way.
      cite: {cuda-minor: the first paragraph, cuda-forward: the first two sections}
    - id: torch_build
      title: PyTorch build and GPU
      explains:
        error: {matches: '(?i)no kernel image is available|NO_BINARY_FOR_GPU|invalid device function|Torch not compiled with CUDA'}
      advice: Install a PyTorch build that has code for this GPU's compute capability.
      cite:
        cuda-binaries: "1.2: code runs on its own major capability, at its minor or above"
        torch-no-ptx: Summary

  # Anything newer than these is unknown.
  newest:
    - {id: driver, version: 610, cite: {operator-components: line 96}}
    - {id: cuda, version: "13.4", cite: {cuda-13.4: the page's version}}
    - {id: torch, version: "2.14", cite: {torch-2.14: the title}}

  # The oldest driver branch that runs every release of a major version of CUDA.
  cuda_majors:
    - {id: 11, oldest_driver: 450, cite: {cuda-minor: table 1}}
    - {id: 12, oldest_driver: 525, cite: {cuda-minor: table 1}}
    - {id: 13, oldest_driver: 580, cite: {cuda-minor: table 1}}

  # The compute capabilities in PyTorch's own wheels for Linux on x86. No source was found for 2.6 to 2.8, so only a
  # GPU's `first_cuda` judges those.
  torch_builds:
    - id: 1.12-cu10
      torch: ["1.12", "1.13"]
      cuda: ["10.2"]
      code: ["3.7", "5.0", "6.0", "7.0"]
      cite: {torch-1.12: lines 59-66, torch-1.13: lines 59-66}
    - id: 1.12-cu11
      torch: ["1.12", "1.13", "2.0"]
      cuda: ["11.3", "11.6", "11.7"]
      code: ["3.7", "5.0", "6.0", "7.0", "7.5", "8.0", "8.6"]
      cite: {torch-1.12: lines 59-62, torch-1.13: lines 59-62, torch-2.0: lines 59-66}
    - id: 2.0-cu118
      torch: ["2.0", "2.1", "2.2", "2.3", "2.4", "2.5"]
      cuda: ["11.8"]
      code: ["3.7", "5.0", "6.0", "7.0", "7.5", "8.0", "8.6", "9.0"]
      cite:
        torch-2.0: lines 59-62
        torch-2.1: lines 59-66
        torch-2.2: lines 60-67
        torch-2.3: lines 60-67
        torch-2.4: lines 60-75
        torch-2.5: lines 60-75
    - id: 2.1-cu121
      torch: ["2.1", "2.2", "2.3", "2.4", "2.5"]
      cuda: ["12.1"]
      code: &to_hopper ["5.0", "6.0", "7.0", "7.5", "8.0", "8.6", "9.0"]
      cite:
        torch-2.1: lines 59-62
        torch-2.2: lines 60-63
        torch-2.3: lines 60-63
        torch-2.4: lines 60-71
        torch-2.5: lines 60-71
    - id: 2.4-cu124
      torch: ["2.4", "2.5"]
      cuda: ["12.4"]
      code: *to_hopper
      cite: {torch-2.4: lines 60-66, torch-2.5: lines 60-66}
    - id: 2.9-cu126
      torch: ["2.9", "2.10", "2.11", "2.12", "2.13", "2.14"]
      cuda: ["12.6"]
      code: *to_hopper
      cite: {torch-2.11: row 12.6.3, torch-2.12: row 12.6.3, torch-2.13-matrix: Summary, torch-2.14: row 12.6.3}
    - id: 2.9-cu128
      torch: ["2.9", "2.10"]
      cuda: ["12.8"]
      code: ["7.0", "7.5", "8.0", "8.6", "9.0", "10.0", "12.0"]
      cite: {torch-2.11: the removed row 12.8.1}
    - id: 2.11-cu128
      torch: ["2.11"]
      cuda: ["12.8"]
      code: &from_turing ["7.5", "8.0", "8.6", "9.0", "10.0", "12.0"]
      cite: {torch-2.11: the added row 12.8.1}
    - id: 2.9-cu130
      torch: ["2.9", "2.10", "2.11", "2.12", "2.14"]
      cuda: ["13.0"]
      code: *from_turing
      cite: {torch-2.11: rows 13.0.0 and 13.0.2, torch-2.12: row 13.0.2, torch-2.14-matrix: the description}
    - id: 2.12-cu132
      torch: ["2.12", "2.14"]
      cuda: ["13.2"]
      code: *from_turing
      cite: {torch-2.12: row 13.2.1, torch-2.14-matrix: the description}
    - {id: 2.13, torch: ["2.13"], cuda: ["12.9", "13.0", "13.2"], code: *from_turing, cite: {torch-2.13: Fix}}
