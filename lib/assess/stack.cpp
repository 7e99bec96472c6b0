#include "assess/stack.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "assess/catalogue_entries.hpp"
#include "assess/compatibility/installed.hpp"
#include "assess/secrets.hpp"
#include "incident/nodes/versions.hpp"

namespace gpuforensics::assess {
namespace {

using incident::NodeView;

void add_stack_value(NodeStack& stack, StackKey key, std::string text, const extract::Citation& source,
                     std::string listing = {}) {
  if (text.empty()) return;
  StackValue& value = stack.values[std::move(key)];
  if (!base::has(value.texts, text)) value.texts.push_back(std::move(text));
  std::sort(value.texts.begin(), value.texts.end(), base::natural_less);
  if (value.source.file.empty()) value.source = source;
  if (listing.empty()) return;
  stack.listings.insert(listing);
  value.listing = std::move(listing);
}

/// The listing that a setting belongs to, such as "environment". Only a whole listing shows that a variable
/// is unset in the job: neither the collecting session's variables nor the few that NCCL logs are one.
std::string listing_of_setting(const NodeEvidence& evidence, const extract::Setting& setting) {
  if (base::contains(setting.name, ".")) return {};
  const incident::File* file = evidence.file(setting.source.citation.file);
  if (file == nullptr || !file->types.contains("environment")) return std::string(logged_variables);
  return is_logins(setting) ? "login environment" : "environment";
}

void add_software(NodeStack& stack, const NodeEvidence& evidence, const NodeView& node) {
  for (const auto& [component, versions] : incident::versions_of(evidence.incident, evidence.attempt, node)) {
    for (const extract::Version* version : versions) {
      add_stack_value(stack, {Section::versions, component}, version->version, version->source.citation,
                      component.starts_with("pip:") ? "packages" : "");
    }
  }
  for (const extract::Setting* setting : settings_of(node)) {
    add_stack_value(stack, {Section::variables, setting->name}, setting_without_secrets(*setting),
                    source_without_secrets(setting->source).citation, listing_of_setting(evidence, *setting));
  }
  // A probe that found no diagnostic variable still shows that none is set.
  if (evidence.is_probed(node.host)) stack.listings.insert("login environment");
}

void add_topology(NodeStack& stack, const NodeView& node) {
  const auto add = [&](std::string name, std::string text, const extract::Source& source,
                       std::string listing = {}) {
    add_stack_value(stack, {Section::topology, std::move(name)}, std::move(text), source.citation,
                    std::move(listing));
  };
  const auto add_reading = [&](const std::string& name, const extract::Reading* reading) {
    if (reading != nullptr) add(name, reading->value, reading->source);
  };
  const auto answers = [](const auto& gpu) {
    return !gpu.model.empty() && gpu.history.latest("lost") == nullptr;
  };
  if (const extract::GpuCount* count = node.gpu_count()) {
    add("GPU count", std::to_string(count->count), count->source);
  } else if (const auto first = std::find_if(node.gpus.begin(), node.gpus.end(), answers);
             first != node.gpus.end()) {
    add("GPU count", std::to_string(std::count_if(first, node.gpus.end(), answers)), first->source);
  }
  for (const auto& gpu : node.gpus) {
    add("GPU model", gpu.model, gpu.source);
    add_reading("XGMI links down", gpu.history.latest("xgmi_links_down"));
    if (!gpu.place.gpu) continue;
    add_reading("GPU" + std::to_string(*gpu.place.gpu) + " PCIe width", gpu.history.latest("pcie_width"));
    add_reading("GPU" + std::to_string(*gpu.place.gpu) + " NVLinks up", gpu.history.latest("nvlinks_up"));
  }
  for (const auto& port : node.ports) {
    const extract::Reading* state = port.history.latest("state");
    if (state == nullptr || port.place.nic.empty()) continue;
    const std::string name = port.place.nic + (port.number == 1 ? "" : ":" + std::to_string(port.number));
    add(name + " state", state->value, state->source, port.device.empty() ? "" : "ports");
    add_reading(name + " link layer", port.history.latest("link_layer"));
    if (state->value == "active") add_reading(name + " rate", port.history.latest("rate"));
  }
  for (const extract::Interface& interface : node.facts->interfaces) {
    const bool is_routed = !interface.addresses.empty() && interface.readings.text("state") == "up";
    if (is_routed) add_reading(interface.name + " MTU", interface.readings.find("mtu"));
  }
  // NCCL's dump covers one communicator, so what it lacks may well be there.
  for (const extract::TopologyLink& relation : node.facts->relations) {
    add(relation.from + " to " + relation.to, relation.path, relation.source,
        relation.from.starts_with("GPU") ? "GPU topology" : "");
  }
}

void add_transports(Stack& stack, const NodeEvidence& evidence) {
  for (const auto& entry : evidence.attempt->ranks) {
    const incident::RankInfo& rank = entry.second;
    if (rank.transport.empty() && rank.place.nic.empty()) continue;
    NodeStack& node = stack[evidence.hosts.size() == 1 ? evidence.hosts.front() : rank.place.host];
    add_stack_value(node, {Section::transport, "network"}, rank.transport, rank.last_line);
    add_stack_value(node, {Section::transport, "NICs"}, rank.place.nic, rank.last_line);
  }
}

}  // namespace

Stack stack_of(const NodeEvidence& evidence, const CheckCatalogue& catalogue) {
  Stack stack;
  for (const std::string& host : evidence.hosts) stack[host];
  for (const NodeView& node : evidence.nodes) {
    NodeStack& own = stack[evidence.hosts.size() == 1 ? evidence.hosts.front() : node.host];
    add_software(own, evidence, node);
    add_topology(own, node);
  }
  for (const auto& [host, versions] : versions_in_refusals(evidence)) {
    // A tool's reading is of the present, and a refusal may be from before a repair.
    for (const extract::Version& version : versions) {
      if (const StackKey key{Section::versions, version.component}; !stack[host].values.contains(key))
        add_stack_value(stack[host], key, version.version, version.source.citation);
    }
  }
  if (evidence.attempt != nullptr) add_transports(stack, evidence);
  for (auto& node : stack) {
    std::erase_if(node.second.values,
                  [&](const auto& entry) { return fits_any(catalogue.drift_ignores, entry.first.second); });
  }
  const std::set<std::string_view> hosts(evidence.hosts.begin(), evidence.hosts.end());
  // Evidence that names no node, such as the switches', does not make one more node to account for.
  std::erase_if(stack,
                [&](const auto& node) { return node.second.values.empty() && !hosts.contains(node.first); });
  return stack;
}

bool agree(const StackKey& key, const StackValue& a, const StackValue& b) {
  // Each device has its own firmware, so there one shared version would hide an odd device.
  const bool is_per_device = key.second == "nic_firmware" || key.second == "vbios";
  if (key.first != Section::versions || is_per_device || a.texts == b.texts) return a.texts == b.texts;
  return std::find_first_of(a.texts.begin(), a.texts.end(), b.texts.begin(), b.texts.end(),
                            incident::is_same_version) != a.texts.end();
}

}  // namespace gpuforensics::assess
