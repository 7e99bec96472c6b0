#include <map>
#include <string>

#include "base/error.hpp"
#include "base/regex.hpp"
#include "extract/system/live_samples.hpp"
#include "extract/toolkit/formats.hpp"
#include "extract/toolkit/listing.hpp"

// The output of those probes in matrices/collect/probes.yaml that start with "# gpuforensics FORMAT VERSION".
namespace gpuforensics::extract::node {
namespace {

constexpr std::string_view probe_header = "# gpuforensics ";

std::optional<base::Duration> probed_seconds(std::string_view text) {
  // A `date` that lacks %N prints it, or nothing, after the point.
  const auto seconds =
      base::parse_double(text.ends_with('N') || text.ends_with('.') ? text.substr(0, text.find('.')) : text);
  return seconds ? std::optional(base::from_seconds(*seconds)) : std::nullopt;
}

/// The zone's name covers changes of daylight saving time, but holds only if `date` agreed with it.
std::string probed_zone(std::string_view name, std::string_view utc_offset, base::Time time) {
  std::string_view rest = utc_offset;
  const auto offset = base::take_utc_offset(rest);
  std::string by_offset = offset ? base::Zone::fixed(*offset).name() : "";
  try {
    if (!name.empty() && (!offset || base::Zone::parse(name).offset_at(time) == *offset))
      return base::Zone::parse(name).name();
  } catch (const base::Error&) {
    // This machine may not know the node's zone.
    return by_offset;
  }
  return by_offset;
}

void read_probed_clock(const Listing& listing) {
  std::map<std::string_view, std::string_view> values;
  ClockReading clock{listing.source(listing.lines.front())};
  for (const ListingLine& line : listing.lines) {
    const auto pair = key_value(line.text);
    if (!pair) continue;
    values[pair->key] = pair->value;
    if (pair->key == "offset") clock.source = listing.source(line);
  }
  clock.boot_id = values["boot_id"];
  if (const auto time = probed_seconds(values["time"])) {
    clock.read_at = base::Time(*time);
    clock.source.stamp = base::Stamp::at(*clock.read_at);
    if (const auto uptime = probed_seconds(values["uptime"])) clock.boot_time = *clock.read_at - *uptime;
  }
  clock.zone = probed_zone(values["zone"], values["utc_offset"], clock.read_at.value_or(base::Time()));
  clock.offset = probed_seconds(values["offset"]);
  clock.uncertainty = probed_seconds(values["uncertainty"]).value_or(base::Duration());
  listing.facts("clock").clocks.push_back(std::move(clock));
}

void read_probed_versions(const Listing& listing) {
  for (const ListingLine& line : listing.lines) {
    const auto pair = key_value(line.text);
    if (pair && !line.text.starts_with('#')) listing.add_version("versions", line, pair->key, pair->value);
  }
}

/// As the settings "chassis.product_name", "chassis.chassis_serial" and so on.
void read_probed_chassis(const Listing& listing) {
  for (const ListingLine& line : listing.lines) {
    const auto pair = key_value(line.text);
    if (!pair || line.text.starts_with('#')) continue;
    listing.facts("chassis").settings.push_back(
        {listing.source(line), "chassis." + std::string(pair->key), std::string(pair->value)});
  }
}

void read_probe_output(const Document& document, Findings& findings) {
  const Listing listing = whole_listing_with_lines(document, findings);
  const auto header = base::words(listing.lines.at(0).text);
  if (header.size() != 4 || header[3] != "1") {
    throw base::Error(std::string(document.name), "a newer gpuforensics wrote it",
                      "Use that version to read it.");
  }
  if (header[2] == "clock") read_probed_clock(listing);
  if (header[2] == "versions") read_probed_versions(listing);
  if (header[2] == "utilisation") read_probed_utilisation(listing);
  if (header[2] == "chassis") read_probed_chassis(listing);
  if (header[2] == "ranks") read_probed_ranks(listing);
  if (header[2] == "stacks") read_probed_stacks(listing);
}

bool is_probe_output(std::string_view /*name*/, std::string_view head) {
  static const base::Regex header(
      R"(^# gpuforensics (?:clock|versions|utilisation|chassis|ranks|stacks) \d+\r?\n)");
  return head.starts_with(probe_header) && header.find(head);
}

}  // namespace

void add_probe_output(Readers& readers) { readers.documents.push_back({is_probe_output, read_probe_output}); }

}  // namespace gpuforensics::extract::node
