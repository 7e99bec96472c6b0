# PyTorch's process groups, store and DataLoader. The rank in a process group's line counts within that group.
kinds:
  - id: torch.watchdog_repeated
    role: symptom
    mechanism: abort
    says: "{who} aborted after the timeout"
    fields: {aftermath: true}
    match:
      - 'terminated with exception: (?:\[Rank (?P<group_rank>\d+)\] )?Watchdog caught collective operation timeout'
      - 'what\(\): +\[Rank (?P<group_rank>\d+)\] Watchdog caught collective operation timeout'
    examples: ['[E ProcessGroupNCCL.cpp:916] [Rank 2] NCCL watchdog thread terminated with exception: [Rank 2] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=2)']
  - id: torch.watchdog_timeout
    role: symptom
    mechanism: wait
    fallback: 1
    suspects: [rank_stalled, transport, collective_mismatch]
    says: "{who} timed out[ in {operation}][ number {sequence}]"
    match: '(?:\[Rank (?P<group_rank>\d+)\] )?(?:Watchdog c|C)aught collective operation timeout(?:: WorkNCCL\((?:SeqNum=(?P<sequence>\d+), )?OpType=(?P<operation>\w+)(?:, NumelIn=(?P<elements>\d+))?)?(?:.* ran for (?P<waited_ms>\d+))?'
    varies: [waited_ms]
    examples:
      - line: '[rank11]:[E304 10:15:02.408271257 ProcessGroupNCCL.cpp:629] [Rank 3] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=1580, OpType=_ALLGATHER_BASE, NumelIn=4096, NumelOut=4096, Timeout(ms)=600000) ran for 600060 milliseconds before timing out.'
        expect: {rank: 11, group_rank: 3, sequence: 1580, operation: _ALLGATHER_BASE, waited_ms: 600060}
      - '[E ProcessGroupNCCL.cpp:587] [Rank 1] Watchdog caught collective operation timeout: WorkNCCL(OpType=BROADCAST, Timeout(ms)=1800000) ran for 1803170 milliseconds'
  - id: torch.group_status
    role: fact
    class: counters
    match: '\[PG (?:ID )?(?P<group>\d+) ?(?:PG GUID (?P<guid>[^( ]+))?(?:\((?P<group_name>[^)]*)\))? ?Rank (?P<group_rank>\d+)\](?:.*?(?:at work|at NCCL work|sequence id): (?P<sequence>\d+))?.*?ast enqueued (?:NCCL )?work: (?P<enqueued>-?\d+), last completed (?:NCCL )?work: (?P<completed>-?\d+)'
    examples:
      - line: '[PG ID 2 PG GUID 5(tp) Rank 3]  failure detected by watchdog at work sequence id: 1580 PG status: last enqueued work: 1582, last completed work: 1579'
        expect: {guid: 5, group_name: tp, sequence: 1580, enqueued: 1582}
      - {line: '[PG 0 (default_pg) Rank 3] Timeout at NCCL work: 12, last enqueued NCCL work: 15, last completed NCCL work: 11.', expect: {group_name: default_pg, sequence: 12}}
      - line: '[PG ID 0 PG GUID 0(default_pg) Rank 3] Received a dump signal due to a collective timeout from  rank 5 and we will try our best to dump the debug info. Last enqueued NCCL work: 7, last completed NCCL work: 7.This is most likely'
        expect: {enqueued: 7, sequence: {present: false}}
  - id: torch.desync_report
    role: fact
    class: counters
    match:
      - '\[(?P<lagging>\d[\d, ]*)\] finished collective #\d+, but didn.t join collective'
      - 'ranks \[(?P<lagging>\d[\d, ]*)\] are the lagging ranks that caused this timeout'
    examples:
      - {line: "\t     [2, 5] finished collective #41, but didn't join collective #42 (count from 1)", expect: {lagging: '2, 5'}}
      - "\t - To our best knowledge, ranks [3] are the lagging ranks that caused this timeout. They never joined any collectives"
    counterexamples: ["\t   - [0, 1] joined but didn't finish collective #42 (count from 1)"]
  - id: torch.dump_signal
    role: symptom
    suspects: [rank_stalled, transport]
    says: "{who} heard that another rank had timed out"
    match:
      - 'Received a (?:dump signal|global timeout from another rank|global dump signal)'
      - 'Observed flight recorder dump signal from another rank'
    examples: ['[PG ID 0 PG GUID 0(default_pg) Rank 3] Observed flight recorder dump signal from another rank via TCPStore.']
  - id: torch.watchdog_stuck
    role: fault
    cause: rank_stalled
    weight: vague
    confidence: medium
    mechanism: absence
    says: "{who} hung inside a CUDA call or while holding Python's lock"
    match: ['watchdog got stuck for (?P<waited_s>\d+) ?seconds', 'Heartbeat monitor timed out!']
    examples: ["[PG ID 0 PG GUID 0(default_pg) Rank 3] ProcessGroupNCCL's watchdog got stuck for 480 seconds without making progress"]
  - id: torch.aborting
    role: symptom
    mechanism: abort
    fallback: 2
    says: "{who} aborted after the timeout or error"
    fields: {aftermath: true}
    match:
      - '(?:\[Rank (?P<group_rank>\d+)\] )?To avoid data inconsistency, we are taking the entire process down'
      - 'NCCL communicator was aborted'
      - 'detected by watchdog at work|Timeout at NCCL work: |Some NCCL operations have failed or timed out'
    examples: ['[rank1]:[E409 02:51:18.799729588 ProcessGroupNCCL.cpp:636] [Rank 1] To avoid data inconsistency, we are taking the entire process down.']
  - id: torch.fingerprint_mismatch
    role: fault
    cause: collective_mismatch
    weight: specific
    says: "the ranks entered one collective with different arguments"
    fields: {blames: nobody}
    match:
      - 'Detected mismatch between collectives on ranks(?:\. Rank (?P<group_rank>\d+) is running (?:inconsistent )?collective: CollectiveFingerPrint\((?:SequenceNumber=(?P<sequence>\d+), ?)?OpType=(?P<operation>\w+)(?:, TensorShape=(?P<tensor>\[[^\]]*\](?:, TensorDtypes=\w+)?))?)?'
      - 'DDP expects same model across all ranks|appears not to match sizes of the same param in process'
      - 'op\.preamble\.length <= op\.nbytes'
      - 'disagreement between rank0 and rank\d|Forward order differs across ranks'
    examples:
      - 'RuntimeError: Forward order differs across ranks: rank 0 is all-gathering 2 parameters while rank 1 is all-gathering 1 parameters'
      - line: 'RuntimeError: Detected mismatch between collectives on ranks. Rank 1 is running collective: CollectiveFingerPrint(SequenceNumber=2716, OpType=ALLREDUCE, TensorShape=[182452224], TensorDtypes=BFloat16, T'
        expect: {sequence: 2716, operation: ALLREDUCE}
      - 'RuntimeError: disagreement between rank0 and rank1: rank0: [12, 13], rank1: [14, 15]'
  - id: torch.barrier_missed
    role: fault
    mechanism: absence
    cause: rank_stalled
    weight: weak
    speaker: scheduler
    says: "rank {rank} never reached a monitored barrier"
    match: 'Ranks? (?P<rank>\d+)(?:, \d+)* failed to pass monitoredBarrier'
    examples: [{line: '[rank0]: RuntimeError: [Rank 0]: Ranks 2 failed to pass monitoredBarrier in 2000 ms', expect: {rank: 2}}]

  - id: gloo.timeout
    role: symptom
    mechanism: wait
    suspects: [rank_stalled, collective_mismatch, transport]
    says: "{who} timed out waiting for a peer"
    match:
      - 'Timed out waiting (?P<waited_ms>\d+)ms for (?:recv|send) operation'
      - 'Application timeout caused pair closure'
      - 'Error: Operation timed out!'
    examples:
      - 'RuntimeError: [gloo/transport/tcp/unbound_buffer.cc:78] Timed out waiting 6000ms for recv operation to complete'
      - 'RuntimeError: Operation timed out!'
  - id: gloo.peer_closed
    role: symptom
    mechanism: lost_peer
    suspects: [exception, node_lost, transport]
    says: "{who} lost the connection to a peer[, {peer}]"
    match:
      - '(?:Connection closed by peer|Read error|Socket (?:unexpectedly )?closed|writev) \[(?P<peer>[^\]]+)\]'
      - 'successfully reached monitoredBarrier, but received errors'
    examples: [{line: 'RuntimeError: [gloo/transport/tcp/pair.cc:534] Connection closed by peer [10.90.1.15]:30412', expect: {peer: 10.90.1.15}}]
  - id: gloo.no_mesh
    role: fault
    mechanism: transfer_error
    cause: network_config
    weight: weak
    confidence: medium
    says: "{who} could not open Gloo's connections, which points to the interface that it chose"
    match: ['Gloo connectFullMesh failed', 'Unable to find address for: ', 'gloo/transport/tcp/\S+ (?:connect \[\S+ (?:Connection refused|Network is unreachable|No route to host)|Connect timeout)']
    examples: ['RuntimeError: Gloo connectFullMesh failed with [gloo/transport/tcp/pair.cc:144] no error']

  - id: store.port_taken
    role: fault
    cause: rendezvous
    weight: specific
    says: "the rendezvous port[ on {host}] is already in use"
    fields: {blames: host}
    match: ['Error: .*The server socket has failed to (?:listen|bind)', 'Error: (?:\[Errno 98\] )?Address already in use']
    examples: ['torch.distributed.DistNetworkError: The server socket has failed to listen on any local network address.']
    counterexamples: ['[W socket.cpp:464] [c10d] The server socket has failed to bind to [::]:29500 (errno: 98 - Address already in use).']
  - id: store.never_formed
    role: fault
    mechanism: absence
    cause: rendezvous
    weight: weak
    says: "the job never formed[: only {joined} of its members joined]"
    fields: {blames: nobody}
    match:
      - '(?P<joined>\d+/\d+) clients joined'
      - 'RendezvousTimeoutError'
      - 'The client socket has (?:timed out after|failed to connect to any network address)'
      - 'Timed out initializing process group in store based barrier'
      - 'connect\(\) timed out'
      - 'Error initializing torch\.distributed using \S+ rendezvous'
      - 'DEADLINE_EXCEEDED: .*(?:PjRT_Client_Connect|RegisterTask|Wait_for_all_tasks_to_register)'
      - 'was unable to reliably start one or more daemons|There are not enough slots available in the system'
      - 'Please check connectivity between servers'
      - 'Fatal error in (?:PMPI_Init|MPI_Init|internal_Init)|An error occurred in MPI_Init'
      - 'while calling /tensorflow\.CoordinationService/RegisterTask'
      - 'was not reachable via ssh'
    examples:
      - 'torch.distributed.DistStoreError: Timed out after 901 seconds waiting for clients. 3/4 clients joined.'
      - 'DEADLINE_EXCEEDED: Barrier timed out. Id: [Init]Wait_for_all_tasks_to_register::0.'
      - 'ORTE was unable to reliably start one or more daemons.'
      - 'TimeoutException: Timed out waiting for tasks to start. Please check connectivity between servers.'
      - 'Abort(1090191) on node 0 (rank 0 in comm 0): Fatal error in PMPI_Init: Other MPI error, error stack:'
      - 'Additional GRPC error information from remote target leader while calling /tensorflow.CoordinationService/RegisterTask:'
      - 'RuntimeError: Using hostfile at hosts but host=gpu012 was not reachable via ssh.'
  - id: store.name_unknown
    role: notice
    says: "the name of the store's host, {name}, does not resolve"
    match: 'network addresses of \((?P<name>[^,]+), \d+\) cannot be retrieved \(gai error'
    examples: ['[c10d] The IPv6 network addresses of (master-0, 29500) cannot be retrieved (gai error: -2 - Name or service not known).']
  - id: store.timeout
    role: symptom
    mechanism: wait
    fallback: 1
    suspects: [rank_stalled, rendezvous]
    says: "{who} timed out waiting for a peer at the store"
    match: ['wait timeout after (?P<waited_ms>\d+)ms', 'Socket Timeout', 'waitForInput: .*timed out after (?P<waited_ms>\d+)ms']
    examples: ["torch.distributed.DistBackendError: [3] is setting up NCCL communicator and retrieving ncclUniqueId from [0] via c10d key-value store by key '0', but store->get('0') got error: wait timeout after 600000ms, keys: //worker/0"]
  - id: store.lost
    role: symptom
    mechanism: abort
    fallback: 2
    suspects: [exception, node_lost, rendezvous]
    says: "{who} lost the job's store, which ends when its host's launcher does"
    match:
      - 'recvValue(?:WithTimeout)? failed on|sendBytes failed on|[Ff]ailed to recv, got 0 bytes'
      - 'Failed to check the "should dump" flag on TCPStore'
      - 'Rendezvous(?:Connection|Closed|State|GracefulExit)Error'
      - 'retrieving ncclUniqueId from'
      - '(?:RuntimeError|DistNetworkError): (?:Connection reset by peer|Broken pipe)'
      - 'Connection was likely closed\. Did the remote server shutdown or crash'
    examples:
      - '[W304 10:15:02.1 TCPStore.cpp:125] [c10d] recvValue failed on SocketImpl(fd=3): failed to recv, got 0 bytes'
      - 'DistNetworkError: Connection was likely closed. Did the remote server shutdown or crash?'

  - id: dataloader.bus_error
    role: fault
    cause: shm
    weight: specific
    says: "the loader workers of {who} ran out of shared memory"
    match:
      - 'Unexpected bus error encountered in worker'
      - 'is killed by signal: Bus error'
      - 'unable to (?:write to file|open shared memory object|mmap \d+ bytes from file) </torch_\S+ ?(?:No space left|Cannot allocate|$)'
      - 'unable to allocate shared memory\(shm\)'
    examples: ['RuntimeError: DataLoader worker (pid 31877) is killed by signal: Bus error. It is possible that']
  - id: dataloader.worker_killed
    role: fault
    cause: host_oom
    weight: suspect
    confidence: medium
    mechanism: kill
    says: "a loader worker of {who} was killed, as happens when host memory runs out"
    match: 'DataLoader worker \(pid \d+\) is killed by signal: Killed'
    examples: ['RuntimeError: DataLoader worker (pid 31877) is killed by signal: Killed. ']
  - id: dataloader.worker_stopped
    role: symptom
    mechanism: teardown
    says: "a loader worker of {who} was stopped with the job"
    match: 'DataLoader worker \(pid \d+\) is killed by signal: (?:Terminated|Hangup|Interrupt)'
    examples: ['RuntimeError: DataLoader worker (pid 23599) is killed by signal: Terminated. ']
  - id: dataloader.failed
    role: fault
    cause: dataloader
    weight: suspect
    fallback: 1
    says: "a loader worker of {who} {what}"
    fields: {what: failed}
    match:
      - 'Caught (?P<caught>\w+) in (?:DataLoader worker process|pin memory thread)'
      - 'DataLoader worker \(pid(?:\(s\))? [\d, ]+\) (?P<what>exited unexpectedly|is killed by signal: [\w ]*\w)'
      - 'DataLoader (?P<what>timed out) after (?P<waited_s>\d+)'
      - 'Unexpected segmentation fault encountered in worker|Pin memory thread exited unexpectedly'
    examples: [{line: 'OSError: Caught OSError in DataLoader worker process 1.', expect: {caught: OSError}}, 'RuntimeError: DataLoader timed out after 60 seconds']

  - id: dump.flight_recorder
    role: fact
    says: "{who} left a Flight Recorder dump"
