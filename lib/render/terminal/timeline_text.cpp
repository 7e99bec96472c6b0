#include <fmt/core.h>

#include <map>

#include "base/text.hpp"
#include "incident/wording.hpp"
#include "render/terminal/timeline_views.hpp"
#include "render/terminal/verdict_text.hpp"

namespace gpuforensics::render {
namespace {

using TimelineRow = std::vector<Terminal::Cell>;

/// Longer cells are cut, so that one long entry does not widen every row.
constexpr std::size_t hosts_column_width = 28;
constexpr std::size_t event_column_width = 90;
constexpr std::size_t first_line_column_width = 100;

/// "~" marks a line that has no stamp of its own.
std::string time_cell(const incident::PlacedEvent& event) {
  if (const auto time = event.time.utc())
    return base::format_time(*time, event.stamp ? "%Y-%m-%d %H:%M:%S" : "%Y-%m-%d %H:%M:%S~");
  return event.stamp_text.empty() ? "-" : "(" + event.stamp_text + ")";
}

Tone tone_of(const incident::PlacedEvent& event) {
  const extract::Role role = event.meaning != nullptr ? event.meaning->role : extract::Role::notice;
  if (role == extract::Role::fault || event.fields.has("cause")) return Tone::bad;
  return role == extract::Role::fact ? Tone::faint : Tone::plain;
}

std::string source_cell(const extract::Citation& line) { return fmt::format("{}:{}", line.file, line.line); }

std::string or_dash(const std::string& text) { return text.empty() ? "-" : text; }

std::string endings_table(const std::vector<attribute::EndingGroup>& endings, const Terminal& terminal) {
  if (endings.empty()) return {};
  std::vector<TimelineRow> rows{{{"ENDED", Tone::strong}, {"HOW", Tone::strong}, {"SEEN AT", Tone::strong}}};
  for (const attribute::EndingGroup& group : endings) {
    const auto time = group.time.utc();
    rows.push_back({{time ? base::format_time(*time, "%Y-%m-%d %H:%M:%S") : "-"},
                    {ending_clause(group)},
                    {group.line.file.empty() ? "-" : source_cell(group.line), Tone::faint}});
  }
  return '\n' + terminal.table(rows);
}

/// Hosts whose clocks were treated alike share a line.
std::string clock_lines(const incident::Incident& incident, const Terminal& terminal) {
  std::map<std::string, std::vector<std::string>> by_treatment;
  for (const incident::HostClock& clock : incident.clocks) {
    if (clock.host.empty() && incident.clocks.size() > 1) continue;
    by_treatment[fmt::format("offset {:+.3f} s ±{:.3f} s ({}); zone {} ({})", base::to_seconds(clock.offset),
                             base::to_seconds(clock.uncertainty), clock.offset_basis, clock.zone,
                             clock.zone_basis)]
        .push_back(clock.host);
  }
  std::string out =
      "\nTimes are UTC. ~ marks a line placed by its neighbours, and (…) a stamp that nothing relates to "
      "UTC.\n";
  for (const auto& [treatment, hosts] : by_treatment) {
    out += terminal.wrap("Clock  ",
                         (hosts.front().empty() ? "all" : incident::name_hosts(hosts)) + ": " + treatment,
                         Tone::faint);
  }
  return out;
}

}  // namespace

std::string timeline_text(const Entries& entries, const std::vector<attribute::EndingGroup>& endings,
                          const incident::Incident& incident, const Terminal& terminal) {
  if (entries.empty()) return "The evidence shows no event that fits.\n" + clock_lines(incident, terminal);
  std::vector<TimelineRow> rows{{{"TIME", Tone::strong},
                                 {"HOST", Tone::strong},
                                 {"EVENT", Tone::strong},
                                 {"FIRST SEEN AT", Tone::strong}}};
  for (const incident::TimelineEntry& entry : entries) {
    const incident::PlacedEvent& first = *entry.first;
    std::string repeats;
    if (entry.count > std::max<std::size_t>(entry.ranks.size(), 1))
      repeats = fmt::format(" (x{})", entry.count);
    if (entry.last.utc() && first.time.utc() &&
        *entry.last.utc() - *first.time.utc() >= std::chrono::seconds(1)) {
      repeats += base::format_time(*entry.last.utc(), ", until %H:%M:%S");
    }
    rows.push_back({{time_cell(first)},
                    {or_dash(base::shorten(incident::name_hosts(entry.hosts), hosts_column_width))},
                    {base::shorten(entry.summary, event_column_width) + repeats, tone_of(first)},
                    {source_cell(first.citation), Tone::faint}});
  }
  return terminal.table(rows) + endings_table(endings, terminal) + clock_lines(incident, terminal);
}

std::string first_rows_text(const FirstRows& rows, const incident::Incident& incident,
                            const Terminal& terminal) {
  if (rows.empty()) return "The evidence shows no rank that fits.\n";
  std::vector<TimelineRow> table{{}};
  for (const char* heading : {"RANK", "HOST", "GPU", "PID", "TIME", "AT", "FIRST ABNORMAL LINE"})
    table[0].push_back({heading, Tone::strong});
  for (const incident::FirstRow& row : rows) {
    TimelineRow& cells = table.emplace_back();
    for (const char* name : {"rank", "host", "gpu", "pid"})
      cells.push_back({or_dash(incident::place_field(row.rank->place, name).value_or(""))});
    if (row.event != nullptr) {
      cells.insert(cells.end(), {{time_cell(*row.event)},
                                 {source_cell(row.event->citation), Tone::faint},
                                 {base::shorten(row.summary, first_line_column_width), tone_of(*row.event)}});
    } else {
      cells.insert(cells.end(), {{"-"}, {"-"}, {row.summary, Tone::warning}});
    }
  }
  return terminal.table(table) + clock_lines(incident, terminal);
}

}  // namespace gpuforensics::render
