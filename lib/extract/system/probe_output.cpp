#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/regex.hpp"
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
  try {
    if (!name.empty() && (!offset || base::Zone::parse(name).offset_at(time) == *offset))
      return base::Zone::parse(name).name();
  } catch (const base::Error&) {
    // This machine may not know the node's zone.
  }
  return offset ? base::Zone::fixed(*offset).name() : "";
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

/// The least and the greatest utilisation of each GPU that was sampled at least twice.
void read_probed_utilisation(const Listing& listing) {
  static const base::Regex row(R"(^(\d+), (\S+), (\d+)(?:,|$))");
  struct Samples {
    const ListingLine* last = nullptr;
    std::optional<base::PciAddress> pci;
    std::vector<int> percents;
  };
  std::map<int, Samples> gpus;
  for (const ListingLine& line : listing.lines) {
    const auto found = row.find(line.text);
    if (!found) continue;
    Samples& samples = gpus[small_number((*found)[1]).value_or(0)];
    samples.last = &line;
    samples.pci = base::PciAddress::parse((*found)[2]);
    samples.percents.push_back(small_number((*found)[3]).value_or(0));
  }
  if (!gpus.empty()) listing.facts("utilisation");
  for (const auto& [index, samples] : gpus) {
    if (samples.percents.size() < 2) continue;
    const auto [least, most] = std::minmax_element(samples.percents.begin(), samples.percents.end());
    Event& event = listing.add_event("utilisation", *samples.last, "probe.gpu_load",
                                     {{"least", std::to_string(*least)}, {"most", std::to_string(*most)}});
    event.is_snapshot = true;
    event.place.gpu = index;
    event.place.pci = samples.pci;
  }
}

struct StackSample {
  std::string_view rank;
  std::vector<const ListingLine*> frames;  // of the main thread, innermost first
};

/// By process id.
std::map<std::string_view, std::vector<StackSample>> stack_samples(const Listing& listing) {
  static const base::Regex process(R"(^process: (\d+) *(\d*))");
  static const base::Regex frame(R"(^\S+ \(.+:\d+\)$)");
  std::map<std::string_view, std::vector<StackSample>> samples;
  StackSample* sample = nullptr;
  bool in_main_thread = false;
  for (const ListingLine& line : listing.lines) {
    if (const auto found = process.find(line.text)) {
      sample = &samples[(*found)[1]].emplace_back(StackSample{(*found)[2], {}});
      in_main_thread = false;
    } else if (line.text.starts_with("Thread ")) {
      in_main_thread = line.text.ends_with("\"MainThread\"");
    } else if (sample != nullptr && in_main_thread && frame.find(line.text)) {
      sample->frames.push_back(&line);
    }
  }
  return samples;
}

void read_probed_stacks(const Listing& listing) {
  for (const auto& [pid, samples] : stack_samples(listing)) {
    const std::vector<const ListingLine*>& before = samples.front().frames;
    const std::vector<const ListingLine*>& after = samples.back().frames;
    if (samples.size() < 2 || before.empty() || after.empty()) continue;
    const bool is_still =
        std::equal(before.begin(), before.end(), after.begin(), after.end(),
                   [](const ListingLine* a, const ListingLine* b) { return a->text == b->text; });
    Event& event =
        listing.add_event("stacks", *after.front(), is_still ? "probe.stack_still" : "probe.stack_moved",
                          {{"frame", std::string(after.front()->text)}});
    event.is_snapshot = true;
    event.place.pid = base::parse_int(pid);
    event.place.rank = base::numbered<base::Rank>(base::parse_int(samples.front().rank));
  }
}

void read_probe_output(const Document& document, Findings& findings) {
  Listing listing = whole_listing(document, findings);
  std::uint64_t number = document.first_line;
  for (const std::string_view text : base::lines(document.text))
    listing.lines.push_back({number++, base::trim(text), {}});
  const auto header = base::words(listing.lines.at(0).text);
  if (header.size() != 4 || header[3] != "1") {
    throw base::Error(std::string(document.name), "a newer gpuforensics wrote it",
                      "Use that version to read it.");
  }
  if (header[2] == "clock") read_probed_clock(listing);
  if (header[2] == "versions") read_probed_versions(listing);
  if (header[2] == "utilisation") read_probed_utilisation(listing);
  if (header[2] == "stacks") read_probed_stacks(listing);
}

bool is_probe_output(std::string_view /*name*/, std::string_view head) {
  static const base::Regex header(R"(^# gpuforensics (?:clock|versions|utilisation|stacks) \d+\r?\n)");
  return head.starts_with(probe_header) && header.find(head);
}

}  // namespace

void add_probe_output(Readers& readers) { readers.documents.push_back({is_probe_output, read_probe_output}); }

}  // namespace gpuforensics::extract::node
