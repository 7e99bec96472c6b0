#include "incident/endings/outlived.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/collections.hpp"
#include "base/hash_map.hpp"
#include "extract/log/finality.hpp"
#include "extract/vocabulary.hpp"

namespace gpuforensics::incident {
namespace {

using extract::Activity;
using extract::Mechanism;

/// A step or two can still be logged after a fatal error, by ranks that have not yet met it.
constexpr std::size_t steps_to_outlive = 3;
/// An error that nothing raised, and that the job has outlived this often, is one that it handles.
constexpr std::uint64_t repeats_to_be_routine = 2;
constexpr auto time_to_outlive = std::chrono::seconds(30);
/// Clean-up after a failure can print for a while, but not for this long.
constexpr auto clean_up_time = std::chrono::minutes(3);
constexpr std::size_t clean_up_lines = 8;

std::size_t count_after(const std::vector<std::uint64_t>& lines, std::uint64_t line) {
  return static_cast<std::size_t>(lines.end() - std::upper_bound(lines.begin(), lines.end(), line));
}

/// Whether the event says that the job completed. Mere closing words, such as "Job finished", count only if
/// the caller allows them: a batch script prints those however the job ended.
bool says_completed(const PlacedEvent& event, bool or_closing) {
  return event.meaning != nullptr && event.meaning->defaults.get("state") == "completed" &&
         (or_closing || !event.meaning->defaults.has("closing"));
}

bool is_abnormal(const PlacedEvent& event) {
  return event.attempt && event.meaning != nullptr && event.meaning->role != extract::Role::fact &&
         !event.is_snapshot;
}

bool is_failing_exit(const PlacedEvent& event) {
  return is_abnormal(event) && extract::declared_mechanism(*event.meaning) == Mechanism::exit;
}

/// What all the files of one attempt show together.
struct AttemptWork {
  Moment last_progress;
  std::set<const Evidence*> working_files;
  /// The latest line in which the job itself says that it completed, of each file.
  std::map<const Evidence*, const PlacedEvent*> completions;
  bool has_exit = false;
  bool has_standing_fault = false;
};

/// One file's writers, and what they did after a given line.
class WorkAfterLine {
 public:
  WorkAfterLine(const Evidence& evidence, const Clocks& clocks) : evidence_(evidence), clocks_(clocks) {
    const extract::LogSummary& log = evidence.findings.log;
    for (const extract::WriterSummary& writer : log.writers) {
      if (writer.place.rank)
        by_rank_[{log.run_at(writer.first_line), *writer.place.rank}].push_back(&writer.activity);
    }
  }

  /// The progress that followed an event: its own rank's, or else, where that logs none, the whole run's.
  const Activity& worker(const PlacedEvent& event) const {
    const Activity* latest = nullptr;
    for (const Activity* activity : own(event)) {
      if (!activity->progress.empty() &&
          (latest == nullptr || activity->progress.back() > latest->progress.back()))
        latest = activity;
    }
    return latest != nullptr ? *latest : run(event);
  }

  std::size_t lines_after(const PlacedEvent& event) const {
    if (own(event).empty()) return count_after(run(event).lines, event.last_line);
    std::size_t count = 0;
    for (const Activity* activity : own(event)) count += count_after(activity->lines, event.last_line);
    return std::min(count, Activity::lines_kept);
  }

  Moment moment(const PlacedEvent& event, const base::Stamp& stamp, std::uint64_t line) const {
    return stamp ? clocks_.moment(evidence_, event.place.host, stamp, line) : Moment{};
  }

  const Activity& run(const PlacedEvent& event) const {
    const extract::LogSummary& log = evidence_.findings.log;
    return log.runs[log.run_at(event.citation.line)].activity;
  }

 private:
  const std::vector<const Activity*>& own(const PlacedEvent& event) const {
    static const std::vector<const Activity*> none;
    const auto* found =
        event.place.rank
            ? base::lookup(by_rank_,
                           std::pair(evidence_.findings.log.run_at(event.citation.line), *event.place.rank))
            : nullptr;
    return found != nullptr ? *found : none;
  }

  const Evidence& evidence_;
  const Clocks& clocks_;
  base::HashMap<std::pair<std::size_t, base::Rank>, std::vector<const Activity*>> by_rank_;
};

/// How surely the job outlived an event.
enum class Survival { no, by_order, by_time };

/// The latest time at which the event can have happened. A line without a stamp may be as late as the next
/// stamp, and the last of several repeats may be at any time.
Moment latest_moment(const PlacedEvent& event) {
  return event.stamp ? event.last_time : event.count == 1 ? event.time : Moment{};
}

Survival survival_in_file(const PlacedEvent& event, bool is_final, const WorkAfterLine& sequel) {
  const Activity& worker = sequel.worker(event);
  const std::size_t steps = count_after(worker.progress, event.last_line);
  if (steps > 0) {
    const Moment step = sequel.moment(event, worker.progress_stamp, worker.progress.back());
    if (before(latest_moment(event), step, is_final ? clean_up_time : time_to_outlive))
      return Survival::by_time;
    if (event.stamp && before(step, event.time)) return Survival::no;
    // Progress after an error may be output that was buffered before it. A progress bar that redraws one line
    // is not buffered, so it shows that the process went on.
    const bool is_live_bar =
        steps == Activity::progress_kept && worker.progress.front() == worker.progress.back();
    const bool is_far = worker.progress.back() > event.last_line + Activity::buffered_lines;
    if (steps >= steps_to_outlive && (is_far || is_live_bar)) return Survival::by_time;
    if (!is_final && steps >= steps_to_outlive - (event.fields.has("raised") ? 0 : 1))
      return Survival::by_order;
  }
  const bool is_routine = event.count > repeats_to_be_routine && !is_final && !event.fields.has("raised") &&
                          count_after(worker.progress, event.citation.line) >= steps_to_outlive;
  if (is_routine) return Survival::by_order;
  // Without progress, only an error that the program itself handled is outlived by ordinary lines. A
  // library's warning of a dead link is followed by ten quiet minutes, and is the cause all the same.
  const Mechanism mechanism = extract::declared_mechanism(*event.meaning);
  const bool is_handled =
      event.fields.has("raised") || mechanism == Mechanism::exception || mechanism == Mechanism::last_words;
  const Activity& run = sequel.run(event);
  const std::size_t lines = sequel.lines_after(event);
  // Unknown words that the job has printed and outlived before are part of its ordinary noise.
  if (mechanism == Mechanism::last_words && event.count > 1 &&
      count_after(run.lines, event.citation.line) >= lines + clean_up_lines)
    return Survival::by_order;
  if (is_final || !is_handled || lines < clean_up_lines) return Survival::no;
  if (before(latest_moment(event), sequel.moment(event, run.line_stamp, run.lines.back()), clean_up_time))
    return Survival::by_time;
  return lines >= Activity::lines_kept ? Survival::by_order : Survival::no;
}

Survival survival_in_job(const PlacedEvent& event, bool is_final, const Evidence& evidence,
                         const WorkAfterLine& sequel, const AttemptWork& work) {
  // Where logs are cut by rank, the others may go on alone for a while, but not for minutes.
  if (event.stamp && before(event.last_time, work.last_progress, is_final ? clean_up_time : time_to_outlive))
    return Survival::by_time;
  const bool is_warning = event.meaning->role == extract::Role::notice && !event.fields.has("words");
  if (is_final || is_warning || work.completions.empty()) return Survival::no;
  if (const PlacedEvent* const* own = base::lookup(work.completions, &evidence))
    return (*own)->last_line > event.last_line ? Survival::by_order : Survival::no;
  // A traceback at the very end of standard error may well be later than the last line of standard output.
  const bool may_be_last =
      event.fields.get("raised") == "caught" && sequel.lines_after(event) < steps_to_outlive;
  const PlacedEvent& completion = *work.completions.begin()->second;
  return may_be_last || before(completion.time, event.time) ? Survival::no : Survival::by_order;
}

void keep_odd_lines(const Evidence& evidence, Incident& incident) {
  const std::vector<extract::WriterSummary>& writers = evidence.findings.log.writers;
  for (std::size_t i = 0; i < evidence.writer_attempts.size(); ++i) {
    const extract::WriterSummary& writer = writers[i];
    Attempt& attempt = incident.attempts[evidence.writer_attempts[i] - 1];
    RankInfo* rank = writer.place.rank ? base::lookup(attempt.ranks, *writer.place.rank) : nullptr;
    const bool made_last_progress = !writer.activity.progress.empty() &&
                                    attempt.ending.last_progress.file == evidence.name() &&
                                    attempt.ending.last_progress.line == writer.activity.progress.back();
    for (extract::Citation line : writer.activity.odd_lines) {
      line.file = evidence.name();
      if (rank != nullptr) rank->odd_lines.push_back(line);
      if (rank == nullptr && made_last_progress) attempt.ending.odd_lines.push_back(std::move(line));
    }
  }
}

std::vector<AttemptWork> gather_work(Evidences& evidences, const Clocks& clocks, Incident& incident) {
  std::vector<AttemptWork> works(incident.attempts.size());
  for (Evidence& evidence : evidences) {
    const extract::LogSummary& log = evidence.findings.log;
    for (std::size_t i = 0; i < evidence.run_attempts.size(); ++i) {
      const extract::RunSummary& run = log.runs[i];
      AttemptWork& work = works[evidence.run_attempts[i] - 1];
      if (run.has_results) work.working_files.insert(&evidence);
      if (run.activity.progress.empty()) continue;
      RunEnding& ending = incident.attempts[evidence.run_attempts[i] - 1].ending;
      const base::Stamp& stamp = run.activity.progress_stamp;
      const Moment time =
          stamp ? clocks.moment(evidence, evidence.host, stamp, run.last_progress.line) : Moment{};
      work.working_files.insert(&evidence);
      if (ending.last_progress.file.empty() || time.utc() > work.last_progress.utc()) {
        ending.last_progress = run.last_progress;
        ending.last_progress_time = work.last_progress = time;
      }
      ending.is_going |= run.is_going;
      if (run.has_finished) ending.last_step = run.last_progress;
    }
    for (PlacedEvent& event : evidence.events) {
      if (!event.attempt) continue;
      AttemptWork& work = works[*event.attempt - 1];
      work.has_exit |= is_failing_exit(event);
      if (!says_completed(event, true)) continue;
      const extract::RunSummary* run = log.runs.empty() ? nullptr : &log.runs[log.run_at(event.last_line)];
      if (says_completed(event, false)) work.completions[&evidence] = &event;
      // One phase has finished, and the next is under way.
      if (run != nullptr && run->is_going &&
          count_after(run->activity.progress, event.last_line) >= steps_to_outlive)
        event.fields.set("outlived", "true");
    }
  }
  return works;
}

/// Linked exceptions are one failure, which ended the process if the last of them did.
std::set<std::string, std::less<>> final_chains(const Evidence& evidence) {
  std::set<std::string, std::less<>> chains;
  for (const PlacedEvent& event : evidence.events) {
    if (is_abnormal(event) && event.fields.has("chain") && extract::is_final(*event.meaning, event))
      chains.emplace(event.fields.get("chain"));
  }
  return chains;
}

}  // namespace

void note_endings(Evidences& evidences, const Clocks& clocks, Incident& incident) {
  std::vector<AttemptWork> works = gather_work(evidences, clocks, incident);
  // For each attempt, its last error that only the order of lines shows to be outlived.
  std::vector<PlacedEvent*> doubtful(works.size());
  for (Evidence& evidence : evidences) {
    keep_odd_lines(evidence, incident);
    if (evidence.findings.log.runs.empty() ||
        std::none_of(evidence.events.begin(), evidence.events.end(), is_abnormal))
      continue;
    const WorkAfterLine sequel(evidence, clocks);
    const auto chains = final_chains(evidence);
    for (PlacedEvent& event : evidence.events) {
      if (!event.attempt || !is_abnormal(event) || event.meaning->defaults.has("scheduler") ||
          event.meaning->defaults.has("launcher"))
        continue;
      AttemptWork& work = works[event.attempt.value() - 1];
      const bool is_final =
          extract::is_final(*event.meaning, event) || chains.contains(event.fields.get("chain"));
      const Survival survival = std::max(survival_in_file(event, is_final, sequel),
                                         survival_in_job(event, is_final, evidence, sequel, work));
      const bool is_fault = event.meaning->role == extract::Role::fault;
      if (survival != Survival::no) event.fields.set("outlived", "true");
      if (survival == Survival::by_order && is_fault && sequel.lines_after(event) < Activity::lines_kept)
        doubtful[event.attempt.value() - 1] = &event;
      if (survival != Survival::no) continue;
      work.has_standing_fault |= is_fault || (is_final && !is_failing_exit(event));
      if (is_final) event.fields.set("final", "true");
      if (event.meaning->role == extract::Role::symptom) continue;
      event.fields.set("lines_after", std::to_string(sequel.lines_after(event)));
      const bool works_elsewhere = work.working_files.size() > work.working_files.count(&evidence);
      if (works_elsewhere && !work.working_files.contains(&evidence) &&
          !before(work.last_progress, event.time))
        event.fields.set("work_elsewhere", "true");
    }
  }
  // If a process failed and no error is left to explain it, its last error was not outlived after all: the
  // lines after it were buffered output.
  for (std::size_t i = 0; i < works.size(); ++i) {
    if (works[i].has_exit && !works[i].has_standing_fault && doubtful[i] != nullptr) {
      doubtful[i]->fields.set("outlived", "");
      doubtful[i]->fields.set("confidence", "medium");
    }
  }
}

}  // namespace gpuforensics::incident
