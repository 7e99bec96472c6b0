# Makes one fault of each failure in the job's own logs.
rules:
  - id: ending.only-a-thread
    stage: early
    why: It ended only a thread, a request or a helper, and nothing shows that the job failed or stalled.
    when: {raised: aside, mechanism: [exception, passed_on]}
    unless: {where: {mechanism: [exit, shutdown, wait, stall, abort]}}
    then: dismiss
    examples:
      - log: |
          Traceback (most recent call last):
            File "/x/entrypoints/openai/serving_chat.py", line 88, in create_chat_completion
              check(request)
          ValueError: This model's maximum context length is 4096 tokens.
        expect: {domain: none}
      - log: |
          Traceback (most recent call last):
            File "/x/entrypoints/openai/serving_chat.py", line 88, in create_chat_completion
              check(request)
          ValueError: This model's maximum context length is 4096 tokens.
          E0304 10:15:09.608000 4100 api.py:1002] failed (exitcode: 1) local_rank: 3 (pid: 4121) of binary: python
        fires: false
        expect: {sub_domain: exception}
  - id: exception.vague-in-chain
    stage: early
    why: Linked exceptions are one failure, and the one that names its kind says most.
    when: {mechanism: [exception, passed_on], chain: {present: true}}
    given: {where: {is: trouble, mechanism: {not: [exception, passed_on, exit, shutdown]}}, same: [file, chain]}
    then: merge
    examples:
      - log: |
          [rank7]: Traceback (most recent call last):
          [rank7]: RuntimeError: [gloo/transport/tcp/pair.cc:534] Connection closed by peer [10.0.0.13]:30412
          [rank7]: During handling of the above exception, another exception occurred:
          [rank7]: Traceback (most recent call last):
          [rank7]: RuntimeError: training failed
        expect: {domain: ambiguous, rank: {present: false}}
      - log: |
          [rank7]: Traceback (most recent call last):
          [rank7]: RuntimeError: [gloo/transport/tcp/pair.cc:534] Connection closed by peer [10.0.0.13]:30412
          [rank7]: Traceback (most recent call last):
          [rank7]: RuntimeError: training failed
        fires: false
        expect: {sub_domain: exception}
  - id: exception.chain
    stage: early
    why: Linked exceptions are one failure.
    when: {is: job_fault, chain: {present: true}}
    given: {where: {is: job_fault}, same: [file, chain], stronger: true}
    then: merge
    examples:
      - log: |
          Traceback (most recent call last):
          OSError: Caught OSError in DataLoader worker process 1.
          Original Traceback (most recent call last):
            File "feed.py", line 7, in __getitem__
          OSError: [Errno 116] Stale file handle
        expect: {sub_domain: storage, other_causes: 0}
      - log: |
          Traceback (most recent call last):
          OSError: [Errno 116] Stale file handle
        fires: false
        expect: {sub_domain: storage}
  - id: exception.told-twice
    stage: early
    why: C++ and the launcher repeat a rank's error without saying whose it is.
    when: {is: job_fault, rank: {present: false}, cause: {present: true}}
    given: {where: {is: job_fault, rank: {present: true}}, same: [file, cause], compatible: [host, exception], within: 2m}
    then: merge
    examples:
      - log: |
          Indexing.cu:1141: indexSelectLargeIndex: block: [208,0,0], thread: [32,0,0] Assertion `srcIndex < srcSelectDimSize` failed.
          [rank2]: RuntimeError: CUDA error: device-side assert triggered
        expect: {sub_domain: cuda_fault, rank: 2, other_causes: 0}
      - log: |
          Indexing.cu:1141: indexSelectLargeIndex: block: [208,0,0], thread: [32,0,0] Assertion `srcIndex < srcSelectDimSize` failed.
          [rank2]: torch.OutOfMemoryError: CUDA out of memory.
        fires: false
        expect: {sub_domain: cuda_fault}
  - id: exception.cpp-repeats
    stage: early
    why: An uncaught C++ exception after another error only passes that error on.
    when: {is: job_fault, kind: cpp.exception}
    given: {where: {is: trouble, on: job, mechanism: {not: [exception, passed_on, exit, teardown]}}, same: [file], compatible: [rank], order: not_after, within: 2m}
    then: demote
    examples:
      - log: |
          [rank2]: RuntimeError: CUDA error: device-side assert triggered
            what():  work was cancelled
        expect: {sub_domain: cuda_fault, other_causes: 0}
      - log: |
          terminate called after throwing an instance of 'std::runtime_error'
            what():  work was cancelled
        fires: false
        expect: {sub_domain: exception}

  - id: exit.of-the-same-rank
    stage: early
    why: The launcher saw this rank exit because of its error.
    when: {mechanism: exit, rank: {present: true}, ending: {not: [stopped, killed]}}
    given: {where: {is: job_fault, not: {is: inferred}}, same: [rank], order: not_after}
    then: merge
    examples:
      - log: |
          [rank3]: Traceback (most recent call last):
          [rank3]: KeyError: 'lr'
          E0304 10:15:09.608000 4100 api.py:1002] failed (exitcode: 1) local_rank: 3 (pid: 4121) of binary: python
        expect: {sub_domain: exception, rank: 3, count: 2}
      - log: |
          [rank1]: Traceback (most recent call last):
          [rank1]: KeyError: 'lr'
          E0304 10:15:09.608000 4100 api.py:1002] failed (exitcode: 1) local_rank: 3 (pid: 4121) of binary: python
        fires: false
        expect: {sub_domain: exception}
  - id: exit.names-the-crash
    stage: early
    why: The crash does not say whose it is, but the launcher says who died of that signal.
    when: {mechanism: exit, ending: crashed}
    given: {where: {mechanism: crash, rank: {present: false}}, same: [file], compatible: [host, local_rank, task], order: not_after}
    then: merge
    examples:
      - log: |
          Fatal Python error: Segmentation fault
          mpirun noticed that process rank 11 with PID 4121 on node gpu012 exited on signal 11 (Segmentation fault).
          mpirun noticed that process rank 2 with PID 4100 on node gpu011 exited on signal 6 (Aborted).
        expect: {sub_domain: crash, rank: 11, host: gpu012}
      - log: |
          mpirun noticed that process rank 11 with PID 4121 on node gpu012 exited on signal 11 (Segmentation fault).
          mpirun noticed that process rank 2 with PID 4100 on node gpu011 exited on signal 6 (Aborted).
        fires: false
        expect: {sub_domain: crash}
  - id: exit.names-the-rank
    stage: early
    why: The error does not say whose it is, but the launcher says who exited after it.
    when: {mechanism: exit, ending: {not: [stopped, killed]}, any: [{rank: {present: true}}, {host: {present: true}}]}
    given:
      where: {is: job_fault, rank: {present: false}, not: {is: inferred}, scheduler: {present: false}, launcher: {present: false}}
      same: [file]
      compatible: [host, local_rank, task]
      order: not_after
      within: 5m
    unless: {where: {mechanism: [wait, lost_peer]}, same: [rank]}
    then: merge
    examples:
      - log: |
          Traceback (most recent call last):
          FileNotFoundError: [Errno 2] No such file or directory: 'out/tmp-checkpoint-60'
            time      : 2024-01-08_16:22:24
            host      : worker-1
            rank      : 2 (local_rank: 0)
            exitcode  : 1 (pid: 288)
        expect: {sub_domain: exception, rank: 2, host: worker-1}
      - log: |
          Traceback (most recent call last):
          FileNotFoundError: [Errno 2] No such file or directory: 'out/tmp-checkpoint-60'
            time      : 2024-01-08_16:22:24
            host      : worker-1
            rank      : 2 (local_rank: 0)
            exitcode  : -15 (pid: 288)
        fires: false
        expect: {sub_domain: exception}
