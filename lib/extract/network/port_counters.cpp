#include <string>
#include <utility>
#include <vector>

#include "base/regex.hpp"
#include "extract/network/port_values.hpp"
#include "extract/toolkit/formats.hpp"

namespace gpuforensics::extract::node {
namespace {

/// perfquery names a port by its LID, which ibstat relates to a device.
void read_perfquery(const Listing& listing) {
  static const base::Regex header(R"(^# Port (?:extended )?counters: Lid (\d+) port (\d+))");
  static const base::Regex counter(R"(^(\w+):\.+(\d+)$)");
  std::vector<Port> ports;
  for (const ListingLine& line : listing.lines) {
    const auto lid = header.find(line.text);
    const auto value = counter.find(line.text);
    const std::string_view name = value ? counter_reading((*value)[1]) : "";
    if (!lid && name.empty()) continue;
    if (lid || ports.empty()) name_port(listing, ports.emplace_back(Port{listing.source(line)}));
    if (lid) {
      ports.back().number = small_number((*lid)[2]).value_or(1);
      set_port_value(ports.back(), "lid", (*lid)[1], ports.back().source);
    } else {
      set_port_value(ports.back(), name, value.value()[2], listing.source(line));
    }
  }
  if (!ports.empty()) base::append(listing.facts("ib_counters").ports, std::move(ports));
}

void read_ibqueryerrors(const Listing& listing) {
  static const base::Regex node(R"re(^Errors for (?:0x\w+ )?"([^"]*)")re");
  static const base::Regex port_line(R"(^GUID \w+ port (\d+): (.*))");
  static const base::Regex counter(R"(\[(\w+) == (\d+))");
  static const base::Regex far_end(R"re(^Link info:.*==>.*"([^"]+)")re");
  std::string description;
  Port* last = nullptr;
  for (const ListingLine& line : listing.lines) {
    if (const auto named = node.find(line.text)) {
      description = base::trim((*named)[1]);
      last = nullptr;
    } else if (const auto found = port_line.find(line.text)) {
      last = &listing.facts("switch_counters")
                  .fabric_ports.emplace_back(
                      Port{listing.source(line), description, small_number((*found)[1]).value_or(0)});
      for (std::string_view rest = (*found)[2]; const auto value = counter.take(rest);) {
        set_port_value(*last, counter_reading((*value)[1]), (*value)[2], last->source);
      }
    } else if (const auto peer = far_end.find(line.text); peer && last != nullptr) {
      last->readings.set("far_end", std::string((*peer)[1]), listing.source(line));
    } else if (line.text.starts_with("## Summary:") && base::contains(line.text, "nodes checked")) {
      listing.facts("switch_counters");
    }
  }
}

}  // namespace

void add_port_counters(Readers& readers) {
  readers.sections.push_back({{"counters: Lid ", "SymbolErrorCounter:.", "LinkDownedCounter:."},
                              4 * base::kib,
                              each_listing<read_perfquery>});
  readers.sections.push_back({{"Errors for 0x", "Errors for \"", "   GUID 0x", " nodes checked, "},
                              16 * base::kib,
                              each_listing<read_ibqueryerrors>});
}

}  // namespace gpuforensics::extract::node
