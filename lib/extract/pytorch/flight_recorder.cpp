#include "extract/pytorch/flight_recorder.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "extract/pytorch/dump_builder.hpp"
#include "extract/pytorch/pickle.hpp"
#include "extract/pytorch/pickle_ops.hpp"
#include "extract/toolkit/source_text.hpp"

namespace gpuforensics::extract::job {
namespace {

/// The user's own code is among the innermost frames of a collective's stack.
constexpr std::size_t most_searched_frames = 64;

bool mentions_dump_keys(std::string_view head) {
  return base::contains(head, "pg_config") || base::contains(head, "profiling_name");
}

/// "train.py:75", or "" for a frame inside PyTorch or Python itself.
std::string site_of(const base::Json& frame) {
  const std::string file = base::json_text(frame, "filename");
  if (!file.ends_with(".py") || base::contains(file, "/torch/") || file.ends_with("/contextlib.py"))
    return {};
  return base::shorten(base::base_name(file), 80) + ":" + base::json_text(frame, "line");
}

bool in_every_group(const FlightDump& dump, base::Rank rank) {
  return std::all_of(dump.groups.begin(), dump.groups.end(), [&](const DumpedGroup& group) {
    return group.members.size() == 0 || group.members.contains(rank);
  });
}

/// The one rank that is in all of the dump's groups, if there is just one.
std::optional<base::Rank> rank_from_groups(const FlightDump& dump) {
  const Members* smallest = nullptr;
  for (const DumpedGroup& group : dump.groups) {
    const std::size_t size = group.members.size();
    if (size > 0 && (smallest == nullptr || size < smallest->size())) smallest = &group.members;
  }
  if (smallest == nullptr) return std::nullopt;
  std::optional<base::Rank> only;
  for (const base::Rank rank : smallest->ranks()) {
    if (!in_every_group(dump, rank)) continue;
    if (only) return std::nullopt;
    only = rank;
  }
  return only;
}

/// The rank in the file's name, since a dump does not hold its own. PyTorch ends the name with it, but people
/// rename files, so several places are tried.
std::optional<base::Rank> rank_from_name(const FlightDump& dump) {
  static const RE2 spellings[] = {
      R"((?i)rank[-_=. ]?(\d{1,7})(?:\.[a-z]\w*)*$)",
      R"((?i)(?:^|[^a-z])rank[-_=. ]?(\d{1,7})(?:[^/\d][^/]*)?$)",
      R"((?i)(?:^|\D)(\d{1,7})(?:\.[a-z]\w*)*$)",
      R"((?i)(?:^|[^a-z])rank[-_=. ]?(\d{1,7})/[^/]*$)",
  };
  for (const RE2& spelling : spellings) {
    int number = 0;
    if (RE2::PartialMatch(dump.file, spelling, &number) && in_every_group(dump, base::Rank{number})) {
      return base::Rank{number};
    }
  }
  return std::nullopt;
}

std::size_t world_size_of(const FlightDump& dump) {
  for (const DumpedGroup& group : dump.groups) {
    if (group.description == "default_pg" || group.name == "0") return group.members.size();
  }
  return 0;
}

void report_dump(FlightDump dump, const Document& document, Findings& findings) {
  dump.file = document.name;
  dump.rank = rank_from_groups(dump);
  if (!dump.rank) dump.rank = rank_from_name(dump);
  if (!dump.rank) findings.problems.emplace_back("its name does not end in the rank that wrote it");

  Event event =
      make_event("dump.flight_recorder", {dump.file, 1, "Flight Recorder dump with no entries"}, {});
  event.place.rank = dump.rank;
  if (const std::size_t world = world_size_of(dump); world > 0)
    event.fields.set("world_size", std::to_string(world));
  if (dump.last) {
    event.citation = {dump.file, dump.last->line, "Flight Recorder dump that ends with " + dump.last->name};
    if (dump.last->created > base::Time()) {
      event.stamp = base::Stamp::at(dump.last->created);
      event.stamp_text = base::format_time(dump.last->created);
    }
  }
  findings.types.insert("flight_recorder");
  findings.events.push_back(std::move(event));
  findings.job.dumps.push_back(std::move(dump));
}

base::Error not_a_dump(const Document& document) {
  return {std::string(document.name), "it is not a Flight Recorder dump: it has no entries or pg_config",
          "Give the file as PyTorch wrote it."};
}

void read_pickled_dump(const Document& document, Findings& findings) {
  Pickle pickle(document.text, std::string(document.name), document.limits);
  const Pickle::Id entries = pickle.find(pickle.root(), "entries");
  const Pickle::Id config = pickle.find(pickle.root(), "pg_config");
  if (entries == Pickle::none && config == Pickle::none) throw not_a_dump(document);
  DumpBuilder builder;
  std::map<Pickle::Id, std::string> sites;  // entries share their frames
  for (const Pickle::Id entry : pickle.items(entries)) {
    std::string site;
    const auto frames = pickle.items(pickle.find(entry, "frames"));
    for (const Pickle::Id frame : frames.first(std::min<std::size_t>(frames.size(), most_searched_frames))) {
      const auto [known, is_new] = sites.try_emplace(frame);
      if (is_new) known->second = site_of(pickle.to_json(frame));
      site = known->second;
      if (!site.empty()) break;
    }
    builder.add(pickle.to_json(entry, "frames"), std::move(site), 1);
  }
  const base::Json status = pickle.to_json(pickle.find(pickle.root(), "pg_status"));
  report_dump(builder.finish(pickle.to_json(config), status, document.limits.ranks), document, findings);
}

void read_json_dump(const Document& document, Findings& findings) {
  const base::Json root =
      base::parse_json(document.text, std::string(document.name), document.limits.nesting);
  if (!root.contains("entries") && !root.contains("pg_config")) throw not_a_dump(document);
  const SourceText text(document);
  DumpBuilder builder;
  std::size_t offset = 0;
  for (const base::Json& entry : base::json_items(root, "entries")) {
    std::string site;
    for (const base::Json& frame : base::json_items(entry, "frames")) {
      if (site.empty()) site = site_of(frame);
    }
    if (entry.contains("profiling_name")) offset = text.find("\"profiling_name\"", offset + 1);
    builder.add(entry, std::move(site), static_cast<std::uint32_t>(text.cite_offset(offset).line));
  }
  report_dump(builder.finish(base::json_at(root, "pg_config"), base::json_at(root, "pg_status"),
                             document.limits.ranks),
              document, findings);
}

/// A pickle that would run code is accepted here too, so that the reader refuses it and the verdict says so.
bool is_pickled_dump(std::string_view name, std::string_view head) {
  const std::string_view file = base::base_name(name);
  return looks_like_pickle(head) &&
         (mentions_dump_keys(head) || base::contains(file, "trace") || base::contains(file, "dump"));
}

bool is_json_dump(std::string_view /*name*/, std::string_view head) {
  return starts_like_json(head) &&
         (base::contains(head, "\"pg_config\"") || base::contains(head, "\"profiling_name\""));
}

}  // namespace

void add_flight_recorder_readers(Readers& readers) {
  readers.documents.push_back({is_pickled_dump, read_pickled_dump});
  readers.documents.push_back({is_json_dump, read_json_dump});
}

}  // namespace gpuforensics::extract::job
