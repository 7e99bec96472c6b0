#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "attribute/advice/steps.hpp"
#include "base/collections.hpp"
#include "base/text.hpp"
#include "incident/nodes/node_view.hpp"
#include "incident/wording.hpp"
#include "render/export/markup.hpp"
#include "render/report/ticket_parts.hpp"

namespace gpuforensics::render {
namespace {

using incident::DeviceHistory;
using incident::GpuView;
using incident::NodeView;
using incident::PortView;

constexpr std::size_t most_request_rows = 12;

/// The readings that a vendor asks about. Each is shown where a tool reported it, even as zero.
constexpr auto telling_readings = std::to_array<std::string_view>({"ecc_uncorrectable",
                                                                   "ecc_lifetime",
                                                                   "remap_pending",
                                                                   "remap_failed",
                                                                   "remapped_rows",
                                                                   "retired_pages",
                                                                   "retirement_pending",
                                                                   "repair_pending",
                                                                   "unrepairable",
                                                                   "sram_threshold_exceeded",
                                                                   "reset_required",
                                                                   "recovery_action",
                                                                   "lost",
                                                                   "temperature",
                                                                   "memory_temperature",
                                                                   "sm_clock",
                                                                   "max_sm_clock",
                                                                   "hw_thermal_slowdown",
                                                                   "sw_thermal_slowdown",
                                                                   "power_brake",
                                                                   "pcie_width",
                                                                   "pcie_max_width",
                                                                   "pcie_replays",
                                                                   "nvlinks_down",
                                                                   "nvlink_errors",
                                                                   "state",
                                                                   "rate",
                                                                   "link_downed",
                                                                   "symbol_errors",
                                                                   "receive_errors",
                                                                   "bit_error_rate"});

/// The blamed device, as its node's tools saw it.
struct BlamedPart {
  const NodeView* node = nullptr;
  const GpuView* gpu = nullptr;
  const DeviceHistory* readings = nullptr;
};

BlamedPart find_blamed_part(const std::vector<NodeView>& nodes, const extract::Place& place) {
  BlamedPart part;
  for (const NodeView& node : nodes) {
    if (node.host != place.host && (incident::is_named_host(node.host) || nodes.size() > 1)) continue;
    part.node = &node;
    for (const GpuView& gpu : node.gpus) {
      if (place.pci && gpu.place.pci ? place.pci == gpu.place.pci : place.gpu && place.gpu == gpu.place.gpu)
        part = {&node, &gpu, &gpu.history};
    }
    for (const PortView& port : node.ports) {
      if (part.gpu == nullptr && port.is_called(place.nic)) part.readings = &port.history;
    }
  }
  return part;
}

std::string cited_as(const extract::Citation& line) { return fmt::format("{}:{}", line.file, line.line); }

/// The firmware's, as the probe reads it, or else the one that the GPU's driver reports.
std::string chassis_serial_of(const BlamedPart& part) {
  for (const char* name : {"chassis.chassis_serial", "chassis.product_serial"}) {
    if (part.node == nullptr || part.node->facts == nullptr) break;
    for (const extract::Setting& setting : part.node->facts->settings) {
      if (setting.name == name) return setting.value;
    }
  }
  return part.readings != nullptr ? part.readings->text("chassis_serial") : "";
}

std::string part_table(const attribute::Verdict& verdict, const BlamedPart& part) {
  const extract::Place& place = verdict.root_cause.place;
  const auto reading = [&](std::string_view name) {
    return part.readings != nullptr ? part.readings->text(name) : "";
  };
  const auto or_unknown = [](const std::string& value) {
    return value.empty() ? "not in the evidence" : value;
  };
  const auto serial = [&](const std::string& value) {
    return or_unknown(value) +
           (verdict.sanitized && !value.empty() ? " (an alias: ask us for the real one)" : "");
  };
  TicketRows rows{{"Part", "Value"}, {"Host", or_unknown(place.host)}};
  if (!place.nic.empty() && part.gpu == nullptr) {
    base::append(rows, TicketRows{{"Adapter", place.nic},
                                  {"Model", or_unknown(reading("model"))},
                                  {"Firmware", or_unknown(reading("firmware"))}});
  } else if (place.pci || place.gpu) {
    std::vector<std::string> vbios;
    for (std::size_t i = 0;
         part.node != nullptr && part.node->facts != nullptr && i < part.node->facts->versions.size(); ++i) {
      if (part.node->facts->versions[i].component == "vbios")
        vbios.push_back(part.node->facts->versions[i].version);
    }
    base::sort_unique(vbios);
    base::append(rows, TicketRows{{"Model", or_unknown(part.gpu != nullptr ? part.gpu->model : "")},
                                  {"Serial number", serial(verdict.root_cause.gpu_serial)},
                                  {"Part number", or_unknown(reading("part_number"))},
                                  {"Module id", or_unknown(reading("module_id"))},
                                  {"Slot", or_unknown(reading("slot"))},
                                  {"VBIOS", or_unknown(base::join(vbios, ", "))}});
  }
  const std::string chassis = chassis_serial_of(part);
  if (!chassis.empty() || place.pci || place.gpu) rows.push_back({"Chassis serial number", serial(chassis)});
  if (place.pci) rows.push_back({"PCI address", place.pci->text()});
  return ticket_table(rows);
}

std::string counters_table(const BlamedPart& part) {
  TicketRows rows{{"Counter or state", "Value", "Source"}};
  for (const std::string_view name : telling_readings) {
    const extract::Reading* reading = part.readings != nullptr ? part.readings->latest(name) : nullptr;
    if (reading != nullptr)
      rows.push_back({base::replace_all(name, "_", " "), reading->value, cited_as(reading->source.citation)});
  }
  return rows.size() > 1 ? '\n' + ticket_table(rows) : "";
}

bool is_on_blamed_node(const incident::PlacedEvent& event, const extract::Place& place) {
  return event.meaning != nullptr && event.meaning->on_node &&
         (event.place.host == place.host || !incident::is_named_host(event.place.host));
}

std::string xid_table(const incident::Incident& incident, const extract::Place& place) {
  std::map<std::pair<std::string, std::string>, std::size_t> row_of;
  std::vector<std::uint64_t> counts{0};
  TicketRows rows{{"Xid", "GPU", "Meaning", "NVIDIA's action", "Times", "First (UTC)"}};
  for (const incident::PlacedEvent& event : incident.events) {
    if (!is_on_blamed_node(event, place) || !event.meaning->defaults.has("xid")) continue;
    const std::string code(event.fields.get("code"));
    const std::string gpu = !event.place.pci                             ? ""
                            : !place.pci || event.place.pci == place.pci ? event.place.pci->text()
                                                                         : "others";
    const auto [entry, is_new] = row_of.try_emplace({code, gpu}, rows.size());
    if (is_new) {
      rows.push_back({code, gpu, std::string(event.fields.get("name")),
                      std::string(event.fields.get("vendor_action")), "", ticket_time(event.time)});
      counts.push_back(0);
    }
    rows[entry->second][4] = std::to_string(counts[entry->second] += event.count);
  }
  std::stable_partition(rows.begin() + 1, rows.end(),
                        [&](const auto& row) { return place.pci && row[1] == place.pci->text(); });
  rows.resize(std::min(rows.size(), most_request_rows + 1));
  return rows.size() > 1 ? '\n' + ticket_table(rows) : "";
}

bool has_format(const incident::Incident& incident, const std::string& host, std::string_view start) {
  return std::any_of(incident.files.begin(), incident.files.end(), [&](const incident::File& file) {
    const bool is_of_host = file.hosts.empty() || base::has(file.hosts, host);
    return is_of_host && (extract::name_of(file.text.type) == start ||
                          std::any_of(file.types.begin(), file.types.end(),
                                      [&](const std::string& type) { return type.starts_with(start); }));
  });
}

std::string request_bullet(std::string_view label, const std::string& text) {
  return fmt::format("- **{}:** {}\n", label, markdown_text(text));
}

/// What happened before this ticket: earlier failures, diagnostics and repairs.
std::string request_background(const ReportInput& dossier) {
  const incident::Incident& incident = dossier.analysis.incident;
  const attribute::Finding& cause = dossier.analysis.verdict.root_cause;
  std::vector<std::string> failed_tests;
  std::uint64_t restarts = 0;
  for (const incident::PlacedEvent& event : incident.events) {
    if (!is_on_blamed_node(event, cause.place)) continue;
    if (event.kind.starts_with("dcgm.") && event.meaning->role == extract::Role::fault &&
        failed_tests.size() < most_request_rows) {
      failed_tests.push_back(incident::describe(
          event.meaning->says, [&](std::string_view name) { return incident::event_field(event, name); }));
    }
    restarts += event.meaning->defaults.has("reboot") && incident::before(cause.time, event.time) ? 1 : 0;
  }
  const std::string earlier = !dossier.earlier_failures ? "not looked up"
                              : dossier.earlier_failures->empty()
                                  ? "none in our history"
                                  : base::join(*dossier.earlier_failures, "; ");
  const std::string diagnostics = !failed_tests.empty() ? base::join(failed_tests, "; ")
                                  : has_format(incident, cause.place.host, "dcgm_diag")
                                      ? "DCGM's tests were run, and none failed"
                                      : "none in the evidence";
  return '\n' + request_bullet("Earlier failures of this part", earlier) +
         request_bullet("Diagnostics", diagnostics) +
         request_bullet("Repairs tried",
                        restarts > 0 ? "the node was restarted after the fault" : "none in the evidence");
}

std::string missing_attachments(const ReportInput& dossier, const BlamedPart& part) {
  const incident::Incident& incident = dossier.analysis.incident;
  const extract::Place& place = dossier.analysis.verdict.root_cause.place;
  const std::string& vendor = dossier.analysis.verdict.workload.gpu_vendor;
  std::string commands;
  const auto ask = [&](bool is_missing, std::string_view command, std::string_view what) {
    if (is_missing) commands += fmt::format("{:<34}# {}\n", command, what);
  };
  if (!place.nic.empty() && part.gpu == nullptr) {
    const std::string port = attribute::mellanox_port(dossier.analysis.verdict.root_cause);
    ask(!port.empty() && (part.readings == nullptr || part.readings->latest("bit_error_rate") == nullptr),
        fmt::format("sudo mlxlink -d {} -m -c ", base::shell_quote(port)),
        "the cable and the port's error counters");
  } else if (vendor == "amd") {
    ask(dossier.analysis.verdict.root_cause.gpu_serial.empty(), "sudo amd-smi static",
        "the part's serial and part numbers");
  } else if (vendor == "nvidia") {
    ask(!has_format(incident, place.host, "node_report"), "sudo nvidia-bug-report.sh",
        "the driver's report, taken before any reboot");
    ask(part.readings == nullptr || part.readings->latest("part_number") == nullptr, "nvidia-smi -q",
        "the part's serial and part numbers, and its counters");
    ask(!has_format(incident, place.host, "dcgm_diag"), "dcgmi diag -r 3",
        "diagnostics, once the node is idle");
  }
  return commands.empty()
             ? ""
             : "\nNot in the evidence, and to be run on the node:\n\n" + markdown_block(commands);
}

}  // namespace

std::string ticket_request(const ReportInput& dossier) {
  const attribute::Verdict& verdict = dossier.analysis.verdict;
  if (verdict.hardware_implicated != true) return {};
  const extract::Place& place = verdict.root_cause.place;
  const std::vector<NodeView> nodes = incident::view_nodes(dossier.analysis.incident);
  const BlamedPart part = find_blamed_part(nodes, place);
  const bool must_go = std::any_of(verdict.actions.begin(), verdict.actions.end(),
                                   [](const attribute::Action& action) { return action.kind == "rma"; });
  return fmt::format("**{}** {}\n\n", must_go ? "Please replace this part." : "Please advise on this part.",
                     markdown_text(verdict.summary)) +
         part_table(verdict, part) + counters_table(part) + xid_table(dossier.analysis.incident, place) +
         request_background(dossier) + missing_attachments(dossier, part);
}

}  // namespace gpuforensics::render
