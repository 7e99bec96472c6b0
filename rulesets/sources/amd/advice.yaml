gpu_vendors:
  amd:
    shown_by:
      kinds: ['amdgpu.*', 'amd_smi.*', 'hsa.*', 'hip.*', 'miopen.*', 'rccl.*']
      artifacts: [amd_smi]
      lines: 'HIP (?:error|out of memory|failure)|\bhipError[A-Z]|/opt/rocm|\+rocm\d|\+hip\d|librccl|libamdhip|/rccl[/-]'
    # ROCm's libraries were ported from CUDA's, and keep much of their wording.
    outranks: [nvidia]
    state_artifact: amd_smi
    state_name: amd-smi report

snippets:
  amd.list_gpus: ssh {host} amd-smi list
  amd.show_driver_versions: ssh {host} amd-smi version
  amd.show_gpu_memory_errors: &memory ssh {host} 'amd-smi metric --ecc-blocks && amd-smi bad-pages'
  amd.test_gpus: *memory
  amd.test_gpu_memory: *memory
  amd.test_gpu_links: ssh {host} 'amd-smi xgmi && amd-smi metric --ecc-blocks'
  amd.test_pcie: ssh {host} amd-smi metric --pcie --ecc-blocks
  amd.stress_gpus: ssh {host} amd-smi monitor
  amd.serial_kernels_setting: AMD_SERIALIZE_KERNEL=3
  amd.visible_devices_setting: ROCR_VISIBLE_DEVICES, HIP_VISIBLE_DEVICES and access to /dev/kfd
