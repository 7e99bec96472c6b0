# The kinds of Kubernetes object that run a job, the outermost first: a TrainJob makes a JobSet, which makes Jobs.
# `collect` finds any object's pods by their owner references. A row here lets it also find the object by its name
# alone, list it, tell its state, and ask Loki for its deleted pods.
#
#   name          as in `--k8s NAMESPACE/KIND/NAME`
#   kind, group   as in the object
#   labels        those of its pods that hold its name, perhaps followed by `label_suffix`
#   pod_names     a regular expression for what follows its name in its pods' names. {random} is five generated
#                 characters, {index} is "-N" for an indexed Job, and {parts} the names in the list at `parts`
#   restarts      where its status counts restarts; or `failures`, where it counts failed attempts
#   attempt_label a label of its pods that counts restarts
#   phases        for a kind that has no Complete and Failed conditions: by field, the values that mean each state.
#                 The first that fits decides. `outcome` holds the reason and message, and `ended` the time
#   history       a list of its phases over time, from which each attempt can be told
#   serves        it runs until it is deleted, so silence in its logs is no hang
kinds:
  - name: trainjob
    kind: TrainJob
    group: trainer.kubeflow.org
    labels: jobset.sigs.k8s.io/jobset-name
    pod_names: '-({parts}|node|launcher|dataset-initializer|model-initializer)-\d+-\d+-{random}'
    parts: status.jobsStatus
  - name: jobset
    kind: JobSet
    group: jobset.x-k8s.io
    labels: jobset.sigs.k8s.io/jobset-name
    pod_names: '-{parts}-\d+(-\d+)?-{random}'
    parts: spec.replicatedJobs
    restarts: status.restarts
    attempt_label: jobset.sigs.k8s.io/restart-attempt
  - name: pytorchjob
    kind: PyTorchJob
    group: kubeflow.org
    labels: training.kubeflow.org/job-name
    pod_names: '-(master|worker)-\d+'
  - name: mpijob
    kind: MPIJob
    group: kubeflow.org
    labels: training.kubeflow.org/job-name
    pod_names: '-(launcher(-{random})?|worker-\d+)'
  - name: leaderworkerset
    kind: LeaderWorkerSet
    group: leaderworkerset.x-k8s.io
    labels: leaderworkerset.sigs.k8s.io/name
    pod_names: '-\d+(-\d+)?'
    serves: true
  # Each attempt has a RayCluster with a new name, and a Job with the RayJob's own name that submits to it.
  - name: rayjob
    kind: RayJob
    group: ray.io
    labels: ray.io/cluster
    label_suffix: '(-raycluster)?-{random}'
    pod_names: '(-raycluster)?-{random}(-head(-{random})?|-{parts}-worker-{random}|-worker-{parts}-{random})?'
    parts: spec.rayClusterSpec.workerGroupSpecs
    failures: status.failed
    phases:
      status.jobStatus: {failed: FAILED, cancelled: STOPPED}
      status.jobDeploymentStatus: {failed: [Failed, ValidationFailed, Retrying], completed: Complete, running: Running}
    outcome: status
    ended: status.endTime
  - name: raycluster
    kind: RayCluster
    group: ray.io
    pod_names: '-(head(-{random})?|{parts}-worker-{random}|worker-{parts}-{random})'
    parts: spec.workerGroupSpecs
    serves: true
  - name: vcjob
    kind: Job
    group: batch.volcano.sh
    labels: volcano.sh/job-name
    pod_names: '-{parts}-\d+'
    parts: spec.tasks
    restarts: status.retryCount
    phases:
      status.state.phase:
        failed: [Failed, Restarting]
        cancelled: [Aborting, Aborted, Terminating, Terminated]
        completed: [Completing, Completed]
        running: Running
    outcome: status.state
    ended: status.state.lastTransitionTime
    history: status.conditions
  - name: job
    kind: Job
    group: batch
    labels: [batch.kubernetes.io/job-name, job-name]
    pod_names: '{index}-{random}'
  # Kueue's record of a job in its queue. It is itself the job only for a group of plain pods.
  - name: workload
    kind: Workload
    group: kueue.x-k8s.io
    labels: kueue.x-k8s.io/pod-group-name
