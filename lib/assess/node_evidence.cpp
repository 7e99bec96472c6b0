#include "assess/node_evidence.hpp"

#include <algorithm>
#include <iterator>
#include <set>

#include "base/hostlist.hpp"

namespace gpuforensics::assess {
namespace {

bool has_any_type(const incident::File& file, const std::vector<std::string>& types) {
  return std::any_of(types.begin(), types.end(),
                     [&](const std::string& type) { return file.types.contains(type); });
}

std::vector<std::string> hosts_wanted(const attribute::Analysis& analysis) {
  const incident::Attempt* attempt = analysis.attempt();
  if (attempt != nullptr && attempt->hosts_complete && !attempt->hosts.empty()) return attempt->hosts;
  const incident::Incident& incident = analysis.incident;
  std::vector<std::string> hosts;
  if (attempt != nullptr) hosts = attempt->hosts;
  const bool job_names_hosts = !hosts.empty();
  for (const auto& entry : incident.nodes) {
    if (!job_names_hosts || incident::is_named_host(entry.first)) hosts.push_back(entry.first);
  }
  for (const incident::File& file : incident.files) {
    if (!file.types.contains("job_log")) base::append(hosts, file.hosts);
  }
  for (const bundle::Record& record : incident.input.records) hosts.push_back(record.host);
  std::erase(hosts, "");
  base::sort_unique(hosts);
  return hosts.empty() ? std::vector<std::string>{""} : hosts;
}

}  // namespace

NodeEvidence node_evidence(const attribute::Analysis& analysis) {
  NodeEvidence evidence{analysis, analysis.incident, analysis.attempt(), hosts_wanted(analysis),
                        incident::view_nodes(analysis.incident)};
  std::erase_if(evidence.nodes, [&](const auto& node) { return !evidence.wants(node.host); });
  const bool is_one_node = evidence.hosts.size() == 1;
  if (is_one_node && evidence.nodes.size() == 1) evidence.nodes.front().host = evidence.hosts.front();
  for (const incident::File& file : evidence.incident.files) {
    const bool is_unplaced = std::none_of(file.hosts.begin(), file.hosts.end(), incident::is_named_host);
    for (const std::string& host : is_unplaced&& is_one_node ? evidence.hosts : file.hosts)
      evidence.files_by_host[host].push_back(&file);
  }
  return evidence;
}

bool NodeEvidence::wants(const std::string& host) const {
  return !incident::is_named_host(host) || std::binary_search(hosts.begin(), hosts.end(), host);
}

const incident::NodeView* NodeEvidence::node(const std::string& host) const {
  const auto found =
      std::lower_bound(nodes.begin(), nodes.end(), host,
                       [](const auto& node, const std::string& name) { return node.host < name; });
  return found != nodes.end() && found->host == host ? &*found : nullptr;
}

std::vector<const incident::File*> NodeEvidence::files_of(const std::string& host,
                                                          const std::vector<std::string>& types) const {
  std::vector<const incident::File*> found;
  if (const auto* files = base::lookup(files_by_host, host)) {
    std::copy_if(files->begin(), files->end(), std::back_inserter(found),
                 [&](const incident::File* one) { return has_any_type(*one, types); });
  }
  return found;
}

std::vector<const incident::File*> NodeEvidence::files_of(const std::vector<std::string>& types) const {
  std::vector<const incident::File*> found;
  for (const incident::File& one : incident.files) {
    if (has_any_type(one, types)) found.push_back(&one);
  }
  return found;
}

const incident::File* NodeEvidence::file(const std::string& name) const {
  const auto found = std::lower_bound(
      incident.files.begin(), incident.files.end(), name,
      [](const incident::File& one, const std::string& wanted) { return one.name < wanted; });
  return found != incident.files.end() && found->name == name ? &*found : nullptr;
}

bool is_logins(const extract::Setting& setting) {
  const std::string& file = setting.source.citation.file;
  return file.ends_with("/login-environment.txt") || file.ends_with("/login-limits.txt");
}

std::vector<const extract::Setting*> settings_of(const incident::NodeView& node) {
  std::set<std::string_view> jobs_own;
  for (const extract::Setting& setting : node.facts->settings) {
    if (!is_logins(setting)) jobs_own.insert(setting.name);
  }
  std::vector<const extract::Setting*> settings;
  for (const extract::Setting& setting : node.facts->settings) {
    if (!is_logins(setting) || !jobs_own.contains(setting.name)) settings.push_back(&setting);
  }
  return settings;
}

std::string shown_host(const std::string& key) { return key.starts_with('?') ? key.substr(1) : key; }

std::string hosts_text(const std::vector<std::string>& hosts) {
  std::vector<std::string> named;
  for (const std::string& host : hosts) {
    if (!host.empty()) named.push_back(shown_host(host));
  }
  if (named.size() == hosts.size()) return base::format_hostlist(named);
  return named.empty() ? "an unnamed node" : base::format_hostlist(named) + " and an unnamed node";
}

}  // namespace gpuforensics::assess
