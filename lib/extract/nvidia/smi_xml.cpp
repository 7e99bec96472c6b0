#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "extract/nvidia/gpu_values.hpp"
#include "extract/toolkit/formats.hpp"
#include "extract/toolkit/xml.hpp"

namespace gpuforensics::extract::node {
namespace {

/// Paths below <gpu>. Drivers add and rename elements without changing the schema's number, so all are tried.
constexpr Spelling smi_elements[] = {
    {"product_name", "model"},
    {"serial", "serial"},
    {"board_part_number", "part_number"},
    {"gpu_module_id", "module_id"},
    {"platformInfo/module_id", "module_id"},
    {"platformInfo/slot_number", "slot"},
    {"platformInfo/chassis_serial_number", "chassis_serial"},
    {"uuid", "uuid"},
    {"pci/pci_bus_id", "pci"},
    {"mig_mode/current_mig", "mig"},
    {"performance_state", "performance_state"},
    {"gpu_recovery_action", "recovery_action"},
    {"gpu_reset_status/reset_required", "reset_required"},
    {"gpu_reset_status/drain_and_reset_recommended", "repair_pending"},
    {"pci/pci_gpu_link_info/link_widths/current_link_width", "pcie_width"},
    {"pci/pci_gpu_link_info/link_widths/max_link_width", "pcie_max_width"},
    {"pci/pci_gpu_link_info/pcie_gen/current_link_gen", "pcie_generation"},
    {"pci/pci_gpu_link_info/pcie_gen/max_link_gen", "pcie_max_generation"},
    {"pci/replay_counter", "pcie_replays"},
    {"utilization/gpu_util", "utilization"},
    {"ecc_errors/volatile/double_bit/total", "ecc_uncorrectable"},
    {"ecc_errors/volatile/sram_uncorrectable", "ecc_uncorrectable"},
    {"ecc_errors/volatile/sram_uncorrectable_parity", "ecc_uncorrectable"},
    {"ecc_errors/volatile/sram_uncorrectable_secded", "ecc_uncorrectable"},
    {"ecc_errors/volatile/dram_uncorrectable", "ecc_uncorrectable"},
    {"ecc_errors/aggregate/double_bit/total", "ecc_lifetime"},
    {"ecc_errors/aggregate/sram_uncorrectable", "ecc_lifetime"},
    {"ecc_errors/aggregate/sram_uncorrectable_parity", "ecc_lifetime"},
    {"ecc_errors/aggregate/sram_uncorrectable_secded", "ecc_lifetime"},
    {"ecc_errors/aggregate/dram_uncorrectable", "ecc_lifetime"},
    {"ecc_errors/aggregate/sram_threshold_exceeded", "sram_threshold_exceeded"},
    {"ecc_errors/channel_repair_pending", "repair_pending"},
    {"ecc_errors/tpc_repair_pending", "repair_pending"},
    {"ecc_errors/unrepairable_memory", "unrepairable"},
    {"retired_pages/multiple_single_bit_retirement/retired_count", "retired_pages"},
    {"retired_pages/double_bit_retirement/retired_count", "retired_pages"},
    {"retired_pages/pending_retirement", "retirement_pending"},
    {"retired_pages/pending_blacklist", "retirement_pending"},
    {"remapped_rows/remapped_row_unc", "remapped_rows"},
    {"remapped_rows/remapped_row_pending", "remap_pending"},
    {"remapped_rows/remapped_row_failure", "remap_failed"},
    {"temperature/gpu_temp", "temperature"},
    {"temperature/gpu_temp_tlimit", "temperature_margin"},
    {"temperature/memory_temp", "memory_temperature"},
    {"power_readings/power_draw", "power"},
    {"power_readings/power_limit", "power_limit"},
    {"gpu_power_readings/power_draw", "power"},
    {"gpu_power_readings/average_power_draw", "power"},
    {"gpu_power_readings/current_power_limit", "power_limit"},
    {"clocks/sm_clock", "sm_clock"},
    {"max_clocks/sm_clock", "max_sm_clock"},
    {"fabric/state", "fabric_state"},
    {"fabric/status", "fabric_status"},
    {"fabric/health/summary", "fabric_health"},
    {"fabric/health/bandwidth", "fabric_bandwidth"},
};

struct SmiLog {
  const XmlDocument& xml;
  Listing listing;
  base::Stamp stamp;

  ListingLine line_of(const pugi::xml_node& node) const {
    ListingLine line = xml.line_of(node);
    line.stamp = stamp;
    return line;
  }
  void add_version(const pugi::xml_node& node, std::string_view component) const {
    listing.add_version("nvidia_smi", line_of(node), component, node.child_value());
  }
};

void read_other_elements(const SmiLog& log, const pugi::xml_node& parent, const std::string& path, Gpu& gpu) {
  for (const pugi::xml_node& node : parent.children()) {
    if (node.type() != pugi::node_element) continue;
    const std::string_view name = node.name();
    if (name == "processes" || name == "supported_clocks") continue;
    if (node.text().empty()) {
      read_other_elements(log, node, path + node.name() + "/", gpu);
    } else if (translate(smi_elements, path + node.name()).empty()) {
      note_other_gpu_value(gpu, name, node.child_value(), log.listing.source(log.line_of(node)));
    }
  }
}

Gpu read_gpu_element(const SmiLog& log, const pugi::xml_node& element) {
  Gpu gpu{log.listing.source(log.line_of(element))};
  gpu.pci = base::PciAddress::parse(element.attribute("id").value());
  const auto set = [&](std::string_view name, const pugi::xml_node& node) {
    if (node) set_gpu_value(gpu, name, node.child_value(), log.listing.source(log.line_of(node)));
  };
  for (const Spelling& spelling : smi_elements) {
    set(spelling.ours, element.first_element_by_path(std::string(spelling.theirs).c_str()));
  }
  for (const char* group : {"clocks_throttle_reasons", "clocks_event_reasons"}) {
    for (const pugi::xml_node& reason : element.child(group).children()) {
      const std::string_view name = reason.name();
      const std::size_t prefix = name.find("reason_");
      if (prefix != std::string_view::npos) set(clock_reason_reading(name.substr(prefix + 7)), reason);
    }
  }
  read_other_elements(log, element, "", gpu);
  log.add_version(element.child("vbios_version"), "vbios");
  return gpu;
}

/// The XML within a section of a log or a transcript.
Document smi_xml_part(const Document& section, std::size_t start) {
  constexpr std::string_view close = "</nvidia_smi_log>";
  const std::string_view text = section.text.substr(start);
  const std::size_t end = text.rfind(close);
  const bool is_whole =
      end != std::string_view::npos && !base::contains(text.substr(end), "<nvidia_smi_log>");
  return {section.name, is_whole ? text.substr(0, end + close.size()) : text, line_at(section, start).number,
          section.limits};
}

void read_smi_xml(const Document& section, Findings& findings) {
  const std::size_t start = section.text.find("<nvidia_smi_log>");
  if (start == std::string_view::npos) return;
  const Document document = smi_xml_part(section, start);
  const XmlDocument xml(document, findings);
  // `nvidia-smi -l` appends one log after another.
  for (pugi::xml_node root = xml.root("nvidia_smi_log"); root; root = root.next_sibling("nvidia_smi_log")) {
    std::string_view time = root.child_value("timestamp");
    const SmiLog log{xml, whole_listing(document, findings), base::take_stamp(time).value_or(base::Stamp{})};
    log.add_version(root.child("driver_version"), "driver");
    log.add_version(root.child("cuda_version"), "cuda_driver");
    std::optional<GpuCount> attached;
    if (const auto count = small_number(root.child_value("attached_gpus"))) {
      attached = GpuCount{log.listing.source(log.line_of(root.child("attached_gpus"))), *count};
    }
    std::vector<Gpu> gpus;
    for (const pugi::xml_node& element : root.children("gpu")) gpus.push_back(read_gpu_element(log, element));
    add_listed_gpus(log.listing.facts("nvidia_smi"), std::move(gpus), attached);
  }
}

}  // namespace

void add_smi_xml(Readers& readers) {
  // A section, because nvidia-smi prints its errors among the XML, and the line patterns must see them.
  readers.sections.push_back(
      {{"<nvidia_smi_log>", "<gpu id=\"", "<supported_mem_clock>"}, 512 * base::kib, read_smi_xml});
}

}  // namespace gpuforensics::extract::node
