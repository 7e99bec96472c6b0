#include <fmt/core.h>

#include "kube_api.hpp"
#include "support/server.hpp"
#include "support/stand_in_loki.hpp"
#include "testbed.hpp"

namespace gpuforensics::test {
namespace {

std::string pod_labels(const std::string& name, const std::string& value) {
  return fmt::format(R"("labels": {{"{}": "{}"}})", name, value);
}

std::string true_condition(const std::string& type, const std::string& reason) {
  return fmt::format(R"({{"type": "{}", "status": "True", "reason": "{}", "lastTransitionTime": "$END"}})",
                     type, reason);
}

std::string failed_status(const std::string& reason) {
  return R"("status": {"conditions": [)" + true_condition("Failed", reason) + "]}";
}

/// A job's output as the kubelet stamps it, which ends `minutes` ago.
std::string training_log(int minutes = 6) {
  std::string log;
  for (int step = 1; step <= 9; ++step)
    log += fmt::format("{} step {} loss 2.{}\n", minutes_ago(step == 1 ? 29 : minutes + 9 - step), step,
                       10 - step);
  return log;
}

std::string log_with_ecc_error() {
  std::string log = training_log();
  for (const char* line : {"Traceback (most recent call last):", R"(  File "train.py", line 9, in <module>)",
                           "RuntimeError: CUDA error: uncorrectable ECC error encountered"})
    log += fmt::format("{} {}\n", minutes_ago(6), line);
  return log;
}

/// Each creates a job called zephyr, as its controller would leave it after a GPU of gpu-a02 failed, and
/// returns its outermost object. Names, labels and statuses follow each controller's source.
base::Json failed_job_set(KubeNamespace& lab, const base::Json& owner = {}) {
  base::Json set =
      lab.create("jobset.x-k8s.io/v1alpha2/JobSet", "zephyr", owner,
                 R"("spec": {"replicatedJobs": [{"name": "node"}]}, )" + failed_status("FailedJobs"));
  const base::Json job = lab.job("zephyr-node-0", set);
  const std::string labels = pod_labels("jobset.sigs.k8s.io/jobset-name", "zephyr");
  lab.pod("zephyr-node-0-0-b7k2x", job, labels, "gpu-a01", 143, training_log());
  lab.pod("zephyr-node-0-1-m4q9z", job, labels, "gpu-a02", 1, log_with_ecc_error());
  return set;
}

base::Json failed_train_job(KubeNamespace& lab) {
  base::Json job =
      lab.create("trainer.kubeflow.org/v1alpha1/TrainJob", "zephyr", {},
                 R"("spec": {"trainer": {"env": [{"name": "WANDB_API_KEY", "value": "hunter2"}]}}, )" +
                     failed_status("FailedJobs"));
  failed_job_set(lab, job);
  return job;
}

base::Json failed_pytorch_job(KubeNamespace& lab) {
  base::Json job = lab.create("kubeflow.org/v1/PyTorchJob", "zephyr", {}, failed_status("PyTorchJobFailed"));
  const std::string labels = pod_labels("training.kubeflow.org/job-name", "zephyr");
  lab.pod("zephyr-master-0", job, labels, "gpu-a01", 143, training_log());
  lab.pod("zephyr-worker-0", job, labels, "gpu-a02", 1, log_with_ecc_error());
  return job;
}

base::Json failed_mpi_job(KubeNamespace& lab) {
  base::Json job =
      lab.create("kubeflow.org/v2beta1/MPIJob", "zephyr", {}, failed_status("BackoffLimitExceeded/"));
  const std::string labels = pod_labels("training.kubeflow.org/job-name", "zephyr");
  // All ranks print through the launcher, so its own node is not the one that failed.
  lab.pod("zephyr-launcher-b7k2x", lab.job("zephyr-launcher", job), labels, "gpu-a01", 1,
          base::replace_all(minutes_ago(29) +
                                " zephyr-worker-0:71:71 [0] NCCL INFO comm 0x5a rank 0 nranks 1 cudaDev 0 "
                                "busId 1b000 - Init COMPLETE\n" +
                                log_with_ecc_error(),
                            "Z ", "Z [1,0]<stderr>:"));
  lab.pod("zephyr-worker-0", job, labels, "gpu-a02", -1,
          minutes_ago(30) + " Server listening on 0.0.0.0 port 22.\n");
  return job;
}

base::Json failed_ray_job(KubeNamespace& lab) {
  base::Json job = lab.create("ray.io/v1/RayJob", "zephyr", {},
                              R"("spec": {"runtimeEnvYAML": "env_vars:\n  HF_TOKEN: hunter2\n"},
      "status": {"jobStatus": "FAILED", "jobDeploymentStatus": "Failed", "reason": "AppFailed", "failed": 1, "startTime": "$START", "endTime": "$END"})");
  const base::Json cluster =
      lab.create("ray.io/v1/RayCluster", "zephyr-w8d5c", job, R"("status": {"state": "ready"})");
  const std::string labels = pod_labels("ray.io/cluster", "zephyr-w8d5c");
  lab.pod("zephyr-w8d5c-head-b7k2x", cluster, labels, "gpu-a01", -1,
          minutes_ago(30) + " Ray runtime started.\n");
  const base::Json worker = lab.pod("zephyr-w8d5c-gpu-worker-m4q9z", cluster, labels, "gpu-a02", -1,
                                    minutes_ago(30) + " Ray runtime started.\n");
  lab.set_address(worker, "10.1.0.7");
  lab.pod("zephyr-t6n4v", lab.job("zephyr", job), pod_labels("job-name", "zephyr"), "gpu-a01", 1,
          base::replace_all(log_with_ecc_error(), "Z ", "Z (RayTrainWorker pid=412, ip=10.1.0.7) "));
  return job;
}

base::Json failed_leader_worker_set(KubeNamespace& lab) {
  base::Json set =
      lab.create("leaderworkerset.x-k8s.io/v1/LeaderWorkerSet", "zephyr", {},
                 R"("status": {"conditions": [)" + true_condition("Progressing", "GroupsProgressing") + "]}");
  const std::string spec =
      R"("spec": {"selector": {"matchLabels": {"a": "b"}}, "template": {"metadata": {"labels": {"a": "b"}},
      "spec": {"containers": [{"name": "main", "image": "serve"}]}}})";
  const std::string labels = pod_labels("leaderworkerset.sigs.k8s.io/name", "zephyr") +
                             R"(, "annotations": {"kueue.x-k8s.io/pod-group-name": "queued"})";
  const base::Json leader = lab.pod("zephyr-0", lab.create("apps/v1/StatefulSet", "zephyr", set, spec),
                                    labels, "gpu-a01", 143, training_log());
  lab.pod("zephyr-0-1", lab.create("apps/v1/StatefulSet", "zephyr-0", leader, spec), labels, "gpu-a02", 1,
          log_with_ecc_error());
  return set;
}

base::Json failed_volcano_job(KubeNamespace& lab) {
  base::Json job =
      lab.create("batch.volcano.sh/v1alpha1/Job", "zephyr", {},
                 R"("status": {"failed": 1, "state": {"phase": "Terminated", "lastTransitionTime": "$END"},
                    "conditions": [{"status": "Running", "lastTransitionTime": "$START"}, {"status": "Terminated", "lastTransitionTime": "$END"}]})");
  lab.pod("zephyr-worker-0", job, pod_labels("volcano.sh/job-name", "zephyr"), "gpu-a01", 143,
          training_log());
  lab.pod("zephyr-worker-1", job, pod_labels("volcano.sh/job-name", "zephyr"), "gpu-a02", 1,
          log_with_ecc_error());
  return job;
}

base::Json failed_job_of_unknown_kind(KubeNamespace& lab) {
  base::Json run = lab.create("example.com/v3/Experiment", "zephyr", {}, R"("spec": {"key": "hunter2"})");
  const base::Json trial = lab.create("example.com/v3/Trial", "first", run);
  lab.pod("first-rank-0", trial, "", "gpu-a01", 143, training_log());
  lab.pod("first-rank-1", trial, "", "gpu-a02", 1, log_with_ecc_error());
  return run;
}

TEST_CASE("each kind of job goes to a verdict, by its name or its Workload's" *
          doctest::test_suite("kubernetes")) {
  const std::vector<std::pair<std::string, std::function<base::Json(KubeNamespace&)>>> kinds{
      {"jobset", [](KubeNamespace& lab) { return failed_job_set(lab); }},
      {"trainjob", failed_train_job},
      {"pytorchjob", failed_pytorch_job},
      {"mpijob", failed_mpi_job},
      {"rayjob", failed_ray_job},
      {"leaderworkerset", failed_leader_worker_set},
      {"vcjob", failed_volcano_job},
      {"experiment", failed_job_of_unknown_kind}};
  for (const auto& entry : kinds) {
    const std::string& kind = entry.first;
    INFO(kind);
    KubeNamespace lab("quokka-" + kind);
    lab.workload("queued", entry.second(lab), true_condition("QuotaReserved", "QuotaReserved"));
    lab.pod("zephyr-2-x5b7d", lab.job("zephyr-2"), pod_labels("job-name", "zephyr-2"), "gpu-a03", 0, "");

    const LiveRun run = collect_live(fmt::format("--via none --k8s {}/zephyr", lab.name()), "");
    const LiveRun queued = collect_live(fmt::format("--via none --k8s {}/workload/queued", lab.name()), "");
    CHECK(queued.bundle.names_with("workload/") == run.bundle.names_with("workload/"));
    CHECK(base::json_at(run.report, "live.hosts") == base::Json{"gpu-a01", "gpu-a02"});
    CHECK_CONTAINS(run.bundle.file("workload/job.json"), "\"Workload\"");
    CHECK_LACKS(run.bundle.everything(), "hunter2");
    CHECK(run.at("verdict.terminal_state") == "failed");
    CHECK(run.at("verdict.sub_domain") == "gpu_memory");
    const std::string actions = base::json_at(run.report, "verdict.actions").dump();
    CHECK_CONTAINS(actions, "kubectl cordon gpu-a02");
    CHECK_FALSE(base::contains_any(actions, {"scontrol", "sbatch", "sinfo"}));

    const std::string sanitized = run.bundle.path() + "-sanitized";
    in_testbed(fmt::format("gpuforensics redact {} -o {}", run.bundle.path(), sanitized));
    const std::string shared = Collected(sanitized).everything();
    for (const char* identity : {"quokka", "gpu-a02", "10.1.0.7"}) CHECK_LACKS(shared, identity);
    const base::Json verdict =
        base::parse_json(in_testbed("gpuforensics attribute --json " + sanitized), "the verdict");
    CHECK(verdict["sub_domain"] == "gpu_memory");
    CHECK(verdict["exclude_hosts"].size() == 1);
  }
}

TEST_CASE("with no job named, the failed and the silent ones are listed" *
          doctest::test_suite("kubernetes")) {
  KubeNamespace lab("listed");
  in_testbed("echo 'kubectl: [kubectl, --namespace=listed]' >listed.yaml");
  const std::string flags = "--via none --config listed.yaml --scheduler kubernetes";
  lab.pod("busy-b7k2x", lab.job("busy"), "", "gpu-a01", -1, training_log(0));
  lab.pod("done-b7k2x", lab.job("done"), "", "gpu-a01", 0, training_log());
  lab.pod("idle-0", lab.create("leaderworkerset.x-k8s.io/v1/LeaderWorkerSet", "idle"), "", "gpu-a01", -1,
          training_log(20));
  failed_train_job(lab);
  CHECK(collect_live(flags, "").at("verdict.sub_domain") == "gpu_memory");

  lab.pod("stuck-b7k2x", lab.job("stuck"), "", "gpu-a01", -1, training_log(20));
  lab.workload("job-evicted-1a2b3", lab.job("evicted"), true_condition("Evicted", "Preempted"));
  lab.pod("trial", lab.create("example.com/v3/Experiment", "sweep"), "", "gpu-a01", 1, training_log());
  const auto several = run_shell("gpuforensics collect " + flags, testbed_path("shared"));
  CHECK(several.status == 2);
  CHECK_CONTAINS(several.err, "4 jobs failed");
  for (const std::string job : {"trainjob/zephyr", "job/stuck", "job/evicted", "experiment/sweep"})
    CHECK_CONTAINS(several.err, "--k8s listed/" + job);
  CHECK(collect_live("--via none --k8s listed/experiment/sweep", "")
            .bundle.has("workload/pods/trial/main.log"));
  CHECK(collect_live("--via none --k8s listed/job/evicted", "").at("verdict.sub_domain") == "preempted");
}

TEST_CASE("a selector takes any pods, and a dead node's log is a gap" * doctest::test_suite("kubernetes")) {
  KubeNamespace lab("selected");
  lab.pod("one", {}, pod_labels("run", "7"), "gpu-a01", 1, training_log());
  lab.pod("two", {}, pod_labels("run", "7"), "gpu-a03", 1, "");
  lab.event("Pod", "one", R"("reason": "Started")");
  lab.event("Pod", "stranger", R"("reason": "Started")");
  const LiveRun run = collect_live("--via kubectl --k8s selected --selector run=7", "");
  CHECK(base::lines(run.bundle.file("workload/pods/one/main.log")).size() == 9);
  CHECK(run.bundle.status("workload/pods/two/main.log") == "failed");
  CHECK_CONTAINS(run.bundle.file("workload/nodes.json"), "gpu-a03");
  CHECK_CONTAINS(run.bundle.file("workload/events.json"), "one.1");
  CHECK_LACKS(run.bundle.file("workload/events.json"), "stranger");
}

TEST_CASE("Loki is asked for deleted pods, and events tell their nodes" * doctest::test_suite("kubernetes")) {
  KubeNamespace lab("emptied");
  lab.create("jobset.x-k8s.io/v1alpha2/JobSet", "zephyr", {},
             R"("spec": {"replicatedJobs": [{"name": "node"}]}, "status": {"restarts": 1, "conditions": [)" +
                 true_condition("Failed", "ReachedMaxRestarts") + "]}");
  lab.event("Pod", "zephyr-node-0-1-m4q9z",
            R"("reason": "Started", "source": {"component": "kubelet", "host": "gpu-a02"})");
  httplib::Server server;
  StandInLoki loki(server);
  loki.cap = 5000;
  const std::int64_t time =
      base::parse_time(minutes_ago(6)).value_or(base::now()).time_since_epoch() / std::chrono::nanoseconds(1);
  loki.entries = {{time,
                   "RuntimeError: CUDA error: uncorrectable ECC error encountered",
                   {{"namespace", "emptied"}, {"pod", "zephyr-node-0-1-m4q9z"}, {"node_name", "gpu-a02"}}},
                  {time,
                   "sent by OpenTelemetry",
                   {{"k8s_namespace_name", "emptied"}, {"k8s_pod_name", "zephyr-node-0-0-b7k2x"}}},
                  {time, "named in metadata", {{"namespace", "emptied"}}, {{"pod", "zephyr-node-0-2-t6n4v"}}},
                  {time, "of another job", {{"namespace", "emptied"}, {"pod", "zephyr-2-node-0-0-b7k2x"}}}};
  const Serving serving(server);
  in_testbed("echo s3cr3t >token; echo 'loki: {tenant: lab, token_file: token}' >loki.yaml");
  const std::string flags = "--via none --config loki.yaml --loki http://" + serving.address();

  for (const std::string step : {"true", "kubectl delete -n emptied jobset zephyr"}) {
    INFO(step);
    in_testbed(step);
    const LiveRun run = collect_live(flags + " --k8s emptied/jobset/zephyr", "");
    CHECK(base::json_at(run.report, "live.hosts") == base::Json{"gpu-a02"});
    CHECK(run.bundle.names_with("loki/zephyr-node-").size() == 3);
    CHECK_LACKS(run.bundle.everything(), "of another job");
    CHECK(base::json_at(run.report, "verdict.exclude_hosts") == base::Json{"gpu-a02"});
  }
}

TEST_CASE("the example collector is accepted, and its script collects from a failed Job" *
          doctest::test_suite("kubernetes")) {
  CHECK_CONTAINS(in_testbed(R"sh(
    kubectl create namespace hooks
    kubectl -n hooks apply -f "$SOURCE/examples/hooks/kubernetes-collector.yaml"
    kubectl -n hooks create job good --image=train
    kubectl -n hooks create job bad --image=train
    kubectl -n hooks patch job bad --subresource=status --type=merge -p 'status: {failed: 1}'
    mkdir bundles; cd bundles
    NAMESPACE=hooks sh -c "$(kubectl -n hooks get cronjob gpuforensics -o 'jsonpath={..containers[0].args[0]}')" >&2
    echo found: *)sh"),
                 "found: bad-");
}

}  // namespace
}  // namespace gpuforensics::test
