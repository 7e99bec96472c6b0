#include "extract/kubernetes/kubernetes_objects.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/hostlist.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "base/yaml.hpp"
#include "base/yaml_values.hpp"
#include "extract/kubernetes/job_kinds.hpp"
#include "extract/kubernetes/job_status.hpp"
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

/// The job that an object is a part of, by its labels or else by its owner; or "".
std::string enclosing_job(const base::Json& object) {
  if (std::string job = job_from_labels(labels_of(object)); !job.empty()) return job;
  // Kubernetes's own controllers have no dot in their group, and but for Job they run services.
  const base::Json& owner = owner_of(object);
  const bool is_job = job_kind_of(owner) != nullptr || base::contains(json_text(owner, "apiVersion"), ".");
  return is_job ? json_text(owner, "name") : "";
}

bool is_job_kind(const std::string& kind) {
  return (kind.ends_with("Job") && !kind.ends_with("CronJob")) ||
         std::ranges::any_of(job_kinds(), [&](const JobKind& known) { return known.kind == kind; });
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
    } else if (is_job_kind(kind)) {
      if (!read_job(object, kind)) return;
    } else {
      return;
    }
    findings_.types.insert("kubernetes");
  }

  void finish() {
    add_parts();
    report_pods(pods_, findings_);
  }

 private:
  Citation cite(std::string_view value) const { return text_.cite_offset(text_.find(value, start_)); }

  KubeReason reason_of(const base::Json& object) const { return cited(kube_reason_of(object)); }

  KubeReason cited(KubeReason reason) const {
    reason.citation = cite(reason.reason);
    return reason;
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
            enclosing_job(object),
            json_text(status, "phase"),
            json_text(status, "startTime")};
    for (const base::Json& container : json_items(object, "spec.containers")) {
      if (pod.image.empty()) pod.image = json_text(container, "image");
      const auto gpus =
          base::parse_int(member_text(json_at(container, "resources.limits"), "nvidia.com/gpu"));
      pod.gpus =
          base::numbered<int>(std::int64_t{pod.gpus} + base::numbered<int>(gpus).value_or(0)).value_or(0);
    }
    pod.name_space = json_text(object, "metadata.namespace");
    pod.restarts = restarts_from_labels(labels_of(object));
    const std::string owner = json_text(owner_of(object), "kind");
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
    if (is_job_kind(kind) && kind != "Workload") subject.job = json_text(about, "name");
    report_reason(reason_of(object), subject, findings_);
  }

  /// False for a manifest that never ran.
  bool read_job(const base::Json& object, const std::string& kind) {
    if (json_at(object, "status").empty()) return false;
    const JobStatus status = job_status_of(object);
    const std::string name = json_text(object, "metadata.name");
    const bool is_part = kind != "Workload" && job_kind_of(owner_of(object)) != nullptr;
    std::string job = is_part ? enclosing_job(object) : job_from_labels(labels_of(object));
    if (job.empty())
      job = kind == "Workload" && !owner_of(object).is_null() ? json_text(owner_of(object), "name") : name;
    SchedulerRecord record{cite({}), "kubernetes", job, name};
    record.details.set("namespace", json_text(object, "metadata.namespace"));
    for (const JobStatus::Attempt& attempt : status.earlier) {
      SchedulerRecord& earlier = findings_.job.records.emplace_back(record);
      earlier.citation = cite(attempt.end);
      earlier.state = TerminalState::failed;
      earlier.start = read_stamp(attempt.start);
      earlier.end = read_stamp(attempt.end);
    }
    if (status.earlier.empty()) record.details.set("covers", "all attempts");
    if (!status.ending.empty()) record.citation = cite(status.ending);
    record.details.set("state", status.ending);
    record.state = status.state;
    record.start = read_stamp(status.start);
    record.end = read_stamp(status.end);
    record.restarts = status.restarts;
    for (const KubeReason& failure : status.failures)
      report_reason(cited(failure), {.job = job, .node = status.lost_node}, findings_);
    if (!is_part && kind != "Workload") whole_jobs_.insert(job);
    (is_part ? parts_ : findings_.job.records).push_back(std::move(record));
    return true;
  }

  /// One Job of a JobSet may complete while the job goes on, so a part only adds its restarts to the whole.
  void add_parts() {
    std::map<std::string, std::optional<int>> restarts;
    for (SchedulerRecord& part : parts_) {
      restarts[part.job] = std::max(restarts[part.job], part.restarts);
      if (!whole_jobs_.contains(part.job)) findings_.job.records.push_back(std::move(part));
    }
    for (SchedulerRecord& record : findings_.job.records)
      record.restarts = std::max(record.restarts, restarts[record.job]);
  }

  SourceText text_;
  Findings& findings_;
  std::size_t start_ = 0;
  std::vector<Pod> pods_;
  /// The records of objects that another job owns, and the names of the jobs that none does.
  std::vector<SchedulerRecord> parts_;
  std::set<std::string> whole_jobs_;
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
