# Decodes Xids and SXids, and makes one fault of each burst.
rules:
  - id: xid.look-up
    stage: early
    why: The catalogue says what each Xid code means.
    when: {xid: true}
    then: {lookup: xid}
    examples:
      - kernel: 'NVRM: Xid (PCI:0000:3b:00): 79, GPU has fallen off the bus.'
        expect: {sub_domain: gpu_off_bus, pci: '0000:3b:00.0'}
      - kernel: 'NVRM: Xid (PCI:0000:3b:00): 31, pid=4711, name=python3, MMU Fault: ENGINE GRAPHICS'
        expect: {sub_domain: cuda_fault, hardware_implicated: false}
      - kernel: 'NVRM: Xid (PCI:0000:3b:00): 92, High single-bit ECC error rate'
        expect: {domain: none}
      - kernel: 'nvidia-nvswitch2: SXid (PCI:0000:85:00.0): 12028, Non-fatal, Link 32 egress non-posted PRIV error'
        fires: false
        expect: {domain: none}
  - id: xid.not-catalogued
    stage: early
    why: An Xid that the catalogue lacks is not known to be harmless.
    when: {xid: true, name: {present: false}}
    then: {set: {unsound: true, weight: vague, suspects: [gpu_firmware, cuda_fault]}}
    examples:
      - kernel: 'NVRM: Xid (PCI:0000:3b:00): 214, Something new'
        expect: {domain: ambiguous, pci: '0000:3b:00.0'}
      - kernel: |
          NVRM: Xid (PCI:0000:3b:00): 79, GPU has fallen off the bus.
        fires: false
        expect: {sub_domain: gpu_off_bus}
  - id: xid.last-seen
    stage: early
    why: DCGM keeps a GPU's last Xid until its driver is loaded again, and this one needs a repair.
    when: {kind: dcgm.last_xid, phase: no_job, code: [48, 62, 64, 74, 79, 95, 119, 120, 140, 143]}
    then: {lookup: xid, set: {confidence: medium, weight: suspect}}
    examples:
      - files: {metrics.txt: 'DCGM_FI_DEV_XID_ERROR{gpu="3",Hostname="gpu07"} 79'}
        expect: {sub_domain: gpu_off_bus, host: gpu07, gpu: 3}
      - files: {metrics.txt: 'DCGM_FI_DEV_XID_ERROR{gpu="3",Hostname="gpu07"} 43'}
        fires: false
        expect: {domain: none}
  - id: xid.secondary
    stage: early
    why: A fault elsewhere in the node can bring this Xid about.
    when: {xid: true, secondary: true}
    then: {set: {mechanism: device_aftermath}}
    examples:
      - kernel: "NVRM: Xid (PCI:0000:07:00): 119, Timeout waiting for RPC\nNVRM: Xid (PCI:0000:87:00): 79, GPU has fallen off the bus."
        expect: {sub_domain: gpu_off_bus, other_causes: 0}
      - kernel: |
          NVRM: Xid (PCI:0000:3b:00): 79, GPU has fallen off the bus.
        fires: false
        expect: {sub_domain: gpu_off_bus}
  - id: xid.of-an-application
    stage: early
    why: With this Xid the driver reports an application's fault.
    when: {xid: true, cause: cuda_fault}
    then: {set: {mechanism: driver_report}}
    examples:
      - kernel: 'NVRM: Xid (PCI:0000:3b:00): 31, pid=4711, name=python3, MMU Fault: ENGINE GRAPHICS'
        expect: {sub_domain: cuda_fault}
      - kernel: |
          NVRM: Xid (PCI:0000:3b:00): 79, GPU has fallen off the bus.
        fires: false
        expect: {sub_domain: gpu_off_bus}
  - id: xid.unexplained-engine-error
    stage: early
    why: An engine error or timeout can come from the application, the driver or the GPU.
    when: {xid: true, role: fault, cause: {present: false}}
    then: {set: {suspects: [cuda_fault, gpu_firmware]}}
    examples:
      - kernel: 'NVRM: Xid (PCI:0000:3b:00): 8, pid=4711, Channel 00000008'
        expect: {domain: ambiguous, pci: '0000:3b:00.0'}
      - kernel: |
          NVRM: Xid (PCI:0000:3b:00): 79, GPU has fallen off the bus.
        fires: false
        expect: {sub_domain: gpu_off_bus}
  - id: xid.fell-off
    stage: early
    why: Xid 79 reads best in plain words.
    when: {xid: true, code: 79}
    then: {set: {says: "{device} fell off the bus (Xid 79)"}}
    examples:
      - kernel: 'NVRM: Xid (PCI:0000:3b:00): 79, GPU has fallen off the bus.'
        expect: {summary: "GPU 0000:3b:00.0 fell off*"}
      - kernel: |
          NVRM: Xid (PCI:0000:3b:00): 119, Timeout waiting for RPC
        fires: false
        expect: {sub_domain: gpu_firmware}

  - id: nvlink5.nonfatal
    stage: early
    why: A non-fatal NVLink error is a warning, unless its status says otherwise.
    when: {kind: kernel.xid_nvlink5, code: {not: 150}, any: [{severity: Nonfatal}, {error_status: "0x80000000"}]}
    then: {set: {role: notice}}
    examples:
      - kernel: 'NVRM: Xid (PCI:0000:53:00): 144, SAW_MVB Nonfatal XC0 i0 Link 02 (0x00000021 0x00000001 0x00000000)'
        expect: {domain: none}
      - kernel: |
          NVRM: Xid (PCI:0000:53:00): 144, SAW_MVB Fatal XC0 i0 Link 02 (0x00000021 0x00000001 0x00000000)
        fires: false
        expect: {sub_domain: nvlink}
  - id: nvlink5.layout
    stage: early
    why: The first word holds the unit, laid out by driver version, and a sub-code.
    when: {kind: kernel.xid_nvlink5}
    then:
      bits:
        unit_id: {from: intr_info, shift: 0, mask: 0x3ff}
        subcode: {from: intr_info, shift: 20, mask: 0x3f}
      set: {shared: host}
    examples:
      - kernel: 'NVRM: Xid (PCI:0018:01:00): 149, NETIR_LINK_EVT Fatal XC0 i0 Link 05 (0x0214a5c6 0x00000000 0x00000000)'
        expect: {subcode: "0x21"}
      - kernel: |
          NVRM: Xid (PCI:0000:87:00): 74, NVLink: fatal error detected on link 6(0x100, 0x0, 0x0, 0x0, 0x0, 0x0, 0x0)
        fires: false
        expect: {sub_domain: nvlink}
  - id: nvlink5.needs-reset
    stage: early
    why: These error statuses call for a GPU reset, or end the application, even when printed as non-fatal.
    when:
      kind: kernel.xid_nvlink5
      any:
        - {unit: SAW_MVB, error_status: {any_bit: [1, 4]}}
        - {unit: RLW_REMAP, error_status: {any_bit: [6, 7]}}
        - {unit: RLW_RSPCOL, error_status: {any_bit: [1]}}
        - {unit: RLW_RXPIPE, error_status: {any_bit: [0, 1, 2]}, unit_id: "0xc2", intr_info: {any_bit: [10]}}
        - {unit: RLW_RXPIPE, error_status: {any_bit: [0, 1, 2]}, unit_id: {not: "0xc2"}, intr_info: {any_bit: [7]}}
        - {unit: RLW_SRC_TRACK, error_status: {any_bit: [0, 4, 5]}}
        - {unit: RLW_TAGSTATE, error_status: {any_bit: [1, 17, 20]}}
        - {unit: "TLW_*", error_status: {any_bit: [2]}}
        - {unit: NETIR_MFDE_EVENT, error_status: {matches: '^0x0*[1457]$'}}
    then: promote
    examples:
      - kernel: 'NVRM: Xid (PCI:0000:53:00): 145, RLW_TAGSTATE Nonfatal XC0 i0 Link 02 (0x00000102 0x00020000 0x00000000)'
        expect: {sub_domain: nvlink}
      - kernel: 'NVRM: Xid (PCI:0000:53:00): 145, RLW_RXPIPE Nonfatal XC0 i0 Link 02 (0x000000c2 0x00000001 0x00000000)'
        fires: false
        expect: {domain: none}
  - id: nvlink5.bad-remote-address
    stage: early
    why: These statuses mean that software used a remote address that is not mapped, which ends only that process.
    when: {unit: RLW_REMAP, error_status: {any_bit: [0, 1, 2, 3, 4, 5]}, not: {error_status: {any_bit: [6, 7]}}}
    then:
      do: promote
      set: {cause: cuda_fault, mechanism: driver_report, weight: suspect, confidence: medium, persists: ~, says: "a process on {device} used a remote GPU's address that is not mapped (Xid 145)"}
    examples:
      - kernel: 'NVRM: Xid (PCI:0008:01:00): 145, RLW_REMAP Nonfatal XC1 i0 Link 00 (0x00000004 0x00000001 0x00000000)'
        expect: {sub_domain: cuda_fault, hardware_implicated: false}
      - kernel: 'NVRM: Xid (PCI:0008:01:00): 145, RLW_REMAP Nonfatal XC1 i0 Link 00 (0x00000004 0x00000040 0x00000000)'
        fires: false
        expect: {sub_domain: nvlink}
  - id: nvlink5.victim
    stage: early
    why: This GPU only timed out waiting for an answer from another.
    when: {unit: RLW_SRC_TRACK, error_status: {any_bit: [2, 3]}, not: {error_status: {any_bit: [0, 4, 5]}}}
    then: {do: demote, set: {mechanism: lost_peer, weight: ~, suspects: [nvlink, node_lost]}}
    examples:
      - kernel: 'NVRM: Xid (PCI:0000:53:00): 145, RLW_SRC_TRACK Nonfatal XC1 i0 Link 02 (0x000000e2 0x00000008 0x00000000)'
        expect: {domain: ambiguous, pci: {present: false}}
      - kernel: |
          NVRM: Xid (PCI:0000:53:00): 145, RLW_SRC_TRACK Nonfatal XC1 i0 Link 02 (0x000000e2 0x00000001 0x00000000)
        fires: false
        expect: {sub_domain: nvlink}
  - id: nvlink5.link-down
    stage: early
    why: The sub-code of Xid 149 says why the link went down.
    when: {code: 149, unit: [NETIR_LINK_EVT, NETIR_LINK_DOWN]}
    then:
      lookup: nvlink_down_reason
      set: {says: "NVLink {link} of {device} went down[ because of {reason}] (Xid 149)"}
    examples:
      - kernel: 'NVRM: Xid (PCI:0018:01:00): 149, NETIR_LINK_EVT  Fatal   XC0 i0 Link 05 (0x0044a5c6 0x00000000 0x00000000)'
        expect: {sub_domain: nvlink_signal_integrity, pci: '0018:01:00.0'}
      - kernel: 'NVRM: Xid (PCI:0018:01:00): 149, NETIR_LINK_EVT  Fatal   XC0 i0 Link 05 (0x0214a5c6 0x00000000 0x00000000)'
        expect: {sub_domain: nvlink, pci: {present: false}}
      - kernel: 'NVRM: Xid (PCI:0018:01:00): 149, NETIR_LINK_EVT  Fatal   XC0 i0 Link 05 (0x0264a5c6 0x00000000 0x00000000)'
        expect: {domain: none}
      - kernel: 'NVRM: Xid (PCI:0018:01:00): 149, NETIR_BER_EVENT Nonfatal XC0 i0 Link 05 (0x0040a226 0x00000001 0x00000000)'
        fires: false
        expect: {domain: none}
  - id: nvlink5.commanded-down
    stage: early
    why: Software took this link down, so no part is at fault, but only a reset brings it up again.
    when: {code: 149, unit: [NETIR_LINK_EVT, NETIR_LINK_DOWN], subcode: ["0x0f", "0x11", "0x16"]}
    then: {do: promote, set: {cause: ~, weight: weak, demand: reset, blames: host, suspects: [fabric_manager, nvlink]}}
    examples:
      - kernel: 'NVRM: Xid (PCI:0018:01:00): 149, NETIR_LINK_EVT Fatal XC0 i0 Link 05 (0x00f4a5c6 0x00000000 0x00000000)'
        expect: {domain: ambiguous, pci: {present: false}, actions: "reset*"}
      - kernel: |
          NVRM: Xid (PCI:0018:01:00): 149, NETIR_LINK_EVT Fatal XC0 i0 Link 05 (0x0044a5c6 0x00000000 0x00000000)
        fires: false
        expect: {sub_domain: nvlink_signal_integrity}
  - id: nvlink5.other-end
    stage: early
    why: This link went down because its other end did.
    when: {kind: kernel.xid_nvlink5, blames: nobody}
    then: {set: {mechanism: lost_peer}}
    examples:
      - files:
          gpu01/dmesg.txt: 'NVRM: Xid (PCI:0018:01:00): 149, NETIR_LINK_EVT Fatal XC0 i0 Link 05 (0x0214a5c6 0x00000000)'
          gpu02/dmesg.txt: 'NVRM: Xid (PCI:0008:01:00): 149, NETIR_LINK_EVT Fatal XC0 i0 Link 01 (0x0044a5c6 0x00000000)'
        expect: {sub_domain: nvlink_signal_integrity, host: gpu02, exclude_hosts: gpu02, other_causes: 0}
      - kernel: |
          NVRM: Xid (PCI:0018:01:00): 149, NETIR_LINK_EVT Fatal XC0 i0 Link 05 (0x0044a5c6 0x00000000 0x00000000)
        fires: false
        expect: {sub_domain: nvlink_signal_integrity}
  - id: nvlink5.error-rate
    stage: early
    why: A link that reports its bit error rate is still up, but its signal is poor.
    when: {unit: NETIR_BER_EVENT}
    then: {set: {role: notice, says: "NVLink {link} of {device} warned of its bit error rate (Xid 149)"}}
    examples:
      - kernel: 'NVRM: Xid (PCI:0018:01:00): 149, NETIR_BER_EVENT Nonfatal XC0 i0 Link 05 (0x0000a226 0x00000001 0x00000000)'
        expect: {domain: none}
      - kernel: |
          NVRM: Xid (PCI:0018:01:00): 149, NETIR_LINK_EVT Fatal XC0 i0 Link 05 (0x0044a5c6 0x00000000 0x00000000)
        fires: false
        expect: {sub_domain: nvlink_signal_integrity}
  - id: nvlink5.ended-the-job
    stage: early
    why: The driver says that it tore the job's channels down because of this error.
    when: {kind: kernel.xid_nvlink5, role: notice, code: 145, subcode: {present: true}}
    given: {where: {code: 45, caused_by: 145}, same: [pci], compatible: [host], within: 10s}
    then: promote
    examples:
      - kernel: |
          NVRM: Xid (PCI:0000:53:00): 145, RLW_RXPIPE Nonfatal XC0 i0 Link 02 (0x0409a0c2 0x00000008 0x00000001)
          NVRM: Xid (PCI:0000:53:00): 45, pid=88412, name=python3, channel 0x00000002 caused by previous Xid 145
        expect: {sub_domain: nvlink}
      - kernel: "NVRM: Xid (PCI:0000:53:00): 145, RLW_RXPIPE Nonfatal XC0 i0 Link 02 (0x0409a0c2 0x00000008 0x00000001)\nNVRM: Xid (PCI:0000:53:00): 45, pid=88412, name=python3, Ch 00000002"
        fires: false
        expect: {domain: none}
  - id: nvlink5.injected
    stage: early
    why: The error was injected as a test.
    when: {kind: kernel.xid_nvlink5, injected: 1}
    then: dismiss
    examples:
      - kernel: 'NVRM: Xid (PCI:0018:01:00): 149, NETIR_LINK_EVT Fatal XC0 i1 Link 05 (0x0044a5c6 0x00000000 0x00000000)'
        expect: {domain: none}
      - kernel: |
          NVRM: Xid (PCI:0018:01:00): 149, NETIR_LINK_EVT Fatal XC0 i0 Link 05 (0x0044a5c6 0x00000000 0x00000000)
        fires: false
        expect: {sub_domain: nvlink_signal_integrity}

  - id: xid74.signal
    stage: early
    why: On Hopper, bits 21 and 22 of Xid 74's first word mean a marginal signal.
    when: {code: 74, word1: {any_bit: [21, 22]}}
    then: {set: {cause: nvlink_signal_integrity, weight: broken, says: "NVLink {link} of {device} failed with a marginal signal (Xid 74)"}}
    examples:
      - kernel: 'NVRM: Xid (PCI:0000:87:00): 74, NVLink: fatal error detected on link 6(0x200000, 0x0, 0x0, 0x0, 0x0, 0x0, 0x0)'
        expect: {sub_domain: nvlink_signal_integrity}
      - kernel: 'NVRM: Xid (PCI:0000:87:00): 74, NVLink: fatal error detected on link 6(0x100, 0x0, 0x200000, 0x0, 0x0, 0x0, 0x0)'
        fires: false
        expect: {sub_domain: nvlink}
  - id: xid74.secondary
    stage: early
    why: On Hopper, these bits of Xid 74 alone follow from a fault elsewhere.
    when:
      code: 74
      any: [{word1: {any_bit: [1, 20]}}, {word4: {any_bit: [16, 17]}}]
      not:
        any:
          - word1: {any_bit: [4, 5, 8, 9, 12, 16, 17, 21, 22, 24, 28]}
          - word3: {any_bit: [0, 1, 2, 6, 13]}
          - word4: {any_bit: [18]}
          - word5: {any_bit: [18, 19, 21, 22, 24, 25, 27, 28]}
    then: {set: {weight: node, confidence: medium}}
    examples:
      - kernel: |
          NVRM: Xid (PCI:0000:07:00): 74, NVLink: fatal error detected on link 2(0x2, 0x0, 0x0, 0x0, 0x0, 0x0, 0x0)
          NVRM: Xid (PCI:0000:87:00): 74, NVLink: fatal error detected on link 6(0x100, 0x0, 0x0, 0x0, 0x0, 0x0, 0x0)
        expect: {sub_domain: nvlink, pci: '0000:87:00.0'}
      - kernel: |
          NVRM: Xid (PCI:0000:87:00): 74, NVLink: fatal error detected on link 6(0x100, 0x0, 0x0, 0x0, 0x0, 0x0, 0x0)
        fires: false
        expect: {sub_domain: nvlink}
  - id: xid74.benign
    stage: early
    why: On Hopper, these bits of Xid 74 alone report nothing that needs action.
    when:
      code: 74
      word1: {matches: '^0x0*(?:1|800000|40000000|800001|40000001)$'}
      not: {any: [{word3: {matches: '[1-9a-f]'}}, {word4: {matches: '[1-9a-f]'}}, {word5: {any_bit: [18, 19, 21, 22, 24, 25, 27, 28]}}]}
    then: {set: {weight: weak, confidence: low}}
    examples:
      - kernel: 'NVRM: Xid (PCI:0000:87:00): 74, NVLink: fatal error detected on link 6(0x1, 0x0, 0x0, 0x0, 0x0, 0x0, 0x0)'
        expect: {confidence: low, exclude_hosts: {present: false}}
      - kernel: |
          NVRM: Xid (PCI:0000:87:00): 74, NVLink: fatal error detected on link 6(0x100, 0x0, 0x0, 0x0, 0x0, 0x0, 0x0)
        fires: false
        expect: {sub_domain: nvlink}

  - id: sxid.look-up
    stage: early
    why: The catalogue names each NVSwitch error.
    when: {kind: [kernel.sxid, fabric_manager.switch_error]}
    then: {lookup: sxid}
    examples:
      - kernel: 'nvidia-nvswitch2: SXid (PCI:0000:85:00.0): 12028, Non-fatal, Link 32 egress non-posted PRIV error (First)'
        expect: {domain: none}
      - kernel: |
          NVRM: Xid (PCI:0000:3b:00): 119, Timeout waiting for RPC
        fires: false
        expect: {sub_domain: gpu_firmware}
  - id: sxid.more-lines
    stage: early
    why: The driver follows an NVSwitch error with a line of its severity as a number, and one of its data.
    when: {kind: kernel.sxid, severity: {not: [Fatal, Non-fatal, Correctable]}}
    given: {where: {kind: kernel.sxid, severity: [Fatal, Non-fatal, Correctable]}, same: [pci, code], compatible: [host], within: 1m}
    then: merge
    examples:
      - kernel: |
          [ 100.000000] nvidia-nvswitch2: SXid (PCI:0000:85:00.0): 11001, Non-fatal, Link 30 ingress invalid command (First)
          [ 100.000100] nvidia-nvswitch2: SXid (PCI:0000:85:00.0): 11001, Severity 0 Engine instance 30 Sub-engine instance 00
          [ 100.000200] nvidia-nvswitch2: SXid (PCI:0000:85:00.0): 11001, Data {0x00000001, 0x00000000}
        expect: {domain: none}
      - kernel: |
          [ 100.000000] nvidia-nvswitch2: SXid (PCI:0000:85:00.0): 11001, Non-fatal, Link 30 ingress invalid command (First)
        fires: false
        expect: {domain: none}
      - kernel: |
          [ 100.000000] nvidia-nvswitch2: SXid (PCI:0000:85:00.0): 12028, Non-fatal, Link 30 egress non-posted PRIV error
          [ 100.000100] nvidia-nvswitch2: SXid (PCI:0000:85:00.0): 11001, Severity 1 Engine instance 30 Sub-engine instance 00
        fires: false
        expect: {sub_domain: nvswitch}
  - id: sxid.data-line
    stage: early
    why: The line of an NVSwitch error's data has no severity, and belongs to the line before it.
    when: {kind: kernel.sxid, severity: {present: false}}
    given: {where: {kind: kernel.sxid, severity: 'Severity*'}, same: [pci, code], compatible: [host], within: 1m}
    then: merge
    examples:
      - kernel: |
          [ 100.000100] nvidia-nvswitch2: SXid (PCI:0000:85:00.0): 11001, Severity 0 Engine instance 30 Sub-engine instance 00
          [ 100.000200] nvidia-nvswitch2: SXid (PCI:0000:85:00.0): 11001, Data {0x00000001, 0x00000000}
        expect: {domain: none}
      - kernel: |
          [ 100.000100] nvidia-nvswitch2: SXid (PCI:0000:85:00.0): 11001, Severity 0 Engine instance 30 Sub-engine instance 00
          [ 100.000200] nvidia-nvswitch2: SXid (PCI:0000:85:00.0): 12028, Data {0x00000001, 0x00000000}
        fires: false
        expect: {domain: none}
      - kernel: |
          [ 100.000100] nvidia-nvswitch2: SXid (PCI:0000:85:00.0): 12028, Severity 0 Engine instance 30 Sub-engine instance 00
          [ 100.000200] nvidia-nvswitch3: SXid (PCI:0000:86:00.0): 12028, Data {0x00000001, 0x00000000}
        fires: false
        expect: {domain: none}
  - id: sxid.fatal
    stage: early
    why: A fatal NVSwitch error ends the jobs that use the switch.
    when:
      kind: [kernel.sxid, fabric_manager.switch_error]
      any: [{severity: [Fatal, fatal, Severity 1]}, {severity: {present: false}, fatality: [fatal, always_fatal]}]
    then: {do: promote, set: {cause: nvswitch, weight: broken, persists: true, mechanism: device_aftermath}}
    examples:
      - kernel: 'nvidia-nvswitch2: SXid (PCI:0000:85:00.0): 20034, Fatal, Link 30 LTSSM Fault Up'
        expect: {sub_domain: nvswitch, pci: '0000:85:00.0'}
      - kernel: 'nvidia-nvswitch2: SXid (PCI:0000:85:00.0): 10006, TSENSE OVERT Threshold reached. Shutting Down'
        expect: {sub_domain: nvswitch}
      - kernel: 'nvidia-nvswitch2: SXid (PCI:0000:85:00.0): 12014, Severity 1 Engine instance 30 Sub-engine instance 00'
        expect: {sub_domain: nvswitch}
      - kernel: |
          [ 100.000000] nvidia-nvswitch2: SXid (PCI:0000:85:00.0): 12014, Non-fatal, Link 30 egress dropped a response
          [ 101.000000] nvidia-nvswitch2: SXid (PCI:0000:85:00.0): 12014, Fatal, Link 30 egress dropped a response
        expect: {sub_domain: nvswitch}
      - kernel: 'nvidia-nvswitch2: SXid (PCI:0000:85:00.0): 11001, Correctable, Link 30 ingress invalid command'
        fires: false
        expect: {domain: none}
      - kernel: 'nvidia-nvswitch2: SXid (PCI:0000:85:00.0): 20034, Non-fatal, Link 30 LTSSM Fault Up'
        fires: false
        expect: {domain: none}

  - id: xid.recovery-done
    stage: early
    why: The driver went on to say that the GPU needs nothing more.
    when: {code: 154, recovery: {not: 0, present: true}}
    given: {where: {code: 154, recovery: 0}, same: [pci], compatible: [host], order: after}
    then: dismiss
    examples:
      - kernel: |
          [ 100.000000] NVRM: Xid (PCI:0000:3b:00): 154, GPU recovery action changed from 0x0 (None) to 0x1 (GPU Reset Required)
          [ 900.000000] NVRM: Xid (PCI:0000:3b:00): 154, GPU recovery action changed from 0x1 (GPU Reset Required) to 0x0 (None)
        expect: {domain: none}
      - kernel: |
          [ 100.000000] NVRM: Xid (PCI:0000:3b:00): 154, GPU recovery action changed from 0x0 (None) to 0x1 (GPU Reset Required)
          [ 900.000000] NVRM: Xid (PCI:0000:5d:00): 154, GPU recovery action changed from 0x1 (GPU Reset Required) to 0x0 (None)
        fires: false
        expect: {domain: ambiguous}
  - id: xid.recovery-action
    stage: early
    why: Xid 154 reports what the GPU now needs, never why.
    when: {code: 154, recovery: {not: 0, present: true}}
    then:
      lookup: gpu_recovery
      do: promote
      set: {weight: specific, persists: true, mechanism: device_aftermath, suspects: [gpu_firmware, gpu_memory, nvlink], says: "{device} needs {needs} (Xid 154)"}
    examples:
      - kernel: 'Mar  4 02:14:34 gpu07 kernel: NVRM: Xid (PCI:0000:3b:00): 154, GPU recovery action changed from 0x0 (None) to 0x1 (GPU Reset Required)'
        expect: {domain: ambiguous, pci: '0000:3b:00.0', exclude_hosts: gpu07, actions: "drain reset*"}
      - kernel: 'NVRM: Xid (PCI:0000:3b:00): 154, GPU recovery action changed from 0x1 (GPU Reset Required) to 0x0 (None)'
        fires: false
        expect: {domain: none}
  - id: recovery.unlisted
    stage: early
    why: The driver asks for a recovery, which is a reset unless its words say otherwise.
    when: {any: [{code: 154, role: fault}, {kind: smi.reset_required}], demand: {present: false}}
    then: {set: {demand: reset, needs: "a recovery[ ({action})]"}}
    examples:
      - kernel: 'NVRM: Xid (PCI:0000:3b:00): 154, GPU recovery action changed from 0x0 (None) to 0x9 (Link Retrain)'
        expect: {summary: "GPU 0000:3b:00.0 needs a recovery (Link Retrain)*", actions: "reset*"}
      - kernel: |
          NVRM: Xid (PCI:0000:3b:00): 154, GPU recovery action changed from 0x0 (None) to 0x1 (GPU Reset Required)
        fires: false
        expect: {domain: ambiguous}
  - id: recovery.reboot
    stage: early
    why: The driver's words ask for a reboot.
    when: {demand: {present: true}, action: {matches: '(?i)reboot|bus reset'}}
    then: {set: {demand: reboot, remedy: reboot}}
    examples:
      - files: {q.txt: "GPU 00000000:3B:00.0\n    GPU Recovery Action    : System Reboot"}
        expect: {actions: "reboot*"}
      - files:
          q.txt: |
            GPU 00000000:3B:00.0
                GPU Recovery Action    : Reset
        fires: false
        expect: {sub_domain: gpu_firmware}
  - id: recovery.imex
    stage: early
    why: The driver asks for IMEX, the daemon that shares GPU memory between nodes, and not for a reset.
    when: {demand: {present: true}, any: [{demand: restart_imex}, {action: {matches: '(?i)imex'}}]}
    then: {set: {cause: fabric_manager, demand: restart_imex, remedy: restart_imex, blames: host, shared: host}}
    examples:
      - files: {q.txt: "GPU 00000000:3B:00.0\n    GPU Recovery Action    : Recover IMEX Domain"}
        expect: {sub_domain: fabric_manager, hardware_implicated: false, actions: fix verify}
      - files:
          q.txt: |
            GPU 00000000:3B:00.0
                GPU Recovery Action    : Reset
        fires: false
        expect: {sub_domain: gpu_firmware}
  - id: recovery.after-imex
    stage: early
    why: The GPUs wait for IMEX because it stopped.
    when: {demand: restart_imex}
    given: {where: {kind: kernel.imex_stopped}, compatible: [host, boots_ago]}
    then: merge
    examples:
      - kernel: |
          NVRM: imexsessionapiDestruct_IMPL: Abrupt nvidia-imex daemon shutdown detected, disabled fabric allocations
          NVRM: Xid (PCI:0008:01:00): 154, GPU recovery action changed from 0x0 (None) to 0x5 (Recover IMEX Domain)
        expect: {kind: kernel.imex_stopped, other_causes: 0}
      - kernel: |
          NVRM: Xid (PCI:0008:01:00): 154, GPU recovery action changed from 0x0 (None) to 0x5 (Recover IMEX Domain)
        fires: false
        expect: {sub_domain: fabric_manager}
  - id: xid.resource-retired
    stage: early
    why: A GPU goes on using a part that it has retired until it is reset.
    when: {xid: true, code: 156}
    then: {do: promote, set: {demand: reset, weight: vague, persists: true, mechanism: device_aftermath, suspects: [gpu_memory, gpu_firmware]}}
    examples:
      - kernel: 'Mar  4 02:14:34 gpu07 kernel: NVRM: Xid (PCI:0000:3b:00): 156, Resource retirement event'
        expect: {domain: ambiguous, exclude_hosts: gpu07}
      - kernel: |
          NVRM: Xid (PCI:0000:3b:00): 79, GPU has fallen off the bus.
        fires: false
        expect: {sub_domain: gpu_off_bus}
  - id: xid.needs-reboot
    stage: early
    why: The driver says that a reset will not do.
    when: {is: gpu_fault, cause: {not: gpu_off_bus}, remedy: {not: rma}}
    given: {where: {code: 154, demand: reboot}, compatible: [host, boots_ago], within: 2m}
    then: {set: {remedy: reboot}}
    examples:
      - kernel: |
          NVRM: Xid (PCI:0000:3b:00): 120, GSP task exception: load access fault
          NVRM: Xid (PCI:0000:3b:00): 154, GPU recovery action changed from 0x0 (None) to 0x2 (Node Reboot Required)
        expect: {sub_domain: gpu_firmware, actions: {matches: reboot}}
      - kernel: |
          NVRM: Xid (PCI:0000:3b:00): 120, GSP task exception: load access fault
          NVRM: Xid (PCI:0000:3b:00): 154, GPU recovery action changed from 0x0 (None) to 0x1 (GPU Reset Required)
        fires: false
        expect: {sub_domain: gpu_firmware}
  - id: xid.remap-after-error
    stage: early
    why: A row that was marked for remapping stays in use until the GPU is reset.
    when: {code: 94}
    given: {where: {code: 63}, same: [pci], compatible: [host], within: 2m}
    then: {set: {persists: true}}
    examples:
      - kernel: |
          NVRM: Xid (PCI:0000:19:00): 94, Contained: SM (0x1). RST: No, D-RST: No
          NVRM: Xid (PCI:0000:19:00): 63, Row Remapper: New row marked for remapping, reset gpu to activate.
        expect: {sub_domain: gpu_memory, actions: {matches: reset}}
      - kernel: |
          NVRM: Xid (PCI:0000:19:00): 94, Contained: SM (0x1). RST: No, D-RST: No
          NVRM: Xid (PCI:0000:5d:00): 63, Row Remapper: New row marked for remapping, reset gpu to activate.
        fires: false
        expect: {sub_domain: gpu_memory}
  - id: xid.only-the-teardown
    stage: early
    why: The NVLink error's own line is missing, but the driver names it as the reason for this teardown.
    when: {code: 45, xid: true, caused_by: [74, 144, 145, 146, 147, 148, 149, 150]}
    unless: {where: {xid: true, code: [74, 144, 145, 146, 147, 148, 149, 150]}}
    then:
      do: promote
      set: {cause: nvlink, weight: suspect, confidence: medium, blames: host, stands_in: true, says: "an NVLink error (Xid {caused_by}) ended GPU work[ on {host}]"}
    examples:
      - kernel: 'NVRM: Xid (PCI:0000:dc:00): 45, pid=4711, name=python3, Ch 00000001 caused by previous Xid 149'
        expect: {sub_domain: nvlink, pci: {present: false}}
      - kernel: 'NVRM: Xid (PCI:0000:dc:00): 45, pid=4711, name=python3, Ch 00000001'
        fires: false
        expect: {domain: none}
  - id: xid.burst
    stage: early
    why: One fault makes the driver log several messages about the same GPU.
    when:
      on: node
      any: [{xid: true}, {kind: [kernel.gpu_fell_off, kernel.gpu_not_responding, kernel.pcie_uncorrected]}]
    given: {where: {is: node_fault, xid: true}, same: [pci], compatible: [host, boots_ago], within: 60s, stronger: true}
    then: merge
    examples:
      - kernel: |
          2024-11-15T12:02:03,470068+00:00 NVRM: Xid (PCI:0000:19:00): 48, An uncorrectable double bit error (DBE) has been detected on GPU
          2024-11-15T12:02:03,498753+00:00 NVRM: Xid (PCI:0000:19:00): 63, Row Remapper: New row marked for remapping
          2024-11-15T12:02:03,506595+00:00 NVRM: Xid (PCI:0000:19:00): 94, Contained: SM (0x1). RST: No, D-RST: No
        expect: {sub_domain: gpu_memory, code: 48, count: 3, other_causes: 0}
      - kernel: |
          [ 100.000000] NVRM: Xid (PCI:0000:19:00): 13, Graphics SM Warp Exception on (GPC 8, TPC 5, SM 0): Illegal Instruction
          [ 100.500000] NVRM: Xid (PCI:0000:19:00): 48, An uncorrectable double bit error (DBE) has been detected on GPU
        expect: {sub_domain: gpu_memory}
      - kernel: |
          [ 100.000000] NVRM: Xid (PCI:0000:19:00): 13, Graphics SM Warp Exception on (GPC 8, TPC 5, SM 0): Illegal Instruction
          [ 100.500000] NVRM: Xid (PCI:0000:5d:00): 48, An uncorrectable double bit error (DBE) has been detected on GPU
        fires: false
        expect: {sub_domain: gpu_memory}
  - id: gpu.lost-told-again
    stage: early
    why: Other programs repeat that a GPU has left the bus, without saying which.
    when: {kind: kernel.gpu_fell_off, pci: {present: false}}
    given: {where: {is: node_fault, cause: gpu_off_bus, pci: {present: true}}, compatible: [host, boots_ago]}
    then: merge
    examples:
      - kernel: |
          ERROR: The GPU has fallen off the bus or has otherwise become inaccessible
          NVRM: Xid (PCI:0000:04:00): 79, GPU has fallen off the bus.
        expect: {pci: '0000:04:00.0', other_causes: 0}
      - kernel: |
          NVRM: Xid (PCI:0000:04:00): 79, GPU has fallen off the bus.
        fires: false
        expect: {sub_domain: gpu_off_bus}
  - id: gpu.answers-again
    stage: filter
    why: The GPU has answered nvidia-smi since.
    when: {is: node_fault, any: [{cause: gpu_off_bus}, {kind: kernel.gpu_init_failed}], phase: no_job, not: {any: [{is: state_now}, {recurred_on: {present: true}}, {boots_ago: {at_least: 1}}]}}
    given: {where: {kind: smi.gpu_answers}, same: [pci], compatible: [host], order: after}
    then: dismiss
    examples:
      - files:
          gpu07/dmesg.txt: &fell '[Tue Mar  3 02:14:07 2026] NVRM: Xid (PCI:0000:3b:00): 79, GPU has fallen off the bus.'
          gpu07/q.txt: "Timestamp : Tue Mar  3 09:00:00 2026\nGPU 00000000:3B:00.0\nGPU Current Temp : 35 C"
        expect: {domain: none}
      - files:
          gpu07/dmesg.txt: *fell
          gpu07/q.txt: "Timestamp : Tue Mar  3 01:00:00 2026\nGPU 00000000:3B:00.0\nGPU Current Temp : 35 C"
        fires: false
        expect: {sub_domain: gpu_off_bus}
  - id: follows.channel-teardown
    stage: refine
    why: The driver logs Xid 45 whenever a process is torn down.
    when: {code: 45, xid: true, stands_in: {present: false}}
    given: {where: {is: fault}}
    then: {do: demote, set: {fatal: false}}
    examples:
      - kernel: |
          NVRM: Xid (PCI:0000:ca:00): 43, pid=28816, Ch 00000008
          NVRM: Xid (PCI:0000:17:00): 45, pid=28814, Ch 00000008
        expect: {sub_domain: cuda_fault, symptoms: 1}
      - kernel: |
          NVRM: Xid (PCI:0000:17:00): 45, pid=28814, Ch 00000008
        fires: false
        expect: {domain: none}
