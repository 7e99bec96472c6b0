#include <fmt/core.h>

#include "support/support.hpp"
#include "unit/extract/job_files.hpp"

namespace gpuforensics::extract::job {
namespace {

TEST_CASE("a list of pods gives aliases, causes and the attempt that a restart hides") {
  const Findings findings = read_job_file(R"(apiVersion: v1
kind: List
items:
- kind: Pod
  metadata: {name: lm-worker-0, labels: {training.kubeflow.org/job-name: lm}}
  spec:
    nodeName: gpu011.example.com
    containers: [{image: "lm:3", resources: {limits: {nvidia.com/gpu: "8"}}}]
  status:
    phase: Running
    podIP: 10.1.0.7
    containerStatuses:
    - restartCount: 1
      state: {running: {startedAt: "2026-03-04T10:16:00Z"}}
      lastState:
        terminated: {exitCode: 137, reason: OOMKilled, startedAt: "2026-03-04T08:00:00Z", finishedAt: "2026-03-04T10:15:02Z"}
- kind: Pod
  metadata: {name: exporter-x, ownerReferences: [{kind: DaemonSet}]}
  status: {phase: Failed, reason: Evicted}
)");
  CHECK(events_in(findings) == "kubernetes.oom_killed on gpu011 at line 16");
  REQUIRE(findings.job.records.size() == 2);
  CHECK(findings.job.records[0].job == "lm");
  CHECK(findings.job.records[0].state == TerminalState::failed);
  CHECK(time_text(findings.job.records[0].end) == "2026-03-04T10:15:02Z");
  CHECK(findings.job.records[1].state == TerminalState::running);
  CHECK(findings.job.records[1].gpus == 8);
  REQUIRE(findings.job.aliases.size() == 2);
  CHECK(findings.job.aliases[0].alias == "lm-worker-0");
  CHECK(findings.job.aliases[0].host == "gpu011");
}

TEST_CASE("each object's status means what Kubernetes means by it") {
  const struct {
    const char* kind;
    const char* status;
    const char* events;
    TerminalState state;
  } rows[] = {
      {"Pod",
       R"("phase": "Failed", "containerStatuses": [{"state": {"terminated": {"exitCode": 137, "reason": "Error"}}}])",
       "kubernetes.container_failed on gpu1 at line 1", TerminalState::failed},
      {"Pod", R"("phase": "Failed", "reason": "Evicted", "message": "The node was low on resource: memory.")",
       "kubernetes.evicted_for_memory on gpu1 at line 1", TerminalState::failed},
      {"Pod",
       R"("phase": "Failed", "conditions": [{"type": "DisruptionTarget", "status": "True", "reason": "PreemptionByScheduler"}])",
       "kubernetes.preempted at line 1", TerminalState::preempted},
      {"Pod",
       R"("phase": "Running", "conditions": [{"type": "DisruptionTarget", "status": "False", "reason": "PreemptionByScheduler"}])",
       "", TerminalState::running},
      {"Job", R"("conditions": [{"type": "Failed", "status": "True", "reason": "DeadlineExceeded"}])",
       "kubernetes.deadline at line 1", TerminalState::timeout},
      {"JobSet", R"("conditions": [{"type": "Completed", "status": "True"}])", "", TerminalState::completed},
      {"PyTorchJob",
       R"("conditions": [{"type": "Running", "status": "False"}, {"type": "Failed", "status": "True"}])", "",
       TerminalState::failed},
      {"Workload", R"("conditions": [{"type": "Evicted", "status": "True", "reason": "Preempted"}])",
       "kubernetes.preempted at line 1", TerminalState::preempted},
      {"Workload",
       R"("unhealthyNodes": [{"name": "gpu2"}], "conditions": [{"type": "Evicted", "status": "True", "reason": "NodeFailures"}])",
       "kubernetes.pod_lost_node on gpu2 at line 1", TerminalState::node_fail},
  };
  for (const auto& row : rows) {
    CAPTURE(row.status);
    const Findings findings = read_job_file(fmt::format(
        R"({{"apiVersion": "v1", "kind": "{}", "metadata": {{"name": "lm"}}, "spec": {{"nodeName": "gpu1"}}, "status": {{{}}}}})",
        row.kind, row.status));
    CHECK(events_in(findings) == row.events);
    REQUIRE(findings.job.records.size() == 1);
    CHECK(findings.job.records[0].state == row.state);
  }
}

TEST_CASE("nodes and events are read from a file of several documents") {
  CHECK(events_in(read_job_file(R"(---
apiVersion: v1
kind: Node
metadata: {name: gpu011}
status:
  conditions:
  - {type: MemoryPressure, status: "False", reason: KubeletHasSufficientMemory}
  - {type: Ready, status: Unknown, reason: NodeStatusUnknown}
---
apiVersion: v1
kind: Event
metadata: {name: lm.1}
involvedObject: {kind: Pod, name: lm-0}
reason: Preempted
)")) == "kubernetes.node_lost on gpu011 at line 8; kubernetes.preempted at line 14");
}

TEST_CASE("kubectl describe says what the object would") {
  const Findings findings = read_job_file(R"(Name:             lm-worker-1
Namespace:        ml
Node:             gpu012/10.0.0.12
Labels:           app=lm
                  job-name=lm
Status:           Failed
Containers:
  main:
    State:          Terminated
      Reason:       OOMKilled
      Exit Code:    137
      Started:      Wed, 04 Mar 2026 09:00:00 +0100
      Finished:     Wed, 04 Mar 2026 11:15:02 +0100
    Restart Count:  0

Name:               gpu013
Roles:              <none>
Conditions:
  Type    Status    LastHeartbeatTime                 LastTransitionTime                Reason              Message
  Ready   Unknown   Wed, 04 Mar 2026 10:14:00 +0000   Wed, 04 Mar 2026 10:15:00 +0000   NodeStatusUnknown   Kubelet stopped posting node status.
)");
  REQUIRE(events_in(findings) ==
          "kubernetes.node_lost on gpu013 at line 20; kubernetes.oom_killed on gpu012 at line 10");
  CHECK(time_text(findings.events[1].stamp) == "2026-03-04T10:15:02Z");
  REQUIRE(findings.job.records.size() == 1);
  CHECK(findings.job.records[0].job == "lm");
}

TEST_CASE("kubectl get lists pods and events") {
  const Findings findings =
      read_job_file(R"(NAME   READY   STATUS      RESTARTS      AGE   IP         NODE     NOMINATED NODE
lm-0   1/1     Running     2 (5m ago)    3h    10.1.0.7   gpu011   <none>
lm-1   0/1     OOMKilled   0             3h    <none>     gpu012   <none>
$ kubectl get events
LAST SEEN   TYPE      REASON         OBJECT        MESSAGE
5m          Normal    NodeNotReady   node/gpu013   Node gpu013 status is now: NodeNotReady
)");
  CHECK(events_in(findings) ==
        "kubernetes.node_not_ready on gpu013 at line 6; kubernetes.oom_killed on gpu012 at line 3");
  CHECK(findings.job.aliases.size() == 3);
  REQUIRE(findings.job.records.size() == 1);
  CHECK(findings.job.records[0].restarts == 2);
}

TEST_CASE("each controller's status gives the job's state and restarts") {
  const struct {
    const char* type;
    const char* status;
    const char* events;
    TerminalState state;
    int restarts;
  } rows[] = {
      {"trainer.kubeflow.org/v1alpha1 TrainJob",
       "conditions: [{type: Failed, status: 'True', reason: DeadlineExceeded}]",
       "kubernetes.deadline at line 4", TerminalState::timeout, 0},
      {"trainer.kubeflow.org/v1alpha1 TrainJob", "conditions: [{type: Complete, status: 'True'}]", "",
       TerminalState::completed, 0},
      {"jobset.x-k8s.io/v1alpha2 JobSet",
       "restarts: 3, conditions: [{type: Failed, status: 'True', reason: ReachedMaxRestarts}]",
       "kubernetes.job_failed at line 4", TerminalState::failed, 3},
      {"kubeflow.org/v2beta1 MPIJob",
       "conditions: [{type: Failed, status: 'True', reason: BackoffLimitExceeded/}]",
       "kubernetes.job_failed at line 4", TerminalState::failed, 0},
      {"ray.io/v1 RayJob", "jobStatus: FAILED, jobDeploymentStatus: Failed, reason: AppFailed, failed: 3",
       "kubernetes.job_failed at line 4", TerminalState::failed, 2},
      {"ray.io/v1 RayJob",
       "jobStatus: RUNNING, jobDeploymentStatus: Failed, reason: DeadlineExceeded, failed: 1",
       "kubernetes.deadline at line 4", TerminalState::timeout, 0},
      {"ray.io/v1 RayJob", "jobStatus: FAILED, jobDeploymentStatus: Complete", "", TerminalState::failed, 0},
      {"ray.io/v1 RayJob", "jobStatus: STOPPED, jobDeploymentStatus: Complete", "", TerminalState::cancelled,
       0},
      {"ray.io/v1 RayJob", "jobStatus: SUCCEEDED, jobDeploymentStatus: Complete, failed: 1", "",
       TerminalState::completed, 1},
      {"leaderworkerset.x-k8s.io/v1 LeaderWorkerSet", "conditions: [{type: Available, status: 'True'}]", "",
       TerminalState::running, 0},
      {"batch.volcano.sh/v1alpha1 Job", "state: {phase: Aborted}", "", TerminalState::cancelled, 0},
      {"batch.volcano.sh/v1alpha1 Job", "state: {phase: Terminated}, failed: 1", "", TerminalState::failed,
       0},
      {"batch.volcano.sh/v1alpha1 Job", "state: {phase: Completed}, retryCount: 1", "",
       TerminalState::completed, 1},
  };
  for (const auto& row : rows) {
    INFO(std::string(row.status));
    const auto type = base::words(row.type);
    const Findings findings = read_job_file(fmt::format(
        "apiVersion: {}\nkind: {}\nmetadata: {{name: lm}}\nstatus: {{{}}}\n", type[0], type[1], row.status));
    CHECK(events_in(findings) == row.events);
    REQUIRE(findings.job.records.size() == 1);
    CHECK(findings.job.records[0].state == row.state);
    CHECK(findings.job.records[0].restarts.value_or(0) == row.restarts);
  }
}

TEST_CASE("a Volcano job's phases are its attempts") {
  const Findings findings = read_job_file(R"(apiVersion: batch.volcano.sh/v1alpha1
kind: Job
metadata: {name: lm}
status:
  retryCount: 2
  state: {phase: Failed, lastTransitionTime: "2026-03-04T04:00:05Z"}
  conditions:
  - {status: Running, lastTransitionTime: "2026-03-04T01:00:00Z"}
  - {status: Restarting, lastTransitionTime: "2026-03-04T02:00:00Z"}
  - {status: Pending, lastTransitionTime: "2026-03-04T02:00:05Z"}
  - {status: Running, lastTransitionTime: "2026-03-04T03:00:00Z"}
  - {status: Restarting, lastTransitionTime: "2026-03-04T04:00:00Z"}
  - {status: Failed, lastTransitionTime: "2026-03-04T04:00:05Z"}
)");
  REQUIRE(findings.job.records.size() == 2);
  CHECK(time_text(findings.job.records[0].end) == "2026-03-04T02:00:00Z");
  CHECK(time_text(findings.job.records[1].start) == "2026-03-04T03:00:00Z");
  CHECK(findings.job.records[1].restarts == 1);
}

TEST_CASE("a part of a job that completes does not complete the job") {
  const Findings findings = read_job_file(R"(apiVersion: v1
kind: List
items:
- {kind: TrainJob, metadata: {name: lm}, status: {jobsStatus: [{name: node}]}}
- {kind: JobSet, metadata: {name: lm, ownerReferences: [{kind: TrainJob, name: lm}]}, status: {restarts: 2}}
- kind: Job
  metadata: {name: lm-dataset-initializer-0, ownerReferences: [{kind: JobSet, name: lm}]}
  status: {conditions: [{type: Complete, status: "True"}]}
)");
  REQUIRE(findings.job.records.size() == 1);
  CHECK(findings.job.records[0].state == TerminalState::unknown);
  CHECK(findings.job.records[0].restarts == 2);
}

}  // namespace
}  // namespace gpuforensics::extract::job
