#include "incident/ranks/sources.hpp"

#include <map>
#include <set>

#include "base/cursor.hpp"
#include "base/hash_map.hpp"
#include "base/hostlist.hpp"
#include "incident/path_hints.hpp"
#include "incident/unambiguous.hpp"

namespace gpuforensics::incident {
namespace {

using StatedHosts = std::set<std::string, std::less<>>;

StatedHosts stated_hosts(Evidences& evidences, const Incident& incident) {
  base::HashSet<std::string> hosts;
  for (Evidence& evidence : evidences) {
    for_each_place(evidence, [&](const extract::Place& place) { hosts.insert(place.host); });
    for (const extract::Anchor& anchor : evidence.findings.log.anchors) hosts.insert(anchor.host);
    hosts.insert(base::short_host(evidence.findings.artifact.host));
    if (!evidence.is_job) hosts.insert(likely_host_in(evidence.name()));
  }
  for (const extract::SchedulerRecord& record : incident.job_facts.records)
    hosts.insert(record.hosts.begin(), record.hosts.end());
  for (const extract::HostAlias& alias : incident.job_facts.aliases) hosts.insert({alias.alias, alias.host});
  hosts.erase("");
  return {hosts.begin(), hosts.end()};
}

std::string host_of_source(std::string_view source, const Evidence& evidence, const StatedHosts& stated) {
  if (std::string_view pod = source; base::take(pod, "pod/")) {
    // A pod's name serves as its host only if the evidence knows that name, or names no node at all.
    // Otherwise it would be counted as one more node.
    pod = pod.substr(0, pod.find('/'));
    return stated.empty() || stated.contains(pod) ? std::string(pod) : "";
  }
  std::string host = known_host_in(source, stated);
  return host.empty() && !evidence.is_job ? likely_host_in(source) : host;
}

void resolve_sources_in(Evidence& evidence, const StatedHosts& stated) {
  Unambiguous<std::string, std::string> named_by_lines;
  std::map<std::string, std::string> hosts;
  for_each_place(evidence, [&](const extract::Place& place) {
    if (place.source.empty()) return;
    hosts.try_emplace(place.source);
    if (!place.host.empty()) named_by_lines.add(place.source, place.host);
  });
  for (auto& [source, host] : hosts) host = host_of_source(source, evidence, stated);
  // A launcher's output has one source and many hosts.
  for (const auto& [source, host] : named_by_lines.entries()) {
    if (host != hosts[source]) hosts[source] = hosts.size() > 1 ? host.value_or("") : "";
  }
  for_each_place(evidence, [&](extract::Place& place) {
    if (place.source.empty()) return;
    if (place.host.empty()) place.host = hosts[place.source];
    if (!place.rank && hosts.size() > 1) place.rank = read_path(place.source).rank;
    place.source.clear();
  });
}

}  // namespace

void resolve_sources(Evidences& evidences, const Incident& incident) {
  bool has_sources = false;
  for (Evidence& evidence : evidences)
    for_each_place(evidence, [&](const extract::Place& place) { has_sources |= !place.source.empty(); });
  if (!has_sources) return;
  const StatedHosts stated = stated_hosts(evidences, incident);
  for (Evidence& evidence : evidences) resolve_sources_in(evidence, stated);
}

}  // namespace gpuforensics::incident
