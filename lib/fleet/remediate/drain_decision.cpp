#include "fleet/remediate/drain_decision.hpp"

#include <fmt/core.h>

#include <set>

#include "base/collections.hpp"
#include "base/hostlist.hpp"
#include "base/pci.hpp"
#include "base/sha256.hpp"
#include "base/text.hpp"

namespace gpuforensics::fleet {
namespace {

constexpr std::string_view reason_prefix = "gpuforensics ";

// Each `objection_to_` function says why the node must not be drained, as a clause, or returns "".

std::string objection_to_verdict(const RemediationPolicy& policy, const attribute::Verdict& verdict,
                                 const Culprit& culprit) {
  if (culprit.domain == "none") return "the verdict found nothing wrong";
  if (culprit.domain == "ambiguous" && !is_demanded_by_driver(*culprit.finding))
    return "the verdict is ambiguous";
  if (verdict.sanitized) return "the verdict comes from a sanitized bundle, whose names are aliases";
  if (culprit.confidence < policy.min_confidence) {
    return fmt::format("the verdict's confidence is only {}", name_of(culprit.confidence));
  }
  if (culprit.finding->place.host.empty()) return "the verdict names no node";
  return is_plain_word(culprit.finding->place.host) ? "" : "the verdict's node is not a host name";
}

std::string objection_to_proof(const attribute::Verdict& verdict, const Culprit& culprit) {
  const attribute::Finding& finding = *culprit.finding;
  if (verdict.partial && !base::has(verdict.whole_hosts, base::short_host(finding.place.host)))
    return "the verdict is partial: its evidence is damaged or altered, or this node's was cut short";
  if (!culprit.is_in_job) return "the node is not one of the job's";
  if (finding.proof == attribute::Proof::denied) return "the node's own kernel log does not show the fault";
  return proves(finding.proof) ? ""
                               : "only the job's own output shows the fault, and a job can print anything";
}

std::string objection_to_age(const RemediationPolicy& policy, const Culprit& culprit, const std::string& host,
                             const ClusterView& cluster) {
  if (!culprit.time) return "nothing dates the fault, so it may be stale";
  const base::Duration age = cluster.now - *culprit.time;
  if (age > policy.max_age) {
    return fmt::format("the verdict is stale: the fault is {} old, and the policy allows {}",
                       base::format_duration(age), base::format_duration(policy.max_age));
  }
  // A stamp without a zone is read as UTC, so it can seem to lie this far in the future.
  constexpr std::chrono::hours largest_zone_offset(14);
  if (age < -largest_zone_offset) return "the fault is dated in the future";
  const base::Time* returned = base::lookup(cluster.state.returned, host);
  if (returned != nullptr && *culprit.time <= *returned)
    return "the verdict is stale: the node was returned to service since";
  return {};
}

std::string objection_to_cluster(const RemediationPolicy& policy, const attribute::Workload& workload,
                                 const ClusterView& cluster) {
  if (!workload.cluster.empty() && !cluster.name.empty() &&
      base::lower(workload.cluster) != base::lower(cluster.name)) {
    return fmt::format("the verdict is from another cluster: {}, not {}", workload.cluster, cluster.name);
  }
  // Any other scheduler, such as a site's own or Flux, may run on top of the policy's.
  if (base::has(scheduler_names(), workload.scheduler) && workload.scheduler != policy.scheduler) {
    return fmt::format("the verdict is from another cluster, which runs {}", workload.scheduler);
  }
  return {};
}

/// Verdicts are made from logs, which anybody's job can write: only plain words reach a command.
Placeholders fields_for_commands(Placeholders fields) {
  std::erase_if(fields, [](const auto& field) { return field.first.starts_with("details."); });
  for (auto& field : fields) {
    if (!is_plain_word(field.second)) field.second.clear();
  }
  return fields;
}

std::string refusal_for(const RemediationPolicy& policy, const attribute::Verdict& verdict,
                        const Culprit& culprit, const ClusterView& cluster, std::string& host) {
  for (const std::string& refusal :
       {objection_to_verdict(policy, verdict, culprit), objection_to_proof(verdict, culprit),
        objection_to_cluster(policy, verdict.workload, cluster)}) {
    if (!refusal.empty()) return refusal;
  }
  if (cluster.nodes) {
    const auto known = node_name_in(host, *cluster.nodes);
    if (!known) return "this cluster has no such node, so the verdict is from another cluster";
    host = *known;
  }
  return objection_to_age(policy, culprit, host, cluster);
}

}  // namespace

DrainDecision decide_drain(const RemediationPolicy& policy, const attribute::Verdict& verdict,
                           const Culprit& culprit, const ClusterView& cluster) {
  const attribute::Finding& finding = *culprit.finding;
  NodeCase node{.host = finding.place.host,
                .summary = &finding == &verdict.root_cause ? verdict.summary : finding.summary};
  if (std::string refusal = refusal_for(policy, verdict, culprit, cluster, node.host); !refusal.empty()) {
    return {node, std::move(refusal)};
  }
  // Equal for one fault however often it is reported, even where its time is ahead of our clock.
  node.id =
      base::sha256_hex(node.host + culprit.sub_domain + base::format_time(culprit.time.value())).substr(0, 8);
  if (cluster.state.closed.contains(node.id))
    return {node, "the verdict is stale: this fault was already dealt with"};

  const std::uint64_t* drains = base::lookup(cluster.state.drains, node.host);
  const Placeholders fields = policy_fields(verdict, culprit, drains != nullptr ? *drains : 0);
  const PolicyRule* rule = first_match(policy, fields);
  if (rule == nullptr)
    return {node, fmt::format("no rule of the policy covers {}/{}", culprit.domain, culprit.sub_domain)};
  if (!rule->drain) return {node, fmt::format("the policy's rule '{}' says to leave it", rule->id)};
  node.rule = rule->id;
  node.repair_command = rule->repair;
  node.fields = fields_for_commands(fields);
  node.fields["host"] = node.host;
  // The evidence that is collected before a repair starts this long before the fault.
  constexpr std::chrono::minutes lead_up(30);
  node.fields["since"] = base::format_time(
      std::chrono::floor<std::chrono::seconds>(std::min(culprit.time.value(), cluster.now) - lead_up));
  return {node, ""};
}

bool was_replaced(const NodeCase& node, const std::string& inventory) {
  const std::string& uuid = node.fields.at("gpu_uuid");
  const std::string id = base::lower(uuid.empty() ? node.fields.at("gpu_serial") : uuid);
  const std::string text = base::lower(base::replace_all(inventory, ",", " "));
  if (id.empty() || base::contains(text, id)) return false;
  const auto slot = base::PciAddress::parse(node.fields.at("pci"));
  bool lists_gpus = false;
  bool lists_slots = false;
  for (const std::string_view line : base::lines(text)) {
    // The line about a GPU that does not answer has its address, but no identity to compare.
    if (!base::contains(line, "gpu-") || (uuid.empty() && base::contains(line, "n/a"))) continue;
    lists_gpus = true;
    for (const std::string_view word : base::words(line)) {
      const auto address = base::PciAddress::parse(word);
      if (slot && address == slot) return true;
      lists_slots |= address.has_value();
    }
  }
  if (slot && lists_slots) return false;
  return lists_gpus && node.fields.at("sub_domain") != "gpu_off_bus";
}

std::string breaker_objection(const RemediationPolicy& policy, const ClusterView& cluster,
                              const std::vector<std::string>& adding) {
  std::set<std::string> out(adding.begin(), adding.end());
  for (const auto& open : cluster.state.open) out.insert(open.first);
  if (cluster.nodes) {
    for (const auto& [name, status] : *cluster.nodes) {
      // The reason shows a node of ours that the log has lost, as by being rotated.
      if (status.out && (policy.count_others || status.reason.starts_with(reason_prefix))) out.insert(name);
    }
  }
  const std::string effect = fmt::format("draining {} would put {} out", base::format_hostlist(adding),
                                         base::counted(out.size(), "node"));
  if (out.size() > policy.max_nodes)
    return fmt::format("{}, and the policy allows {}", effect, policy.max_nodes);
  if (cluster.nodes && static_cast<double>(out.size()) / static_cast<double>(cluster.nodes->size()) >
                           policy.max_share + 1e-9) {
    return fmt::format("{} of {}, and the policy allows {:g}%", effect, cluster.nodes->size(),
                       policy.max_share * 100);
  }
  return {};
}

std::string drain_reason(const NodeCase& node) {
  const std::string* cause = base::lookup(node.fields, "sub_domain");
  return fmt::format("{}{}: {}", reason_prefix, node.id,
                     cause != nullptr && !cause->empty() ? *cause : node.rule);
}

bool is_held_by_us(const NodeCase& node, const NodeStatus& status) {
  // Anything added to the reason is somebody's note to keep the node out.
  return status.held && status.reason == drain_reason(node);
}

}  // namespace gpuforensics::fleet
