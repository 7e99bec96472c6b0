# What a recipe installs. Of the entries for one `component` whose `when` holds, the last counts. gpuforensics-checks(5)
# describes the keys.
version: 1
stack:
  components:
    - id: kubernetes
      title: Kubernetes
      when: {platform: kubernetes}
      version: "1.35"
      pins: [kubelet]
      accepts: [1.33.*, 1.34.*, 1.35.*]
      if_collected: true
      why: The operators run on it. Both of them support 1.33 to 1.35.
      cite: {operator-platforms: "lines 337-395: 1.33 to 1.36", network-platforms: "line 40: 1.31 to 1.35"}
    - id: kubernetes_with_dra
      component: kubernetes
      title: Kubernetes
      when: {platform: kubernetes, nvlink: multi_node}
      version: "1.35"
      pins: [kubelet]
      accepts: [1.35.*]
      if_collected: true
      why: The operators run on it. NVLink between nodes needs its Dynamic Resource Allocation (DRA).
      cite: {operator-dra: "line 193: 1.34.2 or later", network-platforms: "line 40: up to 1.35"}

    - id: network_operator
      title: Network Operator
      when: {platform: kubernetes, fabric: [infiniband, roce]}
      version: 26.1.1
      if_collected: true
      after: [kubernetes]
      needs: {gpu_operator: "25.3"}
      why: >-
        It installs the RDMA drivers and hands the adapters to pods. It goes before the GPU Operator, whose driver
        waits for those drivers.
      note: >-
        NVIDIA lists GPUDirect RDMA with 26.1 on Ubuntu and on RHEL 8.10 and 10.0, and the GB200 only on Ubuntu 24.04.
        The other combinations are not listed.
      cite:
        network-versions: line 1
        network-platforms: "System Requirements: GPU Operator 25.3 or newer; lines 126-130: the GB200"
        operator-platforms: lines 669-670
        driver-container-start: lines 795-804

    - id: rdma
      title: DOCA-OFED, the RDMA stack
      when: {fabric: [infiniband, roce]}
      version: 25.10-2.4.1
      accepts: [25.10-2.4.1*]
      if_collected: {platform: kubernetes}
      after: [network_operator]
      why: >-
        It goes before the GPU driver, whose nvidia-peermem module is built against its headers. In the other order,
        GPUDirect RDMA through that module is missing until the driver is built again.
      note: This is the long-term release, DOCA 3.2.2. On Kubernetes, set the Network Operator's driver version to it.
      cite: {network-versions: "line 6: doca3.2.2-25.10-2.4.1.0", peermem-build: lines 28-30}
    - id: efa
      title: EFA installer, the RDMA stack
      when: {fabric: efa}
      version: 1.50.0
      if_collected: true
      why: It brings the adapter's kernel driver, rdma-core and libfabric, which NCCL's plugin needs.
      note: It holds the EFA driver 3.3.0, rdma-core 64.0 and libfabric 2.6.0amzn1.0.
      cite: {efa-releases: row 1.50.0}
    - id: efa_device_plugin
      title: EFA device plugin's Helm chart
      when: {platform: kubernetes, fabric: efa}
      version: 0.5.3
      pins: []
      after: [kubernetes, efa]
      why: It hands the adapters to pods, so their driver must be there first.
      cite: {aicr-eks: lines 68-70}

    - id: gpu_operator
      title: GPU Operator
      when: {platform: kubernetes}
      version: 26.7.0
      if_collected: true
      after: [kubernetes, network_operator, rdma, efa]
      why: It installs the driver and the driver's services on every GPU node, once the RDMA drivers are there.
      note: Its default driver is of another branch, so set driver.version to the one in this recipe.
      cite: {operator-components: lines 93-98, operator-rdma: lines 82-85}

    - id: driver
      title: GPU driver, with the open kernel modules
      version: 580.173.02
      after: [rdma, efa, gpu_operator]
      why: >-
        Everything that follows loads it or must match it. GPUDirect RDMA through DMA-BUF needs the open modules.
      note: R580 is a long-term support branch, maintained until June 2028.
      cite:
        operator-components: line 98
        driver-branches-620: the column R580
        operator-rdma: lines 59-60
    - id: nvlsm
      title: NVLink Subnet Manager (NVLSM)
      when: {nvlink: nvswitch_with_nvlsm}
      open: NVIDIA's own installation takes the newest package, and names no version
      after: [driver, rdma]
      why: >-
        Fabric Manager starts it on NVLink 5 boards. It needs the modules mlx5_core and ib_umad, even without InfiniBand.
      cite: {driver-container-install: lines 67-68, driver-container-start: lines 186-192 and 634-647}
    - id: fabric_manager
      title: Fabric Manager
      when: {nvlink: [nvswitch, nvswitch_with_nvlsm]}
      same_as: driver
      if_collected: {platform: kubernetes}
      after: [driver, nvlsm]
      why: It sets up the NVSwitches, and starts only with a driver of exactly its own version.
      cite: {fabric-manager-package: line 12, driver-container-install: lines 47-51}
    - id: imex
      title: IMEX
      when: {nvlink: multi_node}
      same_as: driver
      if_collected: {platform: kubernetes}
      after: [driver]
      why: It lets GPUs of different nodes share memory over NVLink, and is packaged for one version of the driver.
      cite: {driver-container-install: lines 71-73, operator-dra: lines 216-219}
    - id: dra_driver
      title: DRA driver for NVIDIA GPUs
      when: {platform: kubernetes, nvlink: multi_node}
      version: 0.5.0
      pins: []
      after: [gpu_operator, imex]
      needs: {driver: "580", kubernetes: 1.34.2}
      why: It runs IMEX for each job, so IMEX's own service must stay off. The GPU Operator's GPUCluster installs it.
      cite: {operator-settings: "line 179: dra_version", operator-dra: "lines 84, 193-194 and 214-225"}

    - id: container_toolkit
      title: Container Toolkit
      version: 1.20.0
      if_collected: {platform: kubernetes}
      after: [driver]
      why: It mounts the installed driver's libraries and devices into containers.
      cite: {operator-components: lines 104-105, toolkit-install: line 15}
    - id: cuda
      title: CUDA toolkit
      version: "13.0"
      pins: [cuda_toolkit]
      if_collected: true
      after: [driver]
      why: It runs on the driver, which must be new enough for its major version. It may be in the job's image instead.
      note: R580 is the driver branch of this release, and PyTorch 2.14 has wheels for it.
      cite: {driver-branches: the column R580, torch-2.14: Version Support}
    - id: nccl
      title: NCCL
      version: 2.30.7
      pins: [nccl, nccl_installed]
      if_collected: true
      after: [cuda, rdma, efa]
      why: It is built for one major version of CUDA, and loads the RDMA libraries. All ranks of a job must run one version.
      cite: {nccl-version: the version, nccl-build: "lines 70-72: it builds with CUDA 13"}
    - id: nccl_for_inference
      component: nccl
      title: NCCL
      when: {intent: inference}
      version: 2.30.7
      pins: [nccl_installed]
      if_collected: true
      after: [cuda, rdma, efa]
      why: >-
        Only a model that spans GPUs uses it. A server's image brings its own, so only the node's copy is pinned.
      cite: {nccl-version: the version, nccl-build: "lines 70-72: it builds with CUDA 13"}
    - id: ofi_nccl
      title: AWS OFI NCCL, NCCL's plugin for EFA
      when: {fabric: efa}
      version: 1.21.1
      pins: []
      after: [efa, nccl]
      needs: {nccl: 2.17.1}
      why: NCCL reaches EFA only through it, and falls back to sockets without it.
      note: The EFA installer brings this version.
      cite: {efa-releases: row 1.50.0, ofi-nccl: "v1.21.1: NCCL 2.17.1 and later"}

    - id: dcgm
      title: DCGM
      version: 4.6.0
      if_collected: {platform: kubernetes}
      after: [driver, fabric_manager]
      why: It watches and tests the GPUs, which needs the driver and a working fabric.
      cite: {operator-components: lines 123-124}
    - id: cert_manager
      title: cert-manager
      when: {platform: kubernetes}
      open: its two sources name different versions, 1.17.2 and 1.19.1
      after: [kubernetes]
      why: NVSentinel takes its certificates from it.
      cite: {nvsentinel: Install cert-manager, aicr-base: lines 45-52}
    - id: health_monitor
      title: NVSentinel, the health monitor
      when: {platform: kubernetes}
      version: 1.1.0
      if_collected: true
      after: [gpu_operator, dcgm, cert_manager]
      why: It reads the GPUs' health from the GPU Operator's DCGM.
      note: The source pairs it with an earlier GPU Operator, 25.10.1.
      cite: {aicr-base: lines 34-37 and 45-52, nvsentinel: Prerequisites}
