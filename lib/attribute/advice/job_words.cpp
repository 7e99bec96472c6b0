#include "attribute/advice/job_words.hpp"

#include <algorithm>
#include <set>

#include "base/collections.hpp"
#include "base/text.hpp"
#include "extract/classify/file_names.hpp"
#include "extract/platforms.hpp"

namespace gpuforensics::attribute {
namespace {

/// A scheduler records the line without its quotes, so only one of plain words can be repeated.
std::string repeatable_words(const std::vector<std::string_view>& line,
                             const extract::SchedulerTraits& scheduler) {
  const std::vector<std::string> arguments(line.begin() + 1, line.end());
  const auto is_repeatable = [&](const std::string& word) {
    return base::shell_quote(word) == word && !scheduler.unrepeatable_flags.occurs_in(word);
  };
  const auto is_script = [](const std::string& word) {
    return !word.starts_with('-') && extract::type_by_name(word) == extract::TextType::launch_script;
  };
  return std::all_of(arguments.begin(), arguments.end(), is_repeatable) &&
                 std::any_of(arguments.begin(), arguments.end(), is_script)
             ? base::join(arguments, " ")
             : "";
}

void describe_submission(const extract::Fields& details, const extract::SchedulerTraits& scheduler,
                         extract::Fields& words) {
  words.set("work_dir", details.get("work_dir"));
  words.set("script", details.get("script"));
  for (const char* key : {"command", "submit_line"}) {
    const std::vector<std::string_view> line = base::words(details.get(key));
    if (line.empty()) continue;
    if (base::base_name(line.front()) == scheduler.submit_program) {
      words.set("submit_words", repeatable_words(line, scheduler));
      // The script alone would lose the flags that it was submitted with.
      if (line.size() > 2) words.set("script", "");
    } else if (line.size() == 1 && !words.has("script") &&
               extract::type_by_name(line.front()) == extract::TextType::launch_script) {
      words.set("script", line.front());
    }
  }
}

/// A host is known to be a node if the scheduler lists it, or if a node's own evidence names it.
std::vector<std::string> possible_pods(const incident::Attempt& attempt,
                                       const std::vector<JudgedEvent>& items) {
  std::set<std::string_view> nodes;
  if (attempt.record) nodes.insert(attempt.record->hosts.begin(), attempt.record->hosts.end());
  std::vector<std::string> pods = attempt.hosts;
  for (const JudgedEvent& item : items) {
    if (item.kind->on_node || item.stored("scheduler") == "true") nodes.insert(item.place.host);
  }
  std::erase_if(pods, [&](const std::string& host) { return nodes.contains(host); });
  return pods;
}

}  // namespace

void describe_platform(const incident::Incident& incident, const incident::Attempt* attempt,
                       const std::vector<JudgedEvent>& items, const Ruleset& ruleset, Workload& workload) {
  workload.scheduler =
      attempt != nullptr && attempt->record ? attempt->record->scheduler : incident.scheduler;
  extract::Fields& words = workload.words;
  if (!incident.clocks.empty() && incident.clocks.front().zone_known) words.set("zone_known", "true");
  const extract::SchedulerTraits* scheduler =
      base::lookup(ruleset.catalogue.platforms().schedulers(), workload.scheduler);
  if (attempt == nullptr || scheduler == nullptr) return;

  if (incident.is_job_id_certain || attempt->record) {
    words.set("job_id", incident.job);
    words.set("scheduler_job", incident.job);
  }
  words.set("script_in_input", incident.batch_script);
  if (scheduler->hosts_may_be_pods) workload.pod_hosts = possible_pods(*attempt, items);
  if (!attempt->record) return;
  const extract::Fields& details = attempt->record->details;
  for (const std::string_view name : base::words(details.get("node_names")))
    workload.node_names.emplace_back(name);
  if (details.has("full_id")) words.set("scheduler_job", details.get("full_id"));
  words.set("namespace", details.get("namespace"));
  describe_submission(details, *scheduler, words);
}

std::string gpu_vendor_of(const JudgedEvent& item, const Ruleset& ruleset, const std::string& otherwise) {
  if (!item.stored("vendor").empty()) return std::string(item.stored("vendor"));
  // A job's own error is no proof: libraries that were ported from one vendor keep its wording.
  if (!item.kind->on_node) return otherwise;
  for (const auto& [name, vendor] : ruleset.catalogue.platforms().gpu_vendors()) {
    if (vendor.signs.has_kind(item.kind->id)) return name;
  }
  return otherwise;
}

}  // namespace gpuforensics::attribute
