# What a launcher's errors mean in their context.
rules:
  - id: rendezvous.store-never-reached
    stage: early
    why: The launcher failed as it first connected to the store, so the job never formed.
    when: {kind: store.lost, exception: RendezvousConnectionError, any: [{stack: {matches: '_create_tcp_store'}}, {stack: {matches: 'next_rendezvous'}, job_stepped: false}]}
    unless: {where: {kind: torchrun.restart}}
    then: {do: promote, set: {cause: rendezvous, weight: weak, mechanism: absence, blames: nobody, says: "a launcher could not reach the rendezvous store"}}
    examples:
      - log: |
          Traceback (most recent call last):
            File "/x/rendezvous/c10d_rendezvous_backend.py", line 175, in _create_tcp_store
              raise RendezvousConnectionError(
          torch.distributed.elastic.rendezvous.api.RendezvousConnectionError: The connection to the C10d store has failed.
        expect: {sub_domain: rendezvous}
      - log: |
          Traceback (most recent call last):
            File "/x/rendezvous/dynamic_rendezvous.py", line 1, in next_rendezvous
              self._op_executor.run(join_op, deadline)
          torch.distributed.elastic.rendezvous.api.RendezvousConnectionError: The connection to the C10d store has failed.
        expect: {sub_domain: rendezvous}
      - log: |
          step 1/9 loss=2.1
          step 2/9 loss=2.0
          step 3/9 loss=1.9
          Traceback (most recent call last):
            File "/x/rendezvous/dynamic_rendezvous.py", line 1, in next_rendezvous
              self._op_executor.run(join_op, deadline)
          torch.distributed.elastic.rendezvous.api.RendezvousConnectionError: The connection to the C10d store has failed.
        fires: false
        expect: {domain: ambiguous}
  - id: exception.in-launcher
    stage: early
    why: The launcher tripped while it was stopping the job.
    when: {kind: python.exception, stack: {matches: 'sigkill_handler|_terminate_process_handler|_exit_barrier|:_shutdown|:shutdown|:launch_agent$'}}
    then: {do: demote, set: {mechanism: teardown, weight: ~}}
    examples:
      - log: |
          KeyboardInterrupt
          Traceback (most recent call last):
            File "/x/launcher/runner.py", line 268, in sigkill_handler
              killer = subprocess.Popen(kill_cmd)
          NameError: free variable 'kill_cmd' referenced before assignment in enclosing scope
        expect: {sub_domain: cancelled, other_causes: 0}
      - log: |
          Traceback (most recent call last):
            File "fit.py", line 268, in main
              run(command)
          NameError: name 'command' is not defined
        fires: false
        expect: {sub_domain: exception}
  - id: mpi.never-logged-in
    stage: early
    why: The launcher could not log in to the node, so its daemon never started there.
    when: {kind: mpi.daemon_lost, job_stepped: false}
    given: {where: {kind: ssh.refused}, same: [file], order: not_after}
    then: {set: {cause: rendezvous, blames: nobody, says: "mpirun could not log in[ to {host}] ({other.reason})"}}
    examples:
      - log: "ssh: connect to host gpu012 port 22: Connection refused\nPRTE has lost communication with a remote daemon."
        expect: {sub_domain: rendezvous, exclude_hosts: {present: false}}
      - log: |
          PRTE has lost communication with a remote daemon.
        fires: false
        expect: {sub_domain: node_lost}
  - id: signal.from-terminal
    stage: early
    why: SIGINT and SIGHUP come from a terminal that was interrupted or closed.
    when: {kind: torchrun.signalled, signal: [1, 2, SIGHUP, SIGINT]}
    then: {set: {cause: cancelled, mechanism: cancel, weight: scheduler, says: "the job's terminal was interrupted or closed (signal {signal})"}}
    examples:
      - log: 'W0304 10:15:09.182000 4100 api.py:719] Received Signals.SIGHUP death signal, shutting down workers'
        expect: {sub_domain: cancelled, terminal_state: cancelled}
      - log: |
          W0304 10:15:09.182000 4100 api.py:719] Received Signals.SIGTERM death signal, shutting down workers
        fires: false
        expect: {domain: ambiguous}
  - id: kubernetes.preemption-ends-the-job
    stage: early
    why: The launcher was stopped because its pod was preempted.
    when: {kind: kubernetes.preempted}
    given: {where: {kind: torchrun.signalled}, within: 5m}
    then: {set: {state: preempted}}
    examples:
      - files:
          events.txt: |
            LAST SEEN   TYPE     REASON      OBJECT         MESSAGE
            2m          Normal   Preempted   pod/worker-1   Preempted by pod 7c1e0a55 on node gpu07
        log: 'W0304 10:15:09.182000 1 api.py:719] Received 15 death signal, shutting down workers'
        expect: {sub_domain: preempted, terminal_state: preempted}
      - files:
          events.txt: |
            LAST SEEN   TYPE     REASON      OBJECT         MESSAGE
            2m          Normal   Preempted   pod/worker-1   Preempted by pod 7c1e0a55 on node gpu07
        log: |
          Traceback (most recent call last):
          KeyError: 'lr'
        fires: false
        expect: {sub_domain: preempted}
