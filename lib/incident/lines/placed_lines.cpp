#include "incident/lines/placed_lines.hpp"

#include <algorithm>
#include <map>

#include "base/collections.hpp"
#include "base/hash_map.hpp"
#include "base/hostlist.hpp"
#include "extract/log/line_shape.hpp"
#include "extract/log/matcher.hpp"
#include "io/text_source.hpp"
#include "scan/controls.hpp"
#include "scan/log_text.hpp"

namespace gpuforensics::incident {
namespace {

/// Finds a rank of one attempt by what a line's prefix says of its writer.
class RankFinder {
 public:
  explicit RankFinder(const Attempt& attempt) : attempt_(attempt) {
    for (const auto& [rank, info] : attempt.ranks) {
      const extract::Place& place = info.place;
      if (place.pid) by_pid_[{place.host, *place.pid}] = rank;
      if (place.local_rank) by_local_rank_[{place.host, base::number(*place.local_rank)}] = rank;
      if (place.task) by_task_[*place.task].push_back(rank);
      by_file_[info.file].push_back(rank);
    }
  }

  std::optional<base::Rank> find(const scan::Line& line, const std::string& host, const File& file) const {
    if (line.rank) return line.rank;
    const base::Rank* rank = line.pid ? base::lookup(by_pid_, std::pair(host, *line.pid)) : nullptr;
    if (rank == nullptr && line.local_rank)
      rank = base::lookup(by_local_rank_, std::pair(host, std::int64_t{base::number(*line.local_rank)}));
    if (rank != nullptr) return *rank;
    const auto* of_task = line.task ? base::lookup(by_task_, *line.task) : nullptr;
    if (of_task != nullptr && of_task->size() == 1) return of_task->front();
    const auto* of_file = base::lookup(by_file_, file.name);
    const bool is_own_file = file.ranks.size() == 1 && (of_file == nullptr || of_file->size() == 1);
    return is_own_file ? std::optional(file.ranks.front()) : std::nullopt;
  }

  const RankInfo* info(const std::optional<base::Rank>& rank) const {
    return rank ? base::lookup(attempt_.ranks, *rank) : nullptr;
  }

 private:
  const Attempt& attempt_;
  base::HashMap<std::pair<std::string, std::int64_t>, base::Rank> by_pid_;
  base::HashMap<std::pair<std::string, std::int64_t>, base::Rank> by_local_rank_;
  base::HashMap<base::Task, std::vector<base::Rank>> by_task_;
  base::HashMap<std::string, std::vector<base::Rank>> by_file_;
};

/// Places the lines of one file.
class LinePlacer {
 public:
  LinePlacer(const Incident& incident, const File& file, std::map<int, RankFinder>& finders)
      : incident_(incident), file_(file), finders_(finders), time_(file.first.utc()) {
    const auto first =
        std::partition_point(incident.events.begin(), incident.events.end(),
                             [&](const PlacedEvent& event) { return event.citation.file < file.name; });
    for (auto event = first; event != incident.events.end() && event->citation.file == file.name; ++event) {
      if (event->attempt) attempt_until_[event->citation.line] = *event->attempt;
    }
    for (const Attempt& attempt : incident.attempts) {
      if (attempt.files.contains(file.name)) last_attempt_ = attempt.number;
    }
  }

  PlacedLine place(const scan::Line& line, std::uint64_t number) {
    PlacedLine placed{
        .file = file_.name, .number = number, .text = line.text, .message = line.message, .rank = line.rank};
    // An attempt's lines reach to its last event, which is mostly the report of its end.
    const auto next = attempt_until_.lower_bound(number);
    placed.attempt = next != attempt_until_.end() ? next->second : last_attempt_;
    host_ = base::short_host(base::has(file_.hosts, line.label) ? line.label : line.host);
    if (host_.empty() && file_.hosts.size() == 1) host_ = file_.hosts.front();
    if (placed.attempt > 0) {
      const RankFinder& finder =
          finders_.try_emplace(placed.attempt, incident_.attempts[placed.attempt - 1]).first->second;
      placed.rank = finder.find(line, host_, file_);
      // Some loggers prefix only the first line of a traceback.
      if (!placed.rank && line.text.starts_with("  ")) placed.rank = rank_;
      if (const RankInfo* info = finder.info(placed.rank); info != nullptr && host_.empty())
        host_ = info->place.host;
    }
    note_time(line.stamp);
    rank_ = placed.rank;
    placed.host = host_;
    placed.time = time_;
    return placed;
  }

 private:
  void note_time(base::Stamp stamp) {
    if (stamp.kind == base::Stamp::Kind::yearless && time_) {
      stamp.value = base::in_year(stamp, base::year_of(time_->time_since_epoch()));
      stamp.kind = base::Stamp::Kind::zoneless;
    }
    if (stamp.kind == base::Stamp::Kind::since_boot && file_.first.utc()) {
      if (!first_uptime_) first_uptime_ = stamp.value;
      time_ = file_.first.utc().value() + (stamp.value - *first_uptime_);
    } else if (stamp.kind >= base::Stamp::Kind::zoneless && !incident_.clocks.empty()) {
      time_ = moment_of(incident_, host_, stamp).utc();
    }
  }

  const Incident& incident_;
  const File& file_;
  std::map<int, RankFinder>& finders_;
  std::map<std::uint64_t, int> attempt_until_;
  int last_attempt_ = 0;
  std::string host_;
  std::optional<base::Rank> rank_;
  std::optional<base::Time> time_;
  std::optional<base::Duration> first_uptime_;
};

const File* file_named(const Incident& incident, const std::string& name) {
  const auto file = std::partition_point(incident.files.begin(), incident.files.end(),
                                         [&](const File& one) { return one.name < name; });
  return file != incident.files.end() && file->name == name ? &*file : nullptr;
}

}  // namespace

void for_each_stored_line(bundle::ByteSource& text, std::size_t longest_line,
                          const std::function<bool(std::uint64_t, std::string_view)>& visit) {
  scan::BlockReader blocks(text, longest_line);
  std::uint64_t number = 1;
  while (std::optional<scan::Block> block = blocks.next()) {
    if (block->counts().has_controls)
      block->truncate(scan::strip_controls(block->data(), block->text().size()));
    for (std::string_view rest = block->text(); !rest.empty();) {
      const std::size_t end = rest.find('\n');
      std::string_view line = rest.substr(0, end);
      if (line.ends_with('\r')) line.remove_suffix(1);
      if (!visit(number, line)) return;
      if (end == std::string_view::npos) break;
      rest.remove_prefix(end + 1);
      ++number;
    }
  }
}

void PlacedLineReader::read(const std::function<bool(const File&)>& is_wanted,
                            const std::function<bool(const PlacedLine&)>& visit,
                            const std::function<void()>& end_of_file) const {
  std::map<int, RankFinder> finders;
  std::vector<scan::Line> messages;
  base::ThreadPool one_at_a_time(1);
  bundle::read_input(input, one_at_a_time, [&](const bundle::Artifact& artifact, bundle::ByteSource& source) {
    const File unplaced{.name = artifact.name};
    const File* file = incident.files.empty() ? &unplaced : file_named(incident, artifact.name);
    if (file == nullptr || !is_wanted(*file)) return;
    bundle::TextSource content(source);
    if (!content.is_text()) return;
    scan::LogText text(content, matcher.catalogue().formats(), input.limits, matcher.rule_finder());
    LinePlacer placer(incident, *file, finders);
    for_each_stored_line(text, input.limits.line_bytes, [&](std::uint64_t number, std::string_view line) {
      text.peeler().split_messages(line, messages);
      if (messages.empty()) messages.push_back({.text = line, .message = line});
      for (std::size_t i = 0; i < messages.size(); ++i) {
        // Of a progress bar's redraws, the last one stays.
        const bool is_redrawn =
            i + 1 < messages.size() && base::contains(line, "\r") &&
            extract::shape_of(messages[i].message).hash == extract::shape_of(messages[i + 1].message).hash;
        if (!is_redrawn && !visit(placer.place(messages[i], text.lines().original(number)))) return false;
      }
      return true;
    });
    if (end_of_file) end_of_file();
  });
}

}  // namespace gpuforensics::incident
