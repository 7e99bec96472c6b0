#include "attribute/verdict/gaps.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "attribute/advice/steps.hpp"
#include "attribute/verdict/coverage.hpp"
#include "base/collections.hpp"
#include "base/text.hpp"
#include "extract/platforms.hpp"
#include "incident/join/left_out.hpp"
#include "incident/time/zone_doubt.hpp"
#include "incident/wording.hpp"

namespace gpuforensics::attribute {
namespace {

using Status = bundle::Record::Status;

constexpr std::size_t most_gaps = 50;

Gap with_commands(Gap gap, Action commands) {
  gap.command = std::move(commands.command);
  gap.command_with_input = std::move(commands.command_with_input);
  return gap;
}

void add_node_gap(const incident::Incident& incident, std::string_view type, std::string_view name,
                  std::string why, const Ruleset& ruleset, Verdict& verdict) {
  const auto coverage = std::find_if(verdict.coverage.begin(), verdict.coverage.end(),
                                     [&](const Coverage& c) { return c.type == type; });
  const bool has_some = coverage != verdict.coverage.end();
  // A collector that tried has already said why it failed.
  std::set<std::string_view> explained;
  for (const bundle::Record& record : incident.input.records) {
    if (record.type == type && !record.reason.empty()) explained.insert(record.host);
  }
  std::vector<std::string> missing;
  for (const std::string& host : verdict.workload.hosts) {
    if (explained.contains(host)) continue;
    if (!has_some || !std::binary_search(coverage->hosts.begin(), coverage->hosts.end(), host))
      missing.push_back(host);
  }
  if (missing.empty() && (has_some || !explained.empty())) return;
  if (has_some && coverage->hosts.empty()) {
    verdict.gaps.push_back({fmt::format("the host that the {} came from", name),
                            "it names none; put it in a folder called after its host"});
    return;
  }
  Gap gap{
      .what = fmt::format("the {}{}", name, missing.empty() ? "" : " of " + incident::name_hosts(missing)),
      .why = std::move(why),
      .hosts = missing};
  verdict.gaps.push_back(
      with_commands(std::move(gap), snippet_commands("collect_from_nodes", missing, ruleset, verdict)));
}

void add_gpu_state_gap(const incident::Incident& incident, const Ruleset& ruleset, Verdict& verdict) {
  const auto& vendors = ruleset.catalogue.platforms().gpu_vendors();
  const extract::GpuVendorTraits* vendor = base::lookup(vendors, verdict.workload.gpu_vendor);
  if (vendor != nullptr) {
    add_node_gap(incident, vendor->state_artifact, vendor->state_name, "it shows each GPU's state", ruleset,
                 verdict);
    return;
  }
  const auto was_tried = [&](const bundle::Record& record) {
    return std::any_of(vendors.begin(), vendors.end(),
                       [&](const auto& known) { return known.second.state_artifact == record.type; });
  };
  if (std::none_of(incident.input.records.begin(), incident.input.records.end(), was_tried))
    add_node_gap(incident, "gpu_state", "GPU status report", "it shows each GPU's state", ruleset, verdict);
}

void add_rank_gap(const incident::Incident& incident, const incident::Attempt& attempt, Verdict& verdict) {
  // A rank whose process was sampled is accounted for, whether or not a line is known to be its own.
  std::set<std::optional<base::Rank>> sampled;
  for (const incident::PlacedEvent& event : incident.events) {
    if (event.kind == "probe.rank_state") sampled.insert(event.place.rank);
  }
  Gap gap{.why = "a rank without a log can be neither blamed nor cleared"};
  int next = 0;
  for (const auto& [rank, info] : attempt.ranks) {
    for (; next < base::number(rank) && gap.ranks.size() < base::Limits{}.ranks; ++next)
      gap.ranks.push_back(base::Rank{next});
    next = base::number(rank) + 1;
    if (info.has_log || !info.file.empty() || sampled.contains(rank)) continue;
    gap.ranks.push_back(rank);
    if (!info.place.host.empty()) gap.hosts.push_back(info.place.host);
  }
  if (gap.ranks.empty()) return;
  base::sort_unique(gap.hosts);
  gap.what = "any line from " + incident::name_group(gap.ranks, gap.hosts);
  gap.command = "gpuforensics collect --print-env";
  verdict.gaps.push_back(std::move(gap));
}

/// The job's error or stall that began first, of those that have a time.
const incident::PlacedEvent* first_timed_trouble(const incident::Incident& incident,
                                                 const incident::Attempt& attempt) {
  const incident::PlacedEvent* first = nullptr;
  for (const incident::PlacedEvent& event : incident.events) {
    if (event.attempt != attempt.number || event.meaning == nullptr ||
        event.meaning->role < extract::Role::symptom || !event.time.nominal)
      continue;
    if (first == nullptr || incident::onset_of(event).nominal < incident::onset_of(*first).nominal)
      first = &event;
  }
  return first;
}

/// A node's fault is told from the job's cause by its time. Where another zone would put it just before the
/// job's trouble, the verdict rests on a zone that nothing states.
void add_zone_gap(const incident::Incident& incident, const incident::Attempt& attempt, Verdict& verdict) {
  const incident::PlacedEvent* trouble = first_timed_trouble(incident, attempt);
  if (trouble == nullptr) return;
  std::map<extract::Citation, const Finding*> faults;
  for (const Finding& finding : verdict.interesting) {
    if (!finding.domain.empty() && !finding.evidence.empty()) faults[finding.evidence.front()] = &finding;
  }
  if (!verdict.root_cause.evidence.empty()) faults[verdict.root_cause.evidence.front()] = &verdict.root_cause;
  for (const incident::PlacedEvent& event : incident.events) {
    if (event.attempt || event.is_snapshot || !faults.contains(event.citation)) continue;
    const bool may_be_in_job =
        event.place.host.empty() || attempt.hosts.empty() || base::has(attempt.hosts, event.place.host);
    const auto doubt = may_be_in_job ? incident::zone_doubt(incident, event, *trouble) : std::nullopt;
    if (!doubt) continue;
    verdict.gaps.insert(
        verdict.gaps.begin(),
        {"the time zone of " + doubt->file,
         fmt::format(
             "its times state none, and a zone {} away decides whether the fault in {} came just before "
             "the job's trouble; give it with --tz",
             base::format_duration(doubt->difference), event.citation.file)});
    return;
  }
}

void add_clock_gaps(const incident::Incident& incident, const incident::Attempt& attempt,
                    const Ruleset& ruleset, Verdict& verdict) {
  for (const incident::File& file : incident.files) {
    const bool is_unrelated =
        !file.first.nominal || (attempt.start.nominal && file.first.frame != attempt.start.frame);
    if (file.types.contains("kernel_log") && !file.types.contains("job_log") && is_unrelated) {
      verdict.gaps.push_back({"the time of day in " + file.name,
                              "its lines cannot be placed before, during or after the job",
                              "journalctl -k -o short-iso-precise", file.hosts});
    }
  }
  if (attempt.record && attempt.record->restarts.value_or(0) >= std::ssize(incident.attempts)) {
    verdict.gaps.push_back(
        {"earlier attempts",
         fmt::format("the scheduler counts {}, and the evidence shows {}",
                     base::counted(static_cast<std::uint64_t>(attempt.record->restarts.value()), "restart"),
                     base::counted(incident.attempts.size(), "attempt")),
         snippet_commands("list_attempts", {}, ruleset, verdict).command});
  }
}

/// Records with one reason are one gap, however many hosts or files they are about.
void add_recorded_gaps(const incident::Incident& incident, Verdict& verdict) {
  std::map<std::string, std::vector<const bundle::Record*>> by_reason;
  for (const bundle::Record& record : incident.input.records) {
    if (incident::left_out_type(record)) continue;
    if (record.status != Status::stored || !record.reason.empty())
      by_reason[record.type + "\n" + record.reason].push_back(&record);
  }
  for (const auto& [reason, records] : by_reason) {
    const bundle::Record& first = *records.front();
    Gap gap{.why = first.reason, .remedy = first.remedy};
    for (const bundle::Record* record : records) {
      if (!record->host.empty()) gap.hosts.push_back(record->host);
    }
    base::sort_unique(gap.hosts);
    gap.what = first.name + (records.size() > 1 ? fmt::format(" and {} more", records.size() - 1) : "");
    if (gap.hosts.size() > 1) gap.what += " (" + incident::name_hosts(gap.hosts) + ")";
    // Damage matters more than anything that is merely absent.
    verdict.gaps.insert(first.status == Status::damaged ? verdict.gaps.begin() : verdict.gaps.end(),
                        std::move(gap));
  }
  for (const incident::File& file : incident.files) {
    for (const std::string& problem : file.problems)
      verdict.gaps.push_back({file.name, problem, "", file.hosts});
  }
}

}  // namespace

void describe_evidence(const incident::Incident& incident, const incident::Attempt* attempt,
                       const Ruleset& ruleset, Verdict& verdict) {
  verdict.coverage = coverage_of(incident);
  if (verdict.domain != "none" && verdict.domain != "scheduler") {
    if (attempt != nullptr) add_rank_gap(incident, *attempt, verdict);
    add_node_gap(incident, "kernel_log", "kernel log", "GPU, link and memory faults are recorded there",
                 ruleset, verdict);
    if (verdict.hardware_implicated != false) add_gpu_state_gap(incident, ruleset, verdict);
    if (attempt != nullptr) add_clock_gaps(incident, *attempt, ruleset, verdict);
    if (attempt != nullptr) add_zone_gap(incident, *attempt, verdict);
  }
  add_recorded_gaps(incident, verdict);
  if (attempt == nullptr) {
    verdict.gaps.push_back({"a job's logs", "without them nothing shows whether or how a job was hit",
                            snippet_commands("collect_failed_job", {}, ruleset, verdict).command});
  }
  if (verdict.gaps.size() > most_gaps) {
    verdict.omitted.gaps = verdict.gaps.size() - most_gaps;
    verdict.gaps.resize(most_gaps);
  }
}

}  // namespace gpuforensics::attribute
