# How processes and jobs end, where nothing else explains it.
tables:
  # What each way of ending means where nothing explains it.
  unexplained_ending:
    key: ending
    columns: [role, mechanism, cause, weight, confidence, suspects, says]
    rows:
      killed: [fault, kill, ~, error, ~, host_oom cancelled, "{who} was killed (SIGKILL)"]
      crashed: [fault, crash, crash, error, ~, ~, "{who} crashed ({signal})"]
      aborted: [fault, abort, crash, vague, medium, ~, "{who} aborted (SIGABRT)"]
      stopped: [~, teardown]

rules:
  - id: exit.by-signal
    stage: refine
    why: A process that died of a signal is a fault, unless something explains its death.
    when: {mechanism: exit, ending: {present: true}}
    then: {lookup: unexplained_ending}
    examples:
      - log: 'E0304 10:15:09.608000 4100 api.py:1002] failed (exitcode: -9) local_rank: 3 (pid: 4121) of binary: python'
        expect: {domain: ambiguous, rank: 3}
      - log: 'mpirun noticed that process rank 11 with PID 4121 on node gpu012 exited on signal 11 (Segmentation fault).'
        expect: {sub_domain: crash, rank: 11, host: gpu012}
      - log: 'E0304 10:15:09.608000 4100 api.py:1002] failed (exitcode: -6) local_rank: 3 (pid: 4121) of binary: python'
        expect: {sub_domain: crash, rank: 3}
      - log: |
          E0304 10:15:09.608000 4100 api.py:1002] failed (exitcode: 1) local_rank: 3 (pid: 4121) of binary: python
        fires: false
        expect: {domain: ambiguous}
  - id: exit.unexplained
    stage: refine
    why: A process that exited with an error is a fault, unless something explains its exit.
    when: {mechanism: exit, status: {present: true}, any: [{rank: {present: true}}, {host: {present: true}}]}
    then: {do: promote, set: {weight: vague, suspects: [exception]}}
    examples:
      - log: |
          2: step 2
          srun: error: gpu-a02: task 2: Exited with exit code 1
          slurmstepd: error: *** STEP 5.0 ON gpu-a01 CANCELLED AT 2026-12-25T08:52:09 ***
        expect: {domain: ambiguous, host: gpu-a02, rank: 2, terminal_state: failed}
      - log: |
          2: step 2
          slurmstepd: error: *** STEP 5.0 ON gpu-a01 CANCELLED AT 2026-12-25T08:52:09 ***
        fires: false
        expect: {sub_domain: cancelled}
  - id: oom.killed-the-job
    stage: refine
    why: The kernel's record says who sent the kill.
    when: {on: node, mechanism: memory_kill}
    given: {where: {any: [{mechanism: kill}, {on: job, cause: host_oom}]}, compatible: [host], within: 5m}
    then: {set: {weight: node}}
    examples:
      - kernel: '[918204.551263] Memory cgroup out of memory: Killed process 641877 (python) total-vm:87617640kB'
        log: 'E0304 10:15:09.608000 4100 api.py:1002] failed (exitcode: -9) local_rank: 3 (pid: 212) of binary: python'
        expect: {sub_domain: host_oom, rank: 3}
      - kernel: |
          [918204.551263] Memory cgroup out of memory: Killed process 641877 (python) total-vm:87617640kB
        log: |
          E0304 10:15:09.608000 4100 api.py:1002] failed (exitcode: 1) local_rank: 3 (pid: 212) of binary: python
        fires: false
        expect: {exclude_hosts: {present: false}}
  - id: oom.took-a-rank
    stage: refine
    why: The process that the kernel killed was one of the job's.
    when: {on: node, mechanism: memory_kill, any: [{job_process: true}, {rank: {present: true}}]}
    then: {set: {weight: node}}
    examples:
      - kernel: '[918204.551263] Out of memory: Killed process 4121 (python) total-vm:87617640kB'
        log: 'gpu07:4121:4188 [0] NCCL INFO comm 0x55d0c0 rank 0 nranks 1 cudaDev 0 busId 3b000 - Init COMPLETE'
        expect: {sub_domain: host_oom, rank: 0}
      - kernel: |
          [918204.551263] Out of memory: Killed process 977 (updatedb) total-vm:87617640kB
        log: |
          gpu07:4121:4188 [0] NCCL INFO comm 0x55d0c0 rank 0 nranks 1 cudaDev 0 busId 3b000 - Init COMPLETE
        fires: false
        expect: {rank: {present: false}}
  - id: limit.reached-at-work
    stage: refine
    why: The job was making progress when its time ran out.
    when: {cause: time_limit}
    given: {where: {kind: progress.last}, within: 15m}
    unless: {where: {state: hung}}
    then: {set: {remedy: raise_time_limit}}
    examples:
      - log: |
          2026-03-04 10:15:00 step 60/100
          slurmstepd: error: *** JOB 8812 ON gpu011 CANCELLED AT 2026-03-04T10:15:02 DUE TO TIME LIMIT ***
        expect: {sub_domain: time_limit, actions: resubmit}
      - log: |
          step 60/100
          slurmstepd: error: *** JOB 8812 ON gpu011 CANCELLED AT 2026-03-04T10:15:02 DUE TO TIME LIMIT ***
        fires: false
        expect: {sub_domain: time_limit, actions: investigate}
  - id: limit.reached-in-a-hang
    stage: refine
    why: The job had stopped making progress long before its time ran out.
    when: {cause: time_limit}
    given: {where: {state: hung}}
    then: {set: {remedy: find_hang}}
    examples:
      - log: |
          2026-03-04 08:15:00 step 59/100
          2026-03-04 08:15:02 step 60/100
          slurmstepd: error: *** JOB 8812 ON gpu011 CANCELLED AT 2026-03-04T10:15:02 DUE TO TIME LIMIT ***
        expect: {sub_domain: time_limit, actions: investigate}
      - log: |
          2026-03-04 10:15:00 step 59/100
          2026-03-04 10:15:02 step 60/100
          slurmstepd: error: *** JOB 8812 ON gpu011 CANCELLED AT 2026-03-04T10:15:02 DUE TO TIME LIMIT ***
        fires: false
        expect: {sub_domain: time_limit}
  - id: numerics.stays-nan
    stage: refine
    why: The loss stopped being a number and never recovered.
    when: {kind: [numerics.nan_logged, numerics.step_lost], count: {at_least: 3}, outlived: false}
    then: {do: promote, set: {cause: numerics, weight: slow, fatal: false, confidence: medium}}
    examples:
      - log: "step 1/9 loss=2.1\nstep 2/9 loss=nan\nstep 3/9 loss=nan\nstep 4/9 loss=nan"
        expect: {sub_domain: numerics, terminal_state: running}
      - log: |
          step 1/9 loss=2.1
          step 2/9 loss=nan
          step 3/9 loss=2.0
          step 4/9 loss=1.9
        fires: false
        expect: {domain: none}
