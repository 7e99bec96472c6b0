# A fault in this boot stands. The same fault on several boots is a recurrence, which one quiet boot does not
# clear. Any other fault of an earlier boot is history.
macros:
  # A port goes down at every shutdown, and what a driver checks as it starts would have failed again.
  recurrence:
    recurred_on: {present: true}
    domain: [hardware, fabric]
    class: {not: link_state}
    checked_at_start: {present: false}
    confidence: {not: low}

rules:
  - id: boots.same-fault
    stage: filter
    why: These are earlier occurrences of a fault that has come back.
    when: {is: node_fault, boots_ago: {at_least: 1}, recurred_on: {present: false}, phase: no_job}
    given: {where: {is: recurrence, role: fault}, same: [kind, pci, cause], compatible: [host, code]}
    then: merge
    examples:
      - kernel: &twice |
          May 18 08:05:00 gpu07 kernel: NVRM: Xid (PCI:0000:90:00): 79, GPU has fallen off the bus.
          May 18 09:33:25 gpu07 kernel: Linux version 6.5.0-41-generic (buildd@b7)
          May 19 02:10:00 gpu07 kernel: NVRM: Xid (PCI:0000:90:00): 79, GPU has fallen off the bus.
          May 19 07:00:00 gpu07 kernel: Linux version 6.5.0-41-generic (buildd@b7)
        expect: {count: 2}
      - kernel: |
          May 18 08:05:00 gpu07 kernel: NVRM: Xid (PCI:0000:90:00): 79, GPU has fallen off the bus.
          May 18 09:33:25 gpu07 kernel: Linux version 6.5.0-41-generic (buildd@b7)
          May 19 02:10:00 gpu07 kernel: NVRM: Xid (PCI:0000:3b:00): 79, GPU has fallen off the bus.
          May 19 07:00:00 gpu07 kernel: Linux version 6.5.0-41-generic (buildd@b7)
        fires: false
        expect: {domain: none}
  - id: restraint.rebooted
    stage: filter
    why: The node or its driver has been restarted since, which clears the fault.
    when:
      on: node
      is: trouble
      boots_ago: {at_least: 1}
      phase: {not: during}
      not:
        any:
          - {remedy: rma}
          - {is: recurrence, phase: no_job}
          - {cause: node_lost, boots_ago: 1, phase: no_job}
    unless: {where: {state: node_fail, phase: during}, compatible: [host]}
    then: dismiss
    examples:
      - kernel: |
          May 18 08:05:00 gpu07 kernel: [402213.119402] NVRM: Xid (PCI:0000:90:1d): 79, GPU has fallen off the bus.
          May 18 09:33:25 gpu07 kernel: [    0.000000] Linux version 6.5.0-41-generic (buildd@b7)
        expect: {domain: none}
      - kernel: |
          May 18 08:05:00 gpu07 kernel: [402213.119402] NVRM: Xid (PCI:0000:90:1d): 79, GPU has fallen off the bus.
          Linux version 6.5.0-41-generic (buildd@b7)
        fires: false
        expect: {sub_domain: gpu_off_bus}
  - id: boots.came-back
    stage: filter
    why: The fault came back after a restart, so another restart will not cure it.
    when: {is: gpu_fault, all: [{is: recurrence}], remedy: {not: rma}}
    then: {set: {remedy: replace_recurring}}
    examples:
      - kernel: *twice
        expect: {sub_domain: gpu_off_bus, recurred_on: 2, actions: {matches: rma}}
      - kernel: |
          May 18 08:05:00 gpu07 kernel: NVRM: Xid (PCI:0000:90:00): 79, GPU has fallen off the bus.
          May 18 09:33:25 gpu07 kernel: Linux version 6.5.0-41-generic (buildd@b7)
          May 19 02:10:00 gpu07 kernel: NVRM: Xid (PCI:0000:3b:00): 79, GPU has fallen off the bus.
        fires: false
        expect: {pci: '0000:3b:00.0', actions: {matches: power_cycle}, other_causes: 0}
  - id: boots.quiet-since
    stage: filter
    why: The fault has not shown in this boot, but it has come back before. A present fault comes first.
    when: {is: recurrence, role: fault, boots_ago: {at_least: 1}, phase: no_job}
    then: {set: {confidence: medium, weight: weak}}
    examples:
      - kernel: *twice
        expect: {confidence: medium, exclude_hosts: gpu07}
      - kernel: |
          May 18 08:05:00 gpu07 kernel: NVRM: Xid (PCI:0000:90:00): 79, GPU has fallen off the bus.
          May 18 09:33:25 gpu07 kernel: Linux version 6.5.0-41-generic (buildd@b7)
          May 19 02:10:00 gpu07 kernel: NVRM: Xid (PCI:0000:90:00): 79, GPU has fallen off the bus.
        fires: false
        expect: {sub_domain: gpu_off_bus}
