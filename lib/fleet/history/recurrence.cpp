#include "fleet/history/recurrence.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "fleet/history/suspicion.hpp"
#include "fleet/isolate/launchers/launcher.hpp"
#include "fleet/verdict_files.hpp"

namespace gpuforensics::fleet {
namespace {

enum class SharedPart { none, slot, gpu, nic, switch_port };

bool both_are(const std::string& a, const std::string& b) { return !a.empty() && a == b; }

SharedPart part_shared(const Fault& a, const Fault& b, bool same_cluster) {
  // The GPUs of one board can share its serial, so where both faults have a UUID, that decides.
  if (!a.gpu_uuid.empty() && !b.gpu_uuid.empty())
    return a.gpu_uuid == b.gpu_uuid ? SharedPart::gpu : SharedPart::none;
  if (!a.gpu_serial.empty() && !b.gpu_serial.empty()) {
    return a.gpu_serial == b.gpu_serial ? SharedPart::gpu : SharedPart::none;
  }
  if (!same_cluster) return SharedPart::none;
  if (both_are(a.switch_port, b.switch_port)) return SharedPart::switch_port;
  if (!both_are(a.host, b.host)) return SharedPart::none;
  if (both_are(a.nic, b.nic)) return SharedPart::nic;
  return both_are(a.pci, b.pci) ? SharedPart::slot : SharedPart::none;
}

struct EarlierFailure {
  const Fault* fault;
  const IncidentRecord* incident;
  SharedPart part;
};

/// Oldest first. A match by slot alone counts only where nothing firmer does.
std::vector<EarlierFailure> earlier_failures(const Fault& fault, const std::string& cluster,
                                             const std::vector<IncidentRecord>& related) {
  std::vector<EarlierFailure> firm;
  std::vector<EarlierFailure> by_slot;
  for (const IncidentRecord& incident : related) {
    const bool same_cluster = cluster.empty() || incident.cluster.empty() || cluster == incident.cluster;
    for (const Fault& other : incident.faults) {
      const SharedPart part = part_shared(fault, other, same_cluster);
      const bool later = fault.time && other.time && *other.time > *fault.time;
      if (part == SharedPart::none || other.cause != fault.cause || later || is_same_failure(fault, other))
        continue;
      auto& list = part == SharedPart::slot ? by_slot : firm;
      const auto repeats = [&](const EarlierFailure& seen) { return is_same_failure(*seen.fault, other); };
      if (std::none_of(list.begin(), list.end(), repeats)) list.push_back({&other, &incident, part});
    }
  }
  return firm.empty() ? by_slot : firm;
}

attribute::Action action_for(const Fault& fault, const std::vector<EarlierFailure>& earlier) {
  const EarlierFailure& last = earlier.back();
  std::string record = fmt::format("has now failed this way {} times", earlier.size() + 1);
  if (last.fault->time || !last.incident->job.empty()) record += ", the time before";
  if (last.fault->time) record += " on " + base::format_time(last.fault->time.value(), "%Y-%m-%d");
  if (!last.incident->job.empty()) record += " in job " + last.incident->job;
  const std::string on_host = fault.host.empty() ? "" : " on " + fault.host;
  switch (last.part) {
    case SharedPart::gpu:
      return {"rma", fmt::format("Open an RMA for {}{}: it {}.",
                                 fault.gpu_serial.empty() ? fault.gpu_uuid
                                                          : "the GPU with serial " + fault.gpu_serial,
                                 on_host, record)};
    case SharedPart::nic:
      return {"rma", fmt::format("Open an RMA for {}{} or its cable, unless they were just replaced: it {}.",
                                 fault.nic, on_host, record)};
    case SharedPart::switch_port:
      return {"rma", fmt::format("Open an RMA for {} or its cable, unless they were just replaced: it {}.",
                                 fault.switch_port, record)};
    default:
      return {
          "verify",
          fmt::format("The device at {}{} {}. No UUID or serial shows whether it is the same part; if it is, "
                      "have it replaced.",
                      fault.pci, on_host, record)};
  }
}

/// Returns false, and does nothing, if `finding` is about another part.
bool mark_for_replacement(attribute::Finding& finding, const Fault& fault, std::size_t earlier) {
  const extract::Place& place = finding.place;
  if (base::short_host(place.host) != fault.host || place.nic != fault.nic ||
      (place.pci ? place.pci->text() : "") != fault.pci) {
    return false;
  }
  finding.details.set("remedy", "rma");
  finding.details.set("earlier_failures", std::to_string(earlier));
  return true;
}

/// Where no preset suits the scheduler, `isolate` prints each test to run by hand.
std::string isolate_command_for(const std::vector<std::string>& hosts, const std::string& scheduler) {
  if (hosts.empty() || !std::all_of(hosts.begin(), hosts.end(), is_plain_word)) return {};
  const std::string preset = preset_for(scheduler);
  return fmt::format("gpuforensics isolate --nodes {}{} --ledger isolate.jsonl",
                     base::shell_quote(base::format_hostlist(hosts)),
                     preset.empty() ? "" : " --preset " + preset);
}

void note_suspicion(const IncidentRecord& record, std::vector<IncidentRecord> related,
                    attribute::Verdict& verdict) {
  related.push_back(record);
  for (const Suspect& suspect : find_suspects(related)) {
    if (suspect.host != record.suspect || !suspect.keeps_turning_up()) continue;
    const attribute::Action action{
        "investigate",
        fmt::format("{} keeps turning up: it was named in {} of the {} recorded jobs that it was in, where "
                    "chance would "
                    "give {:.1f}. That is no proof, so test it.",
                    suspect.host, suspect.named, suspect.jobs, suspect.by_chance),
        isolate_command_for(record.hosts, verdict.workload.scheduler)};
    verdict.actions.insert(verdict.actions.begin(), action);
    verdict.explanation.push_back(
        {"history", "suspicion",
         "A host that is named far more often than chance would have it may be the cause.", action.summary,
         suspect.named});
  }
}

}  // namespace

std::vector<std::string> earlier_failures_of(const attribute::Verdict& verdict, History& history) {
  const IncidentRecord record = record_of(verdict);
  if (verdict.sanitized || record.faults.empty()) return {};
  const std::vector<IncidentRecord> related = history.related_to(record);
  std::vector<std::string> clauses;
  for (const EarlierFailure& earlier : earlier_failures(record.faults.front(), record.cluster, related)) {
    clauses.push_back(
        earlier.fault->cause +
        (earlier.fault->time ? base::format_time(earlier.fault->time.value(), " on %Y-%m-%d") : "") +
        (earlier.incident->job.empty() ? "" : " in job " + earlier.incident->job) +
        (earlier.part == SharedPart::slot ? " (the same slot)" : ""));
  }
  return clauses;
}

void escalate_recurrences(attribute::Verdict& verdict, History& history) {
  if (verdict.sanitized) return;
  const IncidentRecord record = record_of(verdict);
  const std::vector<IncidentRecord> related = history.related_to(record);
  if (!record.suspect.empty()) note_suspicion(record, related, verdict);
  std::vector<attribute::Action> added;
  for (const Fault& fault : record.faults) {
    const auto earlier = earlier_failures(fault, record.cluster, related);
    if (earlier.empty()) continue;
    added.push_back(action_for(fault, earlier));
    if (added.back().kind != "rma") continue;
    verdict.explanation.push_back({"history", "recurrence",
                                   "A part that fails the same way twice will do it again.",
                                   added.back().summary, earlier.size()});
    if (mark_for_replacement(verdict.root_cause, fault, earlier.size()))
      std::erase_if(verdict.actions, is_repair);
    for (attribute::Finding& other : verdict.other_causes) mark_for_replacement(other, fault, earlier.size());
  }
  const auto after_drains =
      std::find_if(verdict.actions.begin(), verdict.actions.end(),
                   [](const attribute::Action& action) { return action.kind != "drain"; });
  verdict.actions.insert(after_drains, added.begin(), added.end());
}

}  // namespace gpuforensics::fleet
