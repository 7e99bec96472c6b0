# What the kernel's messages about links, the PCIe bus and file systems add up to.
rules:
  - id: link.down-at-boot
    stage: early
    why: Ports that have no cable, or are not up yet, log this as the node starts.
    when: {class: link_state}
    given: {where: {class: boot}, compatible: [host], same: [file], order: before, within: 10m}
    unless: {where: {kind: kernel.link_up}, same: [pci], compatible: [host], order: before, within: 10m}
    then: dismiss
    examples:
      - kernel: |
          [Mon Feb 24 10:01:02 2025] mlx5_core 0000:9d:00.1: firmware version: 28.39.1002
          [Mon Feb 24 10:01:09 2025] mlx5_core 0000:9d:00.1 enp157s0f1np1: Link down
        expect: {domain: none}
      - kernel: |
          [Mon Feb 24 10:01:02 2025] mlx5_core 0000:9d:00.1: firmware version: 28.39.1002
          [Mon Feb 24 14:01:09 2025] mlx5_core 0000:9d:00.1 enp157s0f1np1: Link down
        fires: false
        expect: {sub_domain: link_down}
  - id: link.down-soon-after-boot
    stage: early
    why: Ports that have no cable, or are not up yet, log this as the node starts.
    when: {class: link_state, uptime_s: {at_most: 300}}
    then: dismiss
    examples:
      - kernel: '[   19.204417] mlx5_core 0000:9d:00.1 enp157s0f1np1: Link down'
        expect: {domain: none}
      - kernel: |
          [86419.204417] mlx5_core 0000:9d:00.1 enp157s0f1np1: Link down
        fires: false
        expect: {sub_domain: link_down}
  - id: link.came-back
    stage: early
    why: A port that goes down and returns is flapping.
    when: {kind: [kernel.link_down, kernel.cable_unplugged, kernel.cable_error]}
    given: {where: {kind: kernel.link_up}, compatible: [host, pci, nic], order: after, within: 30m}
    then: {set: {cause: link_flap, persists: ~, says: "{adapter} went down and came back"}}
    examples:
      - kernel: |
          [Tue Mar 18 06:32:38 2025] mlx5_core 0000:5c:00.0 enp92s0np0: Link down
          [Tue Mar 18 06:32:51 2025] mlx5_core 0000:5c:00.0 enp92s0np0: Link up
        expect: {sub_domain: link_flap, nic: enp92s0np0}
      - kernel: "[Tue Mar 18 06:32:38 2025] mlx5_core 0000:5c:00.0 enp92s0np0: Link down\n[Tue Mar 18 06:32:51 2025] mlx5_core 0000:9d:00.0 enp157s0np0: Link up"
        fires: false
        expect: {sub_domain: link_down}
  - id: link.repaired
    stage: early
    why: The port has a link again.
    when: {kind: kernel.link_down, persists: true}
    given: {where: {kind: kernel.link_up}, compatible: [host, pci, nic], order: after}
    then: {set: {persists: ~}}
    examples:
      - kernel: |
          [Tue Mar 18 06:32:38 2025] mlx5_core 0000:5c:00.0 enp92s0np0: Link down
          [Tue Mar 18 09:00:00 2025] mlx5_core 0000:5c:00.0 enp92s0np0: Link up
        log: '[rank0]:[E320 10:15:02.1 ProcessGroupNCCL.cpp:629] [Rank 0] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=1, OpType=ALLREDUCE) ran for 600060 milliseconds'
        expect: {domain: ambiguous}
      - kernel: |
          [Tue Mar 18 06:32:38 2025] mlx5_core 0000:5c:00.0 enp92s0np0: Link down
        log: |
          [rank0]:[E320 10:15:02.1 ProcessGroupNCCL.cpp:629] [Rank 0] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=1, OpType=ALLREDUCE) ran for 600060 milliseconds
        fires: false
        expect: {domain: ambiguous}
  - id: storage.recovered
    stage: early
    why: The file server answered again within a minute, which jobs ride out.
    when: {class: storage}
    given: {where: {kind: kernel.storage_back}, compatible: [host, server], order: after, within: 60s}
    unless: {where: {kind: process.storage_error}, within: 5m}
    then: dismiss
    examples:
      - kernel: |
          [Tue Nov 12 15:20:31 2024] nfs: server store1 not responding, still trying
          [Tue Nov 12 15:20:40 2024] nfs: server store1 OK
        expect: {domain: none}
      - kernel: |
          [Tue Nov 12 15:20:31 2024] nfs: server store1 not responding, still trying
          [Tue Nov 12 15:50:40 2024] nfs: server store1 OK
        fires: false
        expect: {sub_domain: storage}
  - id: pcie.not-fatal
    stage: early
    why: The bus carries on after a non-fatal error, so it explains a failure only if nothing else does.
    when: {kind: kernel.pcie_uncorrected, severity: Non-Fatal}
    then: {set: {weight: weak, confidence: medium}}
    examples:
      - kernel: 'nvidia 0000:3b:00.0: PCIe Bus Error: severity=Uncorrected (Non-Fatal), type=Transaction Layer'
        log: "Traceback (most recent call last):\nKeyError: 'lr'"
        expect: {sub_domain: exception}
      - kernel: |
          nvidia 0000:3b:00.0: PCIe Bus Error: severity=Uncorrected (Fatal), type=Transaction Layer
        log: |
          Traceback (most recent call last):
          KeyError: 'lr'
        fires: false
        expect: {sub_domain: exception}
  - id: pcie.other-device
    stage: early
    why: Docks, disks and radios log these in ordinary use, and nothing shows that a GPU or its network was hit.
    when:
      phase: no_job
      any: [{kind: kernel.pcie_slot_down}, {kind: kernel.pcie_uncorrected, severity: Non-Fatal, driver: {not: ["nvidia*", amdgpu, mlx5_core, efa]}}]
    then: {set: {role: notice}}
    examples:
      - kernel: 'iwlwifi 0000:02:00.0: PCIe Bus Error: severity=Uncorrected (Non-Fatal), type=Transaction Layer'
        expect: {domain: none}
      - kernel: 'nvidia 0000:3b:00.0: PCIe Bus Error: severity=Uncorrected (Non-Fatal), type=Transaction Layer'
        fires: false
        expect: {sub_domain: pcie}
  - id: pcie.fatal-record
    stage: early
    why: The firmware's record of this fatal error goes on to say that it was on the PCIe bus.
    when: {kind: [kernel.machine_check, kernel.panic]}
    given: {where: {kind: kernel.pcie_fatal_record}, same: [file], compatible: [host], within: 2s}
    then: merge
    examples:
      - kernel: |
          [ 9123.100000] {1}[Hardware Error]: event severity: fatal
          [ 9123.100001] {1}[Hardware Error]:  Error 0, type: fatal
          [ 9123.100002] {1}[Hardware Error]:   section_type: PCIe error
          [ 9123.100003] {1}[Hardware Error]:   device_id: 0000:3b:00.0
        expect: {sub_domain: pcie, pci: '0000:3b:00.0', other_causes: 0}
      - kernel: |
          [ 9123.100000] {1}[Hardware Error]: event severity: fatal
          [ 9123.100001] {1}[Hardware Error]:  Error 0, type: fatal
          [ 9123.100002] {1}[Hardware Error]:   section_type: memory error
        fires: false
        expect: {sub_domain: host_hardware}
  - id: machine-check.left-over
    stage: early
    why: As it starts, the kernel prints the records that the firmware or an earlier boot left behind.
    when: {kind: kernel.machine_check, phase: no_job}
    given: {where: {kind: kernel.boot}, same: [file], compatible: [host, boots_ago], within: 15s, order: not_after}
    unless: {where: {kind: kernel.panic}, compatible: [host]}
    then: {set: {role: notice, says: "{node} found the record of a CPU or memory error from before this boot"}}
    examples:
      - kernel: |
          [    0.000000] Linux version 6.5.0-41-generic (buildd@b7)
          [    0.210000] mce: [Hardware Error]: CPU 0: Machine Check: 0 Bank 6: ee0000000040110a
        expect: {domain: none}
      - kernel: |
          [    0.000000] Linux version 6.5.0-41-generic (buildd@b7)
          [ 9000.210000] mce: [Hardware Error]: CPU 0: Machine Check Exception: 5 Bank 6: be00000000800400
        fires: false
        expect: {sub_domain: host_hardware}
  - id: nic.stuck-while-ranks-waited
    stage: early
    why: An adapter usually recovers from a send timeout, so it counts only if the job stalled at that time.
    when: {kind: kernel.nic_stuck, phase: during, outlived: false, lead_s: {at_least: -60, at_most: 120}}
    given: {where: {mechanism: [wait, transfer_error]}}
    then: {do: promote, set: {cause: nic, weight: weak, confidence: medium}}
    examples:
      - kernel: '[Wed Jun 12 10:15:01 2024] mlx5_core 0000:5e:00.0 ens5np0: TX timeout detected'
        log: '2024-06-12 10:25:02 [Rank 0] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=1, OpType=ALLREDUCE) ran for 600060 milliseconds'
        expect: {sub_domain: nic}
      - kernel: '[Wed Jun 12 10:15:01 2024] mlx5_core 0000:5e:00.0 ens5np0: TX timeout detected'
        fires: false
        expect: {domain: none}
