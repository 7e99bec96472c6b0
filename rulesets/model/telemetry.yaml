# Events found in time series. Each began between two samples, so its time is an interval. {gpus} is
# "GPU 3" or "GPUs 0-3", {signs} says what shows it, and {recovered} whether the data shows it ending.
kinds:
  - id: telemetry.detachment
    role: fault
    on: node
    cause: gpu_off_bus
    weight: broken
    confidence: high
    says: "{gpus}[ on {host}] dropped off the bus: {signs}"
  - id: telemetry.recovered
    role: fact
    on: node
    says: "{gpus}[ on {host}] reported normally again"
  - id: telemetry.possible_detachment
    role: notice
    on: node
    says: "{gpus}[ on {host}] may have dropped off the bus, or the exporter hung: {signs}"
  - id: telemetry.hot_and_slow
    role: fault
    on: node
    cause: gpu_thermal
    weight: slow
    confidence: medium
    fatal: false
    says: "{gpus}[ on {host}] was hotter and slower than its peers: {signs}"
  - id: telemetry.slow
    role: fault
    on: node
    cause: gpu_straggler
    weight: slow
    confidence: medium
    fatal: false
    says: "{gpus}[ on {host}] was slower than its peers: {signs}"
  - id: telemetry.hot
    role: notice
    on: node
    says: "{gpus}[ on {host}] was hotter than its peers: {signs}"
  - id: telemetry.gap
    role: notice
    on: node
    says: "the GPU metrics[ of {host}] have a gap: {signs}"
  - id: telemetry.monitoring_failed
    role: notice
    on: node
    says: "monitoring failed on {shared_by} together, which blames no GPU: {signs}"
  - id: telemetry.early_warning
    role: notice
    on: node
    says: "the metrics of[ {gpus} on] {host} departed from their own past: {signs}"
