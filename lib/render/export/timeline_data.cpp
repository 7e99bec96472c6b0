#include "base/hostlist.hpp"
#include "base/json.hpp"
#include "incident/wording.hpp"
#include "render/export/csv.hpp"
#include "render/terminal/timeline_views.hpp"

namespace gpuforensics::render {
namespace {

std::string utc_text(const incident::Moment& moment) {
  return moment.utc() ? base::format_time(*moment.utc()) : "";
}

base::Json timeline_document(const incident::Incident& incident) {
  base::Json clocks = base::Json::array();
  for (const incident::HostClock& clock : incident.clocks) {
    clocks.push_back({{"host", base::or_null(clock.host)},
                      {"offset_s", base::to_seconds(clock.offset)},
                      {"uncertainty_s", base::to_seconds(clock.uncertainty)},
                      {"offset_basis", clock.offset_basis},
                      {"zone", clock.zone},
                      {"zone_basis", clock.zone_basis}});
  }
  return {{"schema", "gpuforensics.timeline/1"}, {"clocks", clocks}};
}

/// Every member is null for a rank that logged nothing abnormal.
void add_event_members(const incident::PlacedEvent* event, base::Json& object) {
  for (const char* key : {"time", "time_raw", "time_uncertainty_s", "kind", "file", "line", "text"})
    object[key] = nullptr;
  if (event == nullptr) return;
  object["time"] = base::or_null(utc_text(event->time));
  object["time_raw"] = base::or_null(event->stamp_text);
  if (event->time.utc() && event->time.uncertainty())
    object["time_uncertainty_s"] = base::to_seconds(event->time.uncertainty().value());
  object["kind"] = event->kind;
  object["file"] = event->citation.file;
  object["line"] = event->citation.line;
  object["text"] = event->citation.text;
}

void add_place_members(const extract::Place& place, base::Json& object) {
  object["host"] = base::or_null(place.host);
  object["rank"] = base::or_null(place.rank);
  object["pid"] = base::or_null(place.pid);
  object["gpu"] = base::or_null(place.gpu);
  object["pci"] = place.pci ? base::Json(place.pci->text()) : base::Json();
  object["nic"] = base::or_null(place.nic);
}

}  // namespace

base::Json timeline_json(const Entries& entries, const incident::Incident& incident) {
  base::Json document = timeline_document(incident);
  base::Json& events = document["events"] = base::Json::array();
  for (const incident::TimelineEntry& entry : entries) {
    base::Json object{{"summary", entry.summary}};
    add_event_members(entry.first, object);
    add_place_members(entry.first->place, object);
    object["last_time"] = base::or_null(utc_text(entry.last));
    object["attempt"] = base::or_null(entry.first->attempt);
    object["count"] = entry.count;
    object["hosts"] = entry.hosts;
    object["ranks"] = entry.ranks;
    events.push_back(std::move(object));
  }
  return document;
}

base::Json first_rows_json(const FirstRows& rows, const incident::Incident& incident, int attempt) {
  base::Json document = timeline_document(incident);
  document["attempt"] = attempt > 0 ? base::Json(attempt) : base::Json();
  base::Json& ranks = document["ranks"] = base::Json::array();
  for (const incident::FirstRow& row : rows) {
    base::Json object = base::Json::object();
    add_place_members(row.rank->place, object);
    object["silent"] = row.event == nullptr;
    object["has_log"] = row.rank->has_log;
    object["summary"] = row.summary;
    add_event_members(row.event, object);
    ranks.push_back(std::move(object));
  }
  return document;
}

std::string timeline_csv(const Entries& entries) {
  std::string out = csv_row({"time", "last_time", "time_raw", "hosts", "ranks", "count", "kind", "summary",
                             "file", "line", "text"});
  for (const incident::TimelineEntry& entry : entries) {
    const incident::PlacedEvent& first = *entry.first;
    out += csv_row({utc_text(first.time), utc_text(entry.last), first.stamp_text,
                    base::format_hostlist(entry.hosts), base::format_ranks(entry.ranks),
                    std::to_string(entry.count), first.kind, entry.summary, first.citation.file,
                    std::to_string(first.citation.line), first.citation.text});
  }
  return out;
}

std::string first_rows_csv(const FirstRows& rows) {
  const std::vector<std::string> place_columns{"rank", "host", "gpu", "pci", "nic", "pid"};
  std::vector<std::string> cells = place_columns;
  cells.insert(cells.end(), {"summary", "time", "file", "line", "text"});
  std::string out = csv_row(cells);
  for (const incident::FirstRow& row : rows) {
    cells.clear();
    for (const std::string& column : place_columns)
      cells.push_back(incident::place_field(row.rank->place, column).value_or(""));
    cells.push_back(row.summary);
    if (const incident::PlacedEvent* event = row.event) {
      cells.insert(cells.end(), {utc_text(event->time), event->citation.file,
                                 std::to_string(event->citation.line), event->citation.text});
    }
    cells.resize(place_columns.size() + 5);
    out += csv_row(cells);
  }
  return out;
}

}  // namespace gpuforensics::render
