#include "attribute/verdict/findings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "base/collections.hpp"
#include "base/text.hpp"
#include "incident/ranks/devices.hpp"
#include "incident/wording.hpp"

namespace gpuforensics::attribute {
namespace {

/// Ranks are few if they are at most one in this many.
constexpr std::size_t ranks_for_each_few = 8;
constexpr std::size_t most_evidence = 8;
constexpr std::size_t most_listed = 40;

void add_evidence(Finding& finding, const extract::Citation& citation) {
  const auto is_same_line = [&](const extract::Citation& known) {
    return known.line == citation.line && known.file == citation.file;
  };
  if (citation.file.empty() || std::any_of(finding.evidence.begin(), finding.evidence.end(), is_same_line))
    return;
  if (finding.evidence.size() < most_evidence) {
    finding.evidence.push_back(citation);
  } else {
    ++finding.omitted;
  }
}

/// The first of each kind comes before any repeat, so that a short list shows every sort of proof.
void gather_evidence(const EventGroup& group, Finding& finding) {
  EventGroup all = group;
  for (const JudgedEvent* item : group) all.insert(all.end(), item->merged.begin(), item->merged.end());
  std::set<std::string> kinds;
  std::stable_partition(all.begin(), all.end(), [&](const JudgedEvent* item) {
    return kinds.insert(item->kind->id + item->get("code")).second;
  });
  // Exits go last: that a process ended is the weakest proof of why it did.
  std::stable_partition(all.begin() + 1, all.end(),
                        [](const JudgedEvent* item) { return item->mechanism != extract::Mechanism::exit; });
  for (const JudgedEvent* item : all) {
    add_evidence(finding, item->event->citation);
    if (item == all.front()) {
      for (const extract::Citation& line : item->event->support) add_evidence(finding, line);
    }
    finding.count += item->event->count;
  }
}

void gather_places(const EventGroup& group, Finding& finding) {
  for (const JudgedEvent* item : group) {
    if (!item->place.host.empty()) finding.hosts.push_back(item->place.host);
    if (item->place.rank) finding.ranks.push_back(*item->place.rank);
    finding.ranks.insert(finding.ranks.end(), item->event->ranks.begin(), item->event->ranks.end());
  }
  base::sort_unique(finding.hosts);
  base::sort_unique(finding.ranks);
}

bool is_aftermath(const JudgedEvent& item, const extract::Pattern& pattern) {
  return item.kind->on_node || item.mechanism == extract::Mechanism::absence ||
         pattern.speaker != extract::Pattern::Speaker::process || item.stored("scheduler") == "true" ||
         item.stored("aftermath") == "true";
}

/// Whether the field is one that a finding's details leave out, because the quoted line already shows it.
bool is_bookkeeping(std::string_view field) {
  return base::has(
      std::array{"says",     "chain",       "weight",         "mechanism", "shape",    "raised",
                 "final",    "lines_after", "work_elsewhere", "closing",   "class",    "confidence",
                 "cause",    "stack",       "shared",         "blames",    "suspects", "secondary",
                 "persists", "phase",       "outlived",       "fatal"},
      field);
}

std::string summary_of(const EventGroup& group, const Finding& finding) {
  const JudgedEvent& first = *group.front();
  std::set<base::PciAddress> devices;
  for (const JudgedEvent* item : group) {
    if (item->place.pci) devices.insert(*item->place.pci);
  }
  const auto is_shared = [&](std::string_view name) {
    return name != "peer" || std::all_of(group.begin(), group.end(), [&](const JudgedEvent* item) {
             return item->place.peer == first.place.peer;
           });
  };
  const bool is_several_gpus = first.kind->on_node && devices.size() > 1 && finding.hosts.size() <= 1;
  // "Ranks 0-3 on gpu02" would put there those whose host is unknown too.
  const bool are_all_placed = finding.ranks.size() < 2 || finding.hosts.size() != 1 ||
                              std::none_of(group.begin(), group.end(),
                                           [](const JudgedEvent* item) { return item->place.host.empty(); });
  return incident::describe(
      first.get("says"), [&](std::string_view name) { return is_shared(name) ? first.get(name) : ""; },
      first.kind->on_node ? std::vector<base::Rank>{} : finding.ranks,
      are_all_placed ? finding.hosts : std::vector<std::string>{}, is_several_gpus ? devices.size() : 0);
}

/// Notes how often the fault happened. An application's fault ends its process, so it counts once for each
/// process. A device's counts once for each burst of lines.
void note_recurrence(const JudgedEvent& first, Finding& finding) {
  std::set<std::int64_t> processes;
  std::size_t bursts = 1;
  for (const JudgedEvent* item : first.merged) {
    const bool is_again = item->kind == first.kind && item->get("code") == first.get("code");
    if (is_again && incident::before(first.event->last_time, item->event->time)) ++bursts;
    if (item->place.pid) processes.insert(*item->place.pid);
    if (!finding.place.pid && item->kind == first.kind) finding.place.pid = item->place.pid;
  }
  const std::size_t occasions =
      finding.sub_domain == "cuda_fault" && !processes.empty() ? processes.size() : bursts;
  if (const std::string boots = first.get("recurred_on"); !boots.empty()) {
    finding.summary += fmt::format(", on each of {} boots", boots);
    return;
  }
  if (occasions < 2) return;
  finding.details.set("occasions", std::to_string(occasions));
  finding.summary += fmt::format(", on {} separate occasions", occasions);
}

/// Items fold together if their sentences differ only in who they are about, and no two rules dismissed them.
std::string likeness_of(const JudgedEvent& item) {
  const auto field = [&](std::string_view name) {
    const bool is_subject = base::has(std::array{"who", "host", "node", "device", "adapter", "peer"}, name);
    return is_subject ? "*" : item.get(name);
  };
  return item.kind->id + (item.rule != nullptr && !item.is_live() ? item.rule->id : "") +
         incident::fill_template(item.get("says"), field);
}

template <typename Key>
std::vector<EventGroup> group_by(const EventGroup& items, Key key_of) {
  std::vector<EventGroup> groups;
  std::map<std::string, std::size_t> index;
  for (const JudgedEvent* item : items) {
    const auto [slot, is_new] = index.try_emplace(key_of(*item), groups.size());
    if (is_new) groups.emplace_back();
    groups[slot->second].push_back(item);
  }
  return groups;
}

template <typename Member>
void keep_if_shared(const EventGroup& group, extract::Place& place, Member member) {
  const auto unknown = extract::Place{}.*member;
  const auto differs = [&](const JudgedEvent* item) {
    return item->place.*member != unknown && item->place.*member != place.*member;
  };
  if (std::any_of(group.begin(), group.end(), differs)) place.*member = unknown;
}

std::uint64_t list_groups(const std::vector<EventGroup>& groups, const Ruleset& ruleset,
                          const incident::Incident& incident, std::vector<Finding>& findings) {
  const std::size_t listed = std::min(groups.size(), most_listed);
  for (std::size_t i = 0; i < listed; ++i) {
    Finding& finding = findings.emplace_back(make_finding(groups[i], ruleset, incident));
    if (finding.ranks.size() > 1 || finding.hosts.size() > 1)
      finding.place = {.host = finding.hosts.size() == 1 ? finding.hosts.front() : ""};
  }
  return groups.size() - listed;
}

}  // namespace

Finding make_finding(const EventGroup& group, const Ruleset& ruleset, const incident::Incident& incident) {
  const JudgedEvent& first = *group.front();
  const Cause* cause = base::lookup(ruleset.causes, first.stored("cause"));
  // A warning that blames nothing is credited to no rule: one that merely decoded it did not set it aside.
  const Rule* rule = first.is_live() && first.role == extract::Role::notice ? nullptr : first.rule;
  Finding finding{.kind = first.kind->id,
                  .domain = cause != nullptr ? cause->domain : "",
                  .sub_domain = cause != nullptr ? first.get("cause") : "",
                  .place = first.place,
                  .rule = rule != nullptr ? rule->id : first.kind->id,
                  .reason = rule != nullptr ? rule->why : "",
                  .time = first.event->time,
                  .time_raw = first.event->stamp_text};
  if (const auto* pattern = ruleset.catalogue.find(finding.kind)) {
    finding.artifact = pattern->artifact;
    finding.is_aftermath = is_aftermath(first, *pattern);
  }
  incident::complete_device(incident, finding.place);
  finding.gpu_serial = incident::serial_of(incident, finding.place);
  gather_places(group, finding);
  gather_evidence(group, finding);
  finding.summary = summary_of(group, finding);
  if (first.kind->on_node) note_recurrence(first, finding);
  for (const extract::Fields* fields : {&first.event->fields, &first.fields}) {
    for (const auto& field : *fields) {
      if (!is_bookkeeping(field.first))
        finding.details.set(field.first, std::string(first.stored(field.first)));
    }
  }
  return finding;
}

Finding make_cause(const EventGroup& group, const Ruleset& ruleset, const incident::Incident& incident,
                   const incident::Attempt* attempt) {
  using extract::Place;
  const JudgedEvent& first = *group.front();
  Finding finding = make_finding(group, ruleset, incident);
  Place& place = finding.place;
  // An error that a few ranks made is placed at the first of them. One that all ranks made is placed at none.
  const bool is_everywhere =
      attempt != nullptr && finding.ranks.size() > 1 && finding.ranks.size() >= attempt->ranks.size();
  const bool has_rival_host = std::any_of(group.begin(), group.end(), [&](const JudgedEvent* item) {
    return !item->place.host.empty() && item->place.host != first.place.host && !precedes(first, *item);
  });
  if (first.kind->on_node || is_everywhere || has_rival_host || first.stored("shared") == "host") {
    keep_if_shared(group, place, &Place::host);
    keep_if_shared(group, place, &Place::pci);
    keep_if_shared(group, place, &Place::nic);
    keep_if_shared(group, place, &Place::rank);
    if (place.pci != first.place.pci || is_everywhere || has_rival_host)
      place = {.host = place.host, .nic = place.nic};
  }
  if (first.blame() == extract::Blame::nobody) place = {.peer = place.peer};
  if (first.blame() == extract::Blame::host) place = {.host = place.host};
  if (first.blame() == extract::Blame::host_port) place = {.host = place.host, .nic = place.nic};

  const Cause* cause = base::lookup(ruleset.causes, finding.sub_domain);
  const std::string device = cause != nullptr ? cause->device : "";
  if (device == "gpu" && !place.pci && !place.gpu && place.rank && attempt != nullptr &&
      attempt->ranks.contains(*place.rank)) {
    place.pci = attempt->ranks.at(*place.rank).place.pci;
    place.gpu = attempt->ranks.at(*place.rank).place.gpu;
    incident::complete_device(incident, place);
  }
  // A rank's GPU is merely where it ran, unless the cause lies in a GPU.
  if (device != "gpu" && !first.kind->on_node) {
    place.pci.reset();
    place.gpu.reset();
    place.gpu_uuid.clear();
  }
  if (device == "nic") incident::complete_device(incident, place);
  if (device == "nic" && first.kind->on_node) place.rank.reset();
  finding.gpu_serial = incident::serial_of(incident, place);
  return finding;
}

std::vector<EventGroup> group_faults(const std::vector<JudgedEvent>& items) {
  EventGroup faults;
  for (const JudgedEvent& item : items) {
    if (item.is_live_fault()) faults.push_back(&item);
  }
  std::stable_sort(faults.begin(), faults.end(),
                   [](const JudgedEvent* a, const JudgedEvent* b) { return outranks(*a, *b); });
  std::vector<EventGroup> groups = group_by(faults, [](const JudgedEvent& item) {
    // Two devices that fail are two faults, unless what failed is something that they share.
    std::string key = item.kind->id + " " + item.get("cause") + " " + item.get("exception") + " " +
                      item.get("weight") + (item.is_bystander ? " aside" : "");
    if (item.stored("shared") == "cluster" || (!item.kind->on_node && item.stored("shared").empty()))
      return key;
    key += " " + item.place.host;
    if (item.blame() == extract::Blame::host_port) return key + " " + item.place.nic;
    return item.stored("shared") == "host" ? key
                                           : key + " " + item.get("pci") + " " + item.get("gpu") + " " +
                                                 item.get("nic") + " " + item.get("rank");
  });
  // Where neither level nor time decides, the error that few ranks show is the likelier cause of the other.
  for (std::size_t i = 1; i < groups.size(); ++i) {
    const JudgedEvent& best = *groups.front().front();
    const JudgedEvent& rival = *groups[i].front();
    if (rival.level != best.level || rival.is_bystander != best.is_bystander) break;
    if (!best.kind->on_node && rival.place.rank && groups[i].size() < groups.front().size() &&
        !precedes(best, rival))
      std::rotate(groups.begin(), groups.begin() + static_cast<std::ptrdiff_t>(i),
                  groups.begin() + static_cast<std::ptrdiff_t>(i) + 1);
  }
  return groups;
}

std::vector<EventGroup> group_alike(const EventGroup& items) { return group_by(items, likeness_of); }

void list_consequences(const std::vector<JudgedEvent>& items, const Ruleset& ruleset,
                       const incident::Incident& incident, const incident::Attempt* attempt,
                       Verdict& verdict) {
  EventGroup symptoms;
  EventGroup dismissed;
  for (const JudgedEvent& item : items) {
    if (item.state == JudgedEvent::State::merged || item.role == extract::Role::fact) continue;
    if (item.state == JudgedEvent::State::dismissed || item.role == extract::Role::notice) {
      dismissed.push_back(&item);
    } else if (item.role == extract::Role::symptom) {
      symptoms.push_back(&item);
    }
  }
  verdict.omitted.symptoms = list_groups(group_alike(symptoms), ruleset, incident, verdict.symptoms);

  std::vector<EventGroup> groups = group_alike(dismissed);
  // An unknown error that most ranks print is part of the job's ordinary noise: it is counted, not listed.
  const std::size_t few =
      std::max<std::size_t>(2, attempt != nullptr ? attempt->ranks.size() / ranks_for_each_few : 0);
  const std::size_t common = std::erase_if(groups, [&](const EventGroup& group) {
    return group.front()->kind->id == "log.unrecognised_error" && group.size() > few;
  });
  // What was taken for a fault and then set aside is what a reader most needs to see.
  std::stable_partition(groups.begin(), groups.end(),
                        [](const EventGroup& group) { return group.front()->role == extract::Role::fault; });
  verdict.omitted.interesting = common + list_groups(groups, ruleset, incident, verdict.interesting);
  for (Finding& finding : verdict.interesting) {
    if (finding.reason.empty()) finding.reason = "By itself this does not end a job.";
  }
}

}  // namespace gpuforensics::attribute
