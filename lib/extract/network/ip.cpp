#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "base/json.hpp"
#include "base/regex.hpp"
#include "extract/toolkit/formats.hpp"
#include "extract/toolkit/listing.hpp"

namespace gpuforensics::extract::node {
namespace {

/// Every node has these, so they would resolve a peer to the wrong one.
bool is_local_address(std::string_view address) {
  return address.starts_with("127.") || address == "::1" || address.starts_with("fe80:");
}

/// `ip addr` and `ip link`, also with -o.
void read_ip_text(const Listing& listing) {
  static const base::Regex header(
      R"(^(?:\d+: )?([^\s:@]+)(?:@\S+)?: <[A-Z_,-]*> mtu (\d+)(?:.* state (\w+))?)");
  static const base::Regex address(R"(^(?:(?:\d+: )?([^\s:]+)\s+)?inet6? ([0-9a-f.:]+)/)");
  std::vector<Interface> interfaces;
  for (const ListingLine& line : listing.lines) {
    if (const auto link = header.find(line.text)) {
      Interface& interface =
          interfaces.emplace_back(Interface{listing.source(line), std::string((*link)[1])});
      interface.readings.set("mtu", std::string((*link)[2]), interface.source);
      interface.readings.set("state", base::lower((*link)[3]), interface.source);
    } else if (const auto found = address.find(line.text); found && !is_local_address((*found)[2])) {
      if (!(*found)[1].empty()) interfaces.push_back({listing.source(line), std::string((*found)[1])});
      if (!interfaces.empty()) interfaces.back().addresses.emplace_back((*found)[2]);
    }
  }
  if (!interfaces.empty()) base::append(listing.facts("interfaces").interfaces, std::move(interfaces));
}

void read_ip_json(const Document& document, Findings& findings) {
  const base::Json parsed =
      base::parse_json(document.text, std::string(document.name), document.limits.nesting);
  const Listing listing = whole_listing(document, findings);
  std::size_t offset = 0;
  for (const base::Json& entry : base::json_items(parsed)) {
    const std::string name = base::json_text(entry, "ifname");
    if (name.empty()) continue;
    offset = std::min(document.text.find("\"ifname\"", offset + 1), document.text.size());
    Interface interface { listing.source(line_at(document, offset)), name };
    interface.readings.set("mtu", base::json_text(entry, "mtu"), interface.source);
    interface.readings.set("state", base::lower(base::json_text(entry, "operstate")), interface.source);
    for (const base::Json& info : base::json_items(entry, "addr_info")) {
      std::string address = base::json_text(info, "local");
      if (!address.empty() && !is_local_address(address)) interface.addresses.push_back(std::move(address));
    }
    listing.facts("interfaces").interfaces.push_back(std::move(interface));
  }
}

bool is_ip_json(std::string_view /*name*/, std::string_view head) {
  head = base::trim(head.substr(0, 200));
  return head.starts_with('[') && base::contains(head, "\"ifindex\"") && base::contains(head, "\"ifname\"");
}

}  // namespace

void add_ip(Readers& readers) {
  readers.documents.push_back({is_ip_json, read_ip_json});
  readers.sections.push_back({{"> mtu ", " scope global "}, 4 * base::kib, each_listing<read_ip_text>});
}

}  // namespace gpuforensics::extract::node
