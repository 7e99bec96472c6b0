# What the detectors find in NCCL's start-up lines and RAS reports.
kinds:
  - id: waits.process_lost
    role: fault
    cause: rank_stalled
    weight: inferred
    confidence: medium
    mechanism: absence
    state: hung
    says: "{absent} was {found}, according to NCCL's RAS network"
  - id: waits.ras_lag
    role: notice
    says: "{absent} lagged[ in {operation}] in one RAS report, which matters only if a second report shows the same counts"
  - id: nccl.init_unfinished
    role: symptom
    mechanism: stall
    state: hung
    suspects: [rendezvous, network_config, rank_stalled]
    says: "{joined} of {comm_size} ranks began to set up NCCL, and none finished"
  - id: nccl.init_missing_rank
    role: fault
    cause: rank_stalled
    weight: inferred
    confidence: medium
    state: hung
    mechanism: absence
    says: "{who} never began to set up NCCL, and the other {joined} ranks waited for it"
