# The questions of `matrix`, and its decision. gpuforensics-checks(5) describes the keys, and how a site adds to them.
version: 1
time_bound: 5s
lead_in: 5m

questions:
  - id: progress
    question: Where did progress stop?
    passes_when: Every rank is covered and the clocks are related.
    needs:
      - id: rank_logs
        what: Logs of each rank
        measure: rank_logs
        remedy: Add their logs if they exist. If not, set this for the next run, so that each rank writes a few lines of its own.
        command: &start_up_lines |-
          export NCCL_DEBUG=INFO NCCL_DEBUG_SUBSYS=INIT,NET NCCL_DEBUG_FILE="$PWD/nccl.%h.%p.log"
        needs_new_run: true
      - id: first_failure
        what: The time of the first failure
        measure: first_failure
        remedy: Have the next run stamp its lines. NCCL 2.26 and later can; otherwise pipe the output through `ts`.
        command: |-
          export NCCL_DEBUG_TIMESTAMP_LEVELS=ALL NCCL_DEBUG_TIMESTAMP_FORMAT='[%FT%T.%3f%z] '
        needs_new_run: true
      - id: clocks
        what: Measured clocks
        measure: clocks
        multi_node: true
        remedy: Probe the nodes, or give --clock-offset HOST=SECONDS where you know it.
        command: "{collect}"
      - id: dumps
        what: Flight Recorder dumps, which show the collective that each rank was in
        mandatory: false
        measure: artifacts
        any_of: [flight_recorder, nccl_ras]
        anywhere: true
        remedy: Set this for the next run.
        command: export TORCH_NCCL_TRACE_BUFFER_SIZE=2000 TORCH_FR_BUFFER_SIZE=2000 TORCH_NCCL_DUMP_ON_TIMEOUT=1
        needs_new_run: true

  - id: repeat
    question: Can it be repeated?
    passes_when: Two attempts have recorded outcomes.
    needs:
      - id: launch
        what: The launch recipe
        measure: launch
        remedy: Write the recipe, fill in what it marks as unknown, and add it to the evidence.
        command: &add_recipe |-
          gpuforensics matrix {input} --recipe > recipe.yaml
          gpuforensics collect {input} recipe.yaml -o with-recipe.tar.zst
      - id: outcomes
        what: Attempts
        measure: outcomes
        remedy: >-
          Run it again, list that attempt and its outcome in the recipe, and add the recipe to the evidence.
          The ledger of `gpuforensics isolate` counts too.
        command: *add_recipe
        needs_new_run: true
      - id: recipe
        what: A complete recipe
        mandatory: false
        measure: recipe
        remedy: Write the recipe, fill in what it marks as unknown, and add it to the evidence.
        command: *add_recipe

  - id: path
    question: What path was selected?
    passes_when: Every rank maps to a GPU and a NIC.
    needs:
      - id: rank_devices
        what: The GPU and the NIC of each rank
        measure: rank_devices
        remedy: Set this for the next run. It adds lines at start-up only, and none for each collective.
        command: *start_up_lines
        needs_new_run: true
      - id: topology
        what: The topology that NCCL saw
        mandatory: false
        measure: artifacts
        any_of: [nccl_topology, gpu_topology]
        anywhere: true
        remedy: Set this for the next run.
        command: export NCCL_TOPO_DUMP_FILE="$PWD/nccl-topology.xml"
        needs_new_run: true
      - id: interfaces
        what: The map of adapters to interfaces and addresses
        mandatory: false
        measure: artifacts
        any_of: [interfaces, interface_map]
        multi_node: true
        remedy: Probe the nodes.
        command: "{collect}"

  - id: changes
    question: What changed?
    passes_when: Differences from a good run are explicit, even if there are none.
    needs:
      - id: versions
        what: Versions of this run
        measure: versions
        any_of: [driver, amdgpu]
        remedy: Probe the nodes.
        command: "{collect}"
      - id: good_run
        what: Versions of a good run
        measure: good_run
        any_of: [driver, amdgpu]
        remedy: Give --good the bundle of a run that worked, collected with its nodes.
      - id: nccl_version
        what: The NCCL version that the job loaded
        mandatory: false
        measure: versions
        any_of: [nccl]
        anywhere: true
        remedy: Set this for the next run. It adds one line.
        command: export NCCL_DEBUG=VERSION
        needs_new_run: true

  - id: hardware
    question: Is hardware implicated?
    passes_when: Kernel, GPU, NIC and switch events cover the same window, from five minutes before the first failure until after the end.
    needs:
      - id: kernel
        what: Kernel logs
        measure: log_window
        any_of: [kernel_log]
        remedy: Probe the nodes, with --sudo if only root may read their kernel logs.
        command: "{collect}"
      - id: gpus
        what: GPU state
        measure: state_after
        any_of: [nvidia_smi, amd_smi, dcgm_exporter]
        remedy: Probe the nodes.
        command: "{collect}"
      - id: nics
        what: NIC state and counters
        measure: state_after
        any_of: [ib_status, ib_counters, mlxlink, ethtool]
        multi_node: true
        remedy: Probe the nodes.
        command: "{collect}"
      - id: switches
        what: Switch counters or events
        measure: state_after
        any_of: [switch_counters, switch_events]
        anywhere: true
        multi_node: true
        remedy: Run this as root on a node of the fabric, or ask its operator for the output of ibdiagnet or UFM's event log.
        command: |-
          { date -u +%FT%TZ; ibqueryerrors --report-port; } > switches.txt
          gpuforensics collect {input} switches.txt -o with-switches.tar.zst
      - id: diagnostics
        what: DCGM's diagnostic, which vendors ask for
        mandatory: false
        measure: artifacts
        any_of: [dcgm_diag]
        gpu_vendor: nvidia
        anywhere: true
        remedy: Run this on a suspect node once it is drained, since it loads the GPUs.
        command: dcgmi diag -r 3 -j > dcgm-diag.json

# The first that holds decides.
decisions:
  - id: corruption
    decision: stop_reproducing
    when:
      any:
        - cause: [gpu_memory, host_hardware]
        - kind: nccl_tests.wrong_values
    because: >-
      Faulty hardware[ on {host}] can corrupt results and checkpoints without a sign, so another run there is not safe.
      Take it out of service, and escalate with the evidence that you have.
  - id: damage
    decision: stop_reproducing
    when: {cause: [gpu_thermal, gpu_power]}
    because: >-
      More load on a GPU that lacks cooling or power[ on {host}] can damage it or its node.
      Have that repaired first, and escalate with the evidence that you have.
  - id: wider_impact
    decision: stop_reproducing
    when: {cause: [nvswitch, storage]}
    because: >-
      The fault is in a part that other jobs share, so another run could harm them too.
      Escalate to its operator with the evidence that you have.
  - id: complete
    decision: escalate_now
    when: {complete: "yes", reproducible: "yes"}
    because: The evidence is complete, and the failure recurs ({failures} of {attempts} attempts).
  - id: known_fault
    decision: escalate_now
    when: {hardware_implicated: "yes", confidence: high}
    because: >-
      The evidence shows a hardware fault[ on {host}] directly, and another run there would risk the same failure.[ Gaps
      remain in {open_count} of the questions below; fill those that need no new run.]
  - id: nothing_failed
    decision: collect_once_more
    when: {domain: none}
    because: Nothing failed in this evidence, so there is nothing to escalate yet. Collect again when a run fails.
  - id: not_repeated
    decision: collect_once_more
    when: {complete: "yes"}
    because: The evidence is complete, but only {failures} of {attempts} attempts failed. One more run shows whether the failure recurs.
  - id: own_error
    decision: collect_once_more
    when: {domain: job, confidence: high}
    because: >-
      The failure is the job's own, so fix that before you escalate.
      If it outlasts the fix, one run with the settings below fills the gaps in {open_count} of the questions.
  - id: gaps
    decision: collect_once_more
    because: Nothing makes another run unsafe, and the steps below answer {open_questions}.
