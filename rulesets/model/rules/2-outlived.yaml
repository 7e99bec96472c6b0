# An error that its process outlived is no cause. docs/finding-the-cause.md says how that is told.
rules:
  - id: ending.handled-before
    stage: early
    why: The program caught the same exception at the same place before, and went on working.
    when: {role: fault, raised: caught, outlived: false, final: {present: false}}
    given: {where: {raised: caught, outlived: true}, same: [file, exception, stack], compatible: [rank, local_rank, task, pid]}
    then: {set: {handled_before: true}}
    examples: &handled_before
      - log: |
          [rank0]: Traceback (most recent call last):
          [rank0]:   File "/v/site-packages/reward/parse.py", line 7, in score
          [rank0]: ValueError: no answer in sample 12
          [rank0]: 2026-03-04 10:01:00 step 1/100
          [rank0]: 2026-03-04 10:04:00 step 2/100
          [rank0]: 2026-03-04 10:05:00 step 3/100
          [rank0]: Traceback (most recent call last):
          [rank0]:   File "/v/site-packages/reward/parse.py", line 7, in score
          [rank0]: ValueError: no answer in sample 80
          [rank0]:[E304 10:15:02.1 ProcessGroupNCCL.cpp:6] [Rank 0] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=7, OpType=ALLREDUCE, NumelIn=8, Timeout(ms)=600000) ran for 600060 milliseconds before timing out.
        expect: {domain: ambiguous}
      - log: |
          [rank0]: Traceback (most recent call last):
          [rank0]:   File "/v/site-packages/reward/parse.py", line 7, in score
          [rank0]: ValueError: no answer in sample 12
          [rank0]: 2026-03-04 10:01:00 step 1/100
          [rank0]: 2026-03-04 10:04:00 step 2/100
          [rank0]: 2026-03-04 10:05:00 step 3/100
          [rank0]: Traceback (most recent call last):
          [rank0]:   File "/v/site-packages/reward/parse.py", line 7, in score
          [rank0]: KeyError: 80
          [rank0]:[E304 10:15:02.1 ProcessGroupNCCL.cpp:6] [Rank 0] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=7, OpType=ALLREDUCE, NumelIn=8, Timeout(ms)=600000) ran for 600060 milliseconds before timing out.
        fires: false
        expect: {exclude_hosts: {present: false}}
  - id: ending.handled-again
    stage: early
    why: The process caught this exception as it had before, and then waited for the others like any rank.
    when: {role: fault, raised: caught, final: {present: false}, any: [{handled_before: true}, {count: {at_least: 3}}]}
    given: {where: {mechanism: wait}, same: [file, rank], order: not_before}
    then: dismiss
    examples: *handled_before
  - id: ending.outlived
    stage: early
    why: The job went on working after it.
    when: {on: job, outlived: true, role: [fault, symptom], fatal: {not: false}}
    then: dismiss
    examples:
      - log: |
          2026-03-04 10:00:00 step 1/100
          2026-03-04 10:00:05 Traceback (most recent call last):
          2026-03-04 10:00:05   File "fit.py", line 7, in upload
          2026-03-04 10:00:05 TimeoutError: metrics upload timed out
          2026-03-04 10:05:00 step 60/100
        expect: {domain: none, terminal_state: running}
      - log: |
          Traceback (most recent call last):
            File "fit.py", line 7, in load_extensions
          ModuleNotFoundError: No module named 'apex'
          training complete
        expect: {domain: none, terminal_state: completed}
      - log: |
          Traceback (most recent call last):
            File "fit.py", line 70, in <module>
          KeyError: 'lr'
          training complete
        fires: false
        expect: {sub_domain: exception, terminal_state: failed}
  - id: exception.ignored
    stage: early
    why: The runtime reported this exception and carried on, as it does in destructors and at exit.
    when: {ignored: true, on: job}
    then: dismiss
    examples:
      - log: |
          step 8/8 loss=0.1
          Exception ignored in: <function Engine.__del__ at 0x7f1>
          Traceback (most recent call last):
            File "engine.py", line 4, in __del__
          AttributeError: 'NoneType' object has no attribute 'close'
        expect: {domain: none, terminal_state: completed}
      - log: |
          step 8/8 loss=0.1
          Traceback (most recent call last):
            File "engine.py", line 4, in __del__
          AttributeError: 'NoneType' object has no attribute 'close'
        fires: false
        expect: {sub_domain: exception}
  - id: exit.decode
    stage: early
    why: An exit status says whether a process crashed, was killed or was asked to stop.
    when: {mechanism: exit, status: {present: true}}
    then: {lookup: exit_status}
    examples:
      - log: 'E0304 10:15:09.608000 4100 api.py:1002] failed (exitcode: -11) local_rank: 3 (pid: 4121) of binary: python'
        expect: {sub_domain: crash, rank: 3}
      - log: |
          Traceback (most recent call last):
          KeyError: 'lr'
        fires: false
        expect: {sub_domain: exception}
  - id: ending.thread-comes-last
    stage: early
    why: An exception that ended only a thread, a request or a helper explains less than one that ended a process.
    when: {raised: aside, mechanism: exception, role: fault}
    then: {set: {weight: vague, confidence: low}}
    examples:
      - log: |
          Traceback (most recent call last):
            File "/usr/lib/python3.12/multiprocessing/util.py", line 303, in _run_finalizers
          OSError: [Errno 16] Device or resource busy: '.nfs0000000016'
          Traceback (most recent call last):
            File "fit.py", line 70, in <module>
          KeyError: 'lr'
          srun: error: gpu-a02: task 0: Exited with exit code 1
        expect: {exception: KeyError}
      - log: |
          Traceback (most recent call last):
          KeyError: 'lr'
          srun: error: gpu-a02: task 0: Exited with exit code 1
        fires: false
        expect: {sub_domain: exception}
  - id: ending.only-logged
    stage: early
    why: The process lived on to raise another error, which ended it.
    when: {role: fault, raised: [caught, bare], final: {present: false}, lines_after: {at_least: 3}}
    given: {where: {role: fault, raised: uncaught, mechanism: {not: passed_on}}, same: [file], compatible: [rank, local_rank, task, pid], order: after}
    then: sideline
    examples:
      - log: |
          ImportError: apex is not installed, using the default optimizer
          Reading the configuration
          Building the model
          Building the optimizer
          Traceback (most recent call last):
            File "fit.py", line 70, in <module>
          KeyError: 'lr'
        expect: {sub_domain: exception}
      - log: |
          step 4/100
          ImportError: apex is not installed
        fires: false
        expect: {sub_domain: library}
