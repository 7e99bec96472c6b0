#include <fmt/core.h>

#include <map>
#include <string>
#include <tuple>
#include <utility>

#include "base/hostlist.hpp"
#include "base/text.hpp"
#include "base/web/prometheus_text.hpp"
#include "extract/nvidia/dcgm_fields.hpp"
#include "extract/nvidia/gpu_values.hpp"
#include "extract/toolkit/formats.hpp"

namespace gpuforensics::extract::node {
namespace {

constexpr std::string_view exporter_prefix = "DCGM_FI_DEV_";
constexpr Spelling exporter_metrics[] = {
    {"SM_CLOCK", "sm_clock"},
    {"GPU_TEMP", "temperature"},
    {"MEMORY_TEMP", "memory_temperature"},
    {"POWER_USAGE", "power"},
    {"POWER_MGMT_LIMIT", "power_limit"},
    {"GPU_UTIL", "utilization"},
    {"PCIE_REPLAY_COUNTER", "pcie_replays"},
    {"PCIE_LINK_WIDTH", "pcie_width"},
    {"UNCORRECTABLE_REMAPPED_ROWS", "remapped_rows"},
    {"ROW_REMAP_FAILURE", "remap_failed"},
    {"ROW_REMAP_PENDING", "remap_pending"},
    {"ECC_DBE_VOL_TOTAL", "ecc_uncorrectable"},
    {"ECC_DBE_AGG_TOTAL", "ecc_lifetime"},
    {"NVLINK_CRC_FLIT_ERROR_COUNT_TOTAL", "nvlink_errors"},
    {"XID_ERRORS", "last_xid"},
    {"CLOCKS_EVENT_REASONS", "clock_reasons"},
    {"CLOCK_THROTTLE_REASONS", "clock_reasons"},
    {"RETIRED_PENDING", "retirement_pending"},
};

Fields exporter_labels(const base::MetricLine& line) {
  Fields labels;
  base::for_each_label(line, [&](std::string_view name, std::string_view value) {
    labels.set(base::lower(name), std::string(value));
  });
  return labels;
}

/// One scrape of dcgm-exporter. A metric that comes again for a GPU starts the next scrape.
void read_dcgm_exporter(const Listing& listing) {
  std::map<std::pair<std::string, std::string>, std::size_t> latest;
  for (const ListingLine& line : listing.lines) {
    const auto found = base::parse_metric_line(base::trim(line.text));
    if (!found || !found->name.starts_with(exporter_prefix) || !found->time.empty()) continue;
    const DcgmField field = dcgm_field(found->name);
    const std::string_view name = translate(exporter_metrics, field.name.substr(exporter_prefix.size()));
    const auto value = base::parse_double(found->value);
    if (name.empty() || !value || is_dcgm_blank(*value)) continue;
    const Fields labels = exporter_labels(*found);
    const std::string host = labels.has("hostname") ? base::short_host(labels.get("hostname")) : listing.host;
    listing.findings->types.emplace("dcgm_exporter");
    std::vector<Gpu>& gpus = listing.findings->nodes[host].gpus;
    const Source source = listing.source(line);
    const auto entry = latest.try_emplace({host, std::string(labels.get("gpu"))}, gpus.size()).first;
    if (entry->second == gpus.size() || gpus[entry->second].readings.find(name) != nullptr) {
      entry->second = gpus.size();
      Gpu& gpu = gpus.emplace_back(Gpu{source});
      set_gpu_value(gpu, "index", labels.get("gpu"), source);
      set_gpu_value(gpu, "uuid", labels.get("uuid"), source);
      set_gpu_value(gpu, "pci", labels.get("pci_bus_id"), source);
      set_gpu_value(gpu, "model", labels.get("modelname"), source);
    }
    set_gpu_value(gpus[entry->second], name, fmt::format("{:.15g}", *value * field.scale), source);
  }
}

}  // namespace

void add_dcgm_exporter(Readers& readers) {
  readers.sections.push_back({{exporter_prefix}, 4 * base::kib, each_listing<read_dcgm_exporter>});
}

}  // namespace gpuforensics::extract::node
