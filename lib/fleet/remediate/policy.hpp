#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "attribute/rules/condition.hpp"
#include "fleet/schedulers/scheduler.hpp"
#include "fleet/shell.hpp"
#include "fleet/verdict_files.hpp"

namespace gpuforensics::fleet {

struct PolicyRule {
  std::string id;
  attribute::Condition when;
  bool drain = true;
  /// The site's command; "manual" waits for a person; empty goes straight to certification.
  std::string repair;
};

constexpr std::string_view manual_repair = "manual";

/// A remediation policy, as gpuforensics-remediation(5) describes it.
struct RemediationPolicy {
  std::string cluster;
  std::string scheduler = scheduler_names().front();
  std::string log;
  std::string evidence;  // the folder for bundles
  base::Duration max_age = std::chrono::hours(24);
  attribute::Confidence min_confidence = attribute::Confidence::medium;
  std::uint64_t max_nodes = 5;
  double max_share = 0.25;
  /// Nodes that are out for other reasons count against the caps too.
  bool count_others = false;

  std::string gpus_command =
      "ssh -n -o BatchMode=yes -o ConnectTimeout=10 {host} "
      "nvidia-smi --query-gpu=pci.bus_id,uuid,serial --format=csv,noheader";
  std::string collect_command = "{gpuforensics} collect --nodes {host} --since {since} -o {bundle}";
  std::string certify_command;
  base::Duration timeout = std::chrono::hours(1);
  /// The first that holds decides.
  std::vector<PolicyRule> rules;
};

/// Throws with the file and line of a mistake. Paths in it are relative to the file.
RemediationPolicy load_policy(const std::string& path);
/// Drains wherever hardware is implicated, and leaves the repair to a person.
RemediationPolicy default_policy();

/// What a rule's condition can test, and a command can use as a placeholder.
Placeholders policy_fields(const attribute::Verdict& verdict, const Culprit& culprit,
                           std::uint64_t earlier_drains);

/// Null if none holds.
const PolicyRule* first_match(const RemediationPolicy& policy, const Placeholders& fields);

}  // namespace gpuforensics::fleet
