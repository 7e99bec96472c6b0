#include <string>
#include <utility>

#include "base/regex.hpp"
#include "extract/toolkit/formats.hpp"
#include "extract/toolkit/listing.hpp"

namespace gpuforensics::extract::node {
namespace {

/// `chronyc tracking`. The true time is within the root dispersion and half the root delay of chrony's.
void read_chrony(const Listing& listing) {
  static const base::Regex system_time(R"(^([\d.]+) seconds (slow|fast) of NTP time)");
  ClockReading clock;
  bool follows_itself = false;
  for (const ListingLine& line : listing.lines) {
    const auto pair = key_value(line.text);
    if (!pair) continue;
    // Under `local`, a chrony that has lost its sources calls its own clock synchronised, and exact.
    if (pair->key == "Reference ID")
      follows_itself = base::starts_with_any(pair->value, {"7F7F0101", "127.127.1.1"});
    const double seconds = base::parse_double(leading_number(pair->value)).value_or(0);
    if (const auto found = system_time.find(pair->value)) {
      clock = {listing.source(line)};
      clock.offset = base::from_seconds((*found)[2] == "slow" ? seconds : -seconds);
    } else if (pair->key == "Root delay" || pair->key == "Root dispersion") {
      clock.uncertainty += base::from_seconds(pair->key == "Root delay" ? seconds / 2 : seconds);
    } else if (pair->key == "Leap status" && clock.offset) {
      clock.synchronised = pair->value != "Not synchronised" && !follows_itself;
      // Without a source, chrony reports an offset of zero that it has not measured.
      if (!*clock.synchronised) clock.offset.reset();
      listing.facts("clock").clocks.push_back(std::exchange(clock, {}));
    }
  }
  if (clock.offset && !follows_itself) listing.facts("clock").clocks.push_back(std::move(clock));
}

/// timedatectl, and `timedatectl show`.
void read_timedatectl(const Listing& listing) {
  static const base::Regex zone(R"(^(?:Time zone: |Timezone=)([\w/+-]+)(?: \(\S+, ([+-]\d{4})\))?)");
  static const base::Regex synchronised(
      R"(^(?:(?:System clock|NTP) synchronized: |NTPSynchronized=)(yes|no))");
  ClockReading clock;
  for (const ListingLine& line : listing.lines) {
    if (const auto named = zone.find(line.text)) {
      clock.source = listing.source(line);
      clock.zone = (*named)[1] == "n/a" ? (*named)[2] : (*named)[1];
    } else if (const auto state = synchronised.find(line.text)) {
      if (clock.zone.empty()) clock.source = listing.source(line);
      clock.synchronised = (*state)[1] == "yes";
    }
  }
  if (!clock.zone.empty() || clock.synchronised) listing.facts("clock").clocks.push_back(std::move(clock));
}

}  // namespace

void add_clock(Readers& readers) {
  readers.sections.push_back({{" of NTP time"}, 2 * base::kib, each_listing<read_chrony>});
  readers.sections.push_back({{"Time zone: ", "Timezone=", " synchronized: ", "NTPSynchronized="},
                              base::kib,
                              each_listing<read_timedatectl>});
}

}  // namespace gpuforensics::extract::node
