#include <string>
#include <utility>
#include <vector>

#include "base/regex.hpp"
#include "extract/network/port_values.hpp"
#include "extract/toolkit/formats.hpp"

namespace gpuforensics::extract::node {
namespace {

constexpr Spelling mlxlink_keys[] = {{"Physical state", "physical_state"},
                                     {"Link Down Counter", "link_downed"},
                                     {"Link Error Recovery Counter", "link_recoveries"},
                                     {"Symbol Errors", "symbol_errors"}};

/// The raw error rate is before correction, and is high on a healthy link, so it is not read.
void set_mlxlink_value(Port& port, const KeyValue& pair, const Source& source) {
  if (pair.key == "State") {
    set_port_value(port, "state", pair.value == "Active" ? "active" : "down", source);
  } else if (pair.key == "Effective Physical BER" || pair.key == "Symbol BER") {
    const auto rate = base::parse_double(pair.value);
    if (rate && *rate >= port.readings.number("bit_error_rate").value_or(0)) {
      port.readings.set("bit_error_rate", std::string(pair.value), source);
    }
  } else if (pair.key == "Recommendation") {
    if (!pair.value.starts_with("No issue")) port.readings.set("advice", std::string(pair.value), source);
  } else {
    set_port_value(port, translate(mlxlink_keys, pair.key), pair.value, source);
  }
}

void read_mlxlink(const Listing& listing) {
  static const base::Regex typed(R"(mlxlink .*\b(mlx\d+_\d+))");
  static const base::Regex quoted(R"re(^"([^"]+)"\s*:\s*"([^"]*)",?$)re");
  std::vector<Port> ports;
  std::string_view device;
  for (const ListingLine& line : listing.lines) {
    if (const auto named = typed.find(line.text)) device = (*named)[1];
    const auto json = quoted.find(line.text);
    const auto pair = json ? KeyValue{(*json)[1], (*json)[2]} : key_value(line.text);
    const bool starts = base::contains(line.text, "Operational Info");
    if (starts || (ports.empty() && pair && (pair->key == "Status Opcode" || pair->key.ends_with(" BER")))) {
      name_port(listing, ports.emplace_back(Port{listing.source(line), std::string(device)}));
    }
    if (pair && !ports.empty()) set_mlxlink_value(ports.back(), *pair, listing.source(line));
  }
  if (!ports.empty()) base::append(listing.facts("mlxlink").ports, std::move(ports));
}

}  // namespace

void add_mlxlink(Readers& readers) {
  readers.sections.push_back({{"Operational Info", "Status Opcode", "Effective Physical BER"},
                              8 * base::kib,
                              each_listing<read_mlxlink>});
}

}  // namespace gpuforensics::extract::node
