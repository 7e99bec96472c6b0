# Flux: what `flux run` and `flux job attach` print, and a job's event log. Only an exception of severity 0 ends a
# job. The rank in "on HOST (rank N)" is a broker's, not a task's.
kinds:
  - id: flux.cancelled
    role: fault
    mechanism: cancel
    cause: cancelled
    weight: scheduler
    state: cancelled
    marks: end
    speaker: scheduler
    says: "the job was cancelled in Flux[ ({note})]"
    fields: {scheduler: true, blames: nobody}
    match: ['job\.exception (?:\S+ )?type=cancel severity=0 ?(?P<note>.{0,80})', '"name":"exception","context":\{"type":"cancel","severity":0']
    examples: [{line: '412.100s: job.exception type=cancel severity=0 interrupted by ctrl-C', expect: {note: interrupted by ctrl-C}}]
  - id: flux.time_limit
    role: fault
    cause: time_limit
    weight: scheduler
    state: timeout
    marks: end
    speaker: scheduler
    says: "Flux ended the job at its time limit"
    fields: {scheduler: true, blames: nobody}
    match: ['job\.exception (?:\S+ )?type=timeout severity=0', '"name":"exception","context":\{"type":"timeout","severity":0']
    examples: ['600.012s: job.exception f2Qv4KHXM type=timeout severity=0 resource allocation expired']
  - id: flux.preempted
    role: fault
    cause: preempted
    weight: scheduler
    state: preempted
    marks: end
    speaker: scheduler
    says: "Flux preempted the job"
    fields: {scheduler: true, blames: nobody}
    match: 'job\.exception (?:\S+ )?type=preempt severity=0'
    examples: ['61.200s: job.exception type=preempt severity=0']
  - id: flux.node_lost
    role: fault
    cause: node_lost
    weight: node
    state: node_fail
    marks: end
    speaker: scheduler
    says: "Flux lost the node {host}"
    fields: {scheduler: true, shared: nothing, blames: host}
    match: 'job\.exception (?:\S+ )?type=\S+ severity=0 (?:node failure|lost contact with job shell) on (?:broker )?(?P<host>[\w.-]+)'
    examples: [{line: '88.100s: job.exception type=node-failure severity=0 node failure on gpu07 (rank 3)', expect: {host: gpu07, rank: {present: false}}}]
    counterexamples: ['88.100s: job.exception type=node-failure severity=2 node failure on gpu07 (rank 3)']
  - id: flux.out_of_memory
    role: fault
    mechanism: memory_kill
    cause: host_oom
    weight: scheduler
    speaker: scheduler
    says: "the job went over its memory limit on {host}, and the kernel killed a process"
    fields: {scheduler: true}
    match: 'oom: Memory cgroup out of memory: killed \d+ tasks? on (?P<host>[\w.-]*\w)'
    examples: [{line: '231.100s: flux-shell[1]: ERROR: oom: Memory cgroup out of memory: killed 1 task on gpu07.', expect: {host: gpu07}}]
  - id: flux.first_exit
    role: symptom
    mechanism: exit
    marks: end
    speaker: scheduler
    suspects: [exception]
    says: "{who} exited first, and Flux ended the job"
    fields: {scheduler: true}
    match: '(?:FATAL: doom:|type=exec severity=0) (?:\S+: )?rank (?P<rank>\d+) on host (?P<host>[\w.-]+) (?:exited|failed)'
    examples: [{line: '261.446s: job.exception type=exec severity=0 rank 102 on host gpu07 exited and exit-timeout=30s has expired', expect: {rank: 102, host: gpu07}}]
  - id: flux.exception
    role: fault
    mechanism: last_words
    weight: vague
    marks: end
    fallback: 1
    speaker: scheduler
    suspects: [exception, rendezvous]
    says: "Flux ended the job ({type})[: {note}]"
    fields: {scheduler: true, blames: nobody}
    match: 'job\.exception (?:\S+ )?type=(?P<type>exec|alloc|prolog|start|dependency|node-failure) severity=0 ?(?P<note>.{0,160})'
    examples: ['0.378s: job.exception type=alloc severity=0 unsatisfiable']
  - id: flux.tasks_ended
    role: symptom
    mechanism: exit
    marks: end
    speaker: scheduler
    suspects: [exception]
    says: "the job's tasks ended with status {status}"
    fields: {scheduler: true}
    match: 'flux-job: task\(s\) (?:exited with exit code )?(?P<status>\w[\w ]*\w|\d)'
    examples: [{line: 'flux-job: task(s) exited with exit code 143', expect: {status: 143}}, {line: 'flux-job: task(s) Segmentation fault', expect: {status: Segmentation fault}}]
  - id: flux.failed
    role: symptom
    mechanism: exit
    speaker: scheduler
    suspects: [exception]
    says: "Flux recorded that the job failed"
    fields: {scheduler: true}
    match: '"name":"(?:complete|finish)","context":\{"status":[1-9]'
    examples:
      - |
        {"timestamp":1772619102.1000000,"name":"starting"}
        {"timestamp":1772619302.6462295,"name":"complete","context":{"status":36608}}
  - id: flux.succeeded
    role: fact
    state: completed
    speaker: scheduler
    says: "Flux recorded that every task ended with status 0"
    match: '"name":"(?:complete|finish)","context":\{"status":0\}'
    examples:
      - |
        {"timestamp":1772619102.1000000,"name":"starting"}
        {"timestamp":1772619302.6462295,"name":"complete","context":{"status":0}}
