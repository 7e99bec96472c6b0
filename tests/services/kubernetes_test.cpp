#include <fmt/core.h>

#include "support/server.hpp"
#include "testbed.hpp"

namespace gpuforensics::test {
namespace {

/// A JobSet of two pods, admitted by Kueue. The kubelet of gpu-a01 listens on `port`, and gpu-a02 is dead.
/// The custom resources are defined here with no schema.
void create_failed_job_set(int port) {
  in_testbed(fmt::format("port={}", port) + R"sh(
    kubectl create namespace lab
    for kind in JobSet:jobset.x-k8s.io Workload:kueue.x-k8s.io; do
      name=$(echo ${kind%:*} | tr A-Z a-z)s
      kubectl create -f - <<END
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: $name.${kind#*:}, annotations: {api-approved.kubernetes.io: unapproved}}
spec:
  group: ${kind#*:}
  scope: Namespaced
  names: {plural: $name, kind: ${kind%:*}}
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]
END
      testbed await 30 kubectl get $name.${kind#*:}
    done
    echo '{apiVersion: jobset.x-k8s.io/v1, kind: JobSet, metadata: {name: train}}' | sed '1i ---' | kubectl -n lab create -f -
    uid=$(kubectl -n lab get jobset train -o 'jsonpath={.metadata.uid}')
    kubectl -n lab create -f - <<END
apiVersion: kueue.x-k8s.io/v1
kind: Workload
metadata:
  name: jobset-train-1a2b3
  labels: {kueue.x-k8s.io/job-uid: "$uid"}
  ownerReferences: [{apiVersion: jobset.x-k8s.io/v1, kind: JobSet, name: train, uid: "$uid"}]
END
    for n in 1 2; do
      kubectl -n lab apply -f - <<END
apiVersion: v1
kind: Node
metadata: {name: gpu-a0$n}
---
apiVersion: v1
kind: Pod
metadata: {name: train-$n, labels: {jobset.sigs.k8s.io/jobset-name: train}}
spec: {nodeName: gpu-a0$n, containers: [{name: torch, image: train, env: [{name: HF_TOKEN, value: hunter2}]}]}
---
apiVersion: v1
kind: Event
metadata: {name: event-$n}
involvedObject: {kind: Pod, namespace: lab, name: $([ $n = 1 ] && echo train-1 || echo somebody-else)}
reason: Started
END
      kubectl patch node gpu-a0$n --subresource=status --type=merge -p "status: {addresses: [{type: InternalIP, address: 127.0.0.1}],
        daemonEndpoints: {kubeletEndpoint: {Port: $([ $n = 1 ] && echo $port || echo 9)}}}"
      run='{terminated: {exitCode: 137, reason: OOMKilled, startedAt: "2026-03-04T02:00:00Z", finishedAt: "2026-03-04T02:14:00Z"}}'
      [ $n = 1 ] || run=${run/137, reason: OOMKilled/1, reason: Error}
      kubectl -n lab patch pod train-$n --subresource=status --type=merge -p "status: {phase: Failed, startTime: '2026-03-04T01:59:00Z',
        containerStatuses: [{name: torch, image: train, imageID: '', ready: false, restartCount: 1, state: $run, lastState: $run}]}"
    done)sh");
}

TEST_CASE("a JobSet, by its name, its Workload's or a label" * doctest::test_suite("kubernetes")) {
  const TempDir folder;
  make_certificate(folder);
  httplib::SSLServer kubelet(folder.path("cert.pem").c_str(), folder.path("key.pem").c_str());
  kubelet.Get("/containerLogs/lab/train-1/torch",
              [](const httplib::Request& request, httplib::Response& response) {
                response.set_content(
                    fmt::format("2026-03-04T02:00:01.000000000Z previous={} tail={}\n",
                                request.get_param_value("previous"), request.get_param_value("tailLines")),
                    "text/plain");
              });
  const Serving serving(kubelet);
  create_failed_job_set(serving.port());

  for (const std::string target :
       {"lab/train", "lab/jobset-train-1a2b3", "lab --selector jobset.sigs.k8s.io/jobset-name=train"}) {
    INFO(target);
    const LiveRun run = collect_live("--via kubectl --k8s " + target, "");
    CHECK(base::json_at(run.report, "live.hosts") == base::Json{"gpu-a01", "gpu-a02"});
    CHECK(run.at("live.until") == "2026-03-04T02:19:00Z");
    CHECK(run.bundle.file("workload/pods/train-1/torch.log").ends_with(" previous= tail=\n"));
    CHECK(run.bundle.file("workload/pods/train-1/torch.previous.log").ends_with(" previous=true tail=\n"));
    CHECK(run.bundle.status("workload/pods/train-2/torch.log") == "failed");
    CHECK_CONTAINS(run.bundle.file("workload/nodes.json"), "gpu-a02");
    CHECK_CONTAINS(run.bundle.file("workload/events.json"), "event-1");
    CHECK_LACKS(run.bundle.file("workload/events.json"), "event-2");
    CHECK_LACKS(run.bundle.everything(), "hunter2");
    if (!base::contains(target, "selector"))
      CHECK_CONTAINS(run.bundle.file("workload/job.json"), "\"Workload\"");
    CHECK(run.at("verdict.sub_domain") == "host_oom");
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
