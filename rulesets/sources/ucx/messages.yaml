# UCX, the transport below most MPI libraries.
kinds:
  - id: ucx.retries_exhausted
    role: fault
    cause: transport
    weight: weak
    confidence: medium
    mechanism: transfer_error
    says: "{who} had an RDMA transfer fail (the peer never acknowledged it)"
    fields: {blames: nobody}
    match: ['Transport retry count exceeded on (?P<nic>\w+)', 'error polling \w+ CQ with status RETRY EXCEEDED ERROR']
    examples: [{line: '[gpu012:4121 :0:4121] ib_mlx5_log.c:171  Transport retry count exceeded on mlx5_0:1/IB (synd 0x15 vend 0x81)', expect: {nic: mlx5_0}}]
  # UCX calls any failure of a device an input/output error, which has nothing to do with storage.
  - id: ucx.device_error
    role: symptom
    suspects: [resource_limit, transport, network_config]
    says: "{who} got an error from UCX"
    match: '(?:UCX +(?:ERROR|WARN) |pml_ucx\.c:|UCX netmod|\.c:\d+ +Fatal: ).*Input/output error'
    examples: ['[gpu012:04121] pml_ucx.c:860  Error: ucx send failed: Input/output error', '[gpu07:4100:0:4100] dt.c:57 Fatal: mem type unpack failed to uct_ep_put_short() Input/output error']
  - id: ucx.peer_lost
    role: symptom
    mechanism: lost_peer
    fallback: 1
    suspects: [exception, node_lost, transport]
    says: "{who} lost a peer in UCX ({reason})"
    match: '(?:UCX +ERROR |pml_ucx\.c:|UCX netmod|\.c:\d+ +Fatal: ).*(?P<reason>Endpoint timeout|Connection reset by remote peer)'
    examples: ['[1772619302.601083] [gpu07:31714:0] ucp_worker.c:437 UCX  ERROR Error Endpoint timeout was not handled for ep 0x1d33870']
  - id: ucx.no_transport
    role: fault
    cause: network_config
    weight: error
    confidence: medium
    remedy: fix_ucx
    says: "UCX found no transport from {who} to a peer"
    fields: {blames: nobody}
    match: ['UCX +ERROR +no (?:active messages|remote registered memory access|auxiliary) transport to', 'UCX +ERROR +no usable transports/devices']
    examples: ['[1772619302.601083] [gpu07:31714:0] select.c:630 UCX  ERROR no active messages transport to gpu08:2210: self/memory - Destination is unreachable']
  - id: ucx.device_missing
    role: notice
    per_host: true
    says: "UCX[ on {host}] was told to use {wanted}, which is not there"
    match: 'UCX +WARN +(?:network |transport )?(?:devices?|transports?) .(?P<wanted>[\w:,'']+). (?:is|are) not available'
    examples: ["[1772619302.601083] [gpu07:31714:0] ucp_context.c:1028 UCX  WARN  network device 'mlx5_9:1' is not available, please use one or more of: 'eth0'(tcp)"]

remedies:
  fix_ucx:
    - {kind: fix, summary: "Set UCX_TLS and UCX_NET_DEVICES to transports and devices that every node has, which 'ucx_info -d' lists."}
