#include "incident/jobs/shared_files.hpp"

#include <algorithm>

#include "base/collections.hpp"
#include "base/hostlist.hpp"
#include "incident/jobs/job_ids.hpp"
#include "incident/path_hints.hpp"
#include "incident/unambiguous.hpp"

namespace gpuforensics::incident {
namespace {

/// Evidence from more hosts than this is a cluster's, and nothing suggests which of them a job ran on. The
/// bound also keeps each job's share small, however many jobs and nodes there are.
constexpr std::size_t most_unproven_hosts = 16;
/// The same for files that name no host.
constexpr std::size_t most_unplaced_files = 64;

bool describes_a_node(const Evidence& evidence) {
  if (!extract::may_show_events(evidence.findings.text.type)) return false;
  return !evidence.findings.nodes.empty() || evidence.findings.types.contains("kernel_log") ||
         std::any_of(evidence.events.begin(), evidence.events.end(), is_on_node);
}

HostSet hosts_of_shared_file(const Evidence& evidence, const HostSet& used_hosts) {
  HostSet hosts;
  for (const std::string& host : own_hosts(evidence)) hosts.insert(base::short_host(host));
  hosts.insert(base::short_host(evidence.findings.artifact.host));
  hosts.insert(known_host_in(evidence.name(), used_hosts));
  hosts.erase("");
  if (std::string likely = hosts.empty() ? likely_host_in(evidence.name()) : ""; !likely.empty())
    hosts.insert(std::move(likely));
  return hosts;
}

}  // namespace

SharedFiles::SharedFiles(const Evidences& evidences, const std::map<std::size_t, std::string_view>& files,
                         const HostSet& used_hosts)
    : evidences_(evidences) {
  std::map<std::size_t, HostSet> hosts;
  Unambiguous<std::string_view, std::string> host_of_folder;
  for (const auto& entry : files) {
    const Evidence& evidence = evidences[entry.first];
    auto& events = events_[entry.first];
    for (std::size_t i = 0; i < evidence.events.size(); ++i) {
      const PlacedEvent& event = evidence.events[i];
      // Nothing says which of a node's jobs wrote an error into its syslog.
      const bool is_any_jobs = !is_on_node(event) && evidence.findings.types.contains("job_log");
      if (!is_listed_event(event) && !is_any_jobs) events[event.place.host].push_back(i);
    }
    if (!describes_a_node(evidence)) continue;
    hosts[entry.first] = hosts_of_shared_file(evidence, used_hosts);
    for (const std::string& host : hosts[entry.first]) host_of_folder.add(folder_of(evidence.name()), host);
  }
  for (auto& [file, of_file] : hosts) {
    if (of_file.empty()) of_file.insert(host_of_folder.find(folder_of(evidences[file].name())).value_or(""));
    for (const std::string& host : of_file) scopes_[files.at(file)].by_host[host].push_back(file);
  }
  for (auto& [folder, scope] : scopes_) {
    for (const auto& [host, of_host] : scope.by_host) {
      if (!host.empty() && !used_hosts.contains(host)) scope.unused_hosts.push_back(host);
    }
  }
}

std::vector<std::size_t> SharedFiles::files_for(const JobPlace& job) const {
  std::vector<std::size_t> files;
  for (std::string_view folder = folder_of(job.log);; folder = folder_of(folder)) {
    if (const Scope* scope = base::lookup(scopes_, folder)) {
      const auto add = [&](std::string_view host) {
        const std::vector<std::size_t>* of_host = base::lookup(scope->by_host, host);
        if (of_host != nullptr && (!host.empty() || of_host->size() <= most_unplaced_files))
          base::append(files, *of_host);
      };
      add("");
      std::for_each(job.hosts.begin(), job.hosts.end(), add);
      if (!job.is_complete && scope->unused_hosts.size() <= most_unproven_hosts)
        std::for_each(scope->unused_hosts.begin(), scope->unused_hosts.end(), add);
      // On a workstation some logs name the host and others do not.
      if (job.hosts.empty() && scope->by_host.size() - scope->by_host.count("") == 1)
        add(scope->by_host.rbegin()->first);
    }
    if (folder.empty()) break;
  }
  base::sort_unique(files);
  return files;
}

Evidence SharedFiles::copy_for(std::size_t file, const Listings::Rows& rows, const HostSet& hosts) const {
  const Evidence& whole = evidences_[file];
  const auto* events = base::lookup(events_, file);
  if (events == nullptr) return whole;
  const extract::Findings& findings = whole.findings;
  const bool covers_a_cluster = std::max(events->size(), findings.nodes.size()) > most_unproven_hosts;
  if (!covers_a_cluster && !is_listing(whole)) return whole;

  Evidence part{.is_shared = whole.is_shared, .has_scheduler_lines = whole.has_scheduler_lines};
  part.findings.artifact = findings.artifact;
  part.findings.types = findings.types;
  part.findings.text = findings.text;
  part.findings.problems = findings.problems;
  part.findings.log = findings.log;
  part.findings.job.aliases = findings.job.aliases;
  for (const std::size_t row : rows.records) part.findings.job.records.push_back(findings.job.records[row]);
  std::vector<std::size_t> kept = rows.events;
  if (covers_a_cluster) {
    for (const std::string& host : hosts) {
      if (const auto* of_host = base::lookup(*events, host)) base::append(kept, *of_host);
      if (const auto* facts = base::lookup(findings.nodes, host)) part.findings.nodes[host] = *facts;
    }
  } else {
    for (const auto& of_host : *events) base::append(kept, of_host.second);
    part.findings.nodes = findings.nodes;
  }
  std::sort(kept.begin(), kept.end());
  for (const std::size_t i : kept) part.events.push_back(whole.events[i]);
  part.is_job = whole.is_job && !std::all_of(part.events.begin(), part.events.end(), is_on_node);
  if (!part.is_job) part.findings.types.erase("job_log");
  return part;
}

}  // namespace gpuforensics::incident
