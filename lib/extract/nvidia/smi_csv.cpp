#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "base/csv.hpp"
#include "base/regex.hpp"
#include "extract/nvidia/gpu_values.hpp"
#include "extract/toolkit/formats.hpp"

namespace gpuforensics::extract::node {
namespace {

constexpr Spelling smi_columns[] = {
    {"timestamp", "time"},
    {"driver_version", "driver"},
    {"vbios_version", "vbios"},
    {"count", "count"},
    {"index", "index"},
    {"name", "model"},
    {"gpu_name", "model"},
    {"serial", "serial"},
    {"gpu_serial", "serial"},
    {"uuid", "uuid"},
    {"gpu_uuid", "uuid"},
    {"pci.bus_id", "pci"},
    {"gpu_bus_id", "pci"},
    {"pstate", "performance_state"},
    {"mig.mode.current", "mig"},
    {"gpu_recovery_action", "recovery_action"},
    {"reset_status.reset_required", "reset_required"},
    {"pcie.link.width.current", "pcie_width"},
    {"pcie.link.width.max", "pcie_max_width"},
    {"pcie.link.gen.current", "pcie_generation"},
    {"pcie.link.gen.max", "pcie_max_generation"},
    {"utilization.gpu", "utilization"},
    {"ecc.errors.uncorrected.volatile.total", "ecc_uncorrectable"},
    {"ecc.errors.uncorrected.aggregate.total", "ecc_lifetime"},
    {"ecc.errors.uncorrected.aggregate.sram.thresholdExceeded", "sram_threshold_exceeded"},
    {"retired_pages.single_bit_ecc.count", "retired_pages"},
    {"retired_pages.double_bit.count", "retired_pages"},
    {"retired_pages.sbe", "retired_pages"},
    {"retired_pages.dbe", "retired_pages"},
    {"retired_pages.pending", "retirement_pending"},
    {"remapped_rows.uncorrectable", "remapped_rows"},
    {"remapped_rows.pending", "remap_pending"},
    {"remapped_rows.failure", "remap_failed"},
    {"temperature.gpu", "temperature"},
    {"temperature.gpu.tlimit", "temperature_margin"},
    {"temperature.memory", "memory_temperature"},
    {"power.draw", "power"},
    {"power.limit", "power_limit"},
    {"enforced.power.limit", "power_limit"},
    {"clocks.current.graphics", "sm_clock"},
    {"clocks.current.sm", "sm_clock"},
    {"clocks.gr", "sm_clock"},
    {"clocks.sm", "sm_clock"},
    {"clocks.max.sm", "max_sm_clock"},
    {"fabric.state", "fabric_state"},
    {"fabric.status", "fabric_status"},
    {"fabric.health.summary", "fabric_health"},
    {"fabric.health.bandwidth", "fabric_bandwidth"},
};

/// A spreadsheet may have saved the table with quotes, or with another separator.
std::vector<std::string_view> smi_cells_of(std::string_view row) {
  const char separator = base::csv_separator(row);
  return base::split_csv_line(row, separator == ' ' ? ',' : separator);
}

struct SmiColumns {
  std::vector<std::string_view> fields;
  /// What each field is read as: empty for one that is not known.
  std::vector<std::string_view> readings;
};

/// No columns if `header` is not nvidia-smi's.
SmiColumns smi_columns_of(std::string_view header) {
  static const base::Regex field(R"(^\s*([A-Za-z][\w.]*)(?: \[[^\]]*\])?\s*$)");
  static const base::Regex reason(R"(^clocks_(?:event|throttle)_reasons\.(\w+))");
  std::vector<std::string_view> columns;
  std::vector<std::string_view> fields;
  for (const std::string_view cell : smi_cells_of(header)) {
    const auto name = field.find(cell);
    if (!name && (!cell.empty() || fields.empty())) return {};
    fields.push_back(name ? (*name)[1] : "");
    const auto cause = reason.find(fields.back());
    columns.push_back(cause ? clock_reason_reading((*cause)[1]) : translate(smi_columns, fields.back()));
  }
  bool is_nvidias = false;
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (fields[i] == "ecc.errors.uncorrected.volatile.dram" && !base::has(columns, "ecc_uncorrectable")) {
      columns[i] = "ecc_uncorrectable";
    }
    is_nvidias |= !columns[i].empty() && fields[i].find_first_of("._") != std::string_view::npos;
  }
  return is_nvidias ? SmiColumns{fields, columns} : SmiColumns{};
}

void read_smi_row(const Listing& listing, ListingLine line, const SmiColumns& header,
                  const std::vector<std::string_view>& cells) {
  const std::vector<std::string_view>& columns = header.readings;
  if (const auto time = std::find(columns.begin(), columns.end(), "time"); time != columns.end()) {
    std::string_view text = base::trim(cells[time - columns.begin()]);
    line.stamp = base::take_stamp(text).value_or(line.stamp);
  }
  Gpu gpu{listing.source(line)};
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const std::string cell = base::replace_all(cells[i], ",", ".");  // a decimal comma
    if (columns[i] == "driver" || columns[i] == "vbios") {
      listing.add_version("nvidia_smi", line, columns[i], cell);
    } else if (columns[i] == "count") {
      if (const auto count = small_number(cell))
        listing.facts("nvidia_smi").gpu_counts.push_back({gpu.source, *count});
    } else if (columns[i].empty()) {
      note_other_gpu_value(gpu, header.fields[i], cell, gpu.source);
    } else if (columns[i] != "time") {
      set_gpu_value(gpu, columns[i], cell, gpu.source);
    }
  }
  if (gpu.pci || gpu.index || !gpu.uuid.empty() || !gpu.readings.values.empty()) {
    listing.facts("nvidia_smi").gpus.push_back(std::move(gpu));
  }
}

/// --query-gpu and --query-remapped-rows. With `noheader`, the command says what the columns are.
void read_smi_csv(const Listing& listing) {
  static const base::Regex query(R"(--query-(?:gpu|remapped-rows)[= ]["']?([\w.,]+))");
  SmiColumns columns;
  if (const auto typed = query.find(listing.command)) columns = smi_columns_of((*typed)[1]);
  for (const ListingLine& line : listing.lines) {
    if (auto header = smi_columns_of(line.text); !header.fields.empty()) {
      columns = std::move(header);
    } else if (const auto cells = smi_cells_of(line.text);
               cells.size() == columns.fields.size() && !line.text.empty()) {
      read_smi_row(listing, line, columns, cells);
    } else if (!line.text.empty() && !base::starts_with_any(line.text, {"Unable to determine", "WARNING"})) {
      columns = {};
    }
  }
}

}  // namespace

void add_smi_csv(Readers& readers) {
  readers.sections.push_back(
      {{"--query-gpu", "--query-remapped-rows", "pci.bus_id", "gpu_bus_id", "temperature.gpu",
        "utilization.gpu", "remapped_rows.", "ecc.errors.", "_reasons.", "clocks.current.", "pcie.link.",
        "fabric.state", "power.draw", ", driver_version", "driver_version,", "gpu_recovery_action"},
       256 * base::kib,
       each_listing<read_smi_csv>});
}

}  // namespace gpuforensics::extract::node
