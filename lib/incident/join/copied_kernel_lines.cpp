#include "incident/join/copied_kernel_lines.hpp"

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "base/collections.hpp"
#include "extract/classify/line_forms.hpp"
#include "extract/vocabulary.hpp"

namespace gpuforensics::incident {
namespace {

/// Ranks wait for a dead GPU until a collective times out, which takes 30 minutes by default.
constexpr auto longest_collective_wait = std::chrono::minutes(31);

/// The times and the uptimes that one kernel log runs between.
struct KernelLogSpan {
  Moment first;
  Moment last;
  std::optional<base::Duration> first_uptime;
  std::optional<base::Duration> last_uptime;
};

/// By host, with "" for those whose host is unknown.
using KernelLogSpans = std::map<std::string, std::vector<KernelLogSpan>>;

std::optional<base::Duration> uptime_among(const base::Stamp& one, const base::Stamp& other) {
  if (one.kind == base::Stamp::Kind::since_boot) return one.value;
  return other.kind == base::Stamp::Kind::since_boot ? std::optional(other.value) : std::nullopt;
}

KernelLogSpans kernel_log_spans(const Evidences& evidences, const Clocks& clocks) {
  KernelLogSpans spans;
  for (const Evidence& evidence : evidences) {
    const extract::Findings& findings = evidence.findings;
    if (findings.text.type == extract::TextType::job_output || findings.text.has_job_section ||
        !findings.types.contains("kernel_log")) {
      continue;
    }
    std::map<std::string, KernelLogSpan> own;
    for (const extract::Anchor& anchor : findings.log.anchors) {
      KernelLogSpan& span = own[anchor.host.empty() ? evidence.host : anchor.host];
      span.last = clocks.moment(evidence, anchor.host, anchor.stamp, anchor.line);
      span.last_uptime = uptime_among(anchor.stamp, anchor.other);
      if (!span.first.nominal) span.first = span.last;
      if (!span.first_uptime) span.first_uptime = span.last_uptime;
    }
    for (auto& [host, span] : own) {
      // A kernel log covers the time up to when it was collected, even if its last line is much older.
      const std::optional<base::Time> read = findings.artifact.mtime;
      if (findings.artifact.origin == bundle::Origin::probe && read) span.last = {0, read, read, read};
      spans[host].push_back(span);
    }
  }
  return spans;
}

/// What the job itself did in one file, in order of line.
class JobActsInFile {
 public:
  JobActsInFile(const Evidence& evidence, const extract::Catalogue& catalogue, const Clocks& clocks)
      : restarts_(evidence.findings.log.restarts) {
    for (const extract::WriterSummary& writer : evidence.findings.log.writers) {
      for (const extract::ProgressPoint& step : writer.steps) {
        const Moment time =
            step.stamp ? clocks.moment(evidence, writer.place.host, step.stamp, step.line) : Moment{};
        marks_.push_back({step.line, Act::worked, time});
      }
    }
    // Progress that counts no steps.
    for (const extract::RunSummary& run : evidence.findings.log.runs) {
      if (!run.activity.progress.empty()) marks_.push_back({run.activity.progress.back(), Act::worked});
    }
    for (const PlacedEvent& event : evidence.events) {
      const extract::Pattern* pattern = catalogue.find(event.kind);
      if (pattern == nullptr || pattern->kind.on_node) continue;
      // Without a stamp of its own, its time may be that of a copied line before it.
      const Moment time = event.stamp ? event.time : Moment{};
      if (pattern->mark == extract::Pattern::Mark::start) {
        marks_.push_back({event.citation.line, Act::started, time});
      } else if (pattern->kind.role >= extract::Role::symptom) {
        const bool is_own = extract::declared_mechanism(pattern->kind) == extract::Mechanism::exception;
        marks_.push_back({event.citation.line, is_own ? Act::raised : Act::failed, time});
      }
    }
    std::stable_sort(marks_.begin(), marks_.end(),
                     [](const Mark& a, const Mark& b) { return a.line < b.line; });
    Moment latest;
    for (Mark& mark : marks_) {
      if (mark.act == Act::worked) work_lines_.push_back(mark.line);
      if (mark.time.nominal) latest = mark.time;
      mark.latest_time = latest;
    }
  }

  /// Whether a line stands where the job failed: after its last progress, and not in front of a start or of
  /// an error in the job's own code.
  bool is_at_failure(std::uint64_t line) const {
    const auto run = std::upper_bound(restarts_.begin(), restarts_.end(), line);
    const std::uint64_t run_start = run == restarts_.begin() ? 0 : *std::prev(run);
    const std::uint64_t run_end = run == restarts_.end() ? UINT64_MAX : *run;
    const auto work = std::upper_bound(work_lines_.begin(), work_lines_.end(), line);
    if (work != work_lines_.end() && *work < run_end) return false;
    const auto next = mark_after(line);
    const bool has_before = next != marks_.begin() && std::prev(next)->line >= run_start;
    if (has_before && std::prev(next)->act >= Act::raised) return true;
    return next != marks_.end() && next->line < run_end ? next->act == Act::failed : has_before;
  }

  /// When the job wrote a line, by its own nearest lines.
  Moment time_near(std::uint64_t line) const {
    const auto next = mark_after(line);
    if (next != marks_.begin() && std::prev(next)->latest_time.nominal) return std::prev(next)->latest_time;
    return next != marks_.end() ? next->time : Moment{};
  }

  /// The time of its first line that has one.
  Moment start() const {
    const auto first =
        std::find_if(marks_.begin(), marks_.end(), [](const Mark& mark) { return mark.time.utc(); });
    return first != marks_.end() ? first->time : Moment{};
  }

 private:
  enum class Act { started, worked, raised, failed };
  struct Mark {
    std::uint64_t line = 0;
    Act act = Act::worked;
    Moment time;
    /// Of this mark or, if it has no time, of the last one before it that has.
    Moment latest_time;
  };

  std::vector<Mark>::const_iterator mark_after(std::uint64_t line) const {
    return std::partition_point(marks_.begin(), marks_.end(),
                                [&](const Mark& mark) { return mark.line <= line; });
  }

  const std::vector<std::uint64_t>& restarts_;
  std::vector<Mark> marks_;
  /// A library can be set up again while a job dies, so only work shows that the job went on.
  std::vector<std::uint64_t> work_lines_;
};

/// The kernel logs that may be those of the event's node. Where there is one node, no name is needed.
const std::vector<KernelLogSpan>* logs_of(const KernelLogSpans& spans, const std::string& host,
                                          bool is_one_node) {
  if (const auto* own = base::lookup(spans, host); own != nullptr && (is_one_node || !host.empty()))
    return own;
  const bool may_be_same = is_one_node && spans.size() == 1 && (host.empty() || spans.begin()->first.empty());
  return may_be_same ? &spans.begin()->second : nullptr;
}

bool covers(const KernelLogSpan& span, const PlacedEvent& event, const Moment& time) {
  const auto uptime = uptime_among(event.stamp, {});
  if (time.utc() && span.first.utc() && span.last.utc())
    return span.first.utc().value() <= *time.utc() && *time.utc() <= span.last.utc().value();
  return uptime && span.first_uptime && span.first_uptime <= uptime && uptime <= span.last_uptime;
}

}  // namespace

void drop_copied_kernel_lines(Evidences& evidences, const extract::Catalogue& catalogue, const Clocks& clocks,
                              const Incident& incident) {
  if (incident.attempts.empty()) return;
  const bool is_one_node = incident.attempts.back().hosts.size() <= 1;
  std::optional<KernelLogSpans> spans;
  for (Evidence& evidence : evidences) {
    const auto is_copy = [&](const PlacedEvent& event) {
      return is_on_node(event) &&
             evidence.findings.text.type_at(event.citation.line) == extract::TextType::job_output &&
             catalogue.find(event.kind)->artifact == "kernel_log";
    };
    if (std::none_of(evidence.events.begin(), evidence.events.end(), is_copy)) continue;
    if (!spans) spans = kernel_log_spans(evidences, clocks);
    const JobActsInFile course(evidence, catalogue, clocks);
    const Moment start = course.start();
    std::erase_if(evidence.events, [&](const PlacedEvent& event) {
      if (!is_copy(event)) return false;
      const bool has_prefix = extract::has_system_log_prefix(event.citation.text);
      // /proc/version has the words of the kernel's banner.
      if (role_of(event) == extract::Role::fact && !has_prefix) return true;
      // Any other stamp says only when the line was copied.
      const bool is_dated = event.stamp && event.time.utc() && has_prefix;
      const bool is_at_failure = course.is_at_failure(event.citation.line);
      // The line belongs to this job if its stamp is not long before the job's first. That first stamp may be
      // the job's error, which came a little after the fault.
      const bool is_placed = !is_dated || !start.utc() ? is_at_failure
                             : is_at_failure           ? !before(event.time, start, longest_collective_wait)
                                                       : !before(event.time, start);
      const Moment time = is_dated ? event.time : course.time_near(event.citation.line);
      const auto* logs =
          logs_of(*spans, event.place.host.empty() ? evidence.host : event.place.host, is_one_node);
      return !is_placed || (logs != nullptr && std::any_of(logs->begin(), logs->end(), [&](const auto& span) {
                              return covers(span, event, time);
                            }));
    });
  }
}

}  // namespace gpuforensics::incident
