#include <optional>
#include <string>
#include <utility>

#include "base/regex.hpp"
#include "extract/network/port_values.hpp"
#include "extract/toolkit/formats.hpp"

namespace gpuforensics::extract::node {
namespace {

constexpr Spelling adapter_keys[] = {
    {"CA type", "model"}, {"Firmware version", "firmware"}, {"fw_ver", "firmware"}, {"board_id", "model"}};
constexpr Spelling port_keys[] = {
    {"State", "state"},
    {"state", "state"},
    {"Physical state", "physical_state"},
    {"phys state", "physical_state"},
    {"phys_state", "physical_state"},
    {"Rate", "rate"},
    {"rate", "rate"},
    {"Link layer", "link_layer"},
    {"link_layer", "link_layer"},
    {"active_mtu", "mtu"},
    {"Base lid", "lid"},
    {"port_lid", "lid"},
};

/// ibstat, ibstatus and ibv_devinfo: an adapter's line, its keys, and then each port's line and keys.
class PortStatusParser {
 public:
  explicit PortStatusParser(const Listing& listing) : listing_(listing) {}

  void read(const ListingLine& line) {
    static const base::Regex adapter(
        R"(^(?:CA:? '([^']+)'|hca_id:\s+(\S+)|Infiniband device '([^']+)' port (\d+)))");
    static const base::Regex port(R"(^(?:Port (\d+):|port:\s+(\d+))$)");
    if (const auto named = adapter.find(line.text)) {
      finish_port();
      adapter_ =
          Port{listing_.source(line), std::string((*named)[1]).append((*named)[2]).append((*named)[3])};
      adapter_->number = small_number((*named)[4]).value_or(1);
    } else if (const auto numbered = port.find(line.text); numbered && adapter_) {
      finish_port();
      adapter_.value().number = small_number(std::string((*numbered)[1]).append((*numbered)[2])).value_or(1);
    } else if (const auto pair = key_value(line.text); pair && adapter_) {
      read_pair(line, *pair);
    }
  }

  void finish_port() {
    if (port_) listing_.facts("ib_status").ports.push_back(std::exchange(port_, std::nullopt).value());
  }

 private:
  void read_pair(const ListingLine& line, const KeyValue& pair) {
    if (const std::string_view name = translate(adapter_keys, pair.key); !name.empty()) {
      set_port_value(adapter_.value(), name, pair.value, listing_.source(line));
      if (name == "firmware") listing_.add_version("ib_status", line, "nic_firmware", pair.value);
    }
    const std::string_view name = translate(port_keys, pair.key);
    if (name.empty()) return;
    if (!port_) port_ = adapter_;
    // A key that comes again belongs to whatever was printed after this tool.
    if (port_.value().readings.find(name) == nullptr)
      set_port_value(port_.value(), name, pair.value, listing_.source(line));
  }

  const Listing& listing_;
  std::optional<Port> adapter_;
  std::optional<Port> port_;
};

void read_port_status(const Listing& listing) {
  PortStatusParser parser(listing);
  for (const ListingLine& line : listing.lines) parser.read(line);
  parser.finish_port();
}

/// ibdev2netdev, also with -v, and `rdma link`. The former's "(Down)" is the interface's state, not the
/// port's.
void read_port_names(const Listing& listing) {
  static const base::Regex mapping(
      R"(^(?:([0-9a-f:]{10}\.\d) )?(\w+) .*\bport (\d+) .*==> (\S+) \((?:Up|Down)\))");
  static const base::Regex link(
      R"(^link (\w+)/(\d+) .*\bstate (\w+) physical_state (\w+)(?: netdev (\S+))?)");
  for (const ListingLine& line : listing.lines) {
    if (const auto names = mapping.find(line.text)) {
      listing.facts("interface_map")
          .ports.push_back({listing.source(line), std::string((*names)[2]),
                            small_number((*names)[3]).value_or(1), std::string((*names)[4]),
                            base::PciAddress::parse((*names)[1])});
    } else if (const auto state = link.find(line.text)) {
      Port port{listing.source(line), std::string((*state)[1]), small_number((*state)[2]).value_or(1),
                std::string((*state)[5])};
      set_port_value(port, "state", (*state)[3], port.source);
      set_port_value(port, "physical_state", (*state)[4], port.source);
      listing.facts("ib_status").ports.push_back(std::move(port));
    }
  }
}

}  // namespace

void add_port_status(Readers& readers) {
  readers.sections.push_back(
      {{"CA '", "CA: '", "hca_id:", "Infiniband device '"}, 16 * base::kib, each_listing<read_port_status>});
  readers.sections.push_back({{" port 1 ==> ", " port 2 ==> ", ") ==> ", " physical_state "},
                              base::kib,
                              each_listing<read_port_names>});
}

}  // namespace gpuforensics::extract::node
