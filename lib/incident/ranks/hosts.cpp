#include "incident/ranks/hosts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/collections.hpp"
#include "base/error.hpp"
#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "incident/path_hints.hpp"
#include "incident/ranks/torn_lines.hpp"
#include "incident/unambiguous.hpp"

namespace gpuforensics::incident {
namespace {

/// Few nodes have more, so a job with more ranks is taken to span several.
constexpr int usual_gpus_a_node = 8;

bool has_node_evidence(const Evidence& evidence) {
  return !evidence.is_job && !evidence.findings.types.empty();
}

/// A bare "word: " prefix is a host only if it starts several lines or something else confirms it.
void drop_stray_labels(Evidence& evidence) {
  std::erase_if(evidence.findings.log.writers, [](const extract::WriterSummary& writer) {
    return writer.first_line == writer.last.line && writer.steps.empty() &&
           writer.place == extract::Place{.host = writer.place.host};
  });
}

/// An event about a pod's node has the pod's name for its host if its file does not name the node. Where no
/// other file does either, the node is unknown: a pod's name is nothing that could be drained.
void forget_pods_on_unknown_nodes(Evidences& evidences, const Incident& incident) {
  std::set<std::string_view> placed;
  for (const extract::HostAlias& alias : incident.job_facts.aliases) placed.insert(alias.alias);
  for (Evidence& evidence : evidences) {
    for (PlacedEvent& event : evidence.events) {
      const std::string_view pod = event.fields.get("pod");
      if (!pod.empty() && event.place.host == base::short_host(pod) && !placed.contains(pod))
        event.place.host.clear();
    }
  }
}

void learn_addresses(const Evidence& evidence, Unambiguous<std::string, std::string>& addresses) {
  const auto add = [&](std::string_view address, const std::string& host) {
    if (address.starts_with("::ffff:")) address.remove_prefix(7);
    address = address.substr(0, address.find('%'));
    const bool is_loopback = address.starts_with("127.") || address == "::1";
    if (!address.empty() && !is_loopback && !host.empty() && address != host)
      addresses.add(std::string(address), host);
  };
  for (const PlacedEvent& event : evidence.events) add(event.fields.get("address"), event.place.host);
  for (const auto& [host, facts] : evidence.findings.nodes) {
    for (const extract::Interface& interface : facts.interfaces) {
      for (const std::string& address : interface.addresses)
        add(address, host.empty() ? evidence.host : host);
    }
  }
}

void adopt_host(Evidence& evidence, const std::string& host) {
  evidence.host = host;
  for (PlacedEvent& event : evidence.events) {
    if (event.place.host.empty() && is_on_node(event)) event.place.host = host;
  }
}

/// A node's file that names no host gets one from its own name, or from the other files in its folder if they
/// name only one.
void share_hosts_in_folders(Evidences& evidences) {
  Unambiguous<std::string_view, std::string> by_folder;
  for (const Evidence& evidence : evidences) {
    if (!has_node_evidence(evidence)) continue;
    for (const std::string& host : own_hosts(evidence)) by_folder.add(folder_of(evidence.name()), host);
  }
  for (Evidence& evidence : evidences) {
    if (!has_node_evidence(evidence) || !evidence.host.empty()) continue;
    if (std::string host = likely_host_in(evidence.name());
        !host.empty() && !base::contains(folder_of(evidence.name()), host)) {
      adopt_host(evidence, host);
    } else if (own_hosts(evidence).empty()) {
      adopt_host(evidence, by_folder.find(folder_of(evidence.name())).value_or(host));
    }
  }
}

/// Beside "gpu01.log", which is known to be named for its host, "gpu03.log" is from gpu03.
void name_hosts_like_siblings(Evidences& evidences) {
  // How many characters come before the host, and how many after it.
  Unambiguous<std::string, std::pair<std::size_t, std::size_t>> margins;
  const auto is_nodes_log = [](const Evidence& evidence) {
    return evidence.is_job && !evidence.has_scheduler_lines;
  };
  for (const Evidence& evidence : evidences) {
    const std::size_t at = evidence.host.empty() ? std::string::npos : evidence.name().rfind(evidence.host);
    if (at != std::string::npos && is_nodes_log(evidence))
      margins.add(without_digits(evidence.name()), {at, evidence.name().size() - at - evidence.host.size()});
  }
  for (Evidence& evidence : evidences) {
    if (margins.entries().empty() || !evidence.host.empty() || !is_nodes_log(evidence)) continue;
    const std::string& name = evidence.name();
    const auto margin = margins.find(without_digits(name));
    if (!margin || margin->first + margin->second >= name.size()) continue;
    const std::size_t end = name.size() - margin->second;
    const bool is_whole_word = (margin->first == 0 || !base::is_alnum(name[margin->first - 1])) &&
                               (end == name.size() || !base::is_alnum(name[end]));
    if (is_whole_word) adopt_host(evidence, name.substr(margin->first, end - margin->first));
  }
}

HostSet hosts_named_anywhere(Evidences& evidences, const Incident& incident) {
  base::HashSet<std::string> hosts;
  for (Evidence& evidence : evidences) {
    for_each_place(evidence, [&](const extract::Place& place) { hosts.insert(place.host); });
    for (const std::string& host : own_hosts(evidence)) hosts.insert(host);
    hosts.insert(evidence.findings.artifact.host);
  }
  for (const extract::SchedulerRecord& record : incident.job_facts.records)
    hosts.insert(record.hosts.begin(), record.hosts.end());
  for (const extract::HostAlias& alias : incident.job_facts.aliases) hosts.insert({alias.alias, alias.host});
  for (const std::string& host : base::expand_hostlist(incident.overrides.nodes, UINT64_MAX))
    hosts.insert(base::short_host(host));
  hosts.erase("");
  return {hosts.begin(), hosts.end()};
}

/// A file that was cut off can end in the middle of a host's name.
void forget_cut_names(Evidence& evidence, const HostSet& known) {
  const extract::LogSummary& log = evidence.findings.log;
  for (PlacedEvent& event : evidence.events) {
    std::string& host = event.place.host;
    const extract::Citation& last = event.support.empty() ? event.citation : event.support.back();
    if (!log.ends_mid_line || last.line != log.lines || host.empty() || !last.text.ends_with(host)) continue;
    const auto next = known.upper_bound(host);
    if (next != known.end() && next->starts_with(host)) host.clear();
  }
}

void use_one_name(Evidences& evidences, const std::map<std::string, std::string>& addresses) {
  const base::HashMap<std::string, std::string> names(addresses.begin(), addresses.end());
  const auto rename = [&](std::string& host) {
    // An address can lead to a pod, and the pod to its node.
    for (int hops = 0; hops < 2; ++hops) {
      if (const std::string* name = base::lookup(names, host)) host = *name;
    }
  };
  for (Evidence& evidence : evidences) {
    rename(evidence.host);
    for_each_place(evidence, [&](extract::Place& place) { rename(place.host); });
    for (extract::Anchor& anchor : evidence.findings.log.anchors) rename(anchor.host);
    for (PlacedEvent& event : evidence.events) {
      if (event.place.peer.empty()) continue;
      event.fields.set("peer_address", event.place.peer);
      rename(event.place.peer);
    }
  }
}

/// The one host that all of the job is known to have run on.
std::optional<std::string> only_host(const Incident& incident) {
  HostSet hosts;
  for (const Attempt& attempt : incident.attempts) {
    if (attempt.hosts.size() > 1) return std::nullopt;
    hosts.insert(attempt.hosts.begin(), attempt.hosts.end());
    for (const auto& rank : attempt.ranks) {
      if (rank.second.has_log) hosts.insert(rank.second.place.host);
    }
  }
  if (hosts.size() > 1) return std::nullopt;
  return hosts.empty() ? "" : *hosts.begin();
}

bool may_span_nodes(const Evidences& evidences, const Incident& incident) {
  for (const Evidence& evidence : evidences) {
    if (evidence.has_scheduler_lines) return true;
    for (const PlacedEvent& event : evidence.events) {
      const bool has_far_peer = !event.place.peer.empty() && !event.place.peer.starts_with("127.");
      if (has_far_peer || event.fields.number("nodes").value_or(1) > 1) return true;
    }
  }
  return std::any_of(incident.attempts.begin(), incident.attempts.end(), [](const Attempt& attempt) {
    return attempt.world_size.value_or(0) > usual_gpus_a_node ||
           (!attempt.ranks.empty() && base::number(attempt.ranks.rbegin()->first) >= usual_gpus_a_node);
  });
}

void put_job_on(const std::string& host, Evidences& evidences, Incident& incident) {
  for (Evidence& evidence : evidences) {
    for (PlacedEvent& event : evidence.events) {
      if (event.place.host.empty()) event.place.host = host;
    }
  }
  for (Attempt& attempt : incident.attempts) {
    attempt.hosts = {host};
    for (auto& rank : attempt.ranks) rank.second.place.host = host;
  }
}

/// A kernel log that names one of the job's processes is from that process's host.
void match_by_pid(Evidences& evidences, const Incident& incident) {
  Unambiguous<std::int64_t, std::string> hosts;
  for (const Attempt& attempt : incident.attempts) {
    for (const auto& [rank, info] : attempt.ranks) {
      if (info.place.pid) hosts.add(*info.place.pid, info.place.host);
    }
  }
  for (Evidence& evidence : evidences) {
    for (const PlacedEvent& event : evidence.events) {
      if (!evidence.host.empty() || evidence.is_job) break;
      if (event.place.host.empty() && event.place.pid)
        adopt_host(evidence, hosts.find(*event.place.pid).value_or(""));
    }
  }
}

}  // namespace

HostSet own_hosts(const Evidence& evidence) {
  HostSet hosts;
  for (const PlacedEvent& event : evidence.events) {
    if (is_on_node(event)) hosts.insert(event.place.host);
  }
  for (const extract::Anchor& anchor : evidence.findings.log.anchors) hosts.insert(anchor.host);
  for (const auto& node : evidence.findings.nodes) hosts.insert(node.first);
  hosts.erase("");
  return hosts;
}

std::string_view leading_letters(std::string_view name) {
  return name.substr(
      0, static_cast<std::size_t>(std::find_if_not(name.begin(), name.end(), base::is_alpha) - name.begin()));
}

std::vector<std::string> hosts_in_list(std::string_view list) {
  try {
    return base::expand_hostlist(list);
  } catch (const base::Error&) {
    return {};
  }
}

std::vector<std::string> HostsInLists::hosts_if_new(std::string_view list) {
  if (list.empty() || !seen_.insert(list).second) return {};
  try {
    return base::expand_one_of_many(list, base::Limits().hosts, in_long_lists_);
  } catch (const base::Error&) {
    return {};
  }
}

void name_hosts(Evidences& evidences, Incident& incident) {
  forget_pods_on_unknown_nodes(evidences, incident);
  for (Evidence& evidence : evidences) {
    drop_stray_labels(evidence);
    mend_torn_hosts(evidence);
  }
  const HostSet known = hosts_named_anywhere(evidences, incident);
  for (Evidence& evidence : evidences) {
    forget_cut_names(evidence, known);
    const bool is_shared_file = evidence.is_job && evidence.has_scheduler_lines;
    std::string host = base::short_host(evidence.findings.artifact.host);
    if (const HostSet own = own_hosts(evidence); host.empty() && !evidence.is_job && own.size() == 1)
      host = *own.begin();
    if (host.empty() && !is_shared_file) host = known_host_in(evidence.name(), known);
    adopt_host(evidence, host);
  }
  share_hosts_in_folders(evidences);

  // A job's log in a folder that holds one node's evidence is from that node.
  HostSet node_hosts;
  for (const Evidence& evidence : evidences) node_hosts.insert(evidence.host);
  for (Evidence& evidence : evidences) {
    if (evidence.host.empty() && !evidence.has_scheduler_lines)
      adopt_host(evidence, known_host_in(evidence.name(), node_hosts));
  }

  name_hosts_like_siblings(evidences);

  Unambiguous<std::string, std::string> names;
  for (const Evidence& evidence : evidences) learn_addresses(evidence, names);
  for (const extract::HostAlias& alias : incident.job_facts.aliases)
    names.add(alias.alias, base::short_host(alias.host));
  for (const auto& [name, host] : names.entries()) {
    if (host && name != *host) incident.addresses[name] = *host;
  }
  use_one_name(evidences, incident.addresses);
}

void match_unnamed_hosts(Evidences& evidences, Incident& incident) {
  match_by_pid(evidences, incident);
  const std::optional<std::string> job_host = only_host(incident);
  if (!job_host || incident.attempts.empty()) return;
  HostSet named;
  std::set<std::string_view> unnamed_folders;
  for (const Evidence& evidence : evidences) {
    if (!has_node_evidence(evidence) || evidence.findings.artifact.origin == bundle::Origin::workload)
      continue;
    named.merge(own_hosts(evidence));
    if (evidence.host.empty()) {
      unnamed_folders.insert(folder_of(evidence.name()));
    } else {
      named.insert(evidence.host);
    }
  }
  if (job_host->empty()) {
    if (named.size() == 1 && !may_span_nodes(evidences, incident))
      put_job_on(*named.begin(), evidences, incident);
  } else if (unnamed_folders.size() <= 1) {
    for (Evidence& evidence : evidences) {
      if (evidence.host.empty()) adopt_host(evidence, *job_host);
    }
  }
}

void gather_node_facts(Evidences& evidences, Incident& incident) {
  std::set<std::string_view> unnamed_folders;
  const auto unnamed_folder = [](const Evidence& evidence) {
    // Each value of a sysfs tree is a file in a folder of its own.
    const std::string_view folder = folder_of(evidence.name());
    return folder.substr(0, evidence.findings.types.contains("infiniband_sysfs")
                                ? std::min(folder.find("mlx"), folder.size())
                                : folder.size());
  };
  for (const Evidence& evidence : evidences) {
    if (evidence.host.empty() && evidence.findings.nodes.contains(""))
      unnamed_folders.insert(unnamed_folder(evidence));
  }
  std::set<std::string> seen;
  for (Evidence& evidence : evidences) {
    std::string fallback = evidence.host;
    if (fallback.empty() && unnamed_folders.size() > 1)
      fallback = "?" + std::string(unnamed_folder(evidence));
    for (auto& [host, facts] : evidence.findings.nodes) {
      incident.nodes[host.empty() ? fallback : base::short_host(host)].append(std::move(facts));
    }
    for (const PlacedEvent& event : evidence.events) {
      const std::string& host = event.place.host.empty() ? fallback : event.place.host;
      const auto text = [&event](std::string_view field) { return std::string(event.fields.get(field)); };
      const std::string component =
          event.meaning != nullptr ? std::string(event.meaning->defaults.get("component")) : "";
      const extract::Source source{event.citation, event.stamp ? event.stamp : event.stamp_before};
      if (!component.empty() && event.fields.has("version") &&
          (is_on_node(event) ||
           seen.insert(fmt::format("{} {} {}", host, component, text("version"))).second)) {
        incident.nodes[host].versions.push_back({source, component, text("version")});
      }
      if (event.fields.has("setting") &&
          seen.insert(host + " " + text("setting") + "=" + text("value")).second) {
        incident.nodes[host].settings.push_back({source, text("setting"), text("value")});
      }
      if (role_of(event) == extract::Role::fact && event.place.pci && !event.place.gpu_uuid.empty()) {
        incident.nodes[host].gpus.push_back({.source = source,
                                             .pci = event.place.pci,
                                             .uuid = event.place.gpu_uuid,
                                             .serial = text("serial")});
      }
    }
  }
}

}  // namespace gpuforensics::incident
