# What the detectors find by joining many lines, and what a scheduler's record says.
kinds:
  - id: waits.rank_absent
    role: fault
    cause: rank_stalled
    weight: inferred
    confidence: medium
    mechanism: absence
    state: hung
    says: "{absent} never joined {missed}[ ({basis})], where {waiters} waited[, which held up {followers}]"
  - id: waits.rank_idle
    role: fault
    cause: rank_stalled
    weight: inferred
    confidence: medium
    mechanism: absence
    state: hung
    says: "{absent} kept {waiters} waiting for[ the {silence} after step {step}][ {stillness}][: {basis}]"
  - id: waits.rank_silent
    role: fault
    cause: rank_stalled
    weight: inferred
    confidence: medium
    mechanism: absence
    state: hung
    says: "{absent} went quiet[ after step {step}] while {waiters} waited[ in {operation}]"
  - id: waits.host_silent
    role: fault
    weight: inferred
    mechanism: absence
    state: hung
    suspects: [node_lost, link_down, storage]
    says: "every rank on {host} went quiet while {waiters} waited"
    fields: {blames: host}
  - id: waits.rank_vanished
    role: fault
    weight: vague
    mechanism: absence
    suspects: [node_lost, host_oom, exception]
    says: "{absent} left no last words, while {waiters} lost the connection to a peer"
  - id: waits.unaccounted
    role: symptom
    mechanism: absence
    state: hung
    suspects: [rank_stalled, node_lost, transport]
    says: "{waiters} waited, and nothing shows whether {absent} did too"
  - id: waits.stuck_inside
    role: symptom
    mechanism: absence
    state: hung
    suspects: [transport, network_config, collective_mismatch]
    says: "[{attendance}, but ]{stuck} without getting through[, which held up {followers}]"
  - id: waits.odd_collective
    role: fault
    cause: collective_mismatch
    weight: specific
    state: hung
    says: "{odd_ranks} called {odd_call}[ at {site}] where {usual_ranks} called {usual_call}[, in collective {sequence}][ of {group}]"
  - id: waits.deadlock
    role: fault
    cause: collective_mismatch
    weight: specific
    confidence: medium
    state: hung
    says: "{odd_ranks} entered {odd_call}[ at {site}] while {usual_ranks} waited in {usual_call}, so each waits for the other"
  - id: peers.unreachable
    role: fault
    cause: transport
    weight: error
    confidence: medium
    mechanism: absence
    says: "{host} is at one end of every transfer that failed, with {others}"
    fields: {blames: host_port}
  - id: peers.left_first
    role: fault
    weight: vague
    mechanism: absence
    suspects: [exception, host_oom, node_lost]
    says: "{host} closed its connections to {others} first"
    fields: {blames: host}
  - id: progress.stalled
    role: symptom
    mechanism: stall
    state: hung
    suspects: [rank_stalled, transport, storage]
    says: "the job made no step in the {silence} after step {step}[, while {gpus_busy}]"
  - id: progress.stood_still
    role: symptom
    mechanism: stall
    state: hung
    suspects: [rank_stalled, transport, storage]
    says: "the job's ranks stood still for {stillness}"
  - id: progress.slowed
    role: fault
    mechanism: stall
    weight: slow
    fatal: false
    suspects: [gpu_straggler, link_degraded, storage]
    says: "a step now takes {recent_s} s where it used to take {usual_s} s"
  - id: progress.last
    role: fact
    says: "the job made its last progress"
  - id: progress.finished
    role: fact
    state: completed
    says: "the job made its last step"

  - {id: record.failed, role: symptom, mechanism: exit, suspects: [exception], fields: {scheduler: true}, says: "the scheduler recorded a failure[, with exit code {exit_code}]"}
  - {id: record.cancelled, role: fault, cause: cancelled, weight: vague, mechanism: cancel, state: cancelled, fields: {scheduler: true}, says: "the job was cancelled"}
  - {id: record.preempted, role: fault, cause: preempted, weight: scheduler, state: preempted, fields: {scheduler: true}, says: "the scheduler preempted the job"}
  - {id: record.time_limit, role: fault, cause: time_limit, weight: scheduler, state: timeout, fields: {scheduler: true}, says: "the scheduler ended the job at its time limit"}
  - {id: record.node_failure, role: fault, cause: node_lost, weight: node, state: node_fail, fields: {scheduler: true}, says: "the scheduler recorded that a node[, {host},] failed"}
