gpu_vendors:
  nvidia:
    shown_by:
      kinds: ['cuda.*', 'smi.*', 'dcgm.*', 'fabric_manager.*', 'imex.*', 'kernel.xid*', kernel.sxid, 'kernel.gpu_*', 'kernel.imex_*',
              kernel.api_mismatch, kernel.driver_loaded, kernel.driver_unfit, kernel.nvlink_undetected, device_plugin.xid, telemetry.xid,
              pci.gpu_lost, pci.nvswitch_lost, version.fabric_manager_mismatch, version.nvml_mismatch]
      artifacts: [nvidia_smi, nvlink_status, fabric_manager, fabric_manager_log, dcgm_diag, dcgm_exporter]
      lines: '\+cuda\d|NVRM:|NVLS|DCGM_FI_|nvidia'
    state_artifact: nvidia_smi
    state_name: nvidia-smi report

snippets:
  nvidia.list_gpus: ssh {host} nvidia-smi
  nvidia.show_driver_versions: ssh {host} 'cat /proc/driver/nvidia/version; nvidia-smi'
  # GPUs before Ampere retire pages where later ones remap rows.
  nvidia.show_gpu_memory_errors: ssh {host} nvidia-smi -q -d ECC,PAGE_RETIREMENT,ROW_REMAPPER
  nvidia.show_fabric_manager: ssh {host} systemctl status nvidia-fabricmanager
  nvidia.show_fabric_state: ssh {host} 'nvidia-smi -q | grep -A2 Fabric'
  nvidia.test_gpus: ssh {host} dcgmi diag -r 3
  nvidia.test_gpu_memory: ssh {host} 'nvidia-smi -q -d PAGE_RETIREMENT,ROW_REMAPPER && dcgmi diag -r 3'
  nvidia.test_gpu_links: ssh {host} 'dcgmi diag -r 3 && nvidia-smi nvlink -s && nvidia-smi nvlink -e'
  nvidia.test_pcie: ssh {host} dcgmi diag -r pcie
  nvidia.stress_gpus: ssh {host} dcgmi diag -r targeted_stress
  # A node whose GPUs are joined directly, or through a rack's switches, has no Fabric Manager to stop.
  nvidia.reset_all_gpus: >-
    ssh {host} 'if systemctl -q is-enabled nvidia-fabricmanager; then sudo systemctl stop nvidia-fabricmanager &&
    sudo nvidia-smi --gpu-reset && sudo systemctl start nvidia-fabricmanager; else sudo nvidia-smi --gpu-reset; fi'
  nvidia.serial_kernels_setting: CUDA_LAUNCH_BLOCKING=1
  nvidia.visible_devices_setting: CUDA_VISIBLE_DEVICES
  nvidia.where_gpu_tools_are: "{tools_in_driver_pod}"

  kubernetes.driver_pod: --all-namespaces -l app.kubernetes.io/component=nvidia-driver --field-selector spec.nodeName={host}
  kubernetes.tools_in_driver_pod: If the GPU Operator runs the driver, NVIDIA's tools are in its pods, where kubectl exec runs them.
