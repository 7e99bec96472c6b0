# What dumps, scheduler documents and test results show.
kinds:
  - id: nccl_tests.wrong_values
    role: fault
    weight: suspect
    says: "nccl-tests received {wrong}[ on {host}]"
  - id: nccl_tests.result
    role: fact
    says: "nccl-tests finished with a peak bus bandwidth of {peak_bus_gbps} GB/s"
  - id: nccl_tests.partial_result
    role: fact
    says: "nccl-tests reached a bus bandwidth of {peak_bus_gbps} GB/s in a run that did not pass"

  - id: torchrun.error_file
    role: fact
    says: "{who} left an error file[: {message}]"

  - id: sacct.out_of_memory
    role: fault
    mechanism: memory_kill
    cause: host_oom
    weight: specific
    confidence: high
    says: "Slurm recorded that[ step {step} of] job {job} ran out of host memory[ on {host}]"
  - id: sacct.failed_node
    role: fault
    cause: node_lost
    weight: node
    confidence: high
    says: "Slurm recorded that {host} failed under job {job}"
  - id: sinfo.node_lost
    role: fault
    on: node
    cause: node_lost
    weight: node
    confidence: high
    says: "Slurm marked {host} as down: {reason}"
  - id: sinfo.node_drained
    role: notice
    on: node
    says: "Slurm has taken {host} out of service: {reason}"

  - id: kubernetes.oom_killed
    role: fault
    mechanism: memory_kill
    cause: host_oom
    weight: scheduler
    confidence: high
    says: "a container[ of pod {pod}][ on {host}] was killed for running out of host memory"
  - id: kubernetes.evicted_for_memory
    role: fault
    mechanism: memory_kill
    cause: host_oom
    weight: scheduler
    confidence: high
    says: "Kubernetes evicted pod {pod} because its node[, {host},] ran low on memory"
  - id: kubernetes.evicted_for_disk
    role: fault
    mechanism: scheduler_act
    cause: storage
    weight: scheduler
    confidence: high
    says: "Kubernetes evicted pod {pod}[ from {host}] for lack of local storage[: {message}]"
  - id: kubernetes.evicted
    role: fault
    cause: preempted
    weight: scheduler
    confidence: high
    says: "Kubernetes evicted the job[ (pod {pod})][: {message}]"
  - id: kubernetes.preempted
    role: fault
    cause: preempted
    weight: scheduler
    confidence: high
    says: "Kubernetes preempted the job[ (pod {pod})][: {message}]"
  - id: kubernetes.deadline
    role: fault
    cause: time_limit
    weight: scheduler
    confidence: high
    says: "Kubernetes ended the job at its deadline[: {message}]"
  - id: kubernetes.stopped
    role: fault
    cause: cancelled
    weight: scheduler
    confidence: high
    says: "Kueue stopped the job ({reason})[: {message}]"
  - id: kubernetes.pods_not_ready
    role: fault
    cause: rendezvous
    weight: weak
    confidence: high
    says: "Kueue evicted the job because its pods were not all ready in time"
  - id: kubernetes.not_started
    role: fault
    cause: rendezvous
    weight: specific
    confidence: high
    says: "Kubernetes could not start a container[ of pod {pod}] ({reason})[: {message}]"
  - id: kubernetes.not_accepted
    role: fault
    cause: rendezvous
    weight: specific
    confidence: high
    says: "the job's controller could not start it ({reason})[: {message}]"
  - id: kubernetes.not_admitted
    role: fault
    weight: error
    suspects: [device_config, gpu_off_bus]
    says: "the kubelet[ on {host}] could not give a pod[, {pod},] its devices[: {message}]"
  - id: kubernetes.no_room
    role: fault
    cause: resource_limit
    weight: specific
    remedy: fit_pod
    says: "the kubelet[ on {host}] refused a pod[, {pod},] that does not fit there ({reason})[: {message}]"
  - id: kubernetes.pod_lost_node
    role: fault
    cause: node_lost
    weight: node
    confidence: high
    says: "Kubernetes lost a node of the job[: {host}][, which ran pod {pod}]"
  - id: kubernetes.node_lost
    role: fault
    on: node
    cause: node_lost
    weight: node
    confidence: high
    says: "{host} stopped reporting to Kubernetes"
  - id: kubernetes.node_not_ready
    role: fault
    on: node
    cause: node_lost
    weight: weak
    confidence: medium
    says: "Kubernetes found {host} not ready[: {message}]"
  - id: kubernetes.node_condition
    role: notice
    on: node
    says: "Kubernetes reports {condition} on {host}[: {message}]"
  - id: kubernetes.container_failed
    role: symptom
    says: "a container of pod {pod} failed[ with exit code {exit_code}]"
  - id: kubernetes.group_recreated
    role: symptom
    says: "the LeaderWorkerSet replaced a group of pods: {message}"
  - id: kubernetes.job_failed
    role: symptom
    says: "Kubernetes gave up on the job[: {message}]"
