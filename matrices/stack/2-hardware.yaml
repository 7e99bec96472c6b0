# The GPUs and operating systems that `stack` knows. gpuforensics-checks(5) describes the keys.
version: 1
stack:
  # A GPU's `name` is what nvidia-smi or lspci calls it. An old lspci prints only "Device" and the PCI id.
  gpus:
    - id: a100
      model: NVIDIA A100
      recognised_by: {name: {matches: '\bA100\b|(Device |10de:)20(b[0235]|f1)\b'}}
      capability: "8.0"
      first_cuda: "11.0"
      oldest_driver: 450
      nvlink: nvswitch
      without_nvswitch: &card {name: {matches: '(?i)\bPCIe\b|\bNVL\b'}}
      cite:
        a100-labels: "lines 205-211: capability 8.0"
        nccl-build: "lines 58 and 79-80: CUDA 11 builds for 8.0"
        driver-450: "Software Versions: R450 runs HGX A100"
        fabric-manager-guide: "NVSwitch-Based Systems: the 8-GPU board has NVSwitches"
        gpus-580: the names and PCI ids
    - id: h100
      model: NVIDIA H100
      recognised_by: {name: {matches: '\bH100\b|(Device |10de:)23(21|3[019])\b'}}
      capability: "9.0"
      first_cuda: "11.8"
      oldest_driver: 520
      nvlink: nvswitch
      without_nvswitch: *card
      cite:
        cuda-gpus: row 9.0
        nccl-build: "line 77: Hopper from CUDA 11.8"
        gpus-520: R520 is the first branch to list an H100
        operator-platforms: "lines 78-91: HGX and DGX H100 have NVSwitches"
        gpus-580: the names and PCI ids
    - id: h200
      model: NVIDIA H200
      recognised_by: {name: {matches: '\bH200\b|(Device |10de:)233[5b]\b'}}
      capability: "9.0"
      first_cuda: "11.8"
      oldest_driver: 520
      named_since_driver: 550
      nvlink: nvswitch
      without_nvswitch: *card
      cite:
        cuda-gpus: row 9.0
        nccl-build: "line 77: Hopper from CUDA 11.8"
        gpus-520: R520 is the first branch to list a Hopper GPU
        gpus-550: R550 is the first branch to name the H200
        operator-platforms: "lines 75-88: HGX and DGX H200 have NVSwitches"
        gpus-580: the names and PCI ids
    - id: b200
      model: NVIDIA B200
      recognised_by: {name: {matches: '\bB200\b|(Device |10de:)2901\b'}}
      capability: "10.0"
      first_cuda: "12.8"
      oldest_driver: 570
      nvlink: nvswitch_with_nvlsm
      cite:
        cuda-gpus: row 10.0
        nccl-build: "line 74: Blackwell from CUDA 12.8"
        gpus-570: R570 is the first branch to name the B200
        driver-container-start: "lines 169-192 and 634-647: NVLink 5 needs Fabric Manager and NVLSM"
        gpus-580: the name and PCI id
    - id: gb200
      model: NVIDIA GB200
      recognised_by: {name: {matches: '\bGB200\b|(Device |10de:)2941\b'}}
      capability: "10.0"
      first_cuda: "12.8"
      oldest_driver: 570
      nvlink: multi_node
      cite:
        cuda-gpus: row 10.0
        nccl-build: "line 74: Blackwell from CUDA 12.8"
        gpus-570: R570 is the first branch to name the GB200
        operator-dra: "lines 216-219: its NVLink spans nodes, and needs IMEX"
        gpus-580: the name and PCI id
    - id: l40s
      model: NVIDIA L40S
      recognised_by: {name: {matches: '\bL40S\b|(Device |10de:)26b9\b'}}
      capability: "8.9"
      first_cuda: "11.0"
      oldest_driver: 535
      nvlink: none
      cite:
        cuda-gpus: row 8.9
        nccl-build: "lines 58 and 79-80: CUDA 11 builds for 8.0, which 8.9 runs"
        gpus-535: R535 is the first branch to name the L40S
        operator-platforms: "lines 97-98: no NVSwitch"
        gpus-580: the name and PCI id

    # These have no `nvlink`, so they are judged by the constraints and have no recipe.
    - id: v100
      model: V100
      recognised_by: {name: {matches: '\bV100S?\b'}}
      capability: "7.0"
      cite: {cuda-legacy-gpus: row 7.0}
    - id: a10
      model: NVIDIA A10 or A40
      recognised_by: {name: {matches: '\bA[14]0\b'}}
      capability: "8.6"
      first_cuda: "11.0"
      cite: {cuda-gpus: row 8.6, nccl-build: "lines 58 and 79-80: CUDA 11 builds for 8.0, which 8.6 runs"}
    - id: l4
      model: NVIDIA L4 or L40
      recognised_by: {name: {matches: '\bL40?\b'}}
      capability: "8.9"
      first_cuda: "11.0"
      cite: {cuda-gpus: row 8.9, nccl-build: "lines 58 and 79-80: CUDA 11 builds for 8.0, which 8.9 runs"}
    - id: gh200
      model: NVIDIA GH200
      recognised_by: {name: {matches: '\bGH200\b|(Device |10de:)234[28]\b'}}
      capability: "9.0"
      first_cuda: "11.8"
      oldest_driver: 535
      cite:
        cuda-gpus: row 9.0
        nccl-build: "line 77: Hopper from CUDA 11.8"
        gpus-535.161: R535 is the first branch to name the GH200
        gpus-580: the names and PCI ids
    - id: b300
      model: NVIDIA B300 or GB300
      recognised_by: {name: {matches: '\bG?B300\b|(Device |10de:)31[8c]2\b'}}
      capability: "10.3"
      first_cuda: "12.8"
      oldest_driver: 580
      cite:
        cuda-gpus: row 10.3
        nccl-build: "line 74: CUDA 12.8 builds for 10.0, which 10.3 runs"
        gpus-580: the names and PCI ids, which no earlier branch has
    - id: rtx-blackwell
      model: NVIDIA RTX 50 or RTX PRO Blackwell
      recognised_by: {name: {matches: 'RTX 50[5-9]0\b|RTX PRO \d+ Blackwell'}}
      capability: "12.0"
      first_cuda: "12.8"
      cite: {cuda-gpus: row 12.0, nccl-build: "line 74: Blackwell from CUDA 12.8"}

  # `os` is PRETTY_NAME in /etc/os-release. Without it, `kernel` is the line that gave the kernel's version: Ubuntu
  # marks a kernel that it backported with "~" and the release.
  systems:
    - id: ubuntu-22.04
      name: Ubuntu 22.04
      recognised_by:
        any:
          - {os: {matches: '^Ubuntu 22\.04'}}
          - {kernel: {matches: '~22\.04| 5\.15\.0-.* #\d+-Ubuntu'}}
      cite: {operator-platforms: "lines 347 and 443: supported, with the kernel 5.15", toolkit-platforms: the table}
    - id: ubuntu-24.04
      name: Ubuntu 24.04
      recognised_by:
        any:
          - {os: {matches: '^Ubuntu 24\.04'}}
          - {kernel: {matches: '~24\.04| 6\.8\.0-.* #\d+-Ubuntu'}}
      cite: {operator-platforms: "lines 337 and 523-525: supported, with the kernel 6.8", toolkit-platforms: the table}
    - id: rhel-8
      name: Red Hat Enterprise Linux 8
      recognised_by: {any: [{os: {matches: '^Red Hat Enterprise Linux 8\b'}}, {kernel: {matches: '\.el8[._]'}}]}
      cite: {operator-platforms: lines 391-395, toolkit-platforms: the table}
    - id: rhel-9
      name: Red Hat Enterprise Linux 9
      recognised_by: {any: [{os: {matches: '^Red Hat Enterprise Linux 9\b'}}, {kernel: {matches: '\.el9[._]'}}]}
      cite: {operator-platforms: lines 379-382, toolkit-platforms: the table}
    - id: rhel-10
      name: Red Hat Enterprise Linux 10
      recognised_by: {any: [{os: {matches: '^Red Hat Enterprise Linux 10\b'}}, {kernel: {matches: '\.el10[._]'}}]}
      cite: {operator-platforms: lines 367-370, toolkit-platforms: the table}

  unsupported:
    - id: arm-driver-container
      when: {gpu: gb200, os: rhel-9, platform: kubernetes}
      because: the GPU Operator's driver container for RHEL 9 is not built for the GB200's Arm processor
      cite: {operator-platforms: lines 240 and 453-454}
    - id: efa-plugin
      when: {fabric: efa, os: rhel-8}
      because: NCCL's plugin for EFA does not support RHEL 8
      cite: {ofi-nccl: Supported Distributions}
