# What PyTorch's errors mean in their context.
rules:
  - id: exception.in-dataset
    stage: early
    why: A loader without workers raises its data set's errors in the rank itself.
    when: {kind: python.exception, stack: {matches: '_utils/(?:fetch|collate)\.py'}}
    then: {set: {cause: dataloader}}
    examples:
      - log: |
          Traceback (most recent call last):
            File "/x/torch/utils/data/_utils/fetch.py", line 51, in fetch
              data = [self.dataset[idx] for idx in batch]
          KeyError: 'label'
        expect: {sub_domain: dataloader}
      - log: |
          Traceback (most recent call last):
            File "fit.py", line 51, in fetch
              data = [self.dataset[idx] for idx in batch]
          KeyError: 'label'
        fires: false
        expect: {sub_domain: exception}
  - id: assertion.on-nan
    stage: early
    why: The kernel's assertion failed on numbers that are not finite, and this only reports it.
    when: {kind: cuda.illegal_access, reason: device-side assert}
    given: {where: {kind: numerics.fatal, reason: "probability tensor*"}, same: [file], compatible: [host, rank], within: 2m}
    then: merge
    examples:
      - log: |
          TensorCompare.cu:110: block: [0,0,0], thread: [0,0,0] Assertion `probability tensor contains either `inf`, `nan` or element < 0` failed.
          [rank1]: RuntimeError: CUDA error: device-side assert triggered
        expect: {sub_domain: numerics, rank: 1, other_causes: 0}
      - log: |
          TensorCompare.cu:110: block: [0,0,0], thread: [0,0,0] Assertion `srcIndex < srcSelectDimSize` failed.
          [rank1]: RuntimeError: CUDA error: device-side assert triggered
        fires: false
        expect: {sub_domain: cuda_fault}
  - id: rendezvous.nobody-came
    stage: refine
    why: A wait at the store before the first step, with no rank to blame, is a job that never formed.
    when: {kind: store.timeout, job_stepped: false}
    unless: [{where: {is: job_fault}}, {where: {ending: [killed, crashed]}}, {where: {kind: [torch.watchdog_timeout, gloo.timeout]}}]
    then: {do: promote, set: {cause: rendezvous, mechanism: absence, weight: vague, confidence: medium, blames: nobody}}
    examples:
      - log: 'torch.distributed.DistStoreError: Socket Timeout'
        expect: {sub_domain: rendezvous}
      - log: |
          step 1/9 loss=2.1
          step 2/9 loss=2.0
          step 3/9 loss=1.9
          torch.distributed.DistStoreError: Socket Timeout
        fires: false
        expect: {domain: ambiguous}
  - id: rendezvous.name-never-resolved
    stage: refine
    why: The job kept failing to resolve the name of its store, and shows no sign of having formed.
    when: {kind: store.name_unknown, count: {at_least: 8}, job_stepped: false, job_state: {not: completed}}
    unless: {where: {any: [{is: trouble}, {kind: [nccl.bootstrap, nccl.version, nccl.communicator, job.member]}]}}
    then: {do: promote, set: {cause: rendezvous, mechanism: absence, weight: vague, confidence: medium, state: hung, blames: nobody}}
    examples:
      - log: |
          [c10d] The IPv6 network addresses of (master-0, 29500) cannot be retrieved (gai error: -2)
          [c10d] The IPv6 network addresses of (master-0, 29500) cannot be retrieved (gai error: -2)
          [c10d] The IPv6 network addresses of (master-0, 29500) cannot be retrieved (gai error: -2)
          [c10d] The IPv6 network addresses of (master-0, 29500) cannot be retrieved (gai error: -2)
          [c10d] The IPv6 network addresses of (master-0, 29500) cannot be retrieved (gai error: -2)
          [c10d] The IPv6 network addresses of (master-0, 29500) cannot be retrieved (gai error: -2)
          [c10d] The IPv6 network addresses of (master-0, 29500) cannot be retrieved (gai error: -2)
          [c10d] The IPv6 network addresses of (master-0, 29500) cannot be retrieved (gai error: -2)
        expect: {sub_domain: rendezvous}
      - log: |
          [c10d] The IPv6 network addresses of (master-0, 29500) cannot be retrieved (gai error: -2)
          [c10d] The IPv6 network addresses of (master-0, 29500) cannot be retrieved (gai error: -2)
          [c10d] The IPv6 network addresses of (master-0, 29500) cannot be retrieved (gai error: -2)
          [c10d] The IPv6 network addresses of (master-0, 29500) cannot be retrieved (gai error: -2)
          [c10d] The IPv6 network addresses of (master-0, 29500) cannot be retrieved (gai error: -2)
          [c10d] The IPv6 network addresses of (master-0, 29500) cannot be retrieved (gai error: -2)
          [c10d] The IPv6 network addresses of (master-0, 29500) cannot be retrieved (gai error: -2)
          [c10d] The IPv6 network addresses of (master-0, 29500) cannot be retrieved (gai error: -2)
          step 1/9 loss=2.1
          step 2/9 loss=2.0
          step 3/9 loss=1.9
        fires: false
        expect: {domain: none}
  - id: follows.stuck-everywhere
    stage: refine
    after: follows.own-error
    why: A watchdog that hangs on several ranks at once is waiting for the same thing as they are.
    when: {kind: torch.watchdog_stuck, role: fault}
    given: {where: {kind: torch.watchdog_stuck}, different: [rank]}
    then: {do: demote, set: {suspects: [rank_stalled, gpu_firmware, transport]}}
    examples:
      - log: |
          [rank0]:[F304 10:15:02.1 ProcessGroupNCCL.cpp:1] [PG 0 Rank 0] ProcessGroupNCCL's watchdog got stuck for 480 seconds
          [rank1]:[F304 10:15:02.1 ProcessGroupNCCL.cpp:1] [PG 0 Rank 1] ProcessGroupNCCL's watchdog got stuck for 480 seconds
        expect: {domain: ambiguous}
      - log: |
          [rank0]:[F304 10:15:02.1 ProcessGroupNCCL.cpp:1] [PG 0 Rank 0] ProcessGroupNCCL's watchdog got stuck for 480 seconds
        fires: false
        expect: {sub_domain: rank_stalled}
