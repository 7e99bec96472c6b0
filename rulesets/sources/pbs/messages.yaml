# PBS Pro, OpenPBS and Torque: what they write into a job's output, and the exit status in a site's epilogue, in
# `qstat -f` and in their mails. A status above 256 is 256 and a signal; one below zero is the scheduler's own.
kinds:
  - id: pbs.time_limit
    role: fault
    cause: time_limit
    weight: scheduler
    state: timeout
    marks: end
    speaker: scheduler
    says: "PBS ended the job at its time limit"
    fields: {scheduler: true, blames: nobody}
    match: ['PBS: job killed: (?:walltime|cput) ', '^\s*Exit(?: Status:|_status ?=) +-2[89]\b']
    examples: ['=>> PBS: job killed: walltime 3620 exceeded limit 3600', '    Exit_status = -29']
  - id: pbs.memory_limit
    role: fault
    mechanism: memory_kill
    cause: host_oom
    weight: scheduler
    marks: end
    speaker: scheduler
    says: "PBS ended the job for going over its memory limit"
    fields: {scheduler: true}
    match:
      - 'PBS: job killed: (?:p?v?mem|swap) '
      - 'Cgroup mem(?:sw|ory)? limit exceeded'
      - 'has exceeded memory allocation on node (?P<host>[\w.-]*\w)'
      - '^\s*Exit(?: Status:|_status ?=) +-2[67]\b'
    examples: ['=>> PBS: job killed: mem 9000000kb exceeded limit 8388608kb', 'Job 8812.pbs1 has exceeded memory allocation on node gpu07']
  - id: pbs.other_limit
    role: fault
    mechanism: scheduler_act
    cause: resource_limit
    weight: scheduler
    marks: end
    speaker: scheduler
    says: "PBS ended the job for going over its limit of {limit}"
    fields: {scheduler: true, blames: nobody}
    remedy: request_more
    match: 'PBS: job killed: (?P<limit>ncpus|spool|file|jobfs|mppe)\b'
    examples: ['=>> PBS: job killed: ncpus 17.3 exceeded limit 8 (burst)']
  - id: pbs.node_lost
    role: fault
    cause: node_lost
    weight: specific
    confidence: medium
    state: node_fail
    marks: end
    speaker: scheduler
    says: "PBS lost a node of the job[, {host}]"
    fields: {scheduler: true, blames: host}
    match:
      - 'PBS: job killed: node \d+ \((?P<host>[\w.-]+)\) requested job (?:die|terminate), .*(?:EOF|code 1099|code 15009)'
      - 'Job deleted, execution node (?P<host>[\w.-]+) down'
      - '^\s*Exit(?: Status:|_status ?=) +-(?:14|20)\b'
    examples: [{line: "=>> PBS: job killed: node 3 (gpu07) requested job terminate, 'EOF' (code 1099) - internal or network failure", expect: {host: gpu07}}]
    counterexamples: ['=>> PBS: job killed: node 3 (gpu07) requested job die, code 1']
  - id: pbs.signalled
    role: fault
    mechanism: signal
    weight: vague
    state: cancelled
    marks: end
    speaker: scheduler
    suspects: [cancelled, time_limit, preempted]
    says: "PBS stopped the job with a signal"
    fields: {scheduler: true, blames: nobody}
    match: '^\s*(?:Exit(?: Status:|_status ?=)|Job exit value:) *(?:271|265)\b'
    examples: ['   Exit Status:        271 (Linux Signal 15)']
  - id: pbs.failed
    role: symptom
    mechanism: exit
    marks: end
    fallback: 1
    speaker: scheduler
    suspects: [exception]
    says: "PBS recorded that the job ended with status {exit_code}"
    fields: {scheduler: true}
    match: '^\s*(?:Exit(?: Status:|_status ?=)|Job exit value:) *(?P<exit_code>-?[1-9]\d*)(?: +\(|$)'
    examples: [{line: '   Exit Status:        1', expect: {exit_code: 1}}, 'Exit_status=137']
  - id: pbs.succeeded
    role: fact
    state: completed
    marks: end
    speaker: scheduler
    says: "PBS recorded that the job's script ended with status 0"
    fields: {closing: true}
    match: '^\s*(?:Exit(?: Status:|_status ?=)|Job exit value:) *0$'
    examples: ['   Exit Status:        0', '    Exit_status = 0']
