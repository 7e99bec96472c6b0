#include <map>
#include <string>

#include "base/regex.hpp"
#include "extract/amd/amd_gpus.hpp"
#include "extract/toolkit/formats.hpp"

// The amdgpu driver's files, as `grep -H .` prints them. See amdgpu_ras.c and amdgpu_fru_eeprom.c in Linux.
namespace gpuforensics::extract::node {
namespace {

constexpr Spelling amdgpu_files[] = {{"product_name", "model"},
                                     {"product_number", "part_number"},
                                     {"serial_number", "serial"},
                                     {"vbios_version", "vbios"},
                                     {"pcie_replay_count", "pcie_replays"}};
constexpr Spelling amdgpu_page_flags[] = {{"R", "reserved"}, {"P", "pending"}, {"F", "unreservable"}};
/// Every GPU that has these sensors gives them these numbers. 1 is the edge, which an MI300 lacks.
constexpr Spelling amdgpu_sensors[] = {{"temp2_input", "temperature"}, {"temp3_input", "memory_temperature"}};

void read_amdgpu_value(AmdGpus& gpus, int gpu, std::string_view file, std::string_view value,
                       const ListingLine& line) {
  static const base::Regex block(R"(^ras/(\w+)_err_count$)");
  const std::string_view sensor = translate(amdgpu_sensors, base::base_name(file));
  if (const auto found = block.find(file)) {
    if (value.starts_with("ue:")) gpus.add_block_errors(gpu, (*found)[1], base::trim(value.substr(3)), line);
  } else if (file == "ras/gpu_vram_bad_pages") {
    gpus.add_bad_page(gpu, translate(amdgpu_page_flags, base::trim(base::split(value, ':').back())), line);
  } else if (const auto millidegrees = base::parse_int(value); millidegrees && !sensor.empty()) {
    gpus.set(gpu, sensor, std::to_string(*millidegrees / 1000), line);
  } else if (value.starts_with("PCI_SLOT_NAME=")) {
    gpus.set(gpu, "pci", value.substr(value.find('=') + 1), line);
  } else {
    gpus.set(gpu, translate(amdgpu_files, file), value, line);
  }
}

void read_amdgpu_sysfs(const Listing& listing) {
  static const base::Regex entry(
      R"(^\S*?(?:([0-9a-f]{4}:[0-9a-f]{2}:[0-9a-f]{2}\.\d)|(card\d+)/device)/([a-z][\w/]*):\s*(.*))");
  AmdGpus gpus(listing, AmdGpus::Numbers::are_own);
  std::map<std::string_view, int> numbers;
  const ListingLine* last = nullptr;
  bool is_partitioned = false;
  for (const ListingLine& line : listing.lines) {
    const auto found = entry.find(line.text);
    if (!found) continue;
    const std::string_view address = (*found)[1];
    const std::string_view file = (*found)[3];
    // Any PCI device has a uevent, and some a serial number.
    const bool is_amdgpus =
        base::contains(line.text, "/amdgpu/") || address.empty() || file.starts_with("ras/");
    if (!is_amdgpus) continue;
    const std::string_view device = address.empty() ? (*found)[2] : address;
    const int gpu = numbers.try_emplace(device, static_cast<int>(numbers.size())).first->second;
    read_amdgpu_value(gpus, gpu, file, (*found)[4], line);
    gpus.set(gpu, "pci", address, line);
    is_partitioned |= file == "current_compute_partition" && (*found)[4] != "SPX";
    last = &line;
  }
  gpus.finish();
  // Only the probe is known to list them all. A job sees each partition as a GPU.
  if (last != nullptr && !is_partitioned && listing.findings->artifact.origin == bundle::Origin::probe)
    listing.facts("amd_smi").gpu_counts.push_back({listing.source(*last), static_cast<int>(numbers.size())});
}

}  // namespace

void add_amdgpu_sysfs(Readers& readers) {
  readers.sections.push_back({{"/drivers/amdgpu/0", "_err_count:ue:", "/ras/gpu_vram_bad_pages:"},
                              16 * base::kib,
                              each_listing<read_amdgpu_sysfs>});
}

}  // namespace gpuforensics::extract::node
