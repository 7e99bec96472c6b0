#include <utility>

#include "base/regex.hpp"
#include "extract/nvidia/gpu_values.hpp"
#include "extract/toolkit/formats.hpp"

namespace gpuforensics::extract::node {
namespace {

/// Fabric Manager lists each GPU's address beside its UUID when it starts.
void read_fabric_manager_gpus(const Listing& listing) {
  static const base::Regex entry(R"(PCI Bus ID: (\S+) .*UUID ?: (GPU-[\w-]+))");
  for (const ListingLine& line : listing.lines) {
    const auto found = entry.find(line.text);
    if (!found) continue;
    Gpu gpu{listing.source(line)};
    set_gpu_value(gpu, "pci", (*found)[1], gpu.source);
    set_gpu_value(gpu, "uuid", (*found)[2], gpu.source);
    listing.facts("fabric_manager").gpus.push_back(std::move(gpu));
  }
}

/// /proc/driver/nvidia/gpus/*/information, which answers even when nvidia-smi hangs.
void read_driver_gpus(const Listing& listing) {
  Gpu gpu;
  for (const ListingLine& line : listing.lines) {
    const auto pair = key_value(line.text);
    if (!pair) continue;
    if (pair->key == "Model") {
      gpu = Gpu{listing.source(line)};
      set_gpu_value(gpu, "model", pair->value, gpu.source);
    } else if (pair->key == "GPU UUID" && !base::contains(pair->value, "?")) {
      set_gpu_value(gpu, "uuid", pair->value, gpu.source);
    } else if (pair->key == "Bus Location") {
      gpu.source = listing.source(line);
      set_gpu_value(gpu, "pci", pair->value, gpu.source);
      if (gpu.pci) listing.facts("gpu_driver").gpus.push_back(std::exchange(gpu, {}));
    }
  }
}

}  // namespace

void add_gpu_identities(Readers& readers) {
  readers.sections.push_back({{"Enabled Link Mask:"}, base::kib, each_listing<read_fabric_manager_gpus>});
  readers.sections.push_back({{"Video BIOS:", "Bus Location:"}, base::kib, each_listing<read_driver_gpus>});
}

}  // namespace gpuforensics::extract::node
