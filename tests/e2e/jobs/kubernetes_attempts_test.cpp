#include "base/json.hpp"
#include "support/support.hpp"

namespace gpuforensics::test {
namespace {

TEST_CASE("a Job's pods, one after another, are its attempts") {
  const TempDir dir;
  const std::string objects = dir.write("objects.yaml", R"(apiVersion: v1
kind: List
items:
- kind: Job
  metadata: {name: lm}
  status:
    startTime: "2026-03-04T01:00:00Z"
    conditions: [{type: Complete, status: "True", lastTransitionTime: "2026-03-04T04:00:01Z"}]
- kind: Pod
  metadata: {name: lm-b7k2x, labels: {job-name: lm}}
  spec: {nodeName: gpu1}
  status:
    phase: Failed
    startTime: "2026-03-04T01:00:01Z"
    containerStatuses:
    - state: {terminated: {exitCode: 137, reason: OOMKilled, startedAt: "2026-03-04T01:00:05Z", finishedAt: "2026-03-04T02:00:00Z"}}
- kind: Pod
  metadata: {name: lm-m4q9z, labels: {job-name: lm}}
  spec: {nodeName: gpu2}
  status:
    phase: Succeeded
    startTime: "2026-03-04T02:00:10Z"
    containerStatuses:
    - state: {terminated: {exitCode: 0, reason: Completed, startedAt: "2026-03-04T02:00:15Z", finishedAt: "2026-03-04T04:00:00Z"}}
)");
  CHECK(run_json({"attribute", objects, "--attempt", "1"})["sub_domain"] == "host_oom");
  CHECK(run_json({"attribute", objects, "--attempt", "2"})["terminal_state"] == "completed");
}

}  // namespace
}  // namespace gpuforensics::test
