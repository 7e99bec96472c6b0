#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "incident/evidence.hpp"

namespace gpuforensics::incident {

using HostSet = std::set<std::string, std::less<>>;

/// The hosts that a node's evidence names as its own.
HostSet own_hosts(const Evidence& evidence);

/// The hosts of a list in a log, or none if another process's output cut it in two.
std::vector<std::string> hosts_in_list(std::string_view list);

/// The same for the lists of many events, which must outlive it.
class HostsInLists {
 public:
  /// Nothing for a list that it has had before, or past the allowance for long ones.
  std::vector<std::string> hosts_if_new(std::string_view list);

 private:
  std::set<std::string_view> seen_;
  std::uint64_t in_long_lists_ = 0;
};

/// "gpu" of "gpu07". The nodes of one cluster have the same.
std::string_view leading_letters(std::string_view name);

/// Gives each host one name, finds the host of each artifact that has one, and fills `incident.addresses`.
void name_hosts(Evidences& evidences, Incident& incident);

/// Once ranks are placed: matches node evidence that names no host with the job's host, and the reverse,
/// where only one can be meant.
void match_unnamed_hosts(Evidences& evidences, Incident& incident);

/// Moves each artifact's node facts, and those that its log lines gave, into `incident.nodes`.
void gather_node_facts(Evidences& evidences, Incident& incident);

}  // namespace gpuforensics::incident
