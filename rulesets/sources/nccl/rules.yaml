# What NCCL's errors mean in their context.
rules:
  - id: completion.decode
    stage: early
    why: An RDMA completion's status says which end to suspect.
    when: {kind: nccl.completion_error}
    then: {lookup: completion_status}
    examples:
      - log: 'w4:1315:1689 [5] ib.c:1 NCCL WARN NET/IB : Got completion from peer 172.22.90.14<41877> with status=12 opcode=129 len=65536 vendor err 129'
        expect: {sub_domain: transport, host: {present: false}, exclude_hosts: {present: false}}
      - log: |
          w4:1315:1689 [5] socket.cc:1 NCCL WARN socketProgress: Connection closed by remote peer w5<41877>
        fires: false
        expect: {domain: ambiguous}
  - id: bootstrap.unlike-messages
    stage: early
    why: Before any collective, NCCL's own set-up messages differ in size when its versions do.
    when: {kind: nccl.size_mismatch, bootstrap_bytes: {present: true}, job_stepped: false}
    then: {set: {cause: version_drift, confidence: medium, says: "{who} got a set-up message of the wrong size, as from another version of NCCL"}}
    examples:
      - log: 'gpu012:4121:4188 [3] bootstrap.cc:77 NCCL WARN Message truncated : received 256 bytes instead of 4'
        expect: {sub_domain: version_drift}
      - log: |
          step 1/9 loss=2.1
          step 2/9 loss=2.0
          step 3/9 loss=1.9
          gpu012:4121:4188 [3] bootstrap.cc:77 NCCL WARN Message truncated : received 256 bytes instead of 4
        fires: false
        expect: {sub_domain: collective_mismatch}
  - id: connect.blocked
    stage: early
    why: The ranks had already met, so a port that cannot be reached at start-up is blocked or on the wrong network.
    when:
      kind: nccl.connect_failed
      job_stepped: false
      any:
        - reason: [No route to host, Network is unreachable, Connection timed out, Software caused connection abort]
        - peer_address: {matches: '^(?:172\.17\.0\.|fe80:|169\.254\.|192\.168\.122\.1$)'}
    then: {do: promote, set: {cause: network_config, weight: weak, confidence: medium, blames: nobody, mechanism: transfer_error}}
    examples:
      - log: 'infer2:316:316 [6] misc/socket.cc:533 NCCL WARN socketPollConnect: Connect to 10.7.3.21<47215> returned 113(No route to host) errno 115'
        expect: {sub_domain: network_config, host: {present: false}}
      - log: |
          step 1/9 loss=2.1
          step 2/9 loss=2.0
          step 3/9 loss=1.9
          infer2:316:316 [6] misc/socket.cc:533 NCCL WARN socketPollConnect: Connect to 10.7.3.21<47215> returned 113(No route to host) errno 115
        fires: false
        expect: {domain: ambiguous}
