#include <string>
#include <utility>
#include <vector>

#include "base/regex.hpp"
#include "extract/nvidia/gpu_values.hpp"
#include "extract/toolkit/formats.hpp"

namespace gpuforensics::extract::node {
namespace {

/// "0  NVIDIA H100 80GB HBM3  On | 00000000:19:00.0 Off | 0"
bool read_identity_row(const Listing& listing, const ListingLine& line, std::vector<Gpu>& gpus) {
  static const base::Regex row(
      R"(\|\s*(\d+)\s+(.*?)\s+(?:On|Off|TCC|WDDM|N/A|ERR!)\s*\|\s*([0-9A-Fa-f:]{10,14}\.\d)[^|]*\|\s*([^|]*?)\s*(?:\||$))");
  const auto cells = row.find(line.text);
  if (!cells) return false;
  Gpu& gpu = gpus.emplace_back(Gpu{listing.source(line)});
  set_gpu_value(gpu, "index", (*cells)[1], gpu.source);
  // A name that was cut to fit would differ from the same GPU's name elsewhere.
  if (!(*cells)[2].ends_with("...")) set_gpu_value(gpu, "model", (*cells)[2], gpu.source);
  set_gpu_value(gpu, "pci", (*cells)[3], gpu.source);
  set_gpu_value(gpu, "ecc_uncorrectable", (*cells)[4], gpu.source);
  return true;
}

/// "N/A  27C  P0  72W / 700W | 1MiB / 81559MiB | 0%  Default"
void read_sensor_row(const Listing& listing, const ListingLine& line, Gpu& gpu) {
  static const base::Regex row(R"(\|\s*(\S+)\s+(\S+)\s+(\S+)\s+(\S+)\s*/\s*([^\s|]+)\s*\|[^|]*\|\s*(\S+))");
  const auto cells = row.find(line.text);
  if (!cells) return;
  const Source source = listing.source(line);
  set_gpu_value(gpu, "temperature", (*cells)[2], source);
  set_gpu_value(gpu, "performance_state", (*cells)[3], source);
  set_gpu_value(gpu, "power", (*cells)[4], source);
  set_gpu_value(gpu, "power_limit", (*cells)[5], source);
  set_gpu_value(gpu, "utilization", (*cells)[6], source);
  if (base::contains(line.text, "ERR!")) gpu.readings.set("sensor_error", "yes", source);
}

void read_smi_table(const Listing& listing) {
  static const base::Regex banner(
      R"(NVIDIA-SMI \d.*(?:Driver|KMD) Version: (\S+)(?:.*CUDA (?:UMD )?Version: (\S+))?)");
  std::vector<Gpu> gpus;
  const auto finish = [&] {
    if (!gpus.empty()) base::append(listing.facts("nvidia_smi").gpus, std::exchange(gpus, {}));
  };
  bool expects_sensors = false;
  for (const ListingLine& line : listing.lines) {
    if (!base::contains(line.text, "|")) continue;
    if (const auto versions = banner.find(line.text)) {
      finish();
      listing.add_version("nvidia_smi", line, "driver", (*versions)[1]);
      listing.add_version("nvidia_smi", line, "cuda_driver", (*versions)[2]);
    } else if (read_identity_row(listing, line, gpus)) {
      expects_sensors = true;
    } else if (std::exchange(expects_sensors, false) && !gpus.empty()) {
      read_sensor_row(listing, line, gpus.back());
    } else if (base::contains(line.text, "Processes:") && !gpus.empty()) {
      // People cut rows out of a table before they paste it; then the indexes have gaps.
      const int count = static_cast<int>(gpus.size());
      if (gpus.back().index == count - 1)
        listing.facts("nvidia_smi").gpu_counts.push_back({gpus.back().source, count});
      finish();
    }
  }
  finish();
}

}  // namespace

void add_smi_table(Readers& readers) {
  readers.sections.push_back(
      {{"| NVIDIA-SMI ", "Uncorr. ECC", "MiB / ", "ERR!"}, 16 * base::kib, each_listing<read_smi_table>});
}

}  // namespace gpuforensics::extract::node
