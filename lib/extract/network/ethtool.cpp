#include <fmt/core.h>

#include <string>
#include <utility>
#include <vector>

#include "base/regex.hpp"
#include "extract/network/port_values.hpp"
#include "extract/toolkit/formats.hpp"

namespace gpuforensics::extract::node {
namespace {

void set_ethtool_value(const Listing& listing, const ListingLine& line, const KeyValue& pair, Port& port) {
  if (pair.key == "Speed") {
    if (const auto megabits = base::parse_double(leading_number(pair.value))) {
      set_port_value(port, "rate", fmt::format("{:g}", *megabits / 1000), listing.source(line));
    }
  } else if (pair.key == "Link detected") {
    set_port_value(port, "state", pair.value.starts_with("yes") ? "active" : "down", listing.source(line));
  } else if (pair.key == "firmware-version") {
    set_port_value(port, "firmware", pair.value.substr(0, pair.value.find(' ')), listing.source(line));
  } else if (pair.key == "bus-info") {
    port.pci = base::PciAddress::parse(pair.value);
  } else if (const std::string_view counter = counter_reading(pair.key); !counter.empty()) {
    set_port_value(port, counter, pair.value, listing.source(line));
  }
}

/// `ethtool DEV`, and -i and -S, whose output does not name the interface.
void read_ethtool(const Listing& listing) {
  static const base::Regex named(R"(^Settings for (\S+):$|\bethtool +(?:-\w+ +)?([a-z][\w.-]*\d\w*))");
  std::string netdev;
  if (const auto typed = named.find(listing.command)) netdev = (*typed)[2];
  std::vector<Port> ports;
  for (const ListingLine& line : listing.lines) {
    const auto name = named.find(line.text);
    if (name) netdev = std::string((*name)[1]).append((*name)[2]);
    if (line.text.starts_with("Settings for ") || line.text == "NIC statistics:" ||
        line.text.starts_with("driver: ") || (ports.empty() && !netdev.empty())) {
      ports.push_back({listing.source(line), "", 1, netdev});
    }
    if (const auto pair = key_value(line.text); pair && !ports.empty()) {
      set_ethtool_value(listing, line, *pair, ports.back());
    }
  }
  for (Port& port : ports) {
    if (!port.readings.values.empty()) listing.facts("ethtool").ports.push_back(std::move(port));
  }
}

}  // namespace

void add_ethtool(Readers& readers) {
  readers.sections.push_back(
      {{"Supported ports: [", "Link detected: ", "NIC statistics:", "firmware-version: ", "_phy: "},
       64 * base::kib,
       each_listing<read_ethtool>});
}

}  // namespace gpuforensics::extract::node
