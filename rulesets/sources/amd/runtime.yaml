# Errors of HIP and of HSA, the runtime below it. Where HIP uses CUDA's words, as for an illegal memory access, the
# kinds under nvidia/ match them. RCCL logs as NCCL does.
kinds:
  - id: hsa.memory_fault
    role: fault
    cause: cuda_fault
    weight: specific
    mechanism: device_error
    says: "{who} ran a GPU kernel that faulted ({reason})"
    fields: {vendor: amd}
    match:
      - 'Memory access fault by GPU node-\d+ .*Reason: (?P<reason>[^.]+)'
      - 'borting with error : HSA_STATUS_ERROR_(?P<reason>MEMORY_APERTURE_VIOLATION|MEMORY_FAULT|ILLEGAL_INSTRUCTION|EXCEPTION|INVALID_PACKET_FORMAT|INVALID_ALLOCATION)'
      - '(?P<reason>hipErrorIllegalAddress|hipErrorAssert)\b'
    examples:
      - line: 'Memory access fault by GPU node-4 (Agent handle: 0x5a1c2d0) on address 0x7f2a00000000. Reason: Page not present or supervisor privilege.'
        expect: {reason: Page not present or supervisor privilege}
      - ':0:rocdevice.cpp            :2986: 290949 us: [pid:4711 tid:0x7f1] Callback: Queue 0x7f2 aborting with error : HSA_STATUS_ERROR_MEMORY_APERTURE_VIOLATION: The agent attempted to access memory beyond the largest legal address. code: 0x29'
  - id: hsa.gpu_hang
    role: fault
    weight: suspect
    mechanism: device_error
    suspects: [cuda_fault, gpu_firmware]
    says: "{who} lost its work to a reset of its GPU"
    fields: {vendor: amd}
    match: 'HW Exception by GPU node-\d+ .*reason ?: ?GPU Hang'
    examples: ['HW Exception by GPU node-9 (Agent handle: 0x631351bb5a20) reason :GPU Hang']
  - id: hsa.ecc
    role: fault
    cause: gpu_memory
    weight: failing
    mechanism: device_error
    says: "{who} hit an uncorrectable error in its GPU's memory"
    fields: {vendor: amd, shared: nothing}
    match:
      - 'HW Exception by GPU node-\d+ .*reason ?: ?ECC'
      - 'Memory access fault by GPU node-\d+ .*Reason: (?:DRAM|SRAM) ECC failure'
      - 'hipErrorECCNotCorrectable|HIP error: uncorrectable ECC error'
    examples:
      - 'HW Exception by GPU node-3 (Agent handle: 0x1) reason :ECC'
      - 'Memory access fault by GPU node-4 (Agent handle: 0x5a1c2d0) on address 0x7f2a00000000. Reason: DRAM ECC failure.'
      - 'RuntimeError: HIP error: uncorrectable ECC error encountered'
    counterexamples: ['HW Exception by GPU node-3 (Agent handle: 0x1) reason :GPU Hang']
  - id: hsa.out_of_resources
    role: fault
    cause: cuda_oom
    weight: suspect
    confidence: medium
    says: "the GPU runtime of {who} could not get memory or queues"
    fields: {vendor: amd}
    match: 'borting with error : HSA_STATUS_ERROR_OUT_OF_RESOURCES'
    examples: ['Callback: Queue 0x7f5 Aborting with error : HSA_STATUS_ERROR_OUT_OF_RESOURCES: The runtime failed to allocate the necessary resources.']
  - id: hip.out_of_memory
    role: fault
    cause: cuda_oom
    weight: specific
    says: "{who} ran out of GPU memory"
    fields: {vendor: amd}
    match: '(?:HIP error: |HIP failure:? .?)out of memory|hipErrorOutOfMemory|HIPBLAS_STATUS_ALLOC_FAILED|hipMalloc\w*.{0,80}out of memory'
    examples: ['RuntimeError: HIP error: out of memory', "alloc.h:103 NCCL WARN Cuda failure 'hipErrorOutOfMemory'"]
  - id: hip.wrong_build
    role: fault
    cause: library
    weight: specific
    says: "{who} loaded a library that was not built for its GPU ({reason})"
    fields: {vendor: amd}
    match:
      - '(?P<reason>hipErrorNoBinaryForGpu|HSA_STATUS_ERROR_INVALID_ISA)'
      - 'HIP (?:error:|failure:?) .?(?P<reason>invalid device function|invalid kernel file|shared object initialization failed)'
      - 'rocBLAS error: (?P<reason>Cannot read \S+TensileLibrary\S*)'
    examples:
      - '"hipErrorNoBinaryForGpu: Unable to find code object for all current devices!"'
      - 'RuntimeError: HIP error: invalid device function'
      - 'rocBLAS error: Cannot read /opt/rocm/lib/rocblas/library/TensileLibrary.dat: Illegal seek for GPU arch : gfx1103'
  - id: hip.no_device
    role: fault
    cause: device_config
    weight: suspect
    mechanism: device_error
    says: "{who} asked for a GPU that it cannot see"
    fields: {vendor: amd}
    match: 'No HIP GPUs are available|no ROCm-capable device is detected|Unable to open /dev/kfd read-write'
    examples: ['RuntimeError: No HIP GPUs are available']
  - id: hip.library_failure
    role: fault
    cause: cuda_fault
    weight: suspect
    confidence: medium
    mechanism: device_error
    fallback: 1
    says: "{who} had a GPU library call fail ({reason})"
    fields: {vendor: amd}
    match: 'Error: .*(?P<reason>HIPBLAS_STATUS_(?:EXECUTION_FAILED|INTERNAL_ERROR)|rocblas_status_internal_error)'
    examples: ['RuntimeError: CUDA error: HIPBLAS_STATUS_INTERNAL_ERROR when calling `hipblasSgemm`']
  - id: miopen.cache_unusable
    role: fault
    cause: library
    weight: specific
    remedy: amd.move_miopen_cache
    says: "{who} could not use MIOpen's database of kernels"
    match: 'MIOpen(?:\(HIP\))?:? Error.*(?:SQLite|sqlite_db\.cpp|database is locked|attempt to write a readonly database)'
    examples: ['MIOpen Error: /src/sqlite_db.cpp:220: Internal error while accessing SQLite database: locking protocol']
  - id: rccl.version
    role: fact
    per_host: true
    fields: {component: nccl}
    match: 'RCCL version :? ?(?P<version>\d+\.\d+\.\d+)'
    examples: [{line: 'RCCL version 2.20.5+hip6.2 HEAD:45b618a+', expect: {version: 2.20.5}}, 'RCCL version : 2.22.3-HEAD:e72b592']
  - id: rccl.rocm_version
    role: fact
    per_host: true
    fields: {component: rocm}
    match: '^ROCm version : (?P<version>\d+\.\d+\.\d+)'
    examples: [{line: 'ROCm version : 6.3.1.0-48-4b3d2f1', expect: {version: 6.3.1}}]
  - id: rccl.host_setting
    role: notice
    per_host: true
    says: "RCCL warns that a setting of the node[ {host}] can make it slow or hang ({setting})"
    match:
      - 'Missing "(?P<setting>iommu=pt)" from kernel command line'
      - '(?P<setting>NUMA auto balancing) enabled which can lead to variability'
      - 'Missing "(?P<setting>HSA_FORCE_FINE_GRAIN_PCIE=1)" from environment'
    examples: ['gpu07:41:41 [0] init.cc:115 NCCL WARN NUMA auto balancing enabled which can lead to variability in the RCCL performance!']
  - id: rccl.ipc_refused
    role: fault
    cause: device_config
    weight: suspect
    confidence: medium
    mechanism: device_error
    remedy: amd.fix_ipc
    says: "{who} could not share GPU memory with another process"
    match: 'hipIpc(?:Get|Open)MemHandle failed'
    examples: ['gpu07:41:77 [0] p2p.cc:235 NCCL WARN hipIpcGetMemHandle failed : invalid argument']
