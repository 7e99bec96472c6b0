#include "extract/kubernetes/kubernetes_objects.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <utility>

#include "base/hostlist.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "base/yaml.hpp"
#include "base/yaml_values.hpp"
#include "extract/kubernetes/kubernetes.hpp"
#include "extract/toolkit/source_text.hpp"

namespace gpuforensics::extract::job {
namespace {

using base::json_at;
using base::json_items;
using base::json_text;

/// Label and resource names hold dots, so they cannot be part of a path.
std::string member_text(const base::Json& object, const std::string& key) {
  return object.contains(key) ? json_text(object.at(key)) : "";
}

std::string first_text(const base::Json& object, std::initializer_list<std::string_view> paths) {
  for (const std::string_view path : paths) {
    if (std::string text = json_text(object, path); !text.empty()) return text;
  }
  return {};
}

std::string labelled_job(const base::Json& object) {
  return job_from_labels(
      [&](const std::string& name) { return member_text(json_at(object, "metadata.labels"), name); });
}

std::string owner_text(const base::Json& object, std::string_view key) {
  const auto& owners = json_items(object, "metadata.ownerReferences");
  return owners.empty() ? "" : json_text(owners.front(), key);
}

/// Reads the objects of one file, in order. It finds a value's line by searching on from its object's start.
class KubeObjects {
 public:
  KubeObjects(const Document& document, Findings& findings) : text_(document), findings_(findings) {}

  /// `kind` is for the items of a typed list, which state none.
  void read(const base::Json& object, std::string kind = {}) {
    if (object.contains("kind")) kind = json_text(object, "kind");
    if (kind.ends_with("List")) {
      kind.resize(kind.size() - 4);
      for (const base::Json& item : json_items(object, "items")) read(item, kind);
      return;
    }
    start_ = text_.find(first_text(object, {"metadata.uid", "metadata.name"}), start_ + 1);
    if (kind == "Pod") {
      pods_.push_back(pod_of(object));
    } else if (kind == "Node") {
      read_node(object);
    } else if (kind == "Event") {
      read_event(object);
    } else if (kind == "Workload" || kind == "JobSet" || (kind.ends_with("Job") && kind != "CronJob")) {
      if (!read_job(object, kind)) return;
    } else {
      return;
    }
    findings_.types.insert("kubernetes");
  }

  void finish() { report_pods(pods_, findings_); }

 private:
  Citation cite(std::string_view value) const { return text_.cite_offset(text_.find(value, start_)); }

  KubeReason reason_of(const base::Json& object) const {
    std::string reason = json_text(object, "reason");
    return {cite(reason), std::move(reason), first_text(object, {"message", "note"}),
            first_text(object, {"finishedAt", "lastTransitionTime", "firstTimestamp", "eventTime",
                                "lastTimestamp", "deprecatedFirstTimestamp"})};
  }

  void add_run(const base::Json& state, std::vector<ContainerRun>& runs) const {
    for (const char* phase : {"terminated", "running", "waiting"}) {
      if (!state.contains(phase)) continue;
      const base::Json& run = state.at(phase);
      runs.push_back({reason_of(run), json_text(run, "startedAt"), base::json_int(run, "exitCode")});
    }
  }

  Pod pod_of(const base::Json& object) const {
    const base::Json& status = json_at(object, "status");
    Pod pod{cite({}),
            json_text(object, "metadata.name"),
            json_text(object, "spec.nodeName"),
            json_text(status, "podIP"),
            json_text(object, "spec.hostname"),
            labelled_job(object),
            json_text(status, "phase"),
            json_text(status, "startTime")};
    for (const base::Json& container : json_items(object, "spec.containers")) {
      if (pod.image.empty()) pod.image = json_text(container, "image");
      const auto gpus =
          base::parse_int(member_text(json_at(container, "resources.limits"), "nvidia.com/gpu"));
      pod.gpus =
          base::numbered<int>(std::int64_t{pod.gpus} + base::numbered<int>(gpus).value_or(0)).value_or(0);
    }
    const std::string owner = owner_text(object, "kind");
    pod.is_service = owner == "DaemonSet" || owner == "Node" || (owner == "ReplicaSet" && pod.gpus == 0);
    for (const char* list : {"initContainerStatuses", "containerStatuses"}) {
      for (const base::Json& container : json_items(status, list)) {
        add_run(json_at(container, "state"), pod.runs);
        add_run(json_at(container, "lastState"), pod.earlier_runs);
        pod.restarts = std::max(pod.restarts,
                                base::numbered<int>(base::json_int(container, "restartCount")).value_or(0));
      }
    }
    KubeReason own = reason_of(status);
    for (const base::Json& condition : json_items(status, "conditions")) {
      if (json_text(condition, "type") != "DisruptionTarget" || json_text(condition, "status") != "True")
        continue;
      pod.reasons.push_back(reason_of(condition));
      own.time = pod.reasons.back().time;
    }
    pod.reasons.push_back(std::move(own));
    return pod;
  }

  void read_node(const base::Json& object) {
    const std::string node = base::short_host(json_text(object, "metadata.name"));
    for (const base::Json& address : json_items(object, "status.addresses")) {
      const std::string alias = base::short_host(json_text(address, "address"));
      if (!alias.empty() && alias != node) findings_.job.aliases.push_back({alias, node});
    }
    for (const base::Json& condition : json_items(object, "status.conditions")) {
      report_node_condition(node, json_text(condition, "type"), json_text(condition, "status"),
                            reason_of(condition), findings_);
    }
  }

  void read_event(const base::Json& object) {
    const base::Json& about = json_at(object, object.contains("regarding") ? "regarding" : "involvedObject");
    const std::string kind = json_text(about, "kind");
    KubeSubject subject;
    subject.node = first_text(object, {"source.host", "deprecatedSource.host"});
    if (kind == "Node" || kind == "Pod")
      (kind == "Node" ? subject.node : subject.pod) = json_text(about, "name");
    if (kind.ends_with("Job") || kind == "JobSet") subject.job = json_text(about, "name");
    report_reason(reason_of(object), subject, findings_);
  }

  /// False for a manifest that never ran.
  bool read_job(const base::Json& object, const std::string& kind) {
    const base::Json& status = json_at(object, "status");
    if (status.empty()) return false;
    SchedulerRecord record{cite({}), "kubernetes", labelled_job(object), json_text(object, "metadata.name")};
    if (kind == "Workload" && record.job.empty()) record.job = owner_text(object, "name");
    if (record.job.empty()) record.job = record.name;
    record.start = read_stamp(json_text(status, "startTime"));
    record.restarts = base::numbered<int>(base::json_int(status, "restarts"));
    record.details.set("namespace", json_text(object, "metadata.namespace"));
    if (base::json_int(status, "active").value_or(0) > 0) record.state = TerminalState::running;
    KubeSubject subject{record.job};
    for (const base::Json& node : json_items(status, "unhealthyNodes"))
      subject.node = json_text(node, "name");
    for (const base::Json& condition : json_items(status, "conditions"))
      read_job_condition(condition, subject, record);
    findings_.job.records.push_back(std::move(record));
    return true;
  }

  void read_job_condition(const base::Json& condition, const KubeSubject& subject, SchedulerRecord& record) {
    if (json_text(condition, "status") != "True") return;
    const std::string type = json_text(condition, "type");
    const KubeReason reason = reason_of(condition);
    if (type == "Admitted" || type == "Running" || type == "PodsReady") {
      if (!record.start) record.start = read_stamp(reason.time);
      if (record.state == TerminalState::unknown) record.state = TerminalState::running;
      return;
    }
    if (type == "Failed" || type == "Evicted" || (type == "Finished" && reason.reason == "Failed")) {
      record.state = report_reason(reason, subject, findings_);
      if (record.state == TerminalState::unknown) record.state = TerminalState::failed;
    } else if (type == "Complete" || type == "Completed" || type == "Succeeded" || type == "Finished") {
      record.state = TerminalState::completed;
    } else {
      return;
    }
    record.citation = reason.citation;
    record.end = read_stamp(reason.time);
    record.details.set("state", reason.reason.empty() ? type : reason.reason);
  }

  SourceText text_;
  Findings& findings_;
  std::size_t start_ = 0;
  std::vector<Pod> pods_;
};

void read_kubernetes_json(const Document& document, Findings& findings) {
  KubeObjects objects(document, findings);
  const base::Json root =
      base::parse_json(document.text, std::string(document.name), document.limits.nesting);
  if (!root.is_array()) objects.read(root);
  for (const base::Json& object : json_items(root)) objects.read(object);
  objects.finish();
}

void read_kubernetes_yaml(const Document& document, Findings& findings) {
  base::Yaml::require_parsable_size(document.text, std::string(document.name));
  KubeObjects objects(document, findings);
  for (std::string_view rest = document.text; !rest.empty();) {
    const std::size_t end = std::min(rest.find("\n---"), rest.size() - 1) + 1;
    objects.read(base::json_from_yaml(base::Yaml::parse(rest.substr(0, end), std::string(document.name))));
    rest.remove_prefix(end);
  }
  objects.finish();
}

bool is_kubernetes_json(std::string_view /*name*/, std::string_view head) {
  return starts_like_json(head) && base::contains(head, "\"apiVersion\"") &&
         base::contains(head, "\"kind\"") && base::contains(head, "\"metadata\"");
}

bool is_kubernetes_yaml(std::string_view /*name*/, std::string_view head) {
  static const RE2 start(R"(^(?:(?:#[^\n]*|---|[ \t]*)\r?\n)*(?:apiVersion|kind): )");
  return RE2::PartialMatch(head.substr(0, 4096), start) && base::contains(head, "metadata:");
}

}  // namespace

void add_kubernetes_objects_readers(Readers& readers) {
  readers.documents.push_back({is_kubernetes_json, read_kubernetes_json});
  readers.documents.push_back({is_kubernetes_yaml, read_kubernetes_yaml});
}

}  // namespace gpuforensics::extract::job
