#include "extract/network/port_values.hpp"

#include <string>

#include "base/regex.hpp"

namespace gpuforensics::extract::node {
namespace {

/// "4: ACTIVE", "PORT_ACTIVE (4)" and "Active" are all "active".
std::string port_word(std::string_view value) {
  static constexpr Spelling synonyms[] = {{"initializing", "init"},
                                          {"up", "active"},
                                          {"link_up", "linkup"},
                                          {"ib", "infiniband"},
                                          {"disable", "disabled"}};
  static const base::Regex word(R"((?:PORT_)?([A-Za-z][A-Za-z_]*))");
  const auto found = word.find(value);
  const std::string text = found && value != "N/A" ? base::lower((*found)[1]) : "";
  const std::string_view synonym = translate(synonyms, text);
  return synonym.empty() ? text : std::string(synonym);
}

}  // namespace

void set_port_value(Port& port, std::string_view name, std::string_view value, const Source& source) {
  if (name.empty()) return;
  if (name == "state") {
    // Output that was cut inside "Active" must not read as some other state.
    const std::string state = port_word(value);
    if (state == "active" || !std::string_view("active").starts_with(state))
      port.readings.set(name, state, source);
  } else if (name == "physical_state" || name == "link_layer") {
    port.readings.set(name, port_word(value), source);
  } else if (name == "firmware" || name == "model") {
    port.readings.set(name, std::string(value), source);
  } else {
    port.readings.set(name, leading_number(value), source);
  }
}

std::string_view counter_reading(std::string_view counter) {
  static constexpr Spelling counters[] = {
      {"symbol_error", "symbol_errors"},
      {"SymbolErrorCounter", "symbol_errors"},
      {"SymbolErrors", "symbol_errors"},
      {"link_downed", "link_downed"},
      {"LinkDownedCounter", "link_downed"},
      {"LinkDowned", "link_downed"},
      {"link_error_recovery", "link_recoveries"},
      {"LinkErrorRecoveryCounter", "link_recoveries"},
      {"LinkRecovers", "link_recoveries"},
      {"port_rcv_errors", "receive_errors"},
      {"PortRcvErrors", "receive_errors"},
      {"RcvErrors", "receive_errors"},
      {"local_link_integrity_errors", "integrity_errors"},
      {"LocalLinkIntegrityErrors", "integrity_errors"},
      {"port_xmit_discards", "transmit_discards"},
      {"PortXmitDiscards", "transmit_discards"},
      {"local_ack_timeout_err", "ack_timeouts"},
      {"packet_seq_err", "sequence_errors"},
      {"link_down_events_phy", "link_downed"},
      {"rx_symbol_err_phy", "symbol_errors"},
      {"rx_crc_errors_phy", "receive_errors"},
      // EFA
      {"retrans_timeout_events", "ack_timeouts"},
      {"unresponsive_remote_events", "silent_peers"},
      {"impaired_remote_conn_events", "impaired_peers"},
      {"rx_drops", "receive_drops"},
      {"rdma_read_wr_err", "failed_reads"},
      {"rdma_write_wr_err", "failed_writes"},
      // Slingshot
      {"hni_pcs_uncorrected_cw", "uncorrected_codewords"},
      {"hni_llr_tx_replay_event", "link_replays"},
      {"pct_spt_timeouts", "ack_timeouts"},
  };
  return translate(counters, counter);
}

void name_port(const Listing& listing, Port& port) {
  static const base::Regex device(R"((mlx\d+_(?:bond_|ib)?\d+))");
  static const base::Regex address(R"( ((?:[0-9a-f]{4}:)?[0-9a-f]{2}:[0-9a-f]{2}\.\d))");
  for (const std::string_view text : {listing.command, listing.file}) {
    if (const auto found = device.find(text); found && port.device.empty()) port.device = (*found)[1];
  }
  if (const auto found = address.find(listing.command)) port.pci = base::PciAddress::parse((*found)[1]);
}

}  // namespace gpuforensics::extract::node
