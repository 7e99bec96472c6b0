# HPE Cray's launchers: PALS (mpiexec) and the older ALPS (aprun).
kinds:
  - id: pals.rank_ended
    role: symptom
    mechanism: exit
    marks: end
    speaker: launcher
    suspects: [exception]
    says: "{who} ended with[ status {status}][ signal {signal_number}]"
    fields: {launcher: true}
    match: '^(?:(?P<host>[\w.-]+): )?rank (?P<rank>\d+) (?:exited with code (?P<status>[1-9]\d*)|died from signal (?P<signal_number>\d+))'
    examples:
      - {line: 'x1c0s7b0n0.hsn.example.org: rank 4 died from signal 6 and dumped core', expect: {host: x1c0s7b0n0, rank: 4, signal_number: 6}}
      - {line: 'nid001207: rank 12 exited with code 1', expect: {status: 1}}
  # The first host only forwarded the call.
  - id: pals.node_unreachable
    role: fault
    cause: node_lost
    weight: specific
    confidence: medium
    speaker: scheduler
    says: "the launcher could not reach {host}"
    fields: {scheduler: true, shared: nothing, blames: host}
    match:
      - '(?:ping|launch) failed on \S+: (?:No reply from|Couldn.t forward RPC \S+ to child) (?P<host>[\w.-]*\w)'
      - 'ping RPC timeout from (?P<host>[\w.-]*\w)'
      - 'Received node (?:event ec_node_failed|failed or halted event) for nid \d+'
    examples:
      - {line: 'ping failed on x1c6s2b0n0: No reply from x4c7s1b0n0.hsn.example.org after 97s', expect: {host: x4c7s1b0n0}}
      - {line: "launch failed on x1c0s4b0n0: Couldn't forward RPC launch(24c93b8c) to child x5c0s7b0n0.hsn.example.org: Resource temporarily unavailable", expect: {host: x5c0s7b0n0}}
    counterexamples: ['ping failed on x1c6s2b0n0: Application 24c93b8c not found']
  - id: pals.shepherd_died
    role: fault
    mechanism: kill
    weight: weak
    speaker: launcher
    suspects: [host_oom, node_lost]
    says: "the launcher's own process on {host} was killed"
    fields: {launcher: true, blames: host}
    match: '^(?:(?P<host>[\w.-]+): )?shepherd died from signal 9'
    examples: [{line: 'x4c7s1b0n0.hsn.example.org: shepherd died from signal 9', expect: {host: x4c7s1b0n0}}]
  - id: alps.out_of_memory
    role: fault
    mechanism: memory_kill
    cause: host_oom
    weight: scheduler
    speaker: scheduler
    says: "the kernel killed a process of the job for lack of memory"
    fields: {scheduler: true}
    match: 'Apid \d+: OOM killer terminated this process'
    examples: ['[NID 00412] 2026-03-04 10:15:02 Apid 8812: OOM killer terminated this process.']
  - id: alps.application_ended
    role: symptom
    mechanism: exit
    marks: end
    speaker: launcher
    suspects: [exception]
    says: "the job's ranks ended with status {status}"
    fields: {launcher: true}
    match: '^Application \d+ exit (?:codes|signals): (?P<status>\w[\w ]*\w|\d)'
    examples: [{line: 'Application 8812 exit signals: Segmentation fault', expect: {status: Segmentation fault}}]

rules:
  - id: pals.signal
    stage: early
    why: Other launchers print a death by signal as a negative status.
    when: {kind: pals.rank_ended, signal_number: {present: true}}
    then: {set: {status: "-{signal_number}", says: "{who} died from signal {signal_number}"}}
    examples:
      - log: 'x1c0s7b0n0: rank 4 died from signal 11 and dumped core'
        expect: {sub_domain: crash, rank: 4}
      - log: 'x1c0s7b0n0: rank 0 died from signal 15'
        expect: {domain: ambiguous}
      - log: |
          x1c0s7b0n0: rank 0 exited with code 1
        fires: false
        expect: {domain: ambiguous}
