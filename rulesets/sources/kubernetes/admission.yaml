# Why a kubelet refuses a pod that the scheduler has given to its node.
kinds:
  - id: kubelet.allocation_failed
    role: fault
    weight: error
    fallback: 2
    speaker: scheduler
    suspects: [device_config, gpu_off_bus]
    says: "the kubelet could not give a pod its devices: {message}"
    fields: {scheduler: true}
    match: 'Allocate failed due to (?P<message>.{1,300}), which is unexpected'
    examples: ['Pod was rejected: Allocate failed due to no healthy devices present; cannot allocate unhealthy devices nvidia.com/gpu, which is unexpected']

rules:
  - id: kubelet.gpu-lost
    stage: early
    why: The device plugin could not hand out GPUs because one of them is gone.
    when: {kind: kubernetes.not_admitted, message: {matches: '(?i)GPU is lost'}}
    then: {set: {cause: gpu_off_bus, mechanism: device_error, weight: failing, blames: host}}
    examples:
      - files:
          events.txt: |
            LAST SEEN   TYPE      REASON                     OBJECT         MESSAGE
            2m          Warning   UnexpectedAdmissionError   pod/worker-1   Allocate failed due to rpc error: GPU is lost, which is unexpected
        expect: {sub_domain: gpu_off_bus}
      - files:
          events.txt: |
            LAST SEEN   TYPE      REASON                     OBJECT         MESSAGE
            2m          Warning   UnexpectedAdmissionError   pod/worker-1   Allocate failed due to no healthy devices present, which is unexpected
        fires: false
        expect: {domain: ambiguous, exclude_hosts: {present: false}}
  - id: kubelet.told-twice
    stage: early
    why: A pod's status and the kubelet's message report the same refusal.
    when: {kind: [kubernetes.not_admitted, kubelet.allocation_failed], cause: {present: false}}
    given: {where: {kind: [kubernetes.not_admitted, kubelet.allocation_failed, cuda.gpu_lost]}, same: [file], different: [kind], stronger: true}
    then: merge
    examples:
      - files:
          describe.txt: |
            Message: Pod Allocate failed due to error creating nvml.Device 5: nvml: GPU is lost, which is unexpected
            NAME       READY   STATUS                     RESTARTS   AGE
            worker-1   0/1     UnexpectedAdmissionError   0          4s
        expect: {sub_domain: gpu_off_bus, other_causes: 0}
      - files:
          describe.txt: |
            NAME       READY   STATUS                     RESTARTS   AGE
            worker-1   0/1     UnexpectedAdmissionError   0          4s
        fires: false
        expect: {domain: ambiguous}

remedies:
  fit_pod:
    - {kind: fix, summary: "Ask for no more than one node has free, or than its topology policy can align, and let the scheduler place the pod."}
