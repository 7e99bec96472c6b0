# The documents that the other files here cite, each with the day on which it was read. gpuforensics-checks(5) describes the keys.
version: 1
stack:
  sources:
    # NVIDIA's manuals
    - id: driver-branches
      title: NVIDIA, Supported Drivers and CUDA Toolkit Versions
      url: https://docs.nvidia.com/datacenter/tesla/drivers/supported-drivers-and-cuda-toolkit-versions.html
      read: 2026-12-30
    - id: driver-branches-620
      title: NVIDIA, Supported Drivers and CUDA Toolkit Versions, the edition for R620
      url: https://docs.nvidia.com/datacenter/tesla/drivers/620/supported-drivers-and-cuda-toolkit-versions.html
      read: 2026-12-30
    - id: driver-450
      title: NVIDIA, release notes of the data center driver 450.51.05
      url: https://docs.nvidia.com/datacenter/tesla/tesla-release-notes-450-51-05/index.html
      read: 2026-12-30
    - id: cuda-minor
      title: NVIDIA, CUDA Minor Version Compatibility
      url: https://docs.nvidia.com/deploy/cuda-compatibility/minor-version-compatibility.html
      read: 2026-12-30
    - id: cuda-forward
      title: NVIDIA, CUDA Forward Compatibility
      url: https://docs.nvidia.com/deploy/cuda-compatibility/forward-compatibility.html
      read: 2026-12-30
    - id: cuda-13.4
      title: NVIDIA, a manual of CUDA 13.4
      url: https://docs.nvidia.com/cuda/archive/13.4.1/ampere-compatibility-guide/contents.html
      read: 2026-12-30
    - id: cuda-gpus
      title: NVIDIA, CUDA GPU Compute Capability
      url: https://developer.nvidia.com/cuda-gpus
      read: 2026-12-30
    - id: cuda-legacy-gpus
      title: NVIDIA, Legacy CUDA GPU Compute Capability
      url: https://developer.nvidia.com/cuda-legacy-gpus
      read: 2026-12-30
    - id: cuda-binaries
      title: NVIDIA, Ampere Compatibility Guide
      url: https://docs.nvidia.com/cuda/ampere-compatibility-guide
      read: 2026-12-30
    - id: fabric-manager-guide
      title: NVIDIA, Fabric Manager User Guide
      url: https://docs.nvidia.com/datacenter/tesla/fabric-manager-user-guide/index.html
      read: 2026-12-30
    - id: operator-components
      title: NVIDIA, GPU Operator 26.7, component matrix
      url: https://github.com/NVIDIA/cloud-native-docs/blob/52dcb7b8d956784344e241df476de17094a4574c/gpu-operator/life-cycle-policy.rst
      read: 2026-12-30
    - id: operator-platforms
      title: NVIDIA, GPU Operator 26.7, platform support
      url: https://github.com/NVIDIA/cloud-native-docs/blob/52dcb7b8d956784344e241df476de17094a4574c/gpu-operator/platform-support.rst
      read: 2026-12-30
    - id: operator-rdma
      title: NVIDIA, GPU Operator 26.7, GPUDirect RDMA
      url: https://github.com/NVIDIA/cloud-native-docs/blob/52dcb7b8d956784344e241df476de17094a4574c/gpu-operator/gpu-operator-rdma.rst
      read: 2026-12-30
    - id: operator-dra
      title: NVIDIA, GPU Operator 26.7, DRA driver
      url: https://github.com/NVIDIA/cloud-native-docs/blob/52dcb7b8d956784344e241df476de17094a4574c/gpu-operator/dra-intro-install.rst
      read: 2026-12-30
    - id: operator-settings
      title: NVIDIA, GPU Operator 26.7, the versions that its manual substitutes
      url: https://github.com/NVIDIA/cloud-native-docs/blob/52dcb7b8d956784344e241df476de17094a4574c/repo.toml
      read: 2026-12-30
    - id: a100-labels
      title: NVIDIA, an A100 node's Kubernetes labels
      url: https://github.com/NVIDIA/cloud-native-docs/blob/52dcb7b8d956784344e241df476de17094a4574c/kubernetes/index.rst
      read: 2026-12-30
    - id: toolkit-platforms
      title: NVIDIA, Container Toolkit, platform support
      url: https://github.com/NVIDIA/cloud-native-docs/blob/52dcb7b8d956784344e241df476de17094a4574c/container-toolkit/supported-platforms.md
      read: 2026-12-30
    - id: toolkit-install
      title: NVIDIA, Container Toolkit, installation
      url: https://github.com/NVIDIA/cloud-native-docs/blob/52dcb7b8d956784344e241df476de17094a4574c/container-toolkit/install-guide.md
      read: 2026-12-30
    - id: network-versions
      title: NVIDIA, Network Operator 26.1.1, component versions
      url: https://github.com/Mellanox/network-operator-docs/blob/23c9f883b84ee1ff2220b705c29c6d97a19b6637/docs/common/vars.rst
      read: 2026-12-30
    - id: network-platforms
      title: NVIDIA, Network Operator 26.1.1, platform support
      url: https://github.com/Mellanox/network-operator-docs/blob/23c9f883b84ee1ff2220b705c29c6d97a19b6637/docs/platform-support.rst
      read: 2026-12-30

    # NVIDIA's source code
    - id: gpus-520
      title: NVIDIA, driver 520.56.06, compatible GPUs
      url: https://github.com/NVIDIA/open-gpu-kernel-modules/blob/7c345b838b8a63126ed425781400c1ae8a7a4a1d/README.md
      read: 2026-12-30
    - id: gpus-535
      title: NVIDIA, driver 535.104.05, table of GPU names
      url: https://github.com/NVIDIA/open-gpu-kernel-modules/blob/a8e01be6b2796a9ad08004b847fdad3ef7793280/src/nvidia/generated/g_nv_name_released.h
      read: 2026-12-30
    - id: gpus-535.161
      title: NVIDIA, driver 535.161.08, table of GPU names
      url: https://github.com/NVIDIA/open-gpu-kernel-modules/blob/044f70bbb88d96b6f4a9dcc5a1407b210848cb23/src/nvidia/generated/g_nv_name_released.h
      read: 2026-12-30
    - id: gpus-550
      title: NVIDIA, driver 550.90.07, table of GPU names
      url: https://github.com/NVIDIA/open-gpu-kernel-modules/blob/e45d91de0224e17a6bf7c971d8f165090b3c07a6/src/nvidia/generated/g_nv_name_released.h
      read: 2026-12-30
    - id: gpus-570
      title: NVIDIA, driver 570.133.20, table of GPU names
      url: https://github.com/NVIDIA/open-gpu-kernel-modules/blob/e8113f665d936d9f30a6d508f3bacd1e148539be/src/nvidia/generated/g_nv_name_released.h
      read: 2026-12-30
    - id: gpus-580
      title: NVIDIA, driver 580.126.20, compatible GPUs
      url: https://github.com/NVIDIA/open-gpu-kernel-modules/blob/beeb40f457706b7142163e5f8f7d3c3571a90e47/README.md
      read: 2026-12-30
    - id: peermem-build
      title: NVIDIA, driver 580.126.20, the build of nvidia-peermem
      url: https://github.com/NVIDIA/open-gpu-kernel-modules/blob/beeb40f457706b7142163e5f8f7d3c3571a90e47/kernel-open/nvidia-peermem/nvidia-peermem.Kbuild
      read: 2026-12-30
    - id: fabric-manager-package
      title: NVIDIA, the packaging of Fabric Manager
      url: https://github.com/NVIDIA/apt-packaging-fabric-manager/blob/0f01ce752c58a443f35ae78720adbf10a10ace35/README.md
      read: 2026-12-30
    - id: driver-container-install
      title: NVIDIA, the driver container's packages
      url: https://github.com/NVIDIA/gpu-driver-container/blob/06a208ca9747c82b1ba99b76ecdcf2469b0a0207/ubuntu24.04/install.sh
      read: 2026-12-30
    - id: driver-container-start
      title: NVIDIA, the driver container's start-up
      url: https://github.com/NVIDIA/gpu-driver-container/blob/06a208ca9747c82b1ba99b76ecdcf2469b0a0207/ubuntu24.04/nvidia-driver
      read: 2026-12-30
    - id: nccl-version
      title: NVIDIA, NCCL v2.30.7-1, its version
      url: https://github.com/NVIDIA/nccl/blob/73cf112295c33aee2b895f329f592f2a9b4b0f97/makefiles/version.mk
      read: 2026-12-30
    - id: nccl-build
      title: NVIDIA, NCCL v2.30.7-1, the architectures of each CUDA release
      url: https://github.com/NVIDIA/nccl/blob/73cf112295c33aee2b895f329f592f2a9b4b0f97/makefiles/common.mk
      read: 2026-12-30
    - id: aicr-base
      title: NVIDIA, AI Cluster Runtime 0.11.1, base recipe
      url: https://github.com/NVIDIA/aicr/blob/bc05c6be7859cee7ce6680b93333ed03ba795f88/recipes/overlays/base.yaml
      read: 2026-12-30
    - id: aicr-eks
      title: NVIDIA, AI Cluster Runtime 0.11.1, EKS recipe
      url: https://github.com/NVIDIA/aicr/blob/bc05c6be7859cee7ce6680b93333ed03ba795f88/recipes/overlays/eks.yaml
      read: 2026-12-30
    - id: nvsentinel
      title: NVIDIA, NVSentinel's README
      url: https://github.com/NVIDIA/NVSentinel/blob/df455d8a5c830e60e87ff906334850c57cd85025/README.md
      read: 2026-12-30

    # Amazon
    - id: efa-releases
      title: Amazon, Elastic Fabric Adapter release notes
      url: https://docs.amazonaws.cn/en_us/AWSEC2/latest/UserGuide/efa-changelog.md
      read: 2026-12-30
    - id: ofi-nccl
      title: Amazon, AWS OFI NCCL 1.21.1, release notes
      url: https://github.com/aws/aws-ofi-nccl/blob/2475c4c736907e68ebeadb3848f31231ee4a44d0/RELEASENOTES.md
      read: 2026-12-30

    # PyTorch
    - id: torch-1.12
      title: PyTorch, the wheels' build script for 1.12
      url: https://github.com/pytorch/builder/blob/049415d44cf345cc531962e15160d910b2f9d620/manywheel/build_cuda.sh
      read: 2026-12-30
    - id: torch-1.13
      title: PyTorch, the wheels' build script for 1.13
      url: https://github.com/pytorch/builder/blob/d08f22640ad6f332026f26242d458b8d157187be/manywheel/build_cuda.sh
      read: 2026-12-30
    - id: torch-2.0
      title: PyTorch, the wheels' build script for 2.0
      url: https://github.com/pytorch/builder/blob/9f0fad92f342b146272d0f99d3969c2c148e80ba/manywheel/build_cuda.sh
      read: 2026-12-30
    - id: torch-2.1
      title: PyTorch, the wheels' build script for 2.1
      url: https://github.com/pytorch/builder/blob/55d40b1b06379fddd0ba14744dc3fdd768530da6/manywheel/build_cuda.sh
      read: 2026-12-30
    - id: torch-2.2
      title: PyTorch, the wheels' build script for 2.2
      url: https://github.com/pytorch/builder/blob/af60d11447443059c6c6c7590241a446a33db0f9/manywheel/build_cuda.sh
      read: 2026-12-30
    - id: torch-2.3
      title: PyTorch, the wheels' build script for 2.3
      url: https://github.com/pytorch/builder/blob/ba10bae9fe9b93365412297d40bc9a3a3eae6155/manywheel/build_cuda.sh
      read: 2026-12-30
    - id: torch-2.4
      title: PyTorch, the wheels' build script for 2.4
      url: https://github.com/pytorch/builder/blob/4ce1afeb2262808c1e9707b93682ac66acf2db2a/manywheel/build_cuda.sh
      read: 2026-12-30
    - id: torch-2.5
      title: PyTorch, the wheels' build script for 2.5
      url: https://github.com/pytorch/builder/blob/aec5fb5de2380a9084f4bb430eec4e576066a17c/manywheel/build_cuda.sh
      read: 2026-12-30
    - id: torch-2.11
      title: PyTorch, the change of RELEASE.md's CUDA support matrix from 2.9 and 2.10 to 2.11
      url: https://github.com/pytorch/pytorch/pull/175253
      read: 2026-12-30
    - id: torch-2.12
      title: PyTorch, RELEASE.md's CUDA support matrix for 2.12
      url: https://github.com/pytorch/pytorch/pull/182849
      read: 2026-12-30
    - id: torch-2.13
      title: PyTorch, the architectures of the 2.13 wheels
      url: https://github.com/pytorch/pytorch/pull/188443
      read: 2026-12-30
    - id: torch-2.13-matrix
      title: PyTorch, RELEASE.md's CUDA support matrix for 2.12 extended to 2.13
      url: https://github.com/pytorch/pytorch/pull/187075
      read: 2026-12-30
    - id: torch-2.14
      title: PyTorch, the proposed CUDA support matrix for release 2.14
      url: https://github.com/pytorch/pytorch/issues/190355
      read: 2026-12-30
    - id: torch-2.14-matrix
      title: PyTorch, RELEASE.md's CUDA support matrix extended to 2.14
      url: https://github.com/pytorch/pytorch/pull/194367
      read: 2026-12-30
    - id: torch-no-ptx
      title: PyTorch, release wheels are built without PTX
      url: https://github.com/pytorch/pytorch/pull/188914
      read: 2026-12-30
