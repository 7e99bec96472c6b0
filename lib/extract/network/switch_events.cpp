#include <string>
#include <utility>

#include "base/hostlist.hpp"
#include "base/regex.hpp"
#include "extract/toolkit/formats.hpp"
#include "extract/toolkit/listing.hpp"

namespace gpuforensics::extract::node {
namespace {

/// The fabric's tools describe other machines than the one they ran on, so the node at the link's end is a
/// field, and the event has no host of its own.
Event& add_link_event(const Listing& listing, std::string_view type, const ListingLine& line,
                      std::string kind, std::string_view message) {
  Event& event = listing.add_event(type, line, std::move(kind), {{"message", base::shorten(message, 240)}});
  event.place.host.clear();
  return event;
}

std::string ufm_kind(std::string_view message) {
  static const base::Regex errors(
      R"((?i)(?:symbol.?error|rcv.?errors|error.?recover|BER\b|integrity).*(?:threshold|exceed|high)|high.?BER)");
  if (base::contains(message, "Link went down")) return "switch.link_down";
  if (base::contains(message, "Link is up")) return "switch.link_up";
  return errors.find(message) ? "switch.link_errors" : "";
}

/// "2026-03-04 02:14:07.120 [5120] [329] WARNING Site [s] [Fabric_Topology] Link […]: Link went down: …"
void read_ufm_log(const Listing& listing) {
  static const base::Regex entry(R"(\[\d+\] \[\d+\] [A-Z]+ (?:Site \[[^\]]*\] )?\[\w+\] (.*))");
  static const base::Regex computer(R"(Computer: ?([\w.-]+)(?:[ /]+(mlx\d+_\d+|HCA-\d+))?)");
  static const base::Regex link(R"(\[(Source [^\]]*)\])");
  for (ListingLine line : listing.lines) {
    const auto found = entry.find(line.text);
    if (!found) continue;
    listing.findings->types.emplace("switch_events");
    const std::string_view message = (*found)[1];
    const std::string kind = ufm_kind(message);
    if (kind.empty()) continue;
    std::string_view rest = line.text;
    line.stamp = base::take_stamp(rest).value_or(base::Stamp{});
    const std::size_t detail = message.find("]: ");
    Event& event = add_link_event(listing, "switch_events", line, kind,
                                  detail == std::string_view::npos ? message : message.substr(detail + 3));
    event.is_snapshot = false;
    event.stamp_text = line.text.substr(0, line.text.size() - rest.size());
    if (const auto ends = link.find(message)) event.fields.set("link", std::string((*ends)[1]));
    if (const auto end = computer.find(message)) {
      event.fields.set("end_host", base::short_host((*end)[1]));
      event.fields.set("end_nic", std::string((*end)[2]));
    }
  }
}

/// "-E- Link: S7cfe/N7cfe/P28<-->gpu07/mlx5_2/P1 - Unexpected actual link speed 14"
void read_ibdiagnet(const Listing& listing) {
  static const base::Regex problem(
      R"(^-[EW]- (.*(?:(Unexpected actual link)|increased during the run|BER exceeds).*))");
  static const base::Regex adapter(R"((?:^|[ >])([\w.-]+)/(?:(mlx\d+_\d+)|U\d+)/)");
  for (const ListingLine& line : listing.lines) {
    if (line.text.starts_with("-I- ") || line.text.starts_with("-E- ")) {
      listing.findings->types.emplace("switch_counters");
    }
    const auto found = problem.find(line.text);
    if (!found) continue;
    Event& event =
        add_link_event(listing, "switch_counters", line,
                       (*found)[2].empty() ? "switch.link_errors" : "switch.link_slow", (*found)[1]);
    if (const auto end = adapter.find((*found)[1])) {
      event.fields.set("end_host", base::short_host((*end)[1]));
      event.fields.set("end_nic", std::string((*end)[2]));
    }
  }
}

}  // namespace

void add_switch_events(Readers& readers) {
  readers.sections.push_back(
      {{"[Fabric_Topology]", "[Hardware] IBPort", "[Communication_Error]", "[Fabric_Notification]"},
       base::kib,
       each_listing<read_ufm_log>});
  readers.sections.push_back({{"-I- Fabric Discover", "-I- Ports counters", "-I- Speed / Width",
                               "Unexpected actual link ", "increased during the run", "BER exceeds"},
                              4 * base::kib,
                              each_listing<read_ibdiagnet>});
}

}  // namespace gpuforensics::extract::node
