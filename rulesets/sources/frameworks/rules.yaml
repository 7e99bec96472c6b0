# What the frameworks' own timeouts mean in their context.
rules:
  - id: wait.ended
    stage: early
    why: XLA took its warning back.
    when: {kind: framework.timeout, guess: {present: true}}
    given: {where: {kind: framework.unstuck}, same: [file], order: not_before}
    then: dismiss
    examples:
      - log: |
          rendezvous.cc:31] This thread has been waiting for `acquire clique` for 10 seconds and may be stuck.
          rendezvous.cc:39] Thread is unstuck! Warning above was a false-positive.
        expect: {domain: none}
      - log: |
          rendezvous.cc:31] This thread has been waiting for `acquire clique` for 10 seconds and may be stuck.
        fires: false
        expect: {domain: ambiguous}
  - id: wait.kernel-gave-up
    stage: early
    why: DeepEP ends a kernel that has waited too long with a trap, which CUDA reports as an error of that GPU.
    when: {kind: [cuda.launch_failure, cuda.illegal_access], role: fault}
    given: {where: {kind: deepep.timeout}, same: [file], order: before, within: 2m}
    then: demote
    examples:
      - log: |
          DeepEP timeout check failed: rank = 6, thread = 0, value = 0)
          [rank6]: RuntimeError: CUDA error: unspecified launch failure
        expect: {domain: ambiguous, rank: {present: false}}
      - log: |
          [rank2]: RuntimeError: CUDA error: an illegal memory access was encountered
          [rank6]: RuntimeError: DeepEP error: timeout (dispatch CPU)
        fires: false
        expect: {sub_domain: cuda_fault, rank: 2}
  - id: wait.trap-logged
    stage: filter
    why: The driver logs the trap with which DeepEP ends a kernel that has waited too long.
    when: {xid: true, code: 43, role: fault}
    given: {where: {kind: deepep.timeout}, compatible: [host], within: 2m}
    then: demote
    examples:
      - kernel: 'NVRM: Xid (PCI:0000:ca:00): 43, pid=4711, name=python3, Ch 00000008'
        log: 'DeepEP timeout check failed: rank = 6, thread = 0, value = 0)'
        expect: {domain: ambiguous, pci: {present: false}}
      - kernel: |
          NVRM: Xid (PCI:0000:ca:00): 43, pid=4711, name=python3, Ch 00000008
        log: |
          RuntimeError: CUDA error: device-side assert triggered
        fires: false
        expect: {sub_domain: cuda_fault}
