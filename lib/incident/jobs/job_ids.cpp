#include "incident/jobs/job_ids.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "base/collections.hpp"
#include "base/hash_map.hpp"
#include "base/text.hpp"
#include "extract/classify/file_names.hpp"
#include "extract/classify/line_forms.hpp"
#include "incident/path_hints.hpp"
#include "incident/unambiguous.hpp"

namespace gpuforensics::incident {
namespace {

using IdSign = NumberInName::Sign;

std::set<std::string> ids_stated_in(const Evidence& evidence) {
  std::set<std::string> ids;
  for (const PlacedEvent& event : evidence.events) {
    if (!is_on_node(event) && event.fields.has("job") && !is_listed_event(event))
      ids.emplace(event.fields.get("job"));
  }
  // Many batch scripts print their own record with scontrol.
  std::set<std::string> recorded;
  for (const extract::SchedulerRecord& record : evidence.findings.job.records) {
    if (record.is_batch_job) recorded.insert(listed_id(record.job));
  }
  return ids.empty() && recorded.size() == 1 ? recorded : ids;
}

/// "1000" and "32768" are sizes or counts that any number of jobs have in their names.
bool is_round_number(std::string_view digits) {
  constexpr std::size_t longest_round_number = 6;
  return (digits.size() <= longest_round_number && digits.ends_with("000")) ||
         std::has_single_bit(static_cast<std::uint64_t>(base::parse_int(digits).value_or(0)));
}

RunLabel::Kind kind_of_label(const NumberInName& number) {
  return number.may_be_host ? RunLabel::Kind::short_number : RunLabel::Kind::firm;
}

bool is_pid_in(const Evidence& evidence, std::string_view digits) {
  const std::optional<std::int64_t> pid = base::parse_int(digits);
  const std::vector<extract::WriterSummary>& writers = evidence.findings.log.writers;
  // A log of many processes holds some job's id as a pid by chance.
  constexpr std::size_t writers_of_one_process = 4;
  return pid && writers.size() <= writers_of_one_process &&
         std::any_of(writers.begin(), writers.end(),
                     [&](const extract::WriterSummary& writer) { return writer.place.pid == pid; });
}

/// The kernel log of a node to which the scheduler, or the jobs themselves, also log.
bool is_nodes_syslog(const Evidence& evidence) {
  const auto is_bare = [](const PlacedEvent& event) {
    return !is_on_node(event) && !extract::has_system_log_prefix(event.citation.text);
  };
  return (evidence.findings.types.contains("kernel_log") ||
          std::any_of(evidence.events.begin(), evidence.events.end(), is_on_node)) &&
         std::none_of(evidence.events.begin(), evidence.events.end(), is_bare) &&
         std::all_of(evidence.findings.log.writers.begin(), evidence.findings.log.writers.end(),
                     [](const extract::WriterSummary& writer) {
                       const bool is_jobs =
                           !writer.steps.empty() || writer.place.rank || writer.place.cuda_device;
                       return !is_jobs || extract::has_system_log_prefix(
                                              (writer.steps.empty() ? writer.last : writer.last_step).text);
                     }) &&
         extract::type_by_name(evidence.name()) != extract::TextType::job_output;
}

/// The ids of one cluster are equally long, whatever the jobs are called.
RunLabel label_of_id(const NumberInName& number) {
  return {fmt::format("id of {} digits", number.job().size()), std::string(number.job()),
          kind_of_label(number)};
}

/// What all the names show of the numbers in one place of them.
struct NumberFamily {
  std::set<std::string_view> values;
  bool is_confirmed = false;
  bool is_contradicted = false;
  bool has_other_than_dates = false;
  bool has_id_like = false;

  /// Ranks and tasks count from 0 or 1, and no scheduler has a job 0.
  bool counts_from_zero() const { return values.contains("0"); }
  bool numbers_jobs() const { return is_confirmed && !is_contradicted && !counts_from_zero(); }
  bool may_number_jobs() const {
    return has_other_than_dates && !is_contradicted && !counts_from_zero() && !values.contains("1");
  }
};

class IdFinder {
 public:
  IdFinder(const Evidences& evidences, std::vector<LogFile>& logs, const std::string& hint)
      : evidences_(evidences), logs_(logs), hint_(hint) {}

  void run() {
    learn_known_ids();
    for (const LogFile& log : logs_) learn_families(log);
    for (LogFile& log : logs_) take_id_from_name(log);
    join_tasks_of_one_job();
    name_pods();
    keep_bundles_whole();
    for (LogFile& log : logs_) {
      if (log.id.empty() && log.stated_ids.size() == 1)
        log.id = aliases_.find(*log.stated_ids.begin()).value_or(*log.stated_ids.begin());
      label_likely_ids(log);
    }
    scope_reused_ids();
  }

 private:
  void learn_known_ids() {
    for (const Evidence& evidence : evidences_) {
      for (const extract::SchedulerRecord& record : evidence.findings.job.records) {
        if (!record.is_batch_job) {
          if (!record.job.empty()) workloads_.insert(record.job);
          continue;
        }
        known_.insert(listed_id(record.job));
        // An array's task has a plain id too, and that is the one that its own lines give.
        if (record.details.has("raw_id"))
          recorded_as_.emplace(record.details.get("raw_id"), listed_id(record.job));
      }
    }
    for (const auto& [raw, id] : recorded_as_) aliases_.add(raw, id);
    for (const LogFile& log : logs_) {
      known_.insert(log.stated_ids.begin(), log.stated_ids.end());
      for (const NumberInName& number : log.name.numbers) {
        if (number.sign == IdSign::plain) known_.emplace(number.job());
      }
    }
  }

  bool is_known(const NumberInName& number) const {
    return (known_.contains(number.value) || known_.contains(std::string(number.job()))) &&
           (number.sign != IdSign::none || number.job().size() >= digits_beyond_chance) &&
           !is_round_number(number.job());
  }

  void learn_families(const LogFile& log) {
    for (const NumberInName& number : log.name.numbers) {
      NumberFamily& family = families_[number.family];
      family.values.insert(number.job());
      family.has_id_like |= number.sign != IdSign::none;
      family.has_other_than_dates |= !number.may_be_date;
      const bool is_own = log.stated_ids.contains(std::string(number.job()));
      family.is_confirmed |= is_own || is_known(number) || number.job() == hint_ || number.value == hint_;
      family.is_contradicted |=
          !is_own && !is_known(number) && is_pid_in(evidences_[log.evidence], number.job());
      family.is_contradicted |= !is_own && log.stated_ids.size() == 1 && number.job() == number.value;
    }
  }

  void take_id_from_name(LogFile& log) {
    for (const NumberInName& number : log.name.numbers) {
      const NumberFamily& family = families_.at(number.family);
      const bool is_own = number.sign != IdSign::none && log.stated_ids.contains(std::string(number.job()));
      const bool is_plain = number.sign == IdSign::plain && !family.counts_from_zero();
      // Numbers that start at 0 or 1 are not job ids after all, but the tasks of one job.
      if (family.has_id_like && family.counts_from_zero()) {
        log.name.series = log.name.pattern + "\n";
        log.name.counter.reset();
      }
      if (is_plain || is_own || family.numbers_jobs()) log.id = number.value;
    }
    if (const std::string* task = base::lookup(recorded_as_, log.id)) log.id = *task;
    if (!log.id.empty() && log.stated_ids.size() == 1) aliases_.add(*log.stated_ids.begin(), log.id);
  }

  /// Slurm's pattern "%j_%t" gives each task of one job a file that is named like an array's task. Such files
  /// are joined, since they all state the same job id.
  void join_tasks_of_one_job() {
    std::map<std::string, std::set<std::string>> tasks;
    for (const LogFile& log : logs_) {
      if (log.stated_ids.size() == 1 && is_task_of(log.id, *log.stated_ids.begin()))
        tasks[*log.stated_ids.begin()].insert(log.id);
    }
    for (LogFile& log : logs_) {
      const std::string job = log.id.substr(0, log.id.find('_'));
      if (const auto* stating = base::lookup(tasks, job); stating != nullptr && stating->size() > 1)
        log.id = job;
    }
  }

  /// A pod's name starts with its job's.
  void name_pods() {
    if (workloads_.empty()) return;
    for (LogFile& log : logs_) {
      if (!log.id.empty() || !log.stated_ids.empty()) continue;
      for (std::string_view part : base::split(evidences_[log.evidence].name(), '/')) {
        for (std::size_t end = part.size(); end != std::string_view::npos && log.id.empty();
             end = part.find_last_of("-._")) {
          part = part.substr(0, end);
          if (workloads_.contains(part)) log.id = part;
        }
      }
    }
  }

  /// A file that was collected for a job stays with that job, unless its name has the id of another job in
  /// the input.
  void keep_bundles_whole() {
    std::set<std::string, std::less<>> named;
    for (const LogFile& log : logs_) named.insert({log.id, log.id.substr(0, log.id.find('_'))});
    for (LogFile& log : logs_) {
      const std::optional<std::string>& job = evidences_[log.evidence].findings.artifact.job;
      if (job && !job->empty() && (log.id.empty() || !named.contains(*job))) log.id = *job;
    }
  }

  /// "a/slurm-8812.out" and "b/slurm-8812.out", with different content, are from two clusters or two years.
  void scope_reused_ids() {
    std::map<std::pair<std::string_view, std::string_view>, std::vector<const LogFile*>> namesakes;
    for (const LogFile& log : logs_) {
      const std::string_view file = base::base_name(evidences_[log.evidence].name());
      if (!log.id.empty() && base::contains(file, log.id) && !log.name.has_slot && !log.name.names_attempt)
        namesakes[{log.id, file}].push_back(&log);
    }
    std::set<std::pair<std::string_view, std::string_view>> scopes;
    for (const auto& [key, logs] : namesakes) {
      const auto is_other = [&, first = logs.front()](const LogFile* log) {
        return log->name.series != first->name.series && !have_same_text(*log, *first);
      };
      const auto is_at_top = [&](const LogFile* log) { return folder_of_log(*log).empty(); };
      if (std::none_of(logs.begin(), logs.end(), is_other) ||
          std::any_of(logs.begin(), logs.end(), is_at_top))
        continue;
      for (const LogFile* log : logs) scopes.emplace(key.first, folder_of_log(*log));
    }
    for (LogFile& log : logs_) {
      for (auto folder = folder_of_log(log); !scopes.empty() && !folder.empty(); folder = folder_of(folder)) {
        if (scopes.contains({log.id, folder})) log.id_scope = folder;
      }
    }
  }

  std::string_view folder_of_log(const LogFile& log) const {
    return folder_of(evidences_[log.evidence].name());
  }

  bool have_same_text(const LogFile& a, const LogFile& b) const {
    const auto ending = [this](const LogFile& log) {
      const extract::LogSummary& summary = evidences_[log.evidence].findings.log;
      return std::pair(summary.lines, summary.writers.empty() ? "" : summary.writers.back().last.text);
    };
    return ending(a) == ending(b);
  }

  void label_likely_ids(LogFile& log) const {
    for (const NumberInName& number : log.name.numbers) {
      const NumberFamily& family = families_.at(number.family);
      // A shorter number in the name of another log is as likely to be a seed as another job's id.
      if (number.sign == IdSign::plain && number.job().size() > digits_beyond_chance)
        log.name.labels.push_back(label_of_id(number));
      if (number.sign != IdSign::likely || !family.may_number_jobs()) continue;
      log.name.labels.push_back({number.family, number.value, kind_of_label(number)});
      // "exp-1234/" alone may well hold all of one job, or several.
      if (is_round_number(number.job()) ||
          (number.is_in_folder && !number.is_customary && family.values.size() < 2))
        continue;
      if (!log.likely_id.empty() && number.job().size() < log.likely_id.size() && !number.is_customary)
        continue;
      log.likely_id = number.value;
      log.likely_family = number.family;
      if (number.is_customary && number.job().size() >= digits_beyond_chance)
        log.name.labels.push_back(label_of_id(number));
    }
  }

  const Evidences& evidences_;
  std::vector<LogFile>& logs_;
  const std::string& hint_;
  base::HashSet<std::string> known_;
  std::set<std::string, std::less<>> workloads_;
  std::map<std::string, std::string> recorded_as_;
  Unambiguous<std::string, std::string> aliases_;
  std::map<std::string, NumberFamily> families_;
};

}  // namespace

bool is_listed_event(const PlacedEvent& event) {
  return event.fields.has("job") &&
         (event.kind == "slurm.node_failed" || extract::has_system_log_prefix(event.citation.text) ||
          base::starts_with_any(event.kind, {"sacct.", "batch.", "kubernetes."}));
}

bool is_listing(const Evidence& evidence) {
  const extract::Findings& findings = evidence.findings;
  const bool has_records = !findings.job.records.empty();
  if (!findings.types.contains("job_log")) return has_records || findings.types.contains("kubernetes");
  if (is_nodes_syslog(evidence)) return true;
  const auto is_jobs_own = [](const PlacedEvent& event) {
    return !is_on_node(event) && !is_listed_event(event);
  };
  return std::none_of(evidence.events.begin(), evidence.events.end(), is_jobs_own) &&
         std::any_of(evidence.events.begin(), evidence.events.end(), is_listed_event) &&
         std::all_of(findings.log.writers.begin(), findings.log.writers.end(),
                     [](const extract::WriterSummary& writer) { return writer.steps.empty(); });
}

std::string listed_id(std::string_view id) { return std::string(id.substr(0, id.find('+'))); }

bool is_task_of(std::string_view id, std::string_view array) {
  return !array.empty() && id.starts_with(array) && id.substr(array.size()).starts_with('_');
}

std::vector<LogFile> identify_logs(const Evidences& evidences,
                                   const std::set<std::string, std::less<>>& hosts, const std::string& hint) {
  std::vector<LogFile> logs;
  logs.reserve(evidences.size());
  for (std::size_t i = 0; i < evidences.size(); ++i) {
    const Evidence& evidence = evidences[i];
    if (is_listing(evidence) ||
        (!evidence.is_job && evidence.findings.artifact.origin != bundle::Origin::file))
      continue;
    FileName name = read_file_name(evidence.name(), known_host_in(evidence.name(), hosts));
    if (evidence.is_job ||
        (!name.log_ending.empty() && extract::may_show_events(evidence.findings.text.type)))
      logs.push_back({.evidence = i, .name = std::move(name), .stated_ids = ids_stated_in(evidence)});
  }
  IdFinder(evidences, logs, hint).run();
  return logs;
}

}  // namespace gpuforensics::incident
