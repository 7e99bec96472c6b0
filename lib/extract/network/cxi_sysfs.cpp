#include <map>
#include <set>
#include <string>
#include <utility>

#include "base/regex.hpp"
#include "extract/network/port_values.hpp"
#include "extract/toolkit/formats.hpp"

// The files of a Slingshot adapter below /sys/class/cxi, as `grep -H .` prints them. See cass_sysfs.c and
// cass_telem.c in HPE's shs-cxi-driver.
namespace gpuforensics::extract::node {
namespace {

void read_cxi_value(Port& port, std::string_view file, std::string_view value, const Source& source) {
  const auto number = base::parse_int(value);
  if (file.starts_with("telemetry/")) {
    // "COUNT@SECONDS.NANOSECONDS"
    set_port_value(port, counter_reading(base::base_name(file)), value, source);
  } else if (file == "port/link") {
    // Only the first generation has this file's states. "starting" is a link that does not come up.
    if (value == "up" || value == "down" || value == "error" || value == "starting")
      port.readings.set("state", value == "up" ? "active" : "down", source);
  } else if (file == "properties/link" && number && port.readings.find("state") == nullptr) {
    port.readings.set("state", *number != 0 ? "active" : "down", source);
  } else if (file == "properties/speed" && number && *number > 0) {
    // In Mb/s.
    port.readings.set("rate", std::to_string(*number / 1000), source);
  } else if (file.starts_with("link_restarts/time_") && number) {
    // Each of ten files has the time of a restart, or 0.
    const auto before = base::parse_int(port.readings.text("link_downed"));
    if (!before || *number > 0)
      port.readings.set("link_downed", std::to_string(before.value_or(0) + (*number > 0 ? 1 : 0)), source);
  } else if (file == "uc/qspi_blob_version") {
    set_port_value(port, "firmware", value, source);
  } else if (value.starts_with("PCI_SLOT_NAME=")) {
    port.pci = base::PciAddress::parse(value.substr(value.find('=') + 1));
  } else if (file.starts_with("net/")) {
    port.netdev = base::split(file, '/').at(1);
  }
}

void read_cxi_sysfs(const Listing& listing) {
  static const base::Regex entry(R"(^(?:\S*/)?(cxi\d+)/device/([\w/]+):\s*(.*))");
  std::map<std::string_view, Port> ports;
  std::map<std::string_view, std::set<std::string_view>> files_read;
  const auto keep = [&](Port port) {
    port.readings.set("link_layer", "slingshot", port.source);
    listing.facts(port.readings.find("state") != nullptr ? "ib_status" : "ib_counters")
        .ports.push_back(std::move(port));
  };
  for (const ListingLine& line : listing.lines) {
    const auto found = entry.find(line.text);
    if (!found) continue;
    const std::string_view device = (*found)[1];
    const std::string_view file = (*found)[2];
    // A file that comes again starts another sample.
    if (file != "uevent" && !files_read[device].insert(file).second) {
      keep(std::move(ports.extract(device).mapped()));
      files_read[device] = {file};
    }
    Port& port = ports.try_emplace(device, Port{listing.source(line), std::string(device)}).first->second;
    read_cxi_value(port, file, (*found)[3], listing.source(line));
    if (file == "uc/qspi_blob_version") listing.add_version("ib_status", line, "nic_firmware", (*found)[3]);
  }
  for (auto& named : ports) keep(std::move(named.second));
}

}  // namespace

void add_cxi_sysfs(Readers& readers) {
  readers.sections.push_back(
      {{"/class/cxi/cxi", "/device/telemetry/"}, 4 * base::kib, each_listing<read_cxi_sysfs>});
}

}  // namespace gpuforensics::extract::node
