#include "incident/jobs/window.hpp"

#include <algorithm>

#include "base/collections.hpp"
#include "base/hash_map.hpp"
#include "base/text.hpp"

namespace gpuforensics::incident {
namespace {

/// In a larger job each rank keeps only two of its steps, to bound memory.
constexpr std::size_t most_ranks_with_all_steps = 1024;

/// Widens the span from `first` to `last` to hold `moment`. Times in different frames cannot be compared, so
/// the lowest frame is kept, which is UTC if there is any.
void widen(Moment& first, Moment& last, const Moment& moment) {
  if (!moment.nominal) return;
  if (!first.nominal || moment.frame < first.frame) first = last = moment;
  if (moment.frame != first.frame) return;
  if (moment.nominal < first.nominal) first = moment;
  if (moment.nominal > last.nominal) last = moment;
}

std::vector<PlacedProgress> timed_steps(const Evidence& evidence, const extract::WriterSummary& writer,
                                        const Clocks& clocks, std::size_t most) {
  std::vector<PlacedProgress> steps;
  for (std::size_t i = writer.steps.size() - std::min(most, writer.steps.size()); i < writer.steps.size();
       ++i) {
    const extract::ProgressPoint& step = writer.steps[i];
    steps.push_back({clocks.moment(evidence, writer.place.host, step.stamp, step.line), step.step, step.total,
                     step.seconds, step.line});
  }
  return steps;
}

void note_writer(const Evidence& evidence, const extract::WriterSummary& writer, const Clocks& clocks,
                 Attempt& attempt) {
  const Moment last = clocks.moment(evidence, writer.place.host, writer.last_stamp, writer.last.line);
  widen(attempt.start, attempt.end, last);
  if (!writer.steps.empty()) {
    widen(attempt.start, attempt.end,
          clocks.moment(evidence, writer.place.host, writer.steps.front().stamp, writer.first_line));
    const auto merit = [](const auto& steps) { return std::pair(steps.back().step, steps.size()); };
    const bool is_comparable =
        !attempt.steps.empty() && attempt.steps.back().total == writer.steps.back().total;
    if (attempt.steps.empty() || (is_comparable ? merit(writer.steps) > merit(attempt.steps)
                                                : writer.steps.size() > attempt.steps.size())) {
      attempt.steps = timed_steps(evidence, writer, clocks, SIZE_MAX);
      attempt.last_step = writer.last_step;
    }
  }
  RankInfo* rank = writer.place.rank ? base::lookup(attempt.ranks, *writer.place.rank) : nullptr;
  if (rank == nullptr) return;
  const extract::LogSummary& log = evidence.findings.log;
  rank->log_is_cut |= log.ends_mid_line && writer.last.line == log.lines && !evidence.is_shared &&
                      !base::contains(writer.last.text, "%|");
  const bool is_later = writer.last.file == rank->last_line.file ? writer.last.line > rank->last_line.line
                                                                 : last.nominal > rank->last_seen.nominal;
  if (rank->last_line.file.empty() || is_later) {
    rank->last_line = writer.last;
    rank->last_seen = last;
  }
  if (writer.steps.size() > rank->steps.size())
    rank->steps = timed_steps(evidence, writer, clocks,
                              attempt.ranks.size() > most_ranks_with_all_steps ? 2 : SIZE_MAX);
}

}  // namespace

Moment onset_of(const PlacedEvent& event) {
  Moment onset = event.time;
  double seconds = static_cast<double>(event.fields.number("waited_ms").value_or(0)) / 1000;
  seconds += static_cast<double>(event.fields.number("waited_s").value_or(0));
  for (std::optional<base::Time>* time : {&onset.earliest, &onset.latest, &onset.nominal}) {
    if (*time) **time -= base::from_seconds(seconds);
  }
  return onset;
}

void summarise_attempts(const Evidences& evidences, const Clocks& clocks, Incident& incident) {
  for (const Evidence& evidence : evidences) {
    const extract::LogSummary& log = evidence.findings.log;
    for (std::size_t i = 0; i < evidence.writer_attempts.size(); ++i) {
      note_writer(evidence, log.writers[i], clocks, incident.attempts[evidence.writer_attempts[i] - 1]);
    }
    for (std::size_t i = 0; i < evidence.trace_attempts.size(); ++i) {
      incident.attempts[evidence.trace_attempts[i] - 1].traces.push_back(log.traces[i]);
    }
    if (!evidence.writer_attempts.empty() && !log.anchors.empty() && incident.attempts.size() == 1 &&
        !evidence.findings.types.contains("kernel_log")) {
      const extract::Anchor& anchor = log.anchors.front();
      const std::string& host = anchor.host.empty() && log.writers.size() > 1 ? evidence.host
                                : anchor.host.empty()                         ? log.writers.front().place.host
                                                                              : anchor.host;
      if (!host.empty() || incident.attempts.front().hosts.size() <= 1) {
        widen(incident.attempts.front().start, incident.attempts.front().end,
              clocks.moment(evidence, host, anchor.stamp, anchor.line));
      }
    }
  }
  for (const Evidence& evidence : evidences) {
    for (const PlacedEvent& event : evidence.events) {
      if (!event.attempt || event.is_snapshot) continue;
      Attempt& attempt = incident.attempts[*event.attempt - 1];
      // A dump's times are used only if no log gives any. They are in UTC, while the logs' zone may only be
      // assumed, so the two must not be mixed.
      if (evidence.findings.log.lines == 0 && attempt.start.nominal) continue;
      if (event.stamp || role_of(event) >= extract::Role::symptom)
        widen(attempt.start, attempt.end, onset_of(event));
      if (event.stamp) widen(attempt.start, attempt.end, event.last_time);
    }
  }
  for (Attempt& attempt : incident.attempts) {
    if (!attempt.record) continue;
    if (attempt.record->start) attempt.start = clocks.moment("", attempt.record->start);
    const bool has_ended = attempt.record->end && attempt.state != TerminalState::running;
    if (has_ended) attempt.end = clocks.moment("", attempt.record->end);
  }
}

File describe_file(const Evidence& evidence, const Clocks& clocks) {
  const extract::Findings& findings = evidence.findings;
  File file{.name = evidence.name(),
            .text = findings.text,
            .types = findings.types,
            .lines = findings.log.lines,
            .problems = findings.problems,
            .line_map = findings.line_map,
            .modified = findings.artifact.mtime};
  base::HashSet<std::string> hosts{evidence.host};
  const auto note = [&](const extract::Place& place) {
    hosts.insert(place.host);
    if (place.rank && evidence.is_job) file.ranks.push_back(*place.rank);
  };
  for (const extract::WriterSummary& writer : findings.log.writers) note(writer.place);
  for (const PlacedEvent& event : evidence.events) {
    if (findings.log.lines == 0 || is_on_node(event)) note(event.place);
    if (event.stamp) widen(file.first, file.last, event.time);
  }
  for (const auto& node : findings.nodes) hosts.insert(node.first);
  for (const extract::Anchor& anchor : findings.log.anchors) {
    widen(file.first, file.last, clocks.moment(evidence, anchor.host, anchor.stamp, anchor.line));
  }
  hosts.erase("");
  file.hosts.assign(hosts.begin(), hosts.end());
  std::sort(file.hosts.begin(), file.hosts.end());
  base::sort_unique(file.ranks);
  return file;
}

}  // namespace gpuforensics::incident
