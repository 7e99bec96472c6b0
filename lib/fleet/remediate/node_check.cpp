#include "fleet/remediate/node_check.hpp"

#include <algorithm>

#include "attribute/no_evidence.hpp"
#include "attribute/rules/ruleset.hpp"
#include "base/collections.hpp"
#include "collect/transports/probe_hosts.hpp"

namespace gpuforensics::fleet {
namespace {

bool kernel_log_reaches(const incident::Incident& incident, base::Time time) {
  const auto was_read = [&](const bundle::Record& record) {
    return record.type == "kernel_log" && record.status == bundle::Record::Status::stored;
  };
  const auto began_before = [&](const incident::File& file) {
    return file.types.contains("kernel_log") && file.first.utc() && *file.first.utc() <= time;
  };
  return std::any_of(incident.input.records.begin(), incident.input.records.end(), was_read) &&
         std::any_of(incident.files.begin(), incident.files.end(), began_before);
}

/// A fault that the rules set aside counts too, as when the node has been rebooted since.
bool shows_node_fault(const attribute::Analysis& analysis) {
  const auto blames_node = [&](const attribute::Finding& finding) {
    const attribute::Cause* cause = base::lookup(analysis.ruleset->causes, finding.sub_domain);
    return is_demanded_by_driver(finding) || (cause != nullptr && cause->excludes_host);
  };
  const attribute::Verdict& verdict = analysis.verdict;
  return blames_node(verdict.root_cause) ||
         std::any_of(verdict.other_causes.begin(), verdict.other_causes.end(), blames_node) ||
         std::any_of(verdict.interesting.begin(), verdict.interesting.end(), blames_node);
}

}  // namespace

bool needs_node_check(const Culprit& culprit) {
  const attribute::Finding& finding = *culprit.finding;
  return finding.proof == attribute::Proof::ending ||
         (finding.proof == attribute::Proof::saved && is_from_kernel_log(finding));
}

bool node_denies_fault(const std::string& host, base::Time time,
                       const std::shared_ptr<const attribute::Ruleset>& ruleset) {
  // Only a line from before the fault shows that the log covers it, and a quiet journal may go hours without
  // one.
  constexpr std::chrono::hours lead(24);
  base::ThreadPool pool(1);
  attribute::Analyser analyser(ruleset, {}, pool);
  bundle::InputReport report{
      .records = collect::probe_hosts(
          {host}, analyser.consumer(),
          {.config = collect::load_config(), .look_back = std::chrono::abs(base::now() - time) + lead})};
  try {
    const attribute::Analysis analysis = analyser.finish(std::move(report), {});
    return kernel_log_reaches(analysis.incident, time) && !shows_node_fault(analysis);
  } catch (const attribute::NoEvidence&) {
    return false;
  }
}

}  // namespace gpuforensics::fleet
