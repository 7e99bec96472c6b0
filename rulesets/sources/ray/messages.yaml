# Ray: its workers, nodes, tasks and jobs.
kinds:
  - id: ray.out_of_memory
    role: fault
    mechanism: memory_kill
    cause: host_oom
    weight: scheduler
    says: "Ray killed a worker because the memory of its node[, {host},] ran low"
    speaker: scheduler
    match:
      - 'killed due to memory pressure \(OOM\).*?IP: (?P<host>[\d.]*\d)'
      - 'Memory on the node \(IP: (?P<host>[\d.]*\d)'
      - 'killed due to the node running low on memory'
    examples: [{line: 'Memory on the node (IP: 10.60.8.114, ID: 7c1e) where the task was running was 479.12GB / 503.52GB', expect: {host: 10.60.8.114}}]
  - id: ray.node_lost
    role: fault
    cause: node_lost
    weight: suspect
    confidence: medium
    speaker: scheduler
    says: "Ray lost a node[, {host},] that stopped sending heartbeats"
    match: 'The node with node id: \w+(?: and (?:address|ip): (?P<host>[\d.]*\d))?.* has been marked dead'
    examples: ['The node with node id: 7c1e and address: 10.0.0.12 and node name: 10.0.0.12 has been marked dead because the detector has missed too many heartbeats from it.']
    counterexamples: ['The node with node id: 7c1e has been drained.']
  - id: ray.node_died
    role: fault
    cause: node_lost
    weight: weak
    confidence: medium
    speaker: scheduler
    says: "Ray lost the node of one of its actors"
    fields: {blames: nobody}
    match: 'The actor (?:is dead|died) because its node has died'
    within_lines: 2
    followed_by: ['node was (?P<planned>preempted|terminated expectedly)']
    examples: ['The actor died because its node has died. Node Id: 5c1e']
    counterexamples: ['The actor is dead because it was killed by `ray.kill`.']
  - id: ray.node_reclaimed
    role: fault
    cause: preempted
    weight: specific
    speaker: scheduler
    says: "one of Ray's nodes was taken away on purpose ({reason})"
    fields: {blames: nobody}
    match: 'node was terminated expectedly: (?P<reason>.{1,80})'
    examples: ["the actor's node was terminated expectedly: received SIGTERM"]
  - id: ray.worker_died
    role: fault
    weight: vague
    mechanism: kill
    speaker: scheduler
    suspects: [host_oom, crash]
    says: "a Ray worker[ on {host}] died without a word"
    match: 'A worker died or was killed while executing(?:.*Worker IP address: (?P<host>[\d.]*\d))?'
    examples: ['A worker died or was killed while executing a task by an unexpected system error. Worker IP address: 10.0.0.12 Worker port: 1']
  - id: ray.task_failed
    role: symptom
    mechanism: shutdown
    suspects: [exception]
    says: "the Ray task[ {function}] raised {wrapped}"
    match: 'ray\.exceptions\.RayTaskError\((?P<wrapped>\w+)\)(?::.*?ray::(?P<function>[\w.]+))?'
    examples: [{line: 'ray.exceptions.RayTaskError(KeyError): ray::fit_task() (pid=4100, ip=192.0.2.4)', expect: {wrapped: KeyError, function: fit_task}}]
  - id: ray.job_failed
    role: symptom
    mechanism: exit
    marks: end
    speaker: launcher
    suspects: [exception]
    says: "Ray recorded that the job failed"
    fields: {launcher: true}
    match: ['^Job .raysubmit_\w+. failed', 'Job entrypoint command failed with exit code (?P<exit_code>\d+)']
    examples: ["Job 'raysubmit_7Kq2' failed", 'Status message: Job entrypoint command failed with exit code 1, last available logs:']
  - id: ray.job_stopped
    role: fault
    mechanism: cancel
    cause: cancelled
    weight: scheduler
    state: cancelled
    marks: end
    speaker: scheduler
    says: "the job was stopped in Ray"
    fields: {scheduler: true, blames: nobody}
    match: '^Job .raysubmit_\w+. was stopped'
    examples: ["Job 'raysubmit_7Kq2' was stopped"]
  - id: ray.job_succeeded
    role: fact
    state: completed
    marks: end
    speaker: launcher
    says: "Ray recorded that the job succeeded"
    match: '^Job .raysubmit_\w+. succeeded'
    examples: ["Job 'raysubmit_7Kq2' succeeded"]

rules:
  - id: ray.task-raised
    stage: refine
    why: The task's own exception left no line of its own, and Ray's wrapper names it.
    when: {kind: ray.task_failed, wrapped: {not: ["Ray*", "Actor*", "Worker*", "Object*", "Owner*", "Dist*", OutOfMemoryError]}}
    unless: {where: {is: trouble, on: job, mechanism: {not: [shutdown, exit, teardown, last_words]}}}
    then: {do: promote, set: {cause: exception, mechanism: exception, weight: error}}
    examples:
      - log: "Traceback (most recent call last):\nray.exceptions.RayTaskError(NotImplementedError): ray::fit_task() (pid=4100, ip=192.0.2.4)\nNotImplementedError"
        expect: {sub_domain: exception}
      - log: |
          Traceback (most recent call last):
          ray.exceptions.RayTaskError(OutOfMemoryError): ray::fit_task() (pid=4100, ip=192.0.2.4)
          torch.OutOfMemoryError: CUDA out of memory.
        fires: false
        expect: {sub_domain: cuda_oom}
  - id: ray.node-taken-away
    stage: early
    why: Ray goes on to say that the node did not fail.
    when: {kind: ray.node_died, planned: {present: true}}
    then: demote
    examples:
      - log: "The actor died because its node has died.\n\tthe actor's node was terminated expectedly: received SIGTERM"
        expect: {sub_domain: preempted, hardware_implicated: false}
      - log: |
          The actor died because its node has died.
          	the actor's node was terminated unexpectedly: health check failed
        fires: false
        expect: {sub_domain: node_lost}
