# The repairs that need NVIDIA's tools. A remedy with a `verify` step replaces the proof of its event's cause.
# {gpu_id} is a UUID or a PCI address, because a GPU's index changes inside a cgroup. Commands are joined with &&, so
# that nothing is reset or restarted after a step that failed.
#
# Under Kubernetes the GPU Operator may run the driver, its tools and Fabric Manager in a pod, and the node then has
# none of them. The evidence seldom shows which it is, so a step that needs {driver_pod} says what to do in that case.
remedies:
  nvidia.reset:
    - &reboot_under_operator
      kind: fix
      needs: driver_pod
      summary: If the GPU Operator runs the driver, its pods hold the GPUs open, so reboot the node in place of the next step.
      command: "{reboot_node}"
    # One GPU can be reset alone from Ampere on, and on an Ampere board with NVSwitches only while Fabric Manager runs.
    - kind: reset
      summary: >-
        Once nothing runs on it or monitors it, reset the GPU. If nvidia-smi names GPUs that must be reset with it,
        leave out -i. If the fault returns, replace it.
      command: ssh {host} sudo nvidia-smi --gpu-reset -i {gpu_id}
  nvidia.power_cycle:
    - kind: power_cycle
      summary: >-
        Save the driver's report, then power-cycle the node from its BMC: a reset cannot reach a GPU that is
        gone. If it happens again, reseat or replace the GPU.[ {where_gpu_tools_are}]
      command: ssh {host} 'sudo nvidia-bug-report.sh && sudo ipmitool chassis power cycle'
  nvidia.rma:
    - kind: rma
      summary: Have the GPU[ with serial number {serial}] replaced, since it cannot repair itself. The vendor will want this report.
      command: ssh {host} sudo nvidia-bug-report.sh
  nvidia.cooling:
    - kind: fix
      summary: Check the GPU's airflow or coolant, and its heat sink.
      command: ssh {host} nvidia-smi -q -d TEMPERATURE,PERFORMANCE -i {gpu_id}
  nvidia.power_supply:
    - kind: fix
      summary: Check the node's power supplies, cables and limits.
      command: ssh {host} 'sudo ipmitool sel elist | tail && nvidia-smi -q -d POWER,PERFORMANCE'
  nvidia.reset_fabric:
    - *reboot_under_operator
    - kind: reset
      summary: Once nothing runs on it, reset the node's GPUs and NVSwitches together. If the fault returns, have the board inspected.
      command: "{reset_all_gpus}"
  nvidia.reseat_nvlink:
    - *reboot_under_operator
    - kind: reset
      summary: Once nothing runs on it, reset the GPU so that its links train again. If nvidia-smi names GPUs that must be reset with it, leave out -i.
      command: ssh {host} sudo nvidia-smi --gpu-reset -i {gpu_id}
    - {kind: reseat, summary: "Inspect and reseat the connectors or cable of NVLink[ {link}], and replace them if the errors return."}
  nvidia.cold_start:
    - kind: power_cycle
      summary: >-
        Save the driver's report, then power-cycle the node from its BMC. If the GPU still does not start, try
        another driver before you reseat or replace it.
      command: ssh {host} 'sudo nvidia-bug-report.sh && sudo ipmitool chassis power cycle'
  nvidia.replace_recurring:
    - kind: rma
      summary: Restarts have not cured it. Have the GPU[ with serial number {serial}] reseated or replaced. The vendor will want this report.
      command: ssh {host} sudo nvidia-bug-report.sh
  nvidia.rewrite_inforom:
    - kind: rma
      summary: Ask the vendor to rewrite the infoROM of the GPU[ with serial number {serial}], since no reset repairs it. They will want this report.
      command: ssh {host} sudo nvidia-bug-report.sh
  nvidia.drain_peer_traffic:
    - kind: fix
      summary: Stop every process that uses the node's GPUs, then ask the driver again what the GPU needs.
      command: ssh {host} "nvidia-smi -q | grep -E '^GPU |Recovery Action'"
  nvidia.map_gpu_memory:
    - {kind: fix, summary: "Turn on decoding above 4G in the node's firmware, or boot it with pci=realloc. In a virtual machine, enlarge its 64-bit PCI window."}
    - &lists_gpus {kind: verify, summary: "Prove the repair: nvidia-smi must list every GPU.", command: "ssh {host} nvidia-smi"}
  nvidia.load_driver:
    - kind: fix
      needs: driver_pod
      summary: If the GPU Operator runs the driver, read in its pod's log why it is not loaded, in place of the next step.
      command: kubectl get pod {driver_pod}
    - kind: fix
      summary: Load the driver. If it will not load, the kernel log says why, such as a module that was not built or signed for this kernel.
      command: ssh {host} 'sudo modprobe nvidia || sudo dmesg | tail'
  nvidia.install_fitting_driver:
    - {kind: fix, summary: "Install a driver that can run this GPU, whole with its firmware, and let no other driver take the GPU first."}
    - *lists_gpus
  nvidia.install_driver_libraries:
    - {kind: fix, summary: "Install the libraries of the loaded driver, or add their folder to the linker's path. In a container, start it with the NVIDIA runtime."}
  nvidia.match_cuda:
    - {kind: fix, summary: "Use a build of the job for a CUDA that the node's driver runs, which nvidia-smi prints at its top, or upgrade the driver."}
  nvidia.restart_fabric_manager:
    - &restart_driver_pod
      kind: fix
      needs: driver_pod
      summary: >-
        If the GPU Operator runs the driver, Fabric Manager runs in its pod and is no service of the node. Once nothing
        uses the node's GPUs, restart that pod in place of the next step.
      command: kubectl delete pod {driver_pod}
    - kind: fix
      summary: Start Fabric Manager, and read its log if it does not stay up.
      command: ssh {host} 'sudo systemctl restart nvidia-fabricmanager || sudo tail /var/log/fabricmanager.log'
  nvidia.match_fabric_manager:
    - *restart_driver_pod
    - kind: fix
      summary: Install the Fabric Manager that has exactly the driver's version[ ({driver})], and start it.
      command: ssh {host} 'cat /proc/driver/nvidia/version && sudo systemctl restart nvidia-fabricmanager'
  nvidia.restore_multicast:
    - *reboot_under_operator
    - kind: reset
      summary: Once nothing runs on the node, reset its GPUs and then restart Fabric Manager. Until then, jobs run with NCCL_NVLS_ENABLE=0.
      command: ssh {host} 'sudo systemctl stop nvidia-fabricmanager && sudo nvidia-smi --gpu-reset && sudo systemctl start nvidia-fabricmanager'
  nvidia.restart_imex:
    - &imex_in_pods
      kind: fix
      needs: driver_pod
      summary: >-
        If the job uses a ComputeDomain, IMEX runs in that domain's pods, and the node's own service must stay masked.
        Look at the domain and its pods in place of the next steps.
      command: kubectl get computedomains --all-namespaces
    - kind: fix
      summary: Stop the processes that use the node's GPUs, and start nvidia-imex again.
      command: ssh {host} sudo systemctl restart nvidia-imex
    - &imex_up {kind: verify, summary: "Prove the repair: the IMEX domain must be UP on every node.", command: "ssh {host} nvidia-imex-ctl -N"}
  nvidia.configure_imex:
    - *imex_in_pods
    - {kind: fix, summary: "List every node's address in nvidia-imex's nodes_config.cfg, start it on each, and give the job a channel under /dev/nvidia-caps-imex-channels."}
    - *imex_up
