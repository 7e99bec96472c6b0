# NCCL, its network plugins and nccl-tests. A rank in an NCCL line counts within one communicator.
kinds:
  - id: nccl.version
    role: fact
    per_host: true
    fields: {component: nccl}
    match: ['NCCL version (?P<version>\d+\.\d+\.\d+)', 'is using nccl==(?P<version>\d+\.\d+\.\d+)']
    examples: [{line: 'NCCL version 2.21.5+cuda12.4', expect: {version: 2.21.5}}]
  - id: nccl.setting
    role: fact
    per_host: true
    match: '(?P<setting>[A-Z][A-Z0-9_]+) set by environment to (?P<value>.*?)\.?$'
    examples: [{line: 'gpu012:4121:4188 [3] NCCL INFO NCCL_IB_TIMEOUT set by environment to 22.', expect: {value: 22, host: gpu012}}]
  - id: nccl.bootstrap
    role: fact
    marks: start
    match: 'NCCL INFO Bootstrap ?: Using (?:\[\d+\])?[\w.-]+:(?P<address>[0-9a-fA-F.:]+)'
    examples: [{line: 'gn-21:5100:5100 [0] NCCL INFO Bootstrap : Using bond0:10.60.0.21<0>', expect: {address: 10.60.0.21, pid: 5100}}]
  - id: nccl.adapters
    role: fact
    match: 'NET/(?:IB|Socket) ?: Using (?P<adapters>\[0\][^;]*)(?:; OOB [\w.-]+:(?P<address>[0-9a-fA-F.:]+))?'
    examples: ['gpu012:4121:4188 [3] NCCL INFO NET/IB : Using [0]mlx5_0:1/IB [1]mlx5_1:1/RoCE [RO]; OOB eth0:10.0.0.12<0>']
  - id: nccl.transport
    role: fact
    match: 'NCCL INFO Using network (?P<transport>.+)'
    examples: [{line: 'gpu012:4121:4188 [3] NCCL INFO Using network AWS Libfabric', expect: {transport: AWS Libfabric}}]
  - id: nccl.channel
    role: fact
    match: '\[(?:send|receive)\] via NET/[^/]+/(?P<net_device>\d+)(?:/|$)'
    examples: [{line: 'gpu012:4121:4188 [3] NCCL INFO Channel 00/0 : 11[3] -> 3[3] [send] via NET/IB/1/GDRDMA', expect: {net_device: 1}}]
  - id: nccl.communicator
    role: fact
    class: communicator
    varies: [stage]
    match: 'comm (?P<comm>0x\w+) rank (?P<group_rank>\d+) nranks (?P<comm_size>\d+) cudaDev (?P<cuda_device>\d+)(?: nvmlDev (?P<gpu>\d+))?(?: busId (?P<bus_id>[0-9a-f]+))?(?: parent (?P<parent>\S+)(?: \w+Count (?P<split>\d+) color (?P<colour>-?\d+))?)?.*?(?:commId (?P<comm_id>0x\w+))? ?- Init (?P<stage>START|COMPLETE)'
    examples:
      - {line: 'gpu012:4121:4188 [3] NCCL INFO comm 0x55d0c0 rank 11 nranks 16 cudaDev 3 busId 5d000 - Init COMPLETE', expect: {pci: '0000:5d:00.0', group_rank: 11}}
      - line: 'gpu012:4121:4188 [3] NCCL INFO ncclCommInitRank comm 0x55d0c0 rank 11 nranks 16 cudaDev 3 nvmlDev 5 busId 5d000 commId 0x9f3c - Init START'
        expect: {gpu: 5, comm_id: '0x9f3c', stage: START}
      - line: 'gpu012:4121:4188 [3] NCCL INFO ncclCommSplit comm 0x55d0d0 rank 1 nranks 2 cudaDev 3 nvmlDev 3 busId 5d000 parent 0x55d0c0 splitCount 1 color 7 key 1- Init START'
        expect: {parent: '0x55d0c0', split: 1, colour: 7}
  - id: nccl.communicator_shape
    role: fact
    match: 'comm 0x\w+ rank (?P<group_rank>\d+) nRanks (?P<comm_size>\d+) nNodes (?P<nodes>\d+) localRanks '
    examples: ['gpu012:4121:4188 [3] NCCL INFO comm 0x55d0c0 rank 11 nRanks 16 nNodes 2 localRanks 8 localRank 3 MNNVL 0']
  - id: nccl.local_address
    role: fact
    per_host: true
    match: ' localGid (?P<address>[0-9a-fA-F.:]+)'
    examples: ['gpu012:4121:4188 [3] net_ib.cc:1 NCCL WARN NET/IB: Got completion from peer 10.0.0.13<4> with status=12 localGid ::ffff:10.62.2.22 remoteGids::ffff:10.62.2.23']

  - id: dump.ras_report
    role: fact
    says: "NCCL's RAS client reported on the job[ of {world_size} ranks]"

  - id: nccl.completion_flushed
    role: symptom
    mechanism: lost_peer
    suspects: [transport, node_lost]
    says: "{who} had RDMA requests flushed after an earlier error"
    match: 'Got completion (?:from peer \S+ )?with (?:error |status=)(?:\w+\()?5\b'
    examples: ['NET/IB : Got completion from peer 10.0.0.13<40112> with status=5 opcode=129 len=0 vendor err 249 (Recv)']
  - id: nccl.completion_error
    role: fault
    cause: transport
    weight: weak
    confidence: medium
    mechanism: transfer_error
    fallback: 1
    says: "{who} had an RDMA transfer[ with {peer}] fail ({meaning})"
    fields: {blames: nobody, meaning: a completion error}
    match: 'Got completion (?:from peer (?P<peer>[^<\s]+)\S* )?with (?:error |status=)(?:\w+\()?(?P<status>\d+)'
    within_lines: 0
    followed_by: ['remoteGids? ?(?:::ffff:)?(?P<peer_gid>[0-9a-fA-F.:]+)', ' hca (?P<nic>\w+)']
    examples:
      - {line: 'NET/IB : Got completion from peer 10.0.0.13<40112> with error 12, opcode 0, len 0, vendor err 129', expect: {status: 12, peer: 10.0.0.13}}
      - line: 'NET/IB: Got completion from peer 10.0.0.13<40112> with status=IBV_WC_RETRY_EXC_ERR(12) opcode=IBV_WC_SEND(0) vendor_err=129 localGid ::ffff:10.1.0.12 remoteGids::ffff:10.1.0.13 hca mlx5_1'
        expect: {status: 12, nic: mlx5_1, peer_gid: 10.1.0.13}
      - 'NET/IB : Got completion with error 12, opcode 0, len 0, vendor err 129'
  - id: nccl.fabric_error
    role: fault
    cause: transport
    weight: weak
    confidence: medium
    mechanism: transfer_error
    says: "{who} had a transfer fail in libfabric[: {reason}]"
    fields: {blames: nobody}
    match:
      - 'NET/OFI Request (?:\S+ )?completed with error\. RC: \d+\.(?: Flags: \d+\.)? Error: (?P<reason>[^.]*)'
      - 'NET/OFI (?:Unable to retrieve completion queue entries|Unable to read from fi_cq_readerr)'
      - 'libfabric:.*efa.*(?P<reason>Unresponsive receiver|Unreachable remote)'
      - 'efa_rdm_[rt]xe_handle_error\(\).*? message: (?P<reason>[A-Z][a-z ]*[a-z])'
    examples:
      - {line: 'libfabric:41:1708520807::efa:cq:efa_rdm_txe_handle_error():737<warn> err: 5, message: Invalid address My EFA addr: x', expect: {reason: Invalid address}}
      - 'gpu012:4121:4188 [3] ofi_process_cq:1 NCCL WARN NET/OFI Request 0x7f1 completed with error. RC: 103. Error: Unresponsive receiver. Completed length: 0'
      - 'NCCL WARN NET/OFI Request completed with error. RC: 21. Error: unknown error. Completed length: 0'
  - id: nccl.port_error
    role: fault
    cause: link_down
    weight: node
    says: "{adapter} went down"
    fields: {shared: nothing, blames: host_port}
    match: 'NET/IB ?: (?:(?P<nic>\w+):\d+ )?Got (?:non-fatal )?async (?:error )?event ?: port error'
    examples:
      - 'NET/IB : Got async event : port error'
      - {line: 'NET/IB : mlx5_1:1 Got non-fatal async event: port error(10)', expect: {nic: mlx5_1}}
    counterexamples: ['gpu012:4121:4203 [3] net_ib.cc:1 NCCL WARN NET/IB : mlx5_1:1 Got async event : client reregistration']
  - id: nccl.port_active
    role: fact
    says: "{adapter} came up"
    match: 'NET/IB ?: (?:(?P<nic>\w+):\d+ )?Got (?:non-fatal )?async (?:error )?event ?: port active'
    examples: ['NET/IB : mlx5_1:1 Got async error event: port active']
  - id: nccl.adapter_fatal
    role: fault
    cause: nic
    weight: node
    says: "{adapter} reported a fatal error"
    fields: {shared: nothing, blames: host_port}
    match: 'NET/IB ?: (?:(?P<nic>\w+):\d+ )?(?:async fatal event:|Got async event ?:) local catastrophic error'
    examples: ['NET/IB : mlx5_1:1 async fatal event: local catastrophic error']
    counterexamples: ['gpu012:4121:4203 [3] net_ib.cc:1 NCCL WARN NET/IB : mlx5_1:1 Got async event : local work queue catastrophic error']
  - id: nccl.queue_fatal
    role: fault
    mechanism: transfer_error
    cause: transport
    weight: weak
    confidence: medium
    says: "{who} had an RDMA queue fail"
    fields: {blames: nobody}
    match: ['NET/IB ?: (?:(?P<nic>\w+):\d+ )?async fatal event on (?:QP|CQ)', 'communicator encountered a fatal error \(detected in']
    examples: ['NET/IB : mlx5_1:1 async fatal event on QP (0x7f1): local access violation work queue error']
  - id: nccl.async_event
    role: notice
    fallback: 1
    says: "{adapter} reported an event: {event}"
    match: 'NET/IB ?: (?:(?P<nic>\w+):\d+ )?Got (?:non-fatal )?async (?:error )?event ?: (?P<event>client reregistration|GID table change|[A-OQ-Za-oq-z][\w ]*)'
    examples: ['NET/IB : mlx5_1:1 Got async event : client reregistration']

  - id: nccl.peer_closed
    role: symptom
    mechanism: lost_peer
    suspects: [exception, node_lost, transport]
    says: "{who} lost the connection to a peer[, {peer}]"
    match:
      - '[Cc]onnection closed by remote peer (?P<peer>[^<\s]+)'
      - 'Call to (?:recv from|send to) (?P<peer>[^<\s]+)\S* failed'
      - '(?:Net : )?Call to (?:recv|send|write|read) failed : (?:Connection reset by peer|Broken pipe|Connection timed out)'
      - 'NET/Socket : socket progress error'
    examples:
      - {line: 'socketProgress: Connection closed by remote peer gpu013.example.com<40112>', expect: {peer: gpu013}}
      - 'socketProgressOpt: Call to recv from 172.28.6.41<40117> failed : Connection reset by peer'
  - id: nccl.connect_failed
    role: symptom
    mechanism: lost_peer
    suspects: [network_config, exception, node_lost]
    fallback: 1
    says: "{who} could not connect to a peer[, {peer}][: {reason}]"
    match:
      - '[Cc]onnect to (?P<peer>[^<\s]+)<\d+> (?:failed ?: |returned (?:\d+\()?)(?P<reason>[A-Z][a-z ]*[a-z])'
      - 'Call to connect failed : (?P<reason>[A-Z][a-z ]*[a-z])'
      - 'socket(?:Start|Poll)Connect: exceeded (?:retries|timeouts)'
    examples:
      - {line: 'socketPollConnect: Connect to 10.7.3.21<47215> returned 113(No route to host) errno 115', expect: {reason: No route to host}}
      - {line: 'socketPollConnect: connect to 10.7.3.21<47215> returned Connection refused, exceeded error retry count after 35 attempts', expect: {reason: Connection refused}}
  - id: nccl.connect_retried
    role: notice
    says: "a peer of {who} was not listening yet"
    match: 'returned Connection refused, retrying'
    examples: ['NCCL INFO socketPollConnect: connect to 10.7.3.21<47215> returned Connection refused, retrying (1/34) after sleep for 100 msec']
  - id: nccl.unlike_networks
    role: fault
    cause: network_config
    weight: specific
    confidence: medium
    says: "{who} and its peer chose networks that do not fit each other"
    fields: {blames: nobody}
    match:
      - 'socketFinalizeAccept: wrong type \d+ != \d+'
      - 'NET/IB ?: .*(?:device is incompatible with the local|connect to incompatible devices)'
      - 'NET/OFI Unexpected number of remote rails'
    examples:
      - 'misc/socket.cc:441 NCCL WARN socketFinalizeAccept: wrong type 4 != 3'
      - 'NCCL WARN NET/IB : Remote RoCE device is incompatible with the local [0]mlx5_0:1/IB. Try selecting NICs of only one link type'
      - 'NCCL WARN NET/OFI Unexpected number of remote rails for dev 3. Expected 4 but got 3'
  - id: nccl.verbs_failed
    role: fault
    weight: inferred
    mechanism: exception
    suspects: [nic, network_config, resource_limit]
    says: "an RDMA call of {who} failed ({reason})"
    match: 'Call to ibv_\w+ failed with error (?P<reason>Input/output error|No space left on device|Remote I/O error)'
    examples: ['NCCL WARN Call to ibv_create_qp failed with error No space left on device']
  - id: nccl.plugin_failed
    role: symptom
    suspects: [network_config, resource_limit, library]
    says: "NCCL's network plugin could not set itself up for {who}"
    match: 'NCCL WARN NET/OFI (?:Couldn.t (?:open|allocate|bind|enable) |Creating new endpoint .*failed)'
    examples: ["create_nccl_ofi_component:459 NCCL WARN NET/OFI Couldn't open AV. RC: -22, ERROR: Invalid argument"]
  - id: nccl.no_interface
    role: fault
    cause: network_config
    weight: specific
    says: "NCCL found no usable network interface for {who}"
    match:
      - '(?:Bootstrap|NET/Socket) ?: [Nn]o (?:socket |usable listening )?interface found'
      - 'Error: network (?P<network>\S+) not found'
      - 'Failed to initialize any NET plugin'
    examples: ['gpu012:4121:4188 [3] bootstrap.cc:45 NCCL WARN Bootstrap : no socket interface found']
  - id: nccl.queue_setup_failed
    role: fault
    cause: network_config
    weight: specific
    confidence: medium
    says: "{who} could not set up an RDMA connection, which points to the GID index or to routing"
    match: 'Call to ibv_modify_qp failed'
    examples: ['Call to ibv_modify_qp failed with error Connection timed out errno 110']
  - id: nvshmem.setup_failed
    role: fault
    cause: network_config
    weight: weak
    confidence: medium
    says: "NVSHMEM could not connect {who} to its peers"
    fields: {blames: nobody}
    match: 'nvshmem setup connections failed'
    examples: ['src/host/init/init.cu:1007: non-zero status: 7 nvshmem setup connections failed']
  - id: nccl.memory_not_registered
    role: fault
    cause: network_config
    weight: suspect
    confidence: medium
    says: "{who} could not register GPU memory with its adapter, which points to GPUDirect's set-up"
    match: 'Call to ibv_reg_(?:dmabuf_)?mr\w* failed(?: with error (?:Bad address|Invalid argument))'
    examples: ['Call to ibv_reg_mr_iova2 failed with error Bad address']
  - id: nccl.memory_lock
    role: fault
    cause: resource_limit
    weight: specific
    says: "{who} could not pin memory for RDMA, the sign of a low locked-memory limit"
    remedy: raise_memlock
    match:
      - 'Call to ibv_(?:reg_mr|reg_dmabuf_mr|create_cq|create_qp)\w* failed(?:$| with error Cannot allocate memory)'
      - 'NET/OFI Unable to register memory.*Cannot allocate memory'
      - 'UCX +ERROR .*ibv_(?:reg_mr|create_cq|create_qp)\(.*failed: Cannot allocate memory'
      - 'Please set max locked memory \(ulimit -l\)'
    examples:
      - 'misc/ibvwrap.cc:278 NCCL WARN Call to ibv_reg_mr_iova2 failed with error Cannot allocate memory'
      - 'NCCL WARN Call to ibv_create_cq failed'
      - '[1718187328.440695] [gpu012:4121:0] ib_md.c:325 UCX ERROR ibv_reg_mr(address=0xab, length=26400, access=0xf) failed: Cannot allocate memory'
  - id: nccl.shared_memory
    role: fault
    cause: shm
    weight: specific
    says: "{who} could not create shared memory"
    match:
      - 'Error while creating shared memory segment'
      - 'failed to extend /dev/shm/'
      - 'Call to posix_fallocate failed : No space left'
    examples: ['NCCL WARN Error while creating shared memory segment /dev/shm/nccl-Xy (size 9637888)']
  - id: nccl.shared_memory_gone
    role: symptom
    suspects: [shm, exception]
    says: "{who} could not attach to a peer's shared memory"
    match: 'Error while attaching to shared memory segment'
    examples: ['NCCL WARN Error while attaching to shared memory segment /dev/shm/nccl-Xy (size 4096)']
  - id: nccl.inconsistent_launch
    role: fault
    cause: rendezvous
    weight: specific
    says: "the ranks disagree on who is in the job"
    fields: {blames: nobody}
    match: ['Bootstrap Root : mismatch in', 'Bootstrap Root : rank \d+ of \d+ ranks has already checked in']
    examples: ['NCCL WARN Bootstrap Root : mismatch in rank count from procs 8 : 16']
  - id: nccl.size_mismatch
    role: fault
    cause: collective_mismatch
    weight: specific
    says: "{who} received a message of a size that it did not expect"
    fields: {blames: nobody}
    match:
      - '(?i)message truncated ?: receiv'
      - 'collective mismatch error|Mismatched collective detected'
      - 'Is there a distributed collective mismatch|MPI_ERR_TRUNCATE: |Mismatched \w+ tensor shapes: '
    within_lines: 0
    followed_by: ['Message truncated : received (?P<bootstrap_bytes>\d+)']
    examples:
      - 'NCCL WARN NET/Socket : peer 10.0.0.13<4> message truncated : receiving 1048576 bytes instead of 65536'
      - '[gpu012:04121] *** MPI_ERR_TRUNCATE: message truncated'
      - 'init.cc:1247 NCCL WARN Mismatched collective detected, please check your collective calls at and around rank 39.'
  - id: nccl.duplicate_gpu
    role: fault
    cause: device_config
    weight: specific
    says: "several ranks[ on {host}] were given the same GPU"
    fields: {blames: host}
    match: ['Duplicate GPU detected', 'Multiple [Rr]anks (?:detected|are) using the same GPU']
    examples: ['init.cc:497 NCCL WARN Duplicate GPU detected : rank 3 and rank 0 both on CUDA device 1000']
  - id: nccl.mixed_versions
    role: fault
    cause: version_drift
    weight: specific
    says: "the ranks loaded different versions of {library}"
    fields: {blames: nobody, library: their framework}
    match:
      - 'Mismatched (?P<library>NCCL) version detected'
      - 'Version mismatch: The cluster was started with'
    examples:
      - 'NCCL WARN Mismatched NCCL version detected : rank 8 version 22705 rank 0 version 22304'
      - 'RuntimeError: Version mismatch: The cluster was started with:'
  - id: nccl.nvls_skipped
    role: notice
    says: "{who} went on without NVLink SHARP"
    match: 'Proceeding without NVLS support'
    examples: ['NCCL INFO Failed to bind NVLink SHARP (NVLS) Multicast memory of size 2097152. Proceeding without NVLS support.']
  - id: nccl.nvls_failed
    role: fault
    cause: fabric_manager
    weight: specific
    confidence: medium
    mechanism: device_error
    fallback: 1
    remedy: restore_multicast
    says: "{who} could not set up NVLink multicast, which needs a working Fabric Manager"
    fields: {blames: host, shared: host}
    match: ['Failed to bind NVLink SHARP \(NVLS\) Multicast memory', 'transport/nvls\.cc:\d+ .*NCCL WARN Cuda failure (?:1|401|802) ']
    examples: ['NCCL WARN Failed to bind NVLink SHARP (NVLS) Multicast memory of size 2097152 : CUDA error 1']
  - id: nccl.imex_missing
    role: fault
    cause: fabric_manager
    weight: specific
    remedy: configure_imex
    says: "{who} cannot use multi-node NVLink, because IMEX is not set up"
    fields: {blames: host}
    match: 'MNNVL \(cliqueSize \d+\) is available but not'
    examples: ['NCCL WARN MNNVL (cliqueSize 8) is available but not working on this system. Check the IMEX channel configuration']
  - id: nccl.nvlink_unusable
    role: fault
    cause: nvlink
    weight: suspect
    confidence: low
    mechanism: device_error
    says: "{who} found two GPUs that NVLink joins unable to reach each other"
    fields: {blames: host}
    match: 'NCCL WARN P2P is disabled between NVLINK connected GPUs'
    examples: ['graph/paths.cc:308 NCCL WARN P2P is disabled between NVLINK connected GPUs 1 and 0.']
    counterexamples: ['gpu012:4121:4203 [3] NCCL INFO P2P is disabled between connected GPUs 1 and 0. You can repress this message with NCCL_IGNORE_DISABLED_P2P=1.']
  - id: nccl.remote_error
    role: symptom
    mechanism: lost_peer
    fallback: 1
    suspects: [exception, node_lost, transport]
    says: "{who} got an NCCL error from a peer or the network"
    fields: {aftermath: true}
    match: ['remote process exited or there was a network error', 'ncclRemoteError']
    examples: ['ncclRemoteError: A call failed possibly due to a network error or a remote process exiting prematurely.']
  - id: nccl.error
    role: fault
    weight: vague
    mechanism: passed_on
    fallback: 2
    suspects: [network_config, shm, cuda_fault]
    says: "{who} got an NCCL error[ ({reason})]"
    match:
      - '(?:NCCL error|Test NCCL failure|NCCL operation).*?(?P<reason>unhandled (?:system|cuda) error|internal error|invalid (?:usage|argument))'
      - 'nccl\w+ failed: (?P<reason>unhandled (?:system|cuda) error|internal error|invalid (?:usage|argument))'
      - '^nccl(?:System|Internal|UnhandledCuda)Error: '
      - '^ncclInvalid(?:Usage|Argument): '
      - 'Test NCCL failure'
    examples: ['RuntimeError: NCCL error: unhandled system error (run with NCCL_DEBUG=INFO for details)']
  - id: nccl.cuda_call_failed
    role: symptom
    fallback: 2
    suspects: [device_config, driver_mismatch, cuda_fault]
    says: "a CUDA call of NCCL failed for {who} ({reason})"
    match: 'NCCL WARN Cuda failure (?:\d+ )?''(?P<reason>[^'']+)'
    examples: ["include/shm.h:42 NCCL WARN Cuda failure 'invalid argument'"]
  - id: verbs.completion_error
    role: symptom
    suspects: [transport, network_config, node_lost]
    says: "the RDMA library of {who} reported a failed transfer"
    match: 'mlx5: \S+ got completion with error'
    examples: ['mlx5: gpu07: got completion with error:']
  - id: nccl.warning
    role: notice
    fallback: 3
    says: "NCCL warned {who}: {warning}"
    match: 'NCCL WARN (?P<warning>.{0,70})'
    examples: ['az-a:20417:20417 [0] misc/ibvwrap.cc:63 NCCL WARN Failed to open libibverbs.so[.1]']

  - id: nccl_tests.rank
    role: fact
    marks: start
    match:
      - '^# +Rank +(?P<rank>\d+) (?:Group +\d+ )?Pid +(?P<pid>\d+) on +(?P<host>\S+) device +(?P<cuda_device>\d+) \[(?:(?P<bus>0x\w+)|(?P<pci>[0-9a-fA-F:]+))\]'
    examples:
      - {line: '#  Rank 11 Group  0 Pid   4121 on     gpu012 device  3 [0000:5d:00] NVIDIA H100', expect: {rank: 11, host: gpu012, pci: '0000:5d:00.0'}}
      - {line: '#   Rank  0 Pid  20417 on  az-a device  0 [0x5d] Tesla V100', expect: {bus: '0x5d'}}
  - id: nccl_tests.finished
    role: fact
    state: completed
    says: "the benchmark ran to its end"
    match: '^# Out of bounds values *: 0 OK'
    examples: ['# Out of bounds values : 0 OK']
    counterexamples: ['# Out of bounds values : 4 FAILED']
  - id: nccl_tests.timeout
    role: symptom
    mechanism: wait
    suspects: [transport, rank_stalled]
    says: "{who} timed out in the benchmark"
    match: 'Test timeout'
    examples: ['gpu012: Test timeout (30s) common.cu:310']
  - id: nccl_tests.failure
    role: symptom
    mechanism: exit
    fallback: 2
    says: "the benchmark failed[ on {host}]"
    match: ['\.\. (?P<host>\S+) pid (?P<pid>\d+): Test failure', 'Test CUDA failure']
    examples: [{line: ' .. ibtest1 pid 66211: Test failure common.cu:844', expect: {host: ibtest1}}]
