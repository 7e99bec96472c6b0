#pragma once

#include <fmt/core.h>

#include <map>
#include <mutex>
#include <set>

#include "support/server.hpp"
#include "testbed.hpp"

namespace gpuforensics::test {

inline std::string minutes_ago(int minutes) {
  return base::format_time(std::chrono::floor<std::chrono::seconds>(base::now()) -
                           std::chrono::minutes(minutes));
}

/// One namespace of the testbed's API server. No controller runs there, so a test creates the objects that
/// one would. A stand-in for the kubelets of gpu-a01 and gpu-a02 serves the pods' logs, and gpu-a03 is dead.
class KubeNamespace {
 public:
  explicit KubeNamespace(std::string name) : name_(std::move(name)) {
    api_.enable_server_certificate_verification(false);
    api_.set_bearer_token_auth("testbed");
    api_.set_read_timeout(std::chrono::minutes(1));
    kubelet_.Get("/containerLogs/[^/]+/([^/]+)/.*", [this](const httplib::Request& request,
                                                           httplib::Response& response) {
      const std::lock_guard lock(mutex_);
      const std::string log = logs_[request.matches[1].str()];
      response.body = request.has_param("tailLines") ? log.substr(log.rfind('\n', log.size() - 2) + 1) : log;
    });
    serving_ = std::make_unique<Serving>(kubelet_);
    send("POST", "/api/v1/namespaces", {{"metadata", {{"name", name_}}}});
    for (const std::string node : {"gpu-a01", "gpu-a02", "gpu-a03"}) {
      api_.Post("/api/v1/nodes", base::Json{{"metadata", {{"name", node}}}}.dump(), "application/json");
      send("PATCH", "/api/v1/nodes/" + node + "/status",
           json(fmt::format(R"({{"status": {{"addresses": [{{"type": "InternalIP", "address": "127.0.0.1"}}],
                                "daemonEndpoints": {{"kubeletEndpoint": {{"Port": {}}}}}}}}})",
                            node == "gpu-a03" ? 9 : serving_->port())));
    }
  }

  const std::string& name() const { return name_; }

  /// In `text`, $START and $END are times of a few minutes ago.
  base::Json json(const std::string& text) const {
    return base::parse_json(base::replace_all(base::replace_all(text, "$START", start_), "$END", end_),
                            "the test");
  }

  /// `type` is GROUP/VERSION/KIND, and `fields` are JSON's members. A custom kind is defined with no schema.
  base::Json create(const std::string& type, const std::string& name, const base::Json& owner = {},
                    const std::string& fields = "") {
    const std::string api = type.substr(0, type.rfind('/'));
    const std::string kind(base::base_name(type));
    const bool is_custom = base::contains(api, ".");
    if (is_custom) define(api, kind);
    base::Json object = json("{" + fields + "}");
    object.merge_patch({{"apiVersion", api}, {"kind", kind}, {"metadata", {{"name", name}}}});
    if (!owner.is_null()) {
      object["metadata"]["ownerReferences"].push_back({{"apiVersion", owner["apiVersion"]},
                                                       {"kind", owner["kind"]},
                                                       {"name", owner["metadata"]["name"]},
                                                       {"uid", owner["metadata"]["uid"]},
                                                       {"controller", true}});
    }
    const std::string path =
        fmt::format("/{}/{}/namespaces/{}/{}s", api == "v1" ? "api" : "apis", api, name_, base::lower(kind));
    base::Json created = send("POST", path, object);
    if (!is_custom && object.contains("status"))
      send("PATCH", path + "/" + name + "/status", {{"status", object["status"]}});
    return created;
  }

  base::Json job(const std::string& name, const base::Json& owner = {}) {
    return create(
        "batch/v1/Job", name, owner,
        R"("spec": {"template": {"spec": {"restartPolicy": "Never", "containers": [{"name": "main", "image": "train"}]}}})");
  }

  /// Its one container has a GPU, and a secret in a variable. It runs if `exit_code` is negative.
  base::Json pod(const std::string& name, const base::Json& owner, const std::string& metadata,
                 const std::string& node, int exit_code, const std::string& log) {
    set_log(name, log);
    const std::string state =
        exit_code < 0
            ? R"("running": {"startedAt": "$START"})"
            : fmt::format(
                  R"("terminated": {{"exitCode": {}, "reason": "{}", "startedAt": "$START", "finishedAt": "$END"}})",
                  exit_code, exit_code == 0 ? "Completed" : "Error");
    const char* ended = exit_code == 0 ? "Succeeded" : "Failed";
    return create("v1/Pod", name, owner,
                  fmt::format(R"("metadata": {{{}}},
        "spec": {{"nodeName": "{}", "containers": [{{"name": "main", "image": "train", "resources": {{"limits": {{"nvidia.com/gpu": 1}}}},
                 "env": [{{"name": "HF_TOKEN", "value": "hunter2"}}]}}]}},
        "status": {{"phase": "{}", "startTime": "$START", "containerStatuses": [{{"name": "main", "image": "train", "imageID": "",
                   "ready": false, "restartCount": 0, "state": {{{}}}}}]}})",
                              metadata, node, exit_code < 0 ? "Running" : ended, state));
  }

  /// Kueue's record of `job`, with these conditions.
  base::Json workload(const std::string& name, const base::Json& job, const std::string& conditions) {
    return create(
        "kueue.x-k8s.io/v1beta2/Workload", name, job,
        fmt::format(
            R"("metadata": {{"labels": {{"kueue.x-k8s.io/job-uid": "{}"}}}}, "status": {{"conditions": [{}]}})",
            base::json_text(job, "metadata.uid"), conditions));
  }

  void event(const std::string& kind, const std::string& about, const std::string& fields) {
    base::Json event = json("{" + fields + "}");
    event.merge_patch({{"involvedObject", {{"kind", kind}, {"name", about}, {"namespace", name_}}},
                       {"firstTimestamp", end_}});
    const std::string members = event.dump();
    create("v1/Event", fmt::format("{}.{}", about, ++events_), {}, members.substr(1, members.size() - 2));
  }

  void set_address(const base::Json& pod, const std::string& address) {
    send("PATCH",
         fmt::format("/api/v1/namespaces/{}/pods/{}/status", name_, base::json_text(pod, "metadata.name")),
         {{"status", {{"podIP", address}}}});
  }
  void set_log(const std::string& pod, const std::string& log) {
    const std::lock_guard lock(mutex_);
    logs_[pod] = log;
  }

 private:
  base::Json send(const std::string& method, const std::string& path, const base::Json& body) {
    const auto reply = method == "POST" ? api_.Post(path, body.dump(), "application/json")
                                        : api_.Patch(path, body.dump(), "application/merge-patch+json");
    REQUIRE_MESSAGE(reply, path);
    REQUIRE_MESSAGE(reply->status / 100 == 2, reply->body);
    return base::parse_json(reply->body, path);
  }

  void define(const std::string& api, const std::string& kind) {
    static std::set<std::string> defined;
    const std::string group = api.substr(0, api.find('/'));
    const std::string plural = base::lower(kind) + "s";
    if (!defined.insert(plural + "." + group).second) return;
    send("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions",
         json(fmt::format(R"({{
        "metadata": {{"name": "{0}.{1}"}},
        "spec": {{"group": "{1}", "scope": "Namespaced", "names": {{"plural": "{0}", "kind": "{2}"}},
                 "versions": [{{"name": "{3}", "served": true, "storage": true,
                   "schema": {{"openAPIV3Schema": {{"type": "object", "x-kubernetes-preserve-unknown-fields": true}}}}}}]}}}})",
                          plural, group, kind, base::base_name(api))));
    in_testbed(fmt::format("testbed await 60 kubectl get {}.{}", plural, group));
  }

  static std::string with_certificate(const TempDir& folder, const std::string& file) {
    if (!std::filesystem::exists(folder.path(file))) make_certificate(folder);
    return folder.path(file);
  }

  std::string name_;
  std::string in_testbed_only_ = testbed_path("");
  std::string start_ = minutes_ago(30);
  std::string end_ = minutes_ago(5);
  int events_ = 0;
  httplib::SSLClient api_{"127.0.0.1", 6443};
  TempDir folder_;
  httplib::SSLServer kubelet_{with_certificate(folder_, "cert.pem").c_str(),
                              with_certificate(folder_, "key.pem").c_str()};
  std::mutex mutex_;
  std::map<std::string, std::string> logs_;
  std::unique_ptr<Serving> serving_;
};

}  // namespace gpuforensics::test
