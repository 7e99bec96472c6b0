#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/regex.hpp"
#include "extract/nvidia/gpu_values.hpp"
#include "extract/toolkit/formats.hpp"

namespace gpuforensics::extract::node {
namespace {

/// Keys that mean the same under any heading, so that they survive `grep`.
constexpr Spelling query_keys[] = {
    {"Product Name", "model"},
    {"Serial Number", "serial"},
    {"Board Part Number", "part_number"},
    {"Module ID", "module_id"},
    {"Module Id", "module_id"},
    {"Slot Number", "slot"},
    {"Chassis Serial Number", "chassis_serial"},
    {"GPU UUID", "uuid"},
    {"Bus Id", "pci"},
    {"Performance State", "performance_state"},
    {"GPU Recovery Action", "recovery_action"},
    {"Reset Required", "reset_required"},
    {"Drain and Reset Recommended", "repair_pending"},
    {"Replays Since Reset", "pcie_replays"},
    {"Idle", "idle"},
    {"SW Power Cap", "power_cap"},
    {"HW Slowdown", "hw_slowdown"},
    {"HW Thermal Slowdown", "hw_thermal_slowdown"},
    {"HW Power Brake Slowdown", "power_brake"},
    {"SW Thermal Slowdown", "sw_thermal_slowdown"},
    {"SRAM Threshold Exceeded", "sram_threshold_exceeded"},
    {"Channel Repair Pending", "repair_pending"},
    {"TPC Repair Pending", "repair_pending"},
    {"Unrepairable Memory", "unrepairable"},
    {"Single Bit ECC", "retired_pages"},
    {"Double Bit ECC", "retired_pages"},
    {"Pending Page Blacklist", "retirement_pending"},
    {"Remapping Failure Occurred", "remap_failed"},
    {"Uncorrectable Error", "remapped_rows"},
    {"GPU Current Temp", "temperature"},
    {"GPU T.Limit Temp", "temperature_margin"},
    {"Memory Current Temp", "memory_temperature"},
};

/// Keys that need the heading above them. Pasted text often loses its indentation, so nesting is not used.
constexpr Spelling query_paths[] = {
    {"MIG Mode/Current", "mig"},
    {"Link Width/Current", "pcie_width"},
    {"Link Width/Max", "pcie_max_width"},
    {"PCIe Generation/Current", "pcie_generation"},
    {"PCIe Generation/Max", "pcie_max_generation"},
    {"Utilization/Gpu", "utilization"},
    {"Utilization/GPU", "utilization"},
    {"Clocks/Graphics", "sm_clock"},
    {"Clocks/SM", "sm_clock"},
    {"Max Clocks/SM", "max_sm_clock"},
    {"Power Readings/Power Draw", "power"},
    {"Power Readings/Average Power Draw", "power"},
    {"Power Readings/Power Limit", "power_limit"},
    {"Power Readings/Current Power Limit", "power_limit"},
    {"Volatile/SRAM Uncorrectable", "ecc_uncorrectable"},
    {"Volatile/SRAM Uncorrectable Parity", "ecc_uncorrectable"},
    {"Volatile/SRAM Uncorrectable SEC-DED", "ecc_uncorrectable"},
    {"Volatile/DRAM Uncorrectable", "ecc_uncorrectable"},
    {"Volatile Double Bit/Total", "ecc_uncorrectable"},
    {"Aggregate/SRAM Uncorrectable", "ecc_lifetime"},
    {"Aggregate/SRAM Uncorrectable Parity", "ecc_lifetime"},
    {"Aggregate/SRAM Uncorrectable SEC-DED", "ecc_lifetime"},
    {"Aggregate/DRAM Uncorrectable", "ecc_lifetime"},
    {"Aggregate Double Bit/Total", "ecc_lifetime"},
    {"Retired Pages/Pending", "retirement_pending"},
    {"Remapped Rows/Pending", "remap_pending"},
    {"Fabric/State", "fabric_state"},
    {"Fabric/Status", "fabric_status"},
    {"Health/Summary", "fabric_health"},
    {"Health/Bandwidth", "fabric_bandwidth"},
};

/// nvidia-smi pads its keys, which tells its lines from those that follow its output.
bool is_query_pair(std::string_view text) { return text.find("  : ") + 2 == text.find(':'); }

/// Reads `nvidia-smi -q`, whole or cut down.
class QueryParser {
 public:
  explicit QueryParser(const Listing& listing) : listing_(listing) {}

  void read(const ListingLine& line) {
    static const base::Regex header(R"(^GPU ([0-9A-Fa-f]{4,8}:[0-9A-Fa-f]{2}:[0-9A-Fa-f]{2}\.\d)$)");
    if (const auto found = header.find(line.text)) {
      start_gpu(line);
      gpus_.back().pci = base::PciAddress::parse((*found)[1]);
      has_header_ = true;
    } else if (base::contains(line.text, "NVSMI LOG")) {
      finish();
    } else if (const auto pair = key_value(line.text)) {
      read_pair(line, *pair);
    } else if (line.text == "Single Bit" || line.text == "Double Bit") {
      heading_ = heading_.substr(0, heading_.find(' ')) + " " + std::string(line.text);
    } else if (!line.text.empty() && base::is_alpha(line.text.front())) {
      heading_ = line.text == "GPU Power Readings" ? "Power Readings" : line.text;
    }
  }

  void finish() {
    static const base::Regex chosen(R"(nvidia-smi.* (?:-i|--id)[ =]*(\d+)(?: |$))");
    if (const auto id = chosen.find(listing_.command); id && gpus_.size() == 1) {
      gpus_.front().index = small_number((*id)[1]);
    }
    if (!gpus_.empty() || attached_) {
      add_listed_gpus(listing_.facts("nvidia_smi"), std::exchange(gpus_, {}), std::exchange(attached_, {}));
    }
    has_header_ = false;
  }

 private:
  void start_gpu(const ListingLine& line) { gpus_.push_back({listing_.source(line)}); }

  void read_pair(const ListingLine& line, const KeyValue& pair) {
    if (pair.key == "Driver Version" || pair.key == "CUDA Version") {
      listing_.add_version("nvidia_smi", line, pair.key == "CUDA Version" ? "cuda_driver" : "driver",
                           pair.value.substr(0, pair.value.find(' ')));
    } else if (pair.key == "VBIOS Version") {
      listing_.add_version("nvidia_smi", line, "vbios", pair.value);
    } else if (pair.key == "Attached GPUs") {
      if (const auto count = small_number(pair.value)) attached_ = GpuCount{listing_.source(line), *count};
    } else if (const std::string_view name = name_of(pair); !name.empty()) {
      if (name == "module_id" && !has_header_) return;
      // Without headers, a GPU ends where one of its readings comes again.
      if (!has_header_ && !is_gpu_value(name, pair.value)) return;
      if (gpus_.empty() || (!has_header_ && has_come_before(pair.key))) {
        start_gpu(line);
        seen_.clear();
      }
      if (!has_header_) seen_.push_back(path_of(pair.key));
      set_gpu_value(gpus_.back(), name, pair.value, listing_.source(line));
    } else if (has_header_ && is_query_pair(line.text)) {
      note_other_gpu_value(gpus_.back(), pair.key, pair.value, listing_.source(line));
    }
  }

  std::string path_of(std::string_view key) const { return heading_ + "/" + std::string(key); }
  bool has_come_before(std::string_view key) const { return base::has(seen_, path_of(key)); }

  std::string_view name_of(const KeyValue& pair) const {
    const std::string_view name = translate(query_paths, path_of(pair.key));
    if (!name.empty()) return name;
    // The other "Pending" keys are modes, which are never "Yes" or "No".
    if (pair.key == "Pending" && (pair.value == "Yes" || pair.value == "No")) return "remap_pending";
    return translate(query_keys, pair.key);
  }

  const Listing& listing_;
  std::vector<Gpu> gpus_;
  std::optional<GpuCount> attached_;
  std::string heading_;
  std::vector<std::string> seen_;
  bool has_header_ = false;
};

void read_smi_query(const Listing& listing) {
  QueryParser parser(listing);
  for (const ListingLine& line : listing.lines) parser.read(line);
  parser.finish();
}

}  // namespace

void add_smi_query(Readers& readers) {
  readers.sections.push_back({{"NVSMI LOG",
                               "Attached GPUs",
                               "GPU 0000",
                               "Product Name  ",
                               "Remapped Rows",
                               "Remapping Failure Occurred",
                               "HW Slowdown",
                               "Thermal Slowdown",
                               "Power Brake Slowdown",
                               "GPU Current Temp",
                               "DRAM Uncorrectable",
                               "SRAM Uncorrectable",
                               "Double Bit",
                               "Pending Page Blacklist",
                               "GPU Recovery Action",
                               "Reset Required  ",
                               "SRAM Threshold Exceeded",
                               "Repair Pending",
                               "Link Width",
                               "    Fabric",
                               ": In Progress",
                               ": Not Started",
                               "CliqueId"},
                              64 * base::kib,
                              each_listing<read_smi_query>});
}

}  // namespace gpuforensics::extract::node
