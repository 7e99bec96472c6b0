#include <string>
#include <utility>

#include "base/regex.hpp"
#include "extract/network/port_values.hpp"
#include "extract/toolkit/formats.hpp"

namespace gpuforensics::extract::node {
namespace {

constexpr Spelling sysfs_files[] = {{"state", "state"},     {"phys_state", "physical_state"},
                                    {"rate", "rate"},       {"link_layer", "link_layer"},
                                    {"fw_ver", "firmware"}, {"hca_type", "model"}};

struct SysfsPath {
  std::string_view device;
  int port = 1;
  std::string_view file;
};

/// A file below /sys/class/infiniband/DEVICE, wherever that folder was copied to.
std::optional<SysfsPath> parse_sysfs_path(std::string_view path) {
  static const base::Regex port_file(
      R"((?:^|([^/]+)/)ports/(\d+)/(?:(?:counters|hw_counters)/(\w+)|(state|phys_state|rate|link_layer|lid)|gid_attrs/(ndevs)/0)$)");
  static const base::Regex device_file(
      R"((?:^|([^/]+)/)(fw_ver|hca_type|board_id)$|([^/]+)/device/(uevent)$)");
  if (const auto found = port_file.find(path)) {
    const std::string_view file = !(*found)[3].empty()   ? (*found)[3]
                                  : !(*found)[4].empty() ? (*found)[4]
                                                         : (*found)[5];
    return SysfsPath{(*found)[1], small_number((*found)[2]).value_or(1), file};
  }
  // EFA's older drivers keep their counters for the whole device.
  static const base::Regex device_counter(R"(/infiniband/([^/]+)/hw_counters/(\w+)$)");
  if (const auto found = device_counter.find(path)) return SysfsPath{(*found)[1], 1, (*found)[2]};
  const auto found = device_file.find(path);
  if (!found) return std::nullopt;
  return (*found)[2].empty() ? SysfsPath{(*found)[3], 1, (*found)[4]}
                             : SysfsPath{(*found)[1], 1, (*found)[2]};
}

void read_sysfs_value(const Listing& listing, const ListingLine& line, const SysfsPath& path,
                      std::string_view value) {
  const std::string_view counter = counter_reading(path.file);
  const std::string_view name = counter.empty() ? translate(sysfs_files, path.file) : counter;
  Port port{listing.source(line), std::string(path.device), path.port};
  set_port_value(port, name, value, port.source);
  if (const auto lid = base::parse_int(value); lid && path.file == "lid") {
    set_port_value(port, "lid", std::to_string(*lid), port.source);
  }
  if (path.file == "ndevs") port.netdev = value;
  if (value.starts_with("PCI_SLOT_NAME="))
    port.pci = base::PciAddress::parse(value.substr(value.find('=') + 1));
  if (name == "firmware") listing.add_version("ib_status", line, "nic_firmware", value);
  NodeFacts& facts = listing.facts(counter.empty() ? "ib_status" : "ib_counters");
  if (port.pci || !port.netdev.empty() || !port.readings.values.empty())
    facts.ports.push_back(std::move(port));
}

bool is_sysfs_file(std::string_view name, std::string_view head) {
  return head.size() < base::kib && parse_sysfs_path(name).has_value();
}

void read_sysfs_file(const Document& document, Findings& findings) {
  const SysfsPath path = parse_sysfs_path(document.name).value_or(SysfsPath{});
  findings.types.emplace("infiniband_sysfs");
  for (const Listing& listing : split_listings(document, findings)) {
    for (const ListingLine& line : listing.lines) read_sysfs_value(listing, line, path, line.text);
  }
}

/// "PATH:VALUE" lines, as `grep -r .` prints them, and the value after a typed `cat PATH`.
void read_sysfs_lines(const Listing& listing) {
  static const base::Regex entry(R"(^(\S*?/[a-zA-Z_]+(?:/0)?)(?::| = |: )\s*(.*))");
  const auto typed = listing.command.starts_with("cat ") ? parse_sysfs_path(listing.command) : std::nullopt;
  if (typed && !listing.lines.empty() && !base::contains(typed->device, "*")) {
    read_sysfs_value(listing, listing.lines.front(), *typed, listing.lines.front().text);
  }
  for (const ListingLine& line : listing.lines) {
    const auto found = entry.find(line.text);
    if (const auto path = found ? parse_sysfs_path((*found)[1]) : std::nullopt) {
      read_sysfs_value(listing, line, *path, (*found)[2]);
    }
  }
}

}  // namespace

void add_infiniband_sysfs(Readers& readers) {
  readers.documents.push_back({is_sysfs_file, read_sysfs_file});
  readers.sections.push_back(
      {{"/class/infiniband/", "/ports/1/", "/fw_ver:"}, 4 * base::kib, each_listing<read_sysfs_lines>});
}

}  // namespace gpuforensics::extract::node
