# On AMD's GPUs, the remedy amd.NAME takes the place of NAME.
remedies:
  amd.reset:
    - kind: reset
      summary: Once nothing runs on the node, reset the GPU, which also resets those that XGMI joins to it. If the fault returns, replace it.
      command: ssh {host} sudo amd-smi reset --gpureset --gpu {pci}
    - &proof
      kind: verify
      summary: "Prove the repair: after a run under load, no GPU may count an uncorrectable error or have a page pending."
      command: ssh {host} 'amd-smi metric --ecc-blocks && amd-smi bad-pages'
  amd.already_reset:
    - {kind: investigate, summary: "The driver has already reset the GPU. Test it under load, and replace it if the error returns."}
    - *proof
  amd.reboot:
    - {kind: reboot, summary: Reboot the node., command: "ssh {host} sudo systemctl reboot"}
    - *proof
  amd.power_cycle: &power_cycle
    - kind: power_cycle
      summary: Power-cycle the node from its BMC, since a reset cannot reach the GPU. If it happens again, reseat or replace the GPU.
      command: ssh {host} sudo ipmitool chassis power cycle
    - {kind: verify, summary: "Prove the repair: every GPU must be listed.", command: "ssh {host} amd-smi list"}
  amd.cold_start: *power_cycle
  amd.rma:
    - kind: rma
      summary: Have the GPU[ with serial number {serial}] replaced, since it cannot repair itself. The vendor will want this output.
      command: ssh {host} 'sudo amd-smi static && sudo amd-smi bad-pages && sudo dmesg'
    - *proof
  amd.replace_recurring:
    - kind: rma
      summary: Restarts have not cured it. Have the GPU[ with serial number {serial}] reseated or replaced. The vendor will want this output.
      command: ssh {host} 'sudo amd-smi static && sudo amd-smi bad-pages && sudo dmesg'
    - *proof
  amd.reset_fabric:
    - kind: reboot
      summary: Reboot the node so that its XGMI links train again. If the fault returns, have the board inspected.
      command: ssh {host} sudo systemctl reboot
    - kind: verify
      summary: "Prove the repair: every link must be up, and count no errors under load."
      command: ssh {host} 'amd-smi xgmi && amd-smi metric --ecc-blocks'
  amd.reseat_card:
    - {kind: reseat, summary: "Power the node off, and reseat the card[ at {pci}] with its riser and power cables."}
    - {kind: verify, summary: "Prove the repair: the link must run at its full width without errors.", command: "ssh {host} amd-smi metric --pcie --ecc-blocks"}
  amd.cooling:
    - {kind: fix, summary: "Check the GPU's airflow or coolant, and its heat sink."}
    - &under_load
      kind: verify
      summary: "Prove the repair: under load the GPU must hold its peers' clock."
      command: ssh {host} amd-smi monitor
  amd.power_supply:
    - {kind: fix, summary: "Check the node's power supplies, cables and limits.", command: "ssh {host} 'sudo ipmitool sel elist | tail && amd-smi static --limit'"}
    - *under_load
  amd.load_driver:
    - {kind: fix, summary: "Load the driver, and read in the kernel log why it is not loaded.", command: "ssh {host} 'sudo modprobe amdgpu || sudo dmesg | tail'"}
    - {kind: verify, summary: "Prove the repair: every GPU must be listed.", command: "ssh {host} amd-smi list"}
  amd.move_miopen_cache:
    - {kind: fix, summary: "Point MIOPEN_USER_DB_PATH and MIOPEN_CUSTOM_CACHE_DIR at a writable folder on each node's own disk."}
  amd.fix_ipc:
    - {kind: fix, summary: "Let each rank see all of its node's GPUs, set HSA_ENABLE_IPC_MODE_LEGACY as the node's driver needs it."}
