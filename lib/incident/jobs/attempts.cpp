#include "incident/jobs/attempts.hpp"

#include <algorithm>
#include <set>

#include "base/collections.hpp"
#include "base/hash_map.hpp"
#include "base/text.hpp"
#include "extract/log/finality.hpp"
#include "extract/vocabulary.hpp"
#include "incident/jobs/records.hpp"
#include "incident/path_hints.hpp"

namespace gpuforensics::incident {
namespace {

using MaybeTime = std::optional<base::Time>;
using Mark = extract::Pattern::Mark;

constexpr auto clock_slack = std::chrono::seconds(2);
/// No launcher starts a job again faster than this.
constexpr auto restart_time = std::chrono::seconds(10);

void keep_earlier(MaybeTime& time, const MaybeTime& other) {
  if (other && (!time || *other < *time)) time = other;
}

/// The lines of one file from one restart to the next.
struct Run {
  std::uint64_t first_line = 0;
  MaybeTime first;    // any stamp
  MaybeTime started;  // its first sign of life: a start-up line or a step
  MaybeTime ended;    // its first fault or end
  bool has_life = false;
  bool has_fault = false;
  /// A launcher reported its end, so it is a whole attempt on its node even if it never came to life.
  bool has_launcher_end = false;
  /// Whether only progress after a failure sets it apart from the run before, and whether it holds more lines
  /// than a dying process's buffer could.
  bool is_tentative = false;
  bool is_substantial = false;
  base::HashSet<base::Rank> ranks;
  base::HashSet<std::string> hosts;
  std::optional<std::size_t> attempt;

  void note(const extract::Place& place) {
    if (place.rank) ranks.insert(*place.rank);
    if (!place.host.empty()) hosts.insert(place.host);
  }

  void absorb(const Run& other) {
    keep_earlier(first, other.first);
    keep_earlier(started, other.started);
    keep_earlier(ended, other.ended);
    has_life |= other.has_life;
    has_fault |= other.has_fault;
    ranks.insert(other.ranks.begin(), other.ranks.end());
    hosts.insert(other.hosts.begin(), other.hosts.end());
  }
};
using Runs = std::vector<Run>;

template <typename T>
bool intersect(const base::HashSet<T>& many, const base::HashSet<T>& few) {
  return std::any_of(few.begin(), few.end(), [&](const T& value) { return many.contains(value); });
}

Run& run_at(Runs& runs, std::uint64_t line) {
  return *std::prev(std::upper_bound(runs.begin(), runs.end(), line,
                                     [](std::uint64_t at, const Run& run) { return at < run.first_line; }));
}

/// Whether `later` is a new attempt. It may instead be another node's log of the same attempt, appended to
/// the same file.
bool is_new_attempt(const Run& earlier, const Run& later, bool is_last) {
  const bool starts_later = later.started && earlier.ended && *later.started > *earlier.ended + restart_time;
  if (later.is_tentative && !later.is_substantial && !starts_later) return false;
  if (!later.has_life && !later.has_fault && !(is_last && later.first)) return false;
  if (later.first && earlier.ended && *later.first + clock_slack < *earlier.ended) return false;
  if (!earlier.ranks.empty() && !later.ranks.empty() && intersect(earlier.ranks, later.ranks)) return true;
  const bool other_hosts =
      !earlier.hosts.empty() && !later.hosts.empty() && !intersect(earlier.hosts, later.hosts);
  return !other_hosts || (later.started && earlier.ended && (earlier.ranks.empty() || later.ranks.empty()));
}

Runs find_runs(const Evidence& evidence, const extract::Catalogue& catalogue, const Clocks& clocks) {
  Runs runs(1);
  for (const std::uint64_t line : evidence.findings.log.restarts) runs.push_back({.first_line = line});
  for (std::size_t i = 1; i < evidence.findings.log.runs.size(); ++i) {
    const extract::RunSummary& summary = evidence.findings.log.runs[i];
    runs[i].is_tentative = summary.is_tentative;
    runs[i].has_life = !summary.activity.progress.empty();
    runs[i].is_substantial =
        summary.has_finished ||
        summary.last_progress.line > runs[i].first_line + extract::Activity::buffered_lines;
  }
  for (const PlacedEvent& event : evidence.events) {
    if (is_on_node(event)) continue;
    Run& run = run_at(runs, event.citation.line);
    const extract::Pattern* pattern = catalogue.find(event.kind);
    const Mark mark = pattern != nullptr ? pattern->mark : Mark::none;
    const bool is_life = mark == Mark::start || mark == Mark::launch;
    const MaybeTime stamped = event.stamp ? event.time.nominal : std::nullopt;
    run.note(event.place);
    run.has_life |= is_life;
    run.is_substantial |=
        pattern != nullptr && pattern->kind.defaults.get("state") == "completed" && mark != Mark::closing;
    run.has_fault |= role_of(event) == extract::Role::fault;
    keep_earlier(run.first, stamped);
    if (is_life) keep_earlier(run.started, stamped);
    run.has_launcher_end |= mark == Mark::end && !evidence.has_scheduler_lines;
    if (mark == Mark::end) keep_earlier(run.ended, event.time.nominal);
    if (role_of(event) >= extract::Role::symptom) keep_earlier(run.ended, stamped);
  }
  for (const extract::WriterSummary& writer : evidence.findings.log.writers) {
    Run& run = run_at(runs, writer.first_line);
    run.note(writer.place);
    if (writer.steps.empty()) continue;
    const MaybeTime first_step =
        clocks.moment(evidence, writer.place.host, writer.steps.front().stamp, writer.first_line).nominal;
    run.has_life = true;
    keep_earlier(run.first, first_step);
    keep_earlier(run.started, first_step);
  }
  Runs confirmed;
  for (Run& run : runs) {
    if (confirmed.empty() || is_new_attempt(confirmed.back(), run, &run == &runs.back())) {
      confirmed.push_back(std::move(run));
    } else {
      confirmed.back().absorb(run);
    }
  }
  if (!evidence.host.empty()) confirmed.front().hosts.insert(evidence.host);
  return confirmed;
}

std::string without_previous(const std::string& name) {
  std::string plain = base::replace_all(base::replace_all(name, "previous", ""), "current", "");
  std::erase_if(plain, [](char c) { return !base::is_alnum(c); });
  return plain;
}

/// Numbers the files whose names say which attempt they hold, and returns how many attempts that makes.
std::size_t apply_name_hints(const Evidences& evidences, std::vector<Runs>& runs) {
  std::set<std::string> restarted;
  for (const Evidence& evidence : evidences) {
    if (evidence.is_job && base::contains(evidence.name(), "previous"))
      restarted.insert(without_previous(evidence.name()));
  }
  std::vector<std::pair<int, Run*>> hinted;
  std::vector<int> numbers;
  for (std::size_t i = 0; i < evidences.size(); ++i) {
    if (runs[i].size() != 1) continue;
    const std::string& name = evidences[i].name();
    std::optional<int> hint = read_path(name).attempt;
    if (!hint && !restarted.empty() && restarted.contains(without_previous(name)))
      hint = base::contains(name, "previous") ? 0 : 1;
    if (!hint) continue;
    hinted.emplace_back(*hint, &runs[i].front());
    numbers.push_back(*hint);
  }
  base::sort_unique(numbers);
  if (numbers.size() < 2) return 0;
  for (const auto& [hint, run] : hinted)
    run->attempt = std::lower_bound(numbers.begin(), numbers.end(), hint) - numbers.begin();
  return numbers.size();
}

/// The starts of attempts that have a file each. If a rank or host fails in one file and then starts in
/// another, the second is a later attempt.
std::vector<MaybeTime> starts_across_files(std::vector<Runs>& runs) {
  std::vector<Run*> started;
  for (Runs& of_file : runs) {
    if (of_file.size() != 1) continue;
    Run& run = of_file.front();
    if (!run.started && run.has_launcher_end && run.has_fault) run.started = run.first;
    if (run.started) started.push_back(&run);
  }
  std::stable_sort(started.begin(), started.end(),
                   [](const Run* a, const Run* b) { return a->started < b->started; });
  std::vector<MaybeTime> starts;
  Run current;
  for (Run* run : started) {
    const bool is_again = run->ranks.empty() || current.ranks.empty() ? intersect(current.hosts, run->hosts)
                                                                      : intersect(current.ranks, run->ranks);
    if (starts.empty() || (is_again && current.ended && *current.ended + clock_slack < *run->started)) {
      starts.push_back(run->started);
      current = {};
    }
    current.absorb(*run);
  }
  return starts;
}

/// When each attempt began, by the source that shows the most of them.
std::vector<MaybeTime> find_starts(const Evidences& evidences, std::vector<Runs>& runs,
                                   std::vector<MaybeTime> starts) {
  const std::size_t hinted = apply_name_hints(evidences, runs);
  std::size_t count = hinted;
  for (const Runs& of_file : runs) count = std::max(count, of_file.size());
  const bool scheduler_shows_most = starts.size() >= count;
  if (!scheduler_shows_most) starts.assign(count, std::nullopt);
  for (Runs& of_file : runs) {
    for (std::size_t i = 0; i < of_file.size(); ++i) {
      Run& run = of_file[i];
      if (hinted < starts.size()) run.attempt.reset();
      if (of_file.size() == starts.size() && starts.size() > 1) run.attempt = i;
      if (run.attempt && !scheduler_shows_most) keep_earlier(starts[*run.attempt], run.first);
    }
  }
  if (starts.size() > 1) return starts;
  std::vector<MaybeTime> across = starts_across_files(runs);
  return across.size() > 1 ? across : starts;
}

/// When each attempt began, where that is known.
class AttemptStarts {
 public:
  explicit AttemptStarts(std::vector<MaybeTime> starts)
      : starts_(std::move(starts)), earliest_from_(starts_.size()) {
    base::Time earliest = base::Time::max();
    for (std::size_t i = starts_.size(); i-- > 0;)
      earliest_from_[i] = earliest = std::min(earliest, starts_[i].value_or(earliest));
  }

  std::size_t size() const { return starts_.size(); }
  const MaybeTime& operator[](std::size_t attempt) const { return starts_[attempt]; }

  /// The last attempt that had begun by `time`, or else the first. Without a time it is `fallback`.
  std::size_t attempt_at(const MaybeTime& time, std::size_t fallback) const {
    if (!time) return std::min(fallback, size() - 1);
    const auto begun = std::ranges::upper_bound(earliest_from_, *time) - earliest_from_.begin();
    return static_cast<std::size_t>(std::max<std::ptrdiff_t>(begun - 1, 0));
  }

 private:
  std::vector<MaybeTime> starts_;
  /// The earliest start of each attempt and those after it. Unlike `starts_`, it is sorted.
  std::vector<base::Time> earliest_from_;
};

void assign(Evidence& evidence, Runs& runs, const AttemptStarts& starts, const Clocks& clocks,
            Incident& incident) {
  // A job that its scheduler starts again writes over its output, so what is left is of the last attempts.
  const bool was_requeued = incident.attempts.back().record && incident.attempts.back().record.value().start;
  const std::size_t overwritten = was_requeued ? starts.size() - std::min(runs.size(), starts.size()) : 0;
  const auto attempt_of = [&](std::uint64_t line, const MaybeTime& time) {
    const Run& run = run_at(runs, line);
    const std::size_t index =
        run.attempt.value_or(starts.attempt_at(time ? time : run.first, overwritten + (&run - runs.data())));
    incident.attempts[index].files.insert(evidence.name());
    return static_cast<int>(index) + 1;
  };
  for (PlacedEvent& event : evidence.events) {
    if (!is_on_node(event)) event.attempt = attempt_of(event.citation.line, event.time.nominal);
  }
  evidence.writer_attempts.clear();
  evidence.trace_attempts.clear();
  for (const extract::WriterSummary& writer : evidence.findings.log.writers) {
    const base::Stamp& stamp =
        writer.steps.empty() || !writer.steps.back().stamp ? writer.last_stamp : writer.steps.back().stamp;
    evidence.writer_attempts.push_back(
        attempt_of(writer.first_line, clocks.moment(evidence, writer.place.host, stamp, 0).nominal));
  }
  for (const extract::CollectiveTrace& trace : evidence.findings.log.traces) {
    evidence.trace_attempts.push_back(attempt_of(trace.last.line, std::nullopt));
  }
  evidence.run_attempts.clear();
  for (const extract::RunSummary& run : evidence.findings.log.runs) {
    const MaybeTime time = clocks.moment(evidence, "", run.activity.progress_stamp, 0).nominal;
    evidence.run_attempts.push_back(run.activity.progress.empty() ? 1
                                                                  : attempt_of(run.last_progress.line, time));
  }
}

/// Runs that append to one standard error leave their tracebacks there with no stamp and nothing between
/// them, while standard output shows each run's exit. The tracebacks are shared out in order over the failed
/// runs.
void share_out_errors(Evidences& evidences, const std::vector<Runs>& runs, Incident& incident) {
  std::vector<int> failed;
  for (const Evidence& evidence : evidences) {
    for (const PlacedEvent& event : evidence.events) {
      if (event.attempt && event.meaning != nullptr &&
          extract::declared_mechanism(*event.meaning) == extract::Mechanism::exit)
        failed.push_back(*event.attempt);
    }
  }
  base::sort_unique(failed);
  const auto is_undated = [](const PlacedEvent& event) {
    return event.attempt && role_of(event) >= extract::Role::symptom && !event.stamp && !event.stamp_before;
  };
  const auto is_undated_end = [&](const PlacedEvent& event) {
    return is_undated(event) && event.fields.get("raised") == "uncaught";
  };
  for (std::size_t i = 0; i < evidences.size() && incident.attempts.size() > 1 && !failed.empty(); ++i) {
    std::deque<PlacedEvent>& events = evidences[i].events;
    const auto ends = static_cast<std::size_t>(std::count_if(events.begin(), events.end(), is_undated_end));
    if (runs[i].size() != 1 || runs[i].front().attempt || runs[i].front().has_launcher_end || ends == 0)
      continue;
    std::size_t passed = 0;
    for (PlacedEvent& event : events) {
      if (!is_undated(event)) continue;
      event.attempt = failed[std::min(passed, ends - 1) * failed.size() / ends];
      incident.attempts[*event.attempt - 1].files.insert(evidences[i].name());
      // The stamp that follows it belongs to a later run.
      event.stamp_after = {};
      passed += is_undated_end(event) ? 1 : 0;
    }
  }
}

void attach_records(std::vector<extract::SchedulerRecord> records, const AttemptStarts& starts,
                    const Clocks& clocks, Incident& incident) {
  const bool one_each = records.size() == starts.size();
  for (std::size_t i = 0, next = 0; i < records.size() && next < starts.size(); ++i) {
    // A launcher's restarts share one record, which tells only how the last of them ended.
    const bool is_final = i + 1 == records.size();
    const std::size_t last = one_each   ? i
                             : is_final ? starts.size() - 1
                                        : starts.attempt_at(clocks.moment("", records[i].end).nominal, next);
    const MaybeTime began = clocks.moment("", records[i].start).nominal;
    for (; next <= last; ++next) {
      const bool predates_record = next < last && began && starts[next + 1] &&
                                   starts[next + 1].value() <= *began + std::chrono::minutes(1) &&
                                   records[i].restarts > 0;
      if (predates_record) continue;
      extract::SchedulerRecord& record = incident.attempts[next].record.emplace(records[i]);
      if (next < last) {
        record.state = TerminalState::unknown;
        record.end = {};
      }
      if (!one_each && next > 0 && incident.attempts[next - 1].record &&
          !incident.attempts[next - 1].record.value().end)
        record.start = {};
      incident.attempts[next].state = record.state;
    }
  }
}

}  // namespace

void find_attempts(Evidences& evidences, const extract::Catalogue& catalogue, const Clocks& clocks,
                   Incident& incident) {
  std::vector<Runs> runs(evidences.size());
  for (std::size_t i = 0; i < evidences.size(); ++i) {
    if (evidences[i].is_job) runs[i] = find_runs(evidences[i], catalogue, clocks);
  }
  std::vector<extract::SchedulerRecord> records = records_by_attempt(incident, clocks);
  std::vector<MaybeTime> recorded_starts;
  recorded_starts.reserve(records.size());
  for (const extract::SchedulerRecord& record : records)
    recorded_starts.push_back(clocks.moment("", record.start).nominal);

  const AttemptStarts starts(find_starts(evidences, runs, recorded_starts));
  incident.attempts.assign(starts.size(), {});
  for (std::size_t i = 0; i < starts.size(); ++i) incident.attempts[i].number = static_cast<int>(i) + 1;
  attach_records(std::move(records), starts, clocks, incident);
  for (std::size_t i = 0; i < evidences.size(); ++i) {
    if (evidences[i].is_job) assign(evidences[i], runs[i], starts, clocks, incident);
  }
  share_out_errors(evidences, runs, incident);
}

}  // namespace gpuforensics::incident
