#include "incident/nodes/port_use.hpp"

#include <algorithm>

namespace gpuforensics::incident {
namespace {

/// It takes this many ports of a node to show what is usual there.
constexpr int fewest_usual_ports = 3;

std::string port_key(const PortView& port) { return port.place.nic + ":" + std::to_string(port.number); }

/// Enough peers to make a majority plain, so that the work does not grow with the square of the job's size.
constexpr std::size_t most_port_peers = 32;

}  // namespace

PortUse::PortUse(const Incident& incident, const Attempt* attempt, const std::vector<NodeView>& nodes) {
  const auto note = [&](const extract::Place& place) {
    if (!place.nic.empty()) hosts_using_[place.nic.substr(0, place.nic.find(':'))].insert(place.host);
  };
  if (attempt != nullptr) {
    for (const auto& entry : attempt->ranks) note(entry.second.place);
    for (const PlacedEvent& event : incident.events) {
      if (event.attempt == attempt->number) note(event.place);
    }
  }
  for (const NodeView& node : nodes) {
    for (const PortView& port : node.ports) {
      const bool is_comparable =
          !node.host.empty() && !port.place.nic.empty() && port.history.latest("state") != nullptr;
      if (is_comparable) by_name_[port_key(port)].push_back(&port);
    }
  }
}

bool PortUse::is_used(const PortView& port) const {
  const bool is_unplaced = !is_named_host(port.place.host);
  for (const std::string& name : {port.device, port.netdev}) {
    const auto* hosts = base::lookup(hosts_using_, name);
    if (hosts != nullptr && (is_unplaced || hosts->contains(port.place.host) || hosts->contains("")))
      return true;
  }
  return false;
}

bool PortUse::is_spare(const PortView& port) const {
  return !hosts_using_.empty() && !port.place.nic.empty() && !hosts_using_.contains(port.device) &&
         !hosts_using_.contains(port.netdev);
}

std::vector<const PortView*> PortUse::peers_of(const PortView& port) const {
  std::vector<const PortView*> peers;
  if (const auto* named = base::lookup(by_name_, port_key(port));
      named != nullptr && !port.place.host.empty()) {
    for (const PortView* peer : *named) {
      if (peer != &port && peers.size() < most_port_peers) peers.push_back(peer);
    }
  }
  return peers;
}

bool PortUse::should_be_up(const PortView& port) const {
  const auto& states = port.history.all("state");
  if (std::any_of(states.begin(), states.end(), [](const auto* state) { return state->value == "active"; }))
    return true;
  std::vector<std::string> peer_states;
  for (const PortView* peer : peers_of(port)) peer_states.push_back(peer->history.text("state"));
  return majority(peer_states) == "active";
}

bool PortUse::is_alone_down(const NodeView& node, const PortView& port) const {
  std::size_t up = 0;
  for (const PortView& other : node.ports) {
    if (&other == &port || other.history.text("link_layer") != "infiniband") continue;
    if (other.history.text("state") != "active") return false;
    ++up;
  }
  return up >= fewest_usual_ports && port.history.text("link_layer") == "infiniband" &&
         peers_of(port).empty();
}

std::optional<double> PortUse::expected_rate(const NodeView& node, const PortView& port) const {
  std::vector<double> rates;
  const auto add_rate = [&](const PortView& other) {
    const auto rate = other.history.number("rate");
    if (rate && other.history.text("state") == "active") rates.push_back(*rate);
  };
  for (const PortView* peer : peers_of(port)) add_rate(*peer);
  if (!rates.empty()) return majority(rates);
  for (const PortView& other : node.ports) {
    const auto is_alike = [&](const char* name) {
      return other.history.text(name) == port.history.text(name);
    };
    if (&other != &port && is_alike("model") && is_alike("firmware") && is_alike("link_layer"))
      add_rate(other);
  }
  // Several slower ports are a second network, such as storage, unless the job runs on them.
  const auto usual = std::ssize(rates) >= fewest_usual_ports ? majority(rates) : std::nullopt;
  const bool is_alone = usual && std::count(rates.begin(), rates.end(), *usual) == std::ssize(rates);
  return is_alone || is_used(port) ? usual : std::nullopt;
}

}  // namespace gpuforensics::incident
