# A policy for `gpuforensics remediate`. gpuforensics-remediation(5) describes every key.
version: 1
cluster: alpha
scheduler: slurm
# Every run, on any machine, must use the same log: it holds the circuit breaker's count.
log: /shared/gpuforensics/actions.jsonl
evidence: /shared/gpuforensics/evidence
max_age: 12h

breaker:
  max_nodes: 4
  max_share: 10%

commands:
  # Without --since, the fault that is still in the kernel log would fail the repaired node.
  certify: "{gpuforensics} certify --nodes {host} --since {repaired} --thresholds /etc/gpuforensics/thresholds.yaml"
  timeout: 45m

macros:
  broken_part: {hardware_implicated: true}

# The first rule that holds decides.
rules:
  - id: replace
    why: A part that needs replacing, or a node that keeps coming back, is a person's job.
    when:
      is: broken_part
      any:
        - {remedy: [rma, reseat]}
        - {earlier_drains: {at_least: 2}}
    repair: manual

  - id: reset-gpu
    when: {domain: hardware, remedy: reset, pci: {present: true}}
    repair: ssh -n {host} sudo nvidia-smi --gpu-reset --id={pci}

  - id: power-cycle
    why: The command must not return until the node is up again.
    when: {is: broken_part, remedy: [reboot, power_cycle]}
    repair: /usr/local/sbin/power-cycle-and-wait {host}

  - id: links
    why: A link often recovers by itself, so certification alone decides.
    when: {domain: fabric, cause: "link_*"}

  - id: other-hardware
    when: {is: broken_part}
    repair: manual

  - id: maintenance
    why: Notices come from `gpuforensics watch`.
    when: {kind: maintenance.notice}
    repair: manual
