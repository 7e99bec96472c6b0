#include "collect/schedulers/records.hpp"

#include <algorithm>
#include <ctime>
#include <map>

#include "base/collections.hpp"
#include "base/text.hpp"
#include "extract/dispatch/job_readers.hpp"

namespace gpuforensics::collect {
namespace {

base::Time from_local_reading(base::Duration reading) {
  const std::time_t seconds = std::chrono::floor<std::chrono::seconds>(reading).count();
  std::tm parts{};
  ::gmtime_r(&seconds, &parts);
  parts.tm_isdst = -1;
  return from_epoch(std::mktime(&parts));
}

ListedJob::Standing standing_of(extract::TerminalState state) {
  using enum extract::TerminalState;
  if (state == failed || state == timeout || state == node_fail) return ListedJob::Standing::failed;
  return state == running ? ListedJob::Standing::running : ListedJob::Standing::ended;
}

/// When each job last wrote to any of its files. A shell looks, since a file server that hangs would hang
/// this program too. An empty file shows nothing: the job may log elsewhere.
void find_last_output(const std::map<std::size_t, std::vector<std::string>>& outputs,
                      std::vector<ListedJob>& jobs, const Context& context) {
  if (outputs.empty()) return;
  constexpr const char* script = R"sh(while IFS= read -r line; do IFS=; for file in ${line#* }; do
[ -s "$file" ] && stat -L -c "${line%% *} %Y" "$file"; done; done)sh";
  std::string input;
  for (const auto& [index, globs] : outputs) {
    for (const std::string& glob : globs) {
      if (glob.starts_with('/') && !base::contains(glob, "\n"))
        input += std::to_string(index) + " " + glob + "\n";
    }
  }
  const base::ProcessResult result = context.run({.argv = {"sh", "-c", script}, .input = input});
  if (result.timed_out)
    report_partial_list("the logs of some running jobs could not be looked at in time", context);
  for (const std::string_view line : base::lines(result.out)) {
    const std::vector<std::string_view> words = base::words(line);
    if (words.size() != 2) continue;
    const auto index = static_cast<std::size_t>(base::parse_int(words[0]).value_or(-1));
    const auto written = base::parse_int(words[1]);
    if (index >= jobs.size() || !written) continue;
    // A file from before the job's start is an earlier run's.
    ListedJob& job = jobs[index];
    job.last_output = std::max({job.last_output.value_or(job.time), job.time, from_epoch(*written)});
  }
}

}  // namespace

SchedulerRecords scheduler_records(std::string_view name, std::string_view text) {
  extract::Readers readers;
  extract::job::add_readers(readers);
  const base::Limits limits;
  const extract::Document document{name, text, 1, limits};
  extract::Findings findings;
  for (const extract::DocumentReader& reader : readers.documents) {
    if (!reader.recognises(name, text.substr(0, 64 * base::kib))) continue;
    reader.read(document, findings);
    return findings.job.records;
  }
  for (const extract::SectionReader& reader : readers.sections) {
    const auto is_present = [&](std::string_view anchor) { return base::contains(text, anchor); };
    if (std::any_of(reader.anchors.begin(), reader.anchors.end(), is_present))
      reader.read(document, findings);
  }
  return findings.job.records;
}

std::optional<base::Time> printed_time(const base::Stamp& stamp) {
  using enum base::Stamp::Kind;
  if (stamp.kind == wall) return base::Time(stamp.value);
  if (stamp.kind == zoneless) return from_local_reading(stamp.value);
  if (stamp.kind != yearless) return std::nullopt;
  const base::Time tomorrow = base::now() + std::chrono::days(1);
  const int year = base::year_of(tomorrow.time_since_epoch());
  const base::Time time = from_local_reading(base::in_year(stamp, year));
  return time <= tomorrow ? time : from_local_reading(base::in_year(stamp, year - 1));
}

std::vector<Attempt> attempts_of(const SchedulerRecords& records) {
  std::vector<Attempt> runs;
  for (const extract::SchedulerRecord& record : records) {
    const std::optional<base::Time> start = printed_time(record.start);
    if (!start || record.hosts.empty()) continue;
    Attempt& run = runs.emplace_back(Attempt{record.hosts, *start, printed_time(record.end)});
    if (!run.end && record.state != extract::TerminalState::running) run.end = base::now();
  }
  std::ranges::stable_sort(runs, {}, &Attempt::start);
  // Tools differ by a few seconds on when a run started, and no scheduler starts a job again that quickly.
  constexpr std::chrono::seconds same_start(5);
  std::vector<Attempt> attempts;
  for (Attempt& run : runs) {
    Attempt* last = attempts.empty() ? nullptr : &attempts.back();
    const bool is_same = last != nullptr &&
                         (run.start == last->start ||
                          (run.start - last->start <= same_start && (!last->end || run.start < *last->end)));
    if (is_same) {
      base::append(last->hosts, std::move(run.hosts));
      last->end = std::max(last->end, run.end);
    } else {
      attempts.push_back(std::move(run));
    }
  }
  return attempts;
}

std::vector<ListedJob> listed_jobs(const SchedulerRecords& records, const JobQuery& query,
                                   const OutputFinder& outputs_of, const Context& context) {
  using enum ListedJob::Standing;
  std::vector<ListedJob> jobs;
  std::map<std::string, std::size_t> places;
  std::map<std::size_t, std::vector<std::string>> outputs;
  for (const extract::SchedulerRecord& record : records) {
    const std::optional<base::Time> start = printed_time(record.start);
    const std::optional<base::Time> end = printed_time(record.end);
    if (!start || record.hosts.empty() || *start > query.window.until || (end && *end < query.window.since))
      continue;
    const std::string id(record.details.has("full_id") ? record.details.get("full_id") : record.job);
    ListedJob job{id,
                  record.name,
                  std::string(record.details.get("user")),
                  standing_of(record.state),
                  std::string(record.details.get("state")),
                  record.hosts,
                  end.value_or(*start)};
    if (query.name.empty() && job.standing == ended) continue;
    const auto [place, is_new] = places.try_emplace(id, jobs.size());
    if (job.standing == running) base::append(outputs[place->second], outputs_of(record));
    ListedJob& known = is_new ? jobs.emplace_back(job) : jobs[place->second];
    // A failure stands for the job, and of two alike the later one.
    if (job.standing < known.standing || (job.standing == known.standing && job.time > known.time)) {
      known = std::move(job);
    } else if (job.standing == known.standing && job.time == known.time) {
      base::append(known.hosts, std::move(job.hosts));
      base::sort_unique(known.hosts);
    }
  }
  std::erase_if(outputs, [&](const auto& entry) { return jobs[entry.first].standing != running; });
  find_last_output(outputs, jobs, context);
  return jobs;
}

}  // namespace gpuforensics::collect
