# What explains what. The first row that fits an event gives it its one cause, and makes it a symptom. The root
# cause is the best fault that no row explains. gpuforensics-rules(5) describes the columns.
propagation:
  # Within one process.
  - id: follows.lost-peer
    why: A process that has waited in vain or lost a peer passes that on, and then ends.
    cause: [wait, lost_peer, abort, shutdown, transfer_error]
    explains: [passed_on, abort, exit]
    scope: process
    examples:
      - log: |
          gpu012:4121:4203 [3] misc/socket.cc:49 NCCL WARN socketProgress: Connection closed by remote peer gpu013<40112>
          RuntimeError: NCCL error: unhandled system error (run with NCCL_DEBUG=INFO for details)
        expect: {domain: ambiguous, host: {present: false}}
      - log: |
          [rank3]: ncclRemoteError: A call failed possibly due to a network error or a remote process exiting prematurely.
          E0304 10:15:09.608000 4100 api.py:1002] failed (exitcode: -6) local_rank: 3 (pid: 4121) of binary: python
        expect: {domain: ambiguous, rank: {present: false}}
  - id: follows.own-wait
    why: A process that has waited in vain or lost a peer often dies while it cleans up.
    cause: [wait, lost_peer, abort, transfer_error]
    explains: [crash]
    scope: rank
    order: not_after
    examples:
      - log: |
          [rank0]:[E304 10:15:02.1 ProcessGroupNCCL.cpp:629] [Rank 0] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=1, OpType=ALLREDUCE) ran for 600060 milliseconds
          E0304 10:15:09.608000 4100 api.py:1002] failed (exitcode: -11) local_rank: 0 (pid: 4121) of binary: python
        expect: {domain: ambiguous}

  # From one process to the others.
  - id: follows.watchdog
    why: Where ranks wait in vain or lose their connections, their watchdogs abort them.
    cause: [wait, lost_peer, abort, transfer_error]
    explains: [abort]
    scope: job
    within: 2m
    examples:
      - log: |
          [rank0]:[E304 10:15:02.1 ProcessGroupNCCL.cpp:629] [Rank 0] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=1, OpType=ALLREDUCE) ran for 600060 milliseconds
          E0304 10:15:09.608000 4100 api.py:1002] failed (exitcode: -6) local_rank: 3 (pid: 4121) of binary: python
        expect: {domain: ambiguous}
  - id: follows.memory-kill
    why: Running out of memory is why the process was killed.
    cause: [memory_kill, kill]
    explains: [kill]
    scope: host
    within: 5m
    locates: true
    examples:
      - log: |
          E0304 10:15:09.608000 4100 api.py:1002] failed (exitcode: -9) local_rank: 3 (pid: 212) of binary: python
          slurmstepd: error: Detected 1 oom_kill event in StepId=8812.0. Some of the step tasks have been OOM Killed.
        expect: {sub_domain: host_oom, other_causes: 0}
  - id: follows.earlier-trouble
    why: The job was already failing, and its launcher kills what is left of it.
    cause: [device_error, job_error, exception, last_words, crash, kill, transfer_error, wait, shutdown]
    explains: [kill, crash]
    scope: job
    at_least: weak
    order: before
    examples:
      - log: |
          [rank0]:[E304 10:15:02.1 ProcessGroupNCCL.cpp:629] [Rank 0] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=1, OpType=ALLREDUCE) ran for 600060 milliseconds
          E0304 10:15:39.608000 4100 api.py:1002] failed (exitcode: -9) local_rank: 3 (pid: 4121) of binary: python
        expect: {domain: ambiguous, rank: {present: false}}
  - id: follows.earlier-ending
    why: The job was already failing or being stopped, and its other processes exit in turn.
    cause: [device_error, job_error, exception, last_words, passed_on, crash, kill, memory_kill, transfer_error, wait, abort, signal, cancel, scheduler_act]
    explains: [exit, abort]
    scope: job
    order: not_after
    examples:
      - log: |
          [rank0]:[E304 10:15:02.1 ProcessGroupNCCL.cpp:629] [Rank 0] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=1, OpType=ALLREDUCE) ran for 600060 milliseconds
          E0304 10:15:39.608000 4100 api.py:1002] failed (exitcode: 1) local_rank: 3 (pid: 4121) of binary: python
        expect: {domain: ambiguous, rank: {present: false}}
  - id: follows.first-exception
    why: Another rank had already failed and exited, and later errors follow from its absence.
    cause: [device_error, job_error, exception, last_words, crash]
    explains: [device_error, job_error, exception, last_words, passed_on, crash]
    scope: other_ranks
    order: ended_before
    at_least: error
    examples:
      - log: |
          2026-03-04 10:15:00 [rank1]: Traceback (most recent call last):
          2026-03-04 10:15:00 [rank1]: KeyError: 'lr'
          E0304 10:15:02.608000 4100 api.py:1002] failed (exitcode: 1) local_rank: 1 (pid: 4121) of binary: python
          2026-03-04 10:15:20 [rank0]: RuntimeError: CUDA error: an illegal memory access was encountered
        expect: {sub_domain: exception, rank: 1}

  # Between the job and whoever stopped it.
  - id: cancel.is-clean-up
    why: The job had already failed, and this only cleaned up after it.
    cause: [device_fault, device_aftermath, driver_report, link_fault, node_loss, node_fault, device_error, job_error, exception, last_words, memory_kill, kill, crash, transfer_error, absence, stall, wait, lost_peer, shutdown, abort, exit]
    explains: [cancel, signal]
    scope: job
    order: before
    examples:
      - log: |
          [rank0]:[E304 10:15:02.1 ProcessGroupNCCL.cpp:629] [Rank 0] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=1, OpType=ALLREDUCE) ran for 600060 milliseconds
          slurmstepd: error: *** STEP 5.0 ON gpu-a01 CANCELLED AT 2026-03-04T10:16:09 ***
        expect: {domain: ambiguous, terminal_state: failed}
  - id: cancel.beside-a-failure
    why: A plain cancellation at the moment of a failure is the clean-up after it.
    cause: [device_fault, device_aftermath, link_fault, node_loss, node_fault, device_error, job_error, exception, last_words, memory_kill, kill, crash, transfer_error, absence]
    explains: [cancel, signal]
    scope: job
    order: not_after
    stronger: true
    examples:
      - files:
          a.log: "Traceback (most recent call last):\nKeyError: 'lr'"
          b.log: 'slurmstepd: error: *** STEP 5.0 ON gpu-a01 CANCELLED AT 2026-03-04T10:16:09 ***'
        expect: {sub_domain: exception, terminal_state: failed}
      - kernel: '[Wed Mar  4 10:16:10 2026] NVRM: Xid (PCI:0000:07:00): 31, pid=4711, name=python3, MMU Fault'
        log: 'slurmstepd: error: *** JOB 5 ON gpu-a01 CANCELLED AT 2026-03-04T10:16:09 ***'
        fires: false
        expect: {sub_domain: cancelled}
  - id: signal.sender-known
    why: The scheduler says who sent the signal.
    cause: [cancel, scheduler_act]
    explains: [signal]
    scope: job
    examples:
      - log: |
          W0304 10:15:01.182000 4100 api.py:719] Received 15 death signal, shutting down workers
          slurmstepd: error: *** JOB 5 ON gpu-a01 CANCELLED AT 2026-03-04T10:15:02 ***
        expect: {sub_domain: cancelled, other_causes: 0}
  - id: scheduler.ended-a-dead-job
    why: The job had already failed or hung, and the scheduler only ended it.
    cause: [device_fault, device_aftermath, driver_report, link_fault, node_loss, node_fault, device_error, job_error, exception, last_words, memory_kill, kill, crash, transfer_error, absence]
    explains: [scheduler_act]
    scope: job
    order: before
    at_least: inferred
    examples:
      - log: |
          2026-03-04 08:00:00 [rank1]: torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 1.16 GiB.
          slurmstepd: error: *** JOB 8812 ON gpu011 CANCELLED AT 2026-03-04T10:15:02 DUE TO TIME LIMIT ***
        expect: {sub_domain: cuda_oom, terminal_state: timeout}
  - id: scheduler.teardown
    why: The scheduler or the user was already ending the job.
    cause: [scheduler_act, cancel, signal, node_loss]
    explains: [device_error, job_error, exception, last_words, driver_report, passed_on, kill, crash, abort, exit, transfer_error, absence, lost_peer]
    scope: job
    order: not_after
    examples:
      - log: |
          slurmstepd: error: *** JOB 8812 ON gpu011 CANCELLED AT 2026-03-04T10:15:02 DUE TO PREEMPTION ***
          Traceback (most recent call last):
          RuntimeError: checkpoint was interrupted
        expect: {sub_domain: preempted, other_causes: 0}

  # From a node to its other devices, and to the job.
  - id: follows.gpu-fault
    why: One failed GPU, link or switch makes the driver and its tools report errors on the others in its node.
    cause: [device_fault, device_aftermath]
    explains: [device_aftermath, driver_report]
    scope: host
    within: 10m
    stronger: true
    examples:
      - kernel: |
          NVRM: Xid (PCI:0000:bb:00): 95, Uncontained: FBHUB. RST: Yes, D-RST: No
          NVRM: nvAssertOkFailedNoLog: Assertion failed: Reset required [NV_ERR_RESET_REQUIRED] (0x00000062)
        expect: {sub_domain: gpu_memory, other_causes: 0}
      - kernel: |
          [ 100.000000] NVRM: Xid (PCI:0000:07:00): 74, NVLink: fatal error detected on link 2(0x0, 0x0, 0x10000)
          [ 100.100000] NVRM: Xid (PCI:0000:87:00): 79, GPU has fallen off the bus.
        expect: {sub_domain: gpu_off_bus, pci: '0000:87:00.0', other_causes: 0}
  - id: follows.node-fault
    why: The job met a fault of the node that it ran on.
    cause: [device_fault, device_aftermath, driver_report, link_fault, node_loss, node_fault, memory_kill]
    explains: [device_error, exception, last_words, passed_on, kill, crash, abort, exit, absence]
    scope: host
    stronger: true
    locates: true
    examples:
      - kernel: 'NVRM: Xid (PCI:0000:3b:00): 79, GPU has fallen off the bus.'
        log: '[rank1]: RuntimeError: CUDA error: unspecified launch failure'
        expect: {sub_domain: gpu_off_bus, rank: 1, other_causes: 0}
  - id: follows.gpu-elsewhere
    why: A GPU that fails takes down the work of the GPUs that exchange data with it.
    cause: [device_fault, device_aftermath, device_error]
    explains: [device_error]
    scope: job
    stronger: true
    at_least: failing
    examples:
      - files: {gpu02/dmesg.txt: 'NVRM: Xid (PCI:0008:01:00): 149, NETIR_LINK_EVT Fatal XC0 i0 Link 01 (0x0044a5c6 0x00000000)'}
        log: "gpu01:4121:4203 [3] enqueue.cc:1 NCCL WARN Cuda failure 'uncorrectable NVLink error detected during the execution'\ngpu02:4122:4204 [0] NCCL INFO Using network IB"
        expect: {sub_domain: nvlink_signal_integrity, exclude_hosts: gpu02}
  - id: follows.hardware
    why: A fault in hardware or the fabric came first, and the job's errors follow from it.
    cause: [device_fault, device_aftermath, link_fault, node_loss, device_error]
    explains: [device_error, job_error, exception, last_words]
    scope: job
    order: not_after
    stronger: true
    at_least: node
    examples:
      - log: |
          RuntimeError: CUDA error: uncorrectable ECC error encountered
          RuntimeError: CUDA error: out of memory
        expect: {sub_domain: gpu_memory, other_causes: 0}
  - id: follows.slow-part
    why: Heat, a lack of power or a narrow link slows a GPU.
    cause: [slowdown]
    explains: [lag]
    scope: host
    examples:
      - files:
          diag.txt: "| Diagnostic | Fail - GPU: 5 |\n| Warning | Detected 511 GFLOPs which is below the threshold |\n| GPU Memory | Fail - GPU: 5 |\n| Warning | Thermal violations totaling 13.3 seconds |"
        expect: {sub_domain: gpu_thermal, other_causes: 0}
  - id: follows.slowest-rank
    why: Every rank runs at the pace of the slowest.
    cause: [slowdown, lag]
    explains: [stall]
    scope: job
    examples:
      - files:
          diag.txt: "| Diagnostic | Fail - GPU: 5 |\n| Warning | Detected 511 GFLOPs which is below the threshold |"
        log: "step 1 dt: 1.0\nstep 2 dt: 1.0\nstep 3 dt: 1.0\nstep 4 dt: 1.0\nstep 5 dt: 3.0\nstep 6 dt: 3.0\nstep 7 dt: 3.0\nstep 8 dt: 3.0"
        expect: {sub_domain: gpu_straggler, other_causes: 0}

  # From any failure to the rest of the job.
  - id: follows.missing-rank
    why: When a rank stops taking part, the others wait for it or lose their connections to it.
    cause: [device_error, job_error, exception, last_words, memory_kill, kill, crash, transfer_error, absence]
    explains: [wait, lost_peer]
    scope: job
    order: not_after
    stronger: true
    examples:
      - log: |
          [rank1]: torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 1.16 GiB.
          [rank0]: RuntimeError: [gloo/transport/tcp/pair.cc:534] Connection closed by peer [10.0.0.13]:30412
        expect: {sub_domain: cuda_oom, symptoms: 1}
  - id: follows.stronger-fault
    why: When one process or node fails, the others wait, lose their connections and are stopped.
    cause: [device_fault, device_aftermath, driver_report, link_fault, node_loss, node_fault, device_error, job_error, exception, last_words, scheduler_act, memory_kill, kill, crash, transfer_error, absence]
    explains: [exception, last_words, passed_on, kill, crash, abort, exit, transfer_error, absence, stall, lost_peer]
    scope: job
    stronger: true
    examples:
      - files:
          a.log: "[rank1]: torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 1.16 GiB."
          b.log: 'w4:1315:1689 [5] ib.c:1 NCCL WARN NET/IB : Got completion from peer 172.22.90.14<41877> with status=12 opcode=129'
        expect: {sub_domain: cuda_oom, other_causes: 0}
  - id: follows.the-cause
    why: Waits, lost connections and exits follow from any failure, and say nothing of where it began.
    scope: job
    examples:
      - log: |
          KeyError: 'lr'
          W0304 10:15:09.182000 4100 api.py:1028] Sending process 4122 closing signal SIGTERM
        expect: {sub_domain: exception, symptoms: 1}
