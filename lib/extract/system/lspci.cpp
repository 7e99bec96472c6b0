#include <string>
#include <utility>

#include "base/regex.hpp"
#include "extract/toolkit/formats.hpp"
#include "extract/toolkit/listing.hpp"

namespace gpuforensics::extract::node {
namespace {

std::string pci_kind(std::string_view type, std::string_view description) {
  const bool is_nvidias = base::contains(description, "NVIDIA");
  if (is_nvidias && (type.starts_with("3D controller") || type.starts_with("VGA"))) return "gpu";
  const bool is_amds = base::contains(description, "[AMD/ATI]");
  if (is_amds && (type.starts_with("Processing accelerators") || base::contains(description, "Instinct")))
    return "gpu";
  if (is_nvidias && type.starts_with("Bridge")) return "nvswitch";
  const bool is_rdma =
      base::contains(description, "Mellanox") || base::contains(description, "Elastic Fabric");
  return type.starts_with("Infiniband") || (is_rdma && type.starts_with("Ethernet")) ? "nic" : "";
}

void read_pci_detail(const Listing& listing, const ListingLine& line, PciDevice& device) {
  static const base::Regex link(R"(^Lnk(Cap|Sta):.*Speed ([\d.]+)GT/s.*Width x(\d+))");
  if (const auto found = link.find(line.text)) {
    const bool is_capability = (*found)[1] == "Cap";
    device.readings.set(is_capability ? "pcie_max_speed" : "pcie_speed", std::string((*found)[2]),
                        listing.source(line));
    device.readings.set(is_capability ? "pcie_max_width" : "pcie_width", std::string((*found)[3]),
                        listing.source(line));
  } else if (line.text.starts_with("NUMA node: ")) {
    device.readings.set("numa", leading_number(line.text.substr(11)), listing.source(line));
  } else if (line.text.starts_with("!!! Unknown header type 7f")) {
    device.readings.set("lost", "yes", listing.source(line));
  }
}

/// Keeps the GPUs, RDMA adapters and NVSwitches, and counts the bridges that redirect peer-to-peer traffic.
void read_lspci(const Listing& listing) {
  static const base::Regex header(R"(^((?:[0-9a-f]{4,8}:)?[0-9a-f]{2}:[0-9a-f]{2}\.\d) ([^:]+): (.*))");
  PciDevice* device = nullptr;
  const ListingLine* first_redirect = nullptr;
  int redirecting = 0;
  for (const ListingLine& line : listing.lines) {
    if (const auto found = header.find(line.text)) {
      const auto address = base::PciAddress::parse((*found)[1]);
      std::string kind = pci_kind((*found)[2], (*found)[3]);
      device = nullptr;
      if (!address || kind.empty()) continue;
      const std::string_view description = (*found)[3].substr(0, (*found)[3].find(" (rev "));
      device = &listing.facts("lspci").pci_devices.emplace_back(
          PciDevice{listing.source(line), *address, std::move(kind), std::string(description)});
      if (base::contains(description, "[AMD/ATI]")) device->readings.set("vendor", "amd", device->source);
      // A device that does not answer reads as all ones.
      if (base::contains(line.text, "(rev ff)")) device->readings.set("lost", "yes", device->source);
    } else if (line.text.starts_with("ACSCtl:") && base::contains(line.text, "SrcValid+")) {
      if (redirecting++ == 0) first_redirect = &line;
    } else if (device != nullptr) {
      read_pci_detail(listing, line, *device);
    }
  }
  if (first_redirect != nullptr) {
    listing.facts("lspci").settings.push_back(
        {listing.source(*first_redirect), "pci.acs_devices", std::to_string(redirecting)});
  }
}

}  // namespace

void add_lspci(Readers& readers) {
  readers.sections.push_back(
      {{" 3D controller", " VGA compatible controller", " Infiniband controller", " Ethernet controller",
        " PCI bridge", " Bridge: NVIDIA", " Processing accelerators", " Display controller", "ACSCtl:"},
       16 * base::kib,
       each_listing<read_lspci>});
}

}  // namespace gpuforensics::extract::node
