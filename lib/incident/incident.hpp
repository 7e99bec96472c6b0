#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "bundle/read/input.hpp"
#include "extract/findings.hpp"
#include "extract/kind.hpp"
#include "incident/moment.hpp"
#include "incident/rank_table.hpp"
#include "telemetry/series/report.hpp"

namespace gpuforensics::incident {

using extract::TerminalState;

/// An event, placed in the incident: its place is completed, and its stamp is related to the others.
struct PlacedEvent : extract::Event {
  /// Null for a detector's event, whose kind the rule engine looks up.
  const extract::Kind* meaning = nullptr;
  Moment time;
  Moment last_time;
  /// Counted from 1. Empty for a node's events, which belong to whichever attempt they can have reached.
  std::optional<int> attempt;
  /// The ranks that it stands for, where that is more than `place.rank`.
  std::vector<base::Rank> ranks;
};

/// A progress line on the incident's clock.
struct PlacedProgress {
  Moment time;
  std::int64_t step = 0;
  std::optional<std::int64_t> total;
  std::optional<double> seconds;
  std::uint64_t line = 0;
};

/// One global rank in one attempt: rank -> host -> pid -> GPU -> PCI address -> NIC.
struct RankInfo {
  extract::Place place;
  /// It wrote at least one line of the evidence. A rank that did not is a gap.
  bool has_log = false;
  /// Where its lines are, or the merged log that would hold them if it had written any.
  std::string file;
  /// A file of its own stops in the middle of a line that is no progress bar.
  bool log_is_cut = false;
  extract::Citation last_line;
  Moment last_seen;
  /// What it printed after its last progress that it had not printed between its steps.
  std::vector<extract::Citation> odd_lines;
  std::vector<PlacedProgress> steps;
  std::string transport;  // what NCCL chose: "IB", "Socket", …
};

/// What the ends of an attempt's logs show of its work.
struct RunEnding {
  /// Its last progress of any kind, which need not be a step. The time is that of the line's own stamp.
  extract::Citation last_progress;
  Moment last_progress_time;
  /// The line on which its outermost counter reached its total, if it did.
  extract::Citation last_step;
  /// As `RankInfo::odd_lines`, for the writer of that progress, whose rank need not be known.
  std::vector<extract::Citation> odd_lines;
  /// A log ends with progress, and with work left to do.
  bool is_going = false;
};

struct Attempt {
  int number = 1;
  /// How the scheduler or the launcher says it ended. The verdict refines it.
  TerminalState state = TerminalState::unknown;
  Moment start;
  Moment end;
  std::vector<std::string> hosts;  // sorted
  /// The scheduler or the operator listed the hosts, so any other host is outside the job.
  bool hosts_complete = false;
  std::optional<int> world_size;
  RankTable<RankInfo> ranks;
  /// Progress of the job as a whole, from the writer that reports most of it.
  std::vector<PlacedProgress> steps;
  extract::Citation last_step;
  RunEnding ending;
  std::vector<extract::CollectiveTrace> traces;
  std::optional<extract::SchedulerRecord> record;
  /// The artifacts that hold its logs and dumps.
  std::set<std::string> files;
};

/// How one host's stamps were related to UTC.
struct HostClock {
  std::string host;  // "" for stamps whose host is unknown
  std::string zone;  // for stamps that state none
  std::string zone_basis;
  base::Duration offset{};  // added to every stamp
  base::Duration uncertainty{};
  std::string offset_basis;
  /// The zone was given or shown by the evidence, not assumed.
  bool zone_known = false;
  /// The offset was given, measured or inferred, not assumed.
  bool offset_known = false;
};

/// One artifact, and what it covers.
struct File {
  std::string name;
  extract::Classification text;
  std::set<std::string> types;
  std::vector<std::string> hosts;
  std::vector<base::Rank> ranks;
  Moment first;
  Moment last;
  std::uint64_t lines = 0;
  std::vector<std::string> problems;
  /// As in extract::Findings.
  scan::LineMap line_map;
  /// When it was last written, if the input kept that.
  std::optional<base::Time> modified;
};

/// All the evidence, joined. It holds no conclusions.
struct Incident {
  std::string job;
  /// False where `job` is only a number in a file's name, which the scheduler may not know it by.
  bool is_job_id_certain = false;
  /// By their names in the rule files, such as "slurm" and "amd". Empty where the evidence does not show one.
  std::string scheduler;
  std::string gpu_vendor;
  /// The one file that is a batch script of that scheduler. Empty if there is none, or several.
  std::string batch_script;
  /// Empty if there is only node evidence.
  std::vector<Attempt> attempts;
  /// In order of file and line, without the facts that served only to place ranks and hosts. It is a deque so
  /// that it can reuse the small blocks that the join has freed, where a vector would need one large new
  /// block.
  std::deque<PlacedEvent> events;
  /// By short host name. Evidence whose host is unknown is under "", or under "?FOLDER" where several
  /// folders hold such evidence: see `is_named_host`.
  std::map<std::string, extract::NodeFacts> nodes;
  extract::JobFacts job_facts;
  /// Address or alias -> host.
  std::map<std::string, std::string> addresses;
  /// By host. The first, for "", stands for every host that has none of its own.
  std::vector<HostClock> clocks;
  std::vector<File> files;  // by name
  /// The time series, downsampled. Its events are also among `events`.
  telemetry::Report telemetry;
  bundle::InputReport input;
  /// The flags, over those that the bundles keep.
  bundle::Overrides overrides;
};

inline bool is_named_host(std::string_view key) { return !key.empty() && key.front() != '?'; }

/// When the trouble that an event reports began: a timeout's stall began at its stamp less its duration.
Moment onset_of(const PlacedEvent& event);

/// The type of the text that a citation points at. It is `unknown` for a file that is not in the incident.
extract::TextType witness_of(const Incident& incident, const extract::Citation& citation);

/// When a fact about `host` was read.
Moment moment_of(const Incident& incident, const std::string& host, const base::Stamp& stamp);

}  // namespace gpuforensics::incident
