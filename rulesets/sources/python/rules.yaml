# What a Python exception's stack and message add to its name.
rules:
  - id: exception.without-traceback
    stage: early
    why: An exception's name with no traceback before it may only have been logged.
    when: {kind: python.exception, chain: {present: false}}
    then: {set: {weight: vague, confidence: medium}}
    examples:
      - log: '[rank1]: ValueError: batch has no labels'
        expect: {sub_domain: exception, rank: 1, confidence: medium}
      - log: |
          [rank1]: Traceback (most recent call last):
          [rank1]: ValueError: batch has no labels
        fires: false
        expect: {sub_domain: exception}
  - id: storage.is-shared-memory
    stage: early
    why: The file system that is full is /dev/shm, where semaphores and shared tensors live.
    when:
      kind: process.storage_error
      reason: No space left on device
      any: [{path: {present: true}}, {stack: {matches: 'synchronize\.py|shared_memory\.py|_share_f|_new_shared'}}]
    then: {set: {cause: shm, weight: specific, says: "{who} ran out of shared memory"}}
    examples:
      - log: |
          Traceback (most recent call last):
            File "/usr/lib/python3.10/multiprocessing/synchronize.py", line 57, in __init__
              sl = _multiprocessing.SemLock(
          OSError: [Errno 28] No space left on device
        expect: {sub_domain: shm}
      - log: |
          Traceback (most recent call last):
            File "fit.py", line 57, in save
              out.write(state)
          OSError: [Errno 28] No space left on device
        fires: false
        expect: {sub_domain: storage}
  - id: storage.is-a-cgroup
    stage: early
    why: The kernel says "no space" of a control group that has no processors or has run out of ids.
    when: {kind: process.storage_error, cgroup: {present: true}}
    then: {set: {cause: resource_limit, weight: weak, says: "{who} could not join its control group"}}
    examples:
      - log: "slurmstepd: error: write value '39981' to '/sys/fs/cgroup/cpuset/slurm/cgroup.procs' failed: No space left on device"
        expect: {sub_domain: resource_limit}
      - log: |
          Traceback (most recent call last):
          OSError: [Errno 28] No space left on device
        fires: false
        expect: {sub_domain: storage}

macros:
  # An exception that no pattern knows.
  unknown_exception: {kind: python.exception}
