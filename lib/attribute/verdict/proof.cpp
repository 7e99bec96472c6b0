#include "attribute/verdict/proof.hpp"

#include <algorithm>

#include "attribute/graph/chain.hpp"
#include "base/collections.hpp"
#include "base/text.hpp"

namespace gpuforensics::attribute {
namespace {

const bundle::Record* record_named(const incident::Incident& incident, const std::string& name) {
  const std::vector<bundle::Record>& records = incident.input.records;
  const auto found = std::partition_point(records.begin(), records.end(),
                                          [&](const bundle::Record& record) { return record.name < name; });
  return found != records.end() && found->name == name ? &*found : nullptr;
}

/// Whether `collect` fetched the file from a place where the job could write. That is anywhere but /var/log,
/// which only root writes to.
bool was_fetched_from_job(const bundle::Record& record) {
  return record.type == "pod_log" ||
         (record.type == "job_file" && !record.name.starts_with("hosts/" + record.host + "/files/var/log/"));
}

}  // namespace

ProofSources::ProofSources(const incident::Incident& incident) : incident_(incident) {
  for (const extract::SchedulerRecord& record : incident.job_facts.records) {
    for (const char* stream : {"stdout", "stderr"})
      output_names_.emplace(base::base_name(record.details.get(stream)));
  }
  for (const incident::File& file : incident.files) {
    if (!file.types.contains("kernel_log") || standing_of_text({file.name}) == Proof::none) continue;
    for (const std::string& host : file.hosts) kernel_logs_[host].push_back(&file);
  }
}

Proof ProofSources::standing_of_text(const extract::Citation& citation) const {
  const extract::TextType type = incident::witness_of(incident_, citation);
  if (!extract::is_nodes_own(type) && type != extract::TextType::scheduler_record) return Proof::none;
  const bundle::Record* record = record_named(incident_, citation.file);
  if (record != nullptr && was_fetched_from_job(*record)) return Proof::none;
  // These folders show that `collect` ran a probe, but only at the top of a bundle. A bundle that was found
  // among other files has its folder's name in front, and gets no such trust.
  if (record != nullptr && !record->type.empty() &&
      base::starts_with_any(record->name, {"hosts/", "workload/"}))
    return Proof::collected;
  return output_names_.contains(std::string(base::base_name(citation.file))) ? Proof::none : Proof::saved;
}

const std::vector<const incident::File*>* ProofSources::kernel_logs_of(const std::string& host) const {
  return base::lookup(kernel_logs_, host);
}

ProofFinder::ProofFinder(const ProofSources& sources, const std::vector<JudgedEvent>& items,
                         const Ruleset& ruleset, TerminalState end)
    : sources_(sources),
      ruleset_(ruleset),
      job_failed_(end != TerminalState::unknown && end != TerminalState::running &&
                  end != TerminalState::completed) {
  using extract::Mechanism;
  for (const JudgedEvent& item : items) {
    const extract::Citation& citation = item.event->citation;
    if (item.kind->on_node) {
      if (!item.stored("cause").empty() && sources_.standing_of_text(citation) != Proof::none)
        seen_on_nodes_.emplace(item.place.host, item.stored("cause"));
    } else if (item.state == JudgedEvent::State::dismissed) {
      continue;
    } else if (item.mechanism == Mechanism::exception) {
      std::uint64_t& last = last_exceptions_[{citation.file, item.event->place.rank}];
      last = std::max(last, citation.line);
    } else if (item.mechanism == Mechanism::device_error || item.mechanism == Mechanism::transfer_error) {
      const JudgedEvent& origin = origin_of(item);
      if (origin.kind->on_node && origin.place.host == item.place.host)
        device_errors_[&origin].push_back(&item);
    }
  }
}

bool ProofFinder::ended_a_process(const JudgedEvent& error) const {
  if (!job_failed_ || error.is_bystander || error.stored("fatal") == "false") return false;
  const extract::Citation& citation = error.event->citation;
  const std::uint64_t* exception =
      base::lookup(last_exceptions_, std::pair(citation.file, error.event->place.rank));
  // A process that went on to raise an error of its own was ended by that one.
  return exception == nullptr || *exception <= citation.line || error.stored("raised") == "uncaught";
}

bool ProofFinder::is_denied_by_kernel(const JudgedEvent& fault) const {
  const Cause* cause = base::lookup(ruleset_.causes, fault.stored("cause"));
  // Whether the node's kernel log would show this fault if it were real. The driver logs every GPU fault that
  // a process meets, but a network fault may leave no line.
  const bool would_be_logged = fault.kind->on_node || (cause != nullptr && cause->device == "gpu");
  const auto* logs = sources_.kernel_logs_of(fault.place.host);
  if (!would_be_logged || logs == nullptr || seen_on_nodes_.contains({fault.place.host, fault.get("cause")}))
    return false;
  return std::any_of(logs->begin(), logs->end(), [&](const incident::File* log) {
    return !incident::before(fault.event->time, log->first);
  });
}

Proof ProofFinder::proof_of(const JudgedEvent& fault) const {
  Proof own = sources_.standing_of_text(fault.event->citation);
  for (const JudgedEvent* same : fault.merged) {
    if (same->role == extract::Role::fault && same->stored("cause") == fault.stored("cause"))
      own = std::max(own, sources_.standing_of_text(same->event->citation));
  }
  if (own != Proof::none) return own;
  if (is_denied_by_kernel(fault)) return Proof::denied;
  if (!fault.kind->on_node) return ended_a_process(fault) ? Proof::ending : Proof::none;
  const auto* errors = base::lookup(device_errors_, &fault);
  const bool ended =
      errors != nullptr && std::any_of(errors->begin(), errors->end(),
                                       [&](const JudgedEvent* error) { return ended_a_process(*error); });
  return ended ? Proof::ending : Proof::none;
}

}  // namespace gpuforensics::attribute
