# A process's last abnormal words are a fault, whether or not a rule knows them.
macros:
  unknown_words: {mechanism: last_words, role: notice, outlived: false}

rules:
  - id: words.before-an-exit
    stage: early
    why: These were a process's last words before it exited with an error.
    when: {is: unknown_words, lines_after: {at_most: 30}}
    given: {where: {mechanism: exit, ending: {not: [stopped, killed]}}, compatible: [rank, host], order: not_before}
    unless:
      - &known_fault
        where: {is: job_fault, mechanism: {not: [last_words, absence, scheduler_act, cancel, signal]}}
        compatible: [rank, local_rank, task]
      - &known_symptom
        where: {role: symptom, mechanism: [wait, lost_peer, abort]}
        compatible: [rank, local_rank, task]
      - &stopped_first {where: {mechanism: [scheduler_act, cancel, signal]}, order: not_after}
    then: &last_words
      do: promote
      set: {weight: weak, suspects: [exception], says: '{who} ended with the words "{words}"'}
    examples:
      - log: |
          Failed to open the mesh
          srun: error: gpu-a02: task 0: Exited with exit code 1
        expect: {domain: ambiguous, host: gpu-a02, summary: {matches: 'Failed to open the mesh'}}
      - log: |
          Traceback (most recent call last):
          KeyError: 'lr'
          Failed to open the mesh
          srun: error: gpu-a02: task 0: Exited with exit code 1
        fires: false
        expect: {sub_domain: exception}
  - id: words.fatal
    stage: early
    why: The process called it fatal, and did not go on.
    when: {is: unknown_words, kind: log.fatal_error, lines_after: {at_most: 30}}
    unless:
      - *known_fault
      - {where: {role: symptom, mechanism: [wait, lost_peer, abort]}, compatible: [rank, local_rank, task], order: not_after}
      - *stopped_first
    then: *last_words
    examples:
      - log: "[rank2]: step 4/100\n[rank2]: FATAL the lease was revoked"
        expect: {terminal_state: failed, rank: 2, summary: {matches: 'lease was revoked'}}
      - log: |
          [rank2]: torch.OutOfMemoryError: CUDA out of memory.
          [rank2]: step 4/100
          [rank2]: FATAL the lease was revoked
        fires: false
        expect: {sub_domain: cuda_oom}
  - id: words.last
    stage: early
    why: These are the last words of a process, and nothing shows that it went on.
    when:
      is: unknown_words
      work_elsewhere: {present: false}
      words: {not: "wandb:*"}
      any:
        - {kind: log.unrecognised_error, lines_after: {at_most: 3}}
        - {lines_after: 0, job_state: {not: completed}, words: {matches: '^(?:\S+: )?(?:[Ff]ailed to|[Cc]annot|[Cc]ould not|[Uu]nable to) '}}
    unless:
      - *known_fault
      - *known_symptom
      - where: {mechanism: [scheduler_act, cancel, signal, kill, memory_kill]}
      - where: {ending: killed}
      - where: {recorded_complete: true}
    then: *last_words
    examples:
      - log: "step 4/100\nERROR shard 17 has a bad checksum"
        expect: {domain: ambiguous, terminal_state: failed}
      - log: "ERROR shard 17 has a bad checksum\nstep 4/100\nstep 5/100\nstep 6/100"
        fires: false
        expect: {domain: none, terminal_state: running}
  - id: words.name-the-input
    stage: early
    why: A program that raises an error, misses a file or refuses a value has failed by itself.
    when:
      mechanism: last_words
      role: fault
      words: {matches: '(?i)no such file|not found|(?:does not|doesn.t) exist|(?:cannot|can.t|could not|unable to) (?:find|open)|invalid (?:argument|option|value|choice)|unknown (?:argument|option|command)|unrecognized|is required|must be|assert|\B(?:Error|Exception)\b|panicked|^Error in '}
    then: {set: {cause: exception, confidence: medium}}
    examples:
      - log: "step 4/100\nERROR: the file mesh.dat does not exist"
        expect: {sub_domain: exception, confidence: medium}
      - log: |
          step 4/100
          FATAL the lease was revoked
        fires: false
        expect: {domain: ambiguous}
