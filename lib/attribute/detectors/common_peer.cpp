#include <algorithm>
#include <map>
#include <set>

#include "attribute/detectors/log_detectors.hpp"
#include "base/collections.hpp"
#include "incident/wording.hpp"

namespace gpuforensics::attribute::detectors {
namespace {

using Failures = std::vector<const incident::PlacedEvent*>;

/// Enough lines to show the pattern.
constexpr std::size_t most_quoted_failures = 4;
/// Only connections that fail this soon after the first one count. Once a process has died, later connections
/// to its host fail for that reason.
constexpr auto first_wave = std::chrono::seconds(20);

Failures first_failures(const DetectorInput& input, extract::Mechanism mechanism) {
  Failures failures;
  const incident::PlacedEvent* earliest = nullptr;
  for (const incident::PlacedEvent* event : input.events) {
    const extract::Place& place = event->place;
    if (mechanism_of(*event) != mechanism || place.host.empty() || place.peer.empty() ||
        place.peer == place.host || place.peer.starts_with("127."))
      continue;
    failures.push_back(event);
    if (event->stamp && (earliest == nullptr || event->time.nominal < earliest->time.nominal))
      earliest = event;
  }
  std::erase_if(failures, [&](const incident::PlacedEvent* event) {
    return earliest != nullptr && incident::before(earliest->time, event->time, first_wave);
  });
  return failures;
}

/// The port on `host` that the failures name: as the reporter's own, or through the peer's RoCE address.
std::string port_on(const std::string& host, const Failures& failures, const DetectorInput& input) {
  std::set<std::string> ports;
  std::set<std::string_view> addresses;
  for (const incident::PlacedEvent* event : failures) {
    if (event->place.host == host) ports.insert(event->place.nic);
    if (event->place.peer == host) addresses.insert(event->fields.get("peer_gid"));
  }
  if (const extract::NodeFacts* facts = base::lookup(input.incident.nodes, host)) {
    for (const extract::Interface& interface : facts->interfaces) {
      const auto is_named = [&](const std::string& address) { return addresses.contains(address); };
      if (std::any_of(interface.addresses.begin(), interface.addresses.end(), is_named) && ports.empty())
        ports.insert(interface.name);
    }
  }
  ports.erase("");
  return ports.size() == 1 ? *ports.begin() : "";
}

bool report_common_host(const DetectorInput& input, const Failures& failures, std::string kind,
                        bool either_end, Events& found) {
  if (failures.empty()) return false;
  for (const std::string& host : {failures.front()->place.peer, failures.front()->place.host}) {
    std::set<std::string> far_ends;
    bool is_named_by_others = false;
    const bool is_common =
        std::all_of(failures.begin(), failures.end(), [&](const incident::PlacedEvent* event) {
          far_ends.insert(event->place.peer == host ? event->place.host : event->place.peer);
          is_named_by_others |= event->place.peer == host;
          return event->place.peer == host || (either_end && event->place.host == host);
        });
    // A host stands out only among several failed connections, and only if other hosts' logs are here too:
    // the one host whose log was given is at one end of every connection in it.
    const bool others_were_heard =
        is_named_by_others || std::all_of(far_ends.begin(), far_ends.end(), [&](const std::string& end) {
          return std::any_of(input.attempt->ranks.begin(), input.attempt->ranks.end(), [&](const auto& rank) {
            return rank.second.has_log && rank.second.place.host == end;
          });
        });
    if (!is_common || far_ends.size() < 2 || !others_were_heard) continue;
    incident::PlacedEvent& event = found.emplace_back(derived_from(*failures.front(), std::move(kind)));
    event.place = {.host = host, .nic = port_on(host, failures, input)};
    event.fields.set("others", incident::name_hosts({far_ends.begin(), far_ends.end()}));
    for (std::size_t i = 1; i < std::min<std::size_t>(failures.size(), most_quoted_failures); ++i)
      event.support.push_back(failures[i]->citation);
    return true;
  }
  return false;
}

}  // namespace

void detect_common_peer(const DetectorInput& input, Events& found) {
  if (!report_common_host(input, first_failures(input, extract::Mechanism::transfer_error),
                          "peers.unreachable", true, found)) {
    report_common_host(input, first_failures(input, extract::Mechanism::lost_peer), "peers.left_first", false,
                       found);
  }
}

}  // namespace gpuforensics::attribute::detectors
