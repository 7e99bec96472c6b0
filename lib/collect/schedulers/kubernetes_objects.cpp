#include "collect/schedulers/kubernetes_objects.hpp"

#include <fmt/core.h>

#include <utility>

#include "base/text.hpp"
#include "collect/schedulers/kubectl.hpp"
#include "extract/kubernetes/job_kinds.hpp"

namespace gpuforensics::collect {
namespace {

/// Removes the values of variables outside the allowlist, and the copies of the manifest that hold them too.
void drop_other_variables(base::Json& value, const ProbeCatalogue& catalogue) {
  if (value.is_object()) {
    // The last two are Ray's: a YAML text with variables in it, and a flag of `ray start`.
    for (const char* key : {"managedFields", "kubectl.kubernetes.io/last-applied-configuration",
                            "runtimeEnvYAML", "redis-password"})
      value.erase(key);
    if (value.contains("env") && value["env"].is_array()) {
      for (base::Json& entry : value["env"]) {
        if (entry.is_object() && !catalogue.allows_variable(base::json_text(entry, "name")))
          entry.erase("value");
      }
    }
  }
  if (!value.is_structured()) return;
  for (base::Json& member : value) drop_other_variables(member, catalogue);
}

/// Nothing tells where an object of an unknown kind keeps secrets, so only its identity and status are kept.
void drop_unknown_fields(base::Json& object) {
  const std::string kind = base::json_text(object, "kind");
  if (!object.is_object() || kind == "Pod" || kind == "Node" || kind == "Event" ||
      extract::job::job_kind_of(object) != nullptr)
    return;
  base::Json kept = base::Json::object();
  for (const char* key : {"apiVersion", "kind", "metadata", "status"}) {
    if (object.contains(key)) kept[key] = std::move(object[key]);
  }
  if (base::json_at(kept, "metadata").is_object()) kept["metadata"].erase("annotations");
  object = std::move(kept);
}

/// As kubectl takes it, or "" for one of Kubernetes's own that leads to no job, such as a Node.
std::string resource_of(const base::Json& reference) {
  if (const auto* known = extract::job::job_kind_of(reference)) return known->resource();
  const std::string kind = base::json_text(reference, "kind");
  const std::string api = base::json_text(reference, "apiVersion");
  const std::size_t slash = api.find('/');
  if (kind == "Pod") return "pods";
  if (slash == std::string::npos || kind.empty() || !base::is_alpha(kind.front())) return {};
  return fmt::format("{}.{}.{}", kind, api.substr(slash + 1), api.substr(0, slash));
}

}  // namespace

bool KubeObjects::is_unavailable() const {
  return base::contains_any(record.reason, {"have a resource type", "(Forbidden)", "(NotFound)"});
}

KubeCluster::KubeCluster(std::string name_space, const Context& context, bool all_namespaces)
    : namespace_(std::move(name_space)), context_(context), all_namespaces_(all_namespaces) {}

KubeObjects KubeCluster::get(std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(), "get");
  if (all_namespaces_) arguments.emplace_back("--all-namespaces");
  arguments.emplace_back("--output=json");
  const auto argv = kubectl_argv(context_.config, namespace_, std::move(arguments));
  const base::ProcessResult result =
      context_.run({.argv = argv, .max_output = base::Limits{}.document_bytes});
  KubeObjects objects{.record = describe_run({}, argv, result)};
  if (!result.ok() || base::trim(result.out).empty()) return objects;
  auto document = base::try_parse_json(result.out);
  if (!document || !document->is_object()) {
    objects.record = as_gap(objects.record, Status::failed, "kubectl did not print JSON", "");
    return objects;
  }
  objects.items = base::json_at(*document, "items").is_array() ? std::move((*document)["items"])
                                                               : base::Json::array({*document});
  for (base::Json& object : objects.items) drop_unknown_fields(object);
  drop_other_variables(objects.items, context_.catalogue);
  return objects;
}

const KubeObjects& KubeCluster::all_of(const std::string& resource) {
  const auto [list, is_new] = lists_.try_emplace(resource);
  if (is_new) {
    list->second = get({resource});
    for (const base::Json& object : list->second.items)
      by_uid_[base::json_text(object, "metadata.uid")] = &object;
  }
  return list->second;
}

OwnerChain KubeCluster::referred_to(const base::Json& reference, const base::Json& child) {
  if (const std::string resource = resource_of(reference); !resource.empty()) all_of(resource);
  const std::string uid = base::json_text(reference, "uid");
  const base::Json*& owner = by_uid_[uid];
  if (owner == nullptr || uid.empty()) {
    owner =
        &unread_owners_.emplace_back(base::Json{{"apiVersion", base::json_text(reference, "apiVersion")},
                                                {"kind", base::json_text(reference, "kind")},
                                                {"metadata",
                                                 {{"name", base::json_text(reference, "name")},
                                                  {"namespace", base::json_text(child, "metadata.namespace")},
                                                  {"uid", uid}}}});
  }
  return {{owner}, base::json_at(*owner, "metadata").contains("creationTimestamp")};
}

OwnerChain KubeCluster::owners_above(const base::Json& object) {
  // Nothing stops references from forming a circle. The longest real chain, a LeaderWorkerSet's, has four.
  constexpr std::size_t most_owners = 10;
  OwnerChain chain;
  for (const base::Json* child = &object; chain.owners.size() < most_owners; child = chain.owners.back()) {
    const base::Json& reference = extract::job::owner_of(*child);
    if (reference.is_null()) break;
    const OwnerChain next = referred_to(reference, *child);
    chain.owners.push_back(next.owners.front());
    chain.is_whole = next.is_whole;
  }
  return chain;
}

void KubeCluster::store(const KubeObjects& objects, std::string_view file) const {
  bundle::Record record = objects.record;
  record.name = workload_record(file, "").name;
  record.type = "kubernetes";
  if (!objects.ok()) {
    record.remedy = "A cluster administrator can run this command.";
    return context_.evidence.add_gap(std::move(record));
  }
  context_.evidence.store(std::move(record), base::dump_json({{"apiVersion", "v1"},
                                                              {"kind", "List"},
                                                              {"metadata", base::Json::object()},
                                                              {"items", objects.items}}));
}

const base::Json* job_among(const OwnerChain& chain) {
  for (auto owner = chain.owners.rbegin(); owner != chain.owners.rend(); ++owner) {
    if (extract::job::job_kind_of(**owner) != nullptr) return *owner;
  }
  return chain.owners.empty() ? nullptr : chain.owners.back();
}

std::string pod_group_of(const base::Json& pod) {
  // Kueue 0.18 began to write it as an annotation.
  const std::string key = "kueue.x-k8s.io/pod-group-name";
  const base::Json& annotations = base::json_at(pod, "metadata.annotations");
  return annotations.contains(key) ? base::json_text(annotations.at(key)) : extract::job::labels_of(pod)(key);
}

bool asks_for_gpus(const base::Json& container) {
  for (const auto& limit : base::json_at(container, "resources.limits").items()) {
    if (limit.key().ends_with("/gpu") || limit.key().starts_with("nvidia.com/mig-")) return true;
  }
  return false;
}

}  // namespace gpuforensics::collect
