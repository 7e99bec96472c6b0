#include "extract/toolkit/listing.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "base/cursor.hpp"
#include "base/hostlist.hpp"
#include "base/regex.hpp"

namespace gpuforensics::extract::node {
namespace {

/// Far more than any node has of one kind.
constexpr int most_devices = 4096;
/// A parallel shell labels every line but its own few remarks.
constexpr int least_labelled_percent = 80;
constexpr std::size_t cited_bytes = 400;

struct Prompt {
  std::string host;
  std::string_view command;
};

/// The host that `command`, typed on `host`, runs on. Empty if it is another, unknown one.
std::string host_that_runs(std::string_view command, std::string_view host) {
  static const base::Regex named(
      R"(^(?:sudo +)?(?:ssh +(?:-[qtTn]+ +)*(?:[\w.-]+@)?|srun .*-w +)(\w[\w.-]*) )");
  static const base::Regex elsewhere(R"(^(?:sudo +)?(?:ssh|srun|pdsh|clush|mpirun|kubectl|oc|cat +[^/ ]))");
  if (const auto remote = named.find(command)) return base::short_host((*remote)[1]);
  return elsewhere.find(command) || host == "localhost" ? "" : base::short_host(host);
}

std::optional<Prompt> parse_prompt(std::string_view text) {
  static const base::Regex prompt(
      R"(^(?:\([\w.-]+\) )?(?:\[?[\w.-]+@(\w[\w.-]*)(?:[: ][^$#%]{0,200})?[$#%]|\$) +(\S.*)$)");
  if (!text.starts_with("$ ") && !base::contains(text, "@")) return std::nullopt;
  const auto found = prompt.find(text);
  if (!found) return std::nullopt;
  return Prompt{host_that_runs((*found)[2], (*found)[1]), (*found)[2]};
}

/// Takes "gpu07: " or srun's "3: " from the front of a line. A host's name has a digit or a hyphen in it.
std::string_view take_label(std::string_view& text) {
  std::string_view rest = text;
  const std::string_view label =
      base::take_while(rest, [](char c) { return base::is_alnum(c) || c == '-' || c == '.'; });
  if (label.find_first_of("0123456789-") == std::string_view::npos || !base::take(rest, ":") ||
      !(rest.empty() || base::is_space(rest.front()))) {
    return {};
  }
  text = base::trim(rest);
  return label;
}

/// Tools print "word: value" too, so labels count only where nearly every line has one.
bool is_labelled(const std::vector<ListingLine>& lines) {
  std::size_t filled = 0;
  std::size_t labelled = 0;
  for (ListingLine line : lines) {
    if (!line.text.empty()) ++filled;
    if (!take_label(line.text).empty()) ++labelled;
  }
  return labelled >= 2 && labelled * 100 >= filled * least_labelled_percent;
}

void stamp_lines(std::vector<ListingLine>& lines, base::Stamp& stamp) {
  for (ListingLine& line : lines) {
    std::string_view rest = line.text;
    if (base::take(rest, "Timestamp") || base::take(rest, "Date") || base::take(rest, "#")) {
      base::take_while(rest, [](char c) { return c == ' ' || c == ':'; });
    }
    if (const auto found = base::take_stamp(rest); found && rest.empty()) stamp = *found;
    line.stamp = stamp;
  }
}

void add_by_label(Listing listing, base::Stamp& stamp, std::vector<Listing>& listings) {
  const base::Stamp before = stamp;
  if (!is_labelled(listing.lines)) {
    stamp_lines(listing.lines, stamp);
    listings.push_back(std::move(listing));
    return;
  }
  std::map<std::string_view, std::vector<ListingLine>> by_label;
  for (ListingLine line : std::exchange(listing.lines, {})) by_label[take_label(line.text)].push_back(line);
  for (auto& [label, lines] : by_label) {
    Listing& part = listings.emplace_back(listing);
    if (!label.empty() && !base::parse_int(label)) part.host = base::short_host(label);
    part.lines = std::move(lines);
    stamp = before;
    stamp_lines(part.lines, stamp);
  }
}

/// A probe's output was written when the probe ran. A given file's time says only when it was copied.
base::Stamp stamp_of(const bundle::Artifact& artifact) {
  if (artifact.origin != bundle::Origin::probe || !artifact.mtime) return {};
  base::Stamp stamp = base::Stamp::at(*artifact.mtime);
  stamp.resolution = std::chrono::seconds(1);
  return stamp;
}

}  // namespace

Source Listing::source(const ListingLine& line) const {
  // Tools pad their columns, which only pushes the value out of sight in a citation.
  std::string text(base::trim(line.text.substr(0, 4 * cited_bytes)));
  std::replace_if(text.begin(), text.end(), base::is_space, ' ');
  text.erase(std::unique(text.begin(), text.end(), [](char a, char b) { return a == ' ' && b == ' '; }),
             text.end());
  return {{std::string(file), line.number, base::shorten(text, cited_bytes)},
          line.stamp ? line.stamp : stamp_of(findings->artifact)};
}

NodeFacts& Listing::facts(std::string_view type) const {
  findings->types.emplace(type);
  return findings->nodes[host];
}

void Listing::add_version(std::string_view type, const ListingLine& line, std::string_view component,
                          std::string_view version) const {
  // Tools print "N/A" or "Not Found" for a version that they lack.
  if (version.empty() ||
      (component != "image" && std::none_of(version.begin(), version.end(), base::is_digit)))
    return;
  facts(type).versions.push_back({source(line), std::string(component), std::string(version)});
}

Event& Listing::add_event(std::string_view type, const ListingLine& line, std::string kind,
                          Fields fields) const {
  findings->types.emplace(type);
  Source where = source(line);
  Event& event = findings->events.emplace_back();
  event.kind = std::move(kind);
  event.place.host = host;
  event.fields = std::move(fields);
  event.citation = std::move(where.citation);
  event.stamp = where.stamp;
  event.is_snapshot = true;
  return event;
}

Listing whole_listing(const Document& document, Findings& findings) { return {document.name, &findings}; }

std::vector<Listing> split_listings(const Document& document, Findings& findings) {
  std::vector<Listing> listings;
  Listing current = whole_listing(document, findings);
  base::Stamp stamp;
  std::uint64_t number = document.first_line;
  for (const std::string_view raw : base::lines(document.text)) {
    const ListingLine line{number++, base::trim(raw), {}};
    if (auto prompt = parse_prompt(line.text)) {
      Listing next{document.name, &findings, std::move(prompt->host), prompt->command};
      add_by_label(std::exchange(current, std::move(next)), stamp, listings);
    } else {
      current.lines.push_back(line);
    }
  }
  add_by_label(std::move(current), stamp, listings);
  return listings;
}

Listing whole_listing_with_lines(const Document& document, Findings& findings) {
  Listing listing = whole_listing(document, findings);
  std::uint64_t number = document.first_line;
  for (const std::string_view text : base::lines(document.text))
    listing.lines.push_back({number++, base::trim(text), {}});
  return listing;
}

ListingLine line_at(const Document& document, std::size_t offset) {
  const std::string_view before = document.text.substr(0, offset);
  const std::size_t start = before.rfind('\n') + 1;
  // Far into a long line, as minified documents have, the text at the offset says more than the line's start.
  const std::string_view rest = document.text.substr(before.size() - start > 200 ? before.size() : start);
  return {document.first_line + static_cast<std::uint64_t>(std::count(before.begin(), before.end(), '\n')),
          base::trim(rest.substr(0, rest.find('\n'))),
          {}};
}

std::optional<KeyValue> key_value(std::string_view text) {
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos) return std::nullopt;
  return KeyValue{base::trim(text.substr(0, colon)), base::trim(text.substr(colon + 1))};
}

std::string leading_number(std::string_view text) {
  std::string_view rest = text;
  base::take(rest, "-");
  if (base::take_while(rest, base::is_digit).empty()) return {};
  if (rest.size() > 1 && base::is_digit(rest[1]) && base::take(rest, "."))
    base::take_while(rest, base::is_digit);
  return std::string(text.substr(0, text.size() - rest.size()));
}

std::optional<int> small_number(std::string_view text) {
  const auto number = base::parse_int(text);
  if (!number || *number < 0 || *number > most_devices) return std::nullopt;
  return static_cast<int>(*number);
}

}  // namespace gpuforensics::extract::node
