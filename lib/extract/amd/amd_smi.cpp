#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "base/csv.hpp"
#include "base/json.hpp"
#include "base/regex.hpp"
#include "extract/amd/amd_gpus.hpp"
#include "extract/toolkit/formats.hpp"
#include "extract/toolkit/json_lines.hpp"
#include "extract/toolkit/source_text.hpp"

namespace gpuforensics::extract::node {
namespace {

/// Keys of `amd-smi list`, `static`, `metric` and `monitor`, in lower case. The text, JSON and CSV share
/// them.
constexpr Spelling amd_smi_keys[] = {
    {"bdf", "pci"},
    {"uuid", "uuid"},
    {"market_name", "model"},
    {"product_serial", "serial"},
    {"max_pcie_width", "pcie_max_width"},
    {"gfx_activity", "utilization"},
    {"gfx_util", "utilization"},
    {"gfx_clock", "sm_clock"},
    {"gfx_clk", "sm_clock"},
    {"hotspot", "temperature"},
    {"gpu_temp", "temperature"},
    {"gpu_t", "temperature"},
    {"mem_temp", "memory_temperature"},
    {"mem_t", "memory_temperature"},
    {"replay_count", "pcie_replays"},
    {"pcie_replay", "pcie_replays"},
    {"total_uncorrectable_count", "ecc_uncorrectable"},
    {"double_ecc", "ecc_uncorrectable"},
    {"xgmi_err", "xgmi_errors"},
};

/// Keys that need the heading above them.
constexpr Spelling amd_smi_paths[] = {
    {"power/socket_power", "power"},
    {"limit/socket_power", "power_limit"},
    {"gfx_0/clk", "sm_clock"},
    {"gfx_0/max_clk", "max_sm_clock"},
    {"temperature/mem", "memory_temperature"},
    {"pcie/width", "pcie_width"},
    {"driver/version", "amdgpu"},
    {"board/model_number", "part_number"},
    // This is what sysfs and rocm-smi call the VBIOS's version.
    {"vbios/part_number", "vbios"},
};

void read_amd_smi_value(AmdGpus& gpus, int index, std::string_view heading, std::string_view key,
                        std::string_view value, const ListingLine& line) {
  const std::string name = base::lower(key);
  if (name == "uncorrectable_count") return gpus.add_block_errors(index, heading, value, line);
  if (name == "status") return gpus.add_bad_page(index, value, line);
  const std::string_view reading = translate(amd_smi_paths, base::lower(heading) + "/" + name);
  gpus.set(index, reading.empty() ? translate(amd_smi_keys, name) : reading, value, line);
}

/// "GPU: 0", and below it headings and keys in capitals.
void read_amd_smi_text(const Listing& listing, AmdGpus& gpus) {
  static const base::Regex entry(R"(^(?:- )?([A-Z][A-Z0-9_]*):(?: +(.*))?$)");
  std::optional<int> index;
  std::string_view heading;
  for (const ListingLine& line : listing.lines) {
    const auto found = entry.find(line.text);
    if (!found) continue;
    if ((*found)[1] == "GPU" || (*found)[1] == "CPU") {
      index = (*found)[1] == "GPU" ? small_number((*found)[2]) : std::nullopt;
    } else if ((*found)[2].empty()) {
      heading = (*found)[1];
    } else if (index) {
      read_amd_smi_value(gpus, *index, heading, (*found)[1], (*found)[2], line);
    }
  }
}

/// A row's cells without their units, which `amd-smi monitor` prints as words of their own.
std::vector<std::string_view> amd_smi_cells(std::string_view row) {
  static const base::Regex unit(R"(^(?:W|°?C|%|MHz|[MG]B|[MG]b/s)$)");
  if (const char separator = base::csv_separator(row); separator != ' ')
    return base::split_csv_line(row, separator);
  std::vector<std::string_view> cells = base::words(row);
  std::erase_if(cells, [](std::string_view cell) { return unit.find(cell).has_value(); });
  return cells;
}

/// `amd-smi monitor`, and any command with --csv.
void read_amd_smi_table(const Listing& listing, AmdGpus& gpus) {
  std::vector<std::string_view> header;
  std::size_t gpu_column = 0;
  for (const ListingLine& line : listing.lines) {
    const std::vector<std::string_view> cells = amd_smi_cells(line.text);
    const auto named = std::find_if(cells.begin(), cells.end(),
                                    [](std::string_view cell) { return base::lower(cell) == "gpu"; });
    if (named != cells.end()) {
      header = cells;
      gpu_column = static_cast<std::size_t>(named - cells.begin());
    }
    if (header.empty() || cells.size() != header.size()) continue;
    // A table that went through a spreadsheet or pandas has "3.0".
    const auto index = small_number(cells[gpu_column].substr(0, cells[gpu_column].find(".0")));
    for (std::size_t i = 0; index && i < cells.size(); ++i)
      read_amd_smi_value(gpus, *index, "", header[i], cells[i], line);
  }
}

/// `amd-smi xgmi`: a letter for each link. X is a port that the board does not use.
void read_xgmi_links(const Listing& listing, AmdGpus& gpus) {
  static const base::Regex row(R"(^GPU(\d+)\s+([0-9a-f]{4}:[0-9a-f:.]+)((?:\s+(?:[UDX]|SELF|N/A))+)$)");
  for (const ListingLine& line : listing.lines) {
    const auto found = row.find(line.text);
    const auto index = found ? small_number((*found)[1]) : std::nullopt;
    if (!index) continue;
    const std::string_view links = (*found)[3];
    gpus.set(*index, "xgmi_links_down", std::to_string(std::count(links.begin(), links.end(), 'D')), line);
    gpus.set(*index, "pci", (*found)[2], line);
  }
}

void read_amd_smi(const Listing& listing) {
  AmdGpus gpus(listing);
  read_amd_smi_text(listing, gpus);
  read_amd_smi_table(listing, gpus);
  read_xgmi_links(listing, gpus);
  gpus.finish();
}

/// An object with a number under "gpu" is one GPU, however deep it lies.
void read_amd_smi_members(const base::Json& object, std::string_view heading, std::optional<int> index,
                          JsonLines& lines, AmdGpus& gpus) {
  if (const auto own = small_number(base::json_text(object, "gpu"))) index = own;
  for (const auto& [key, value] : object.items()) {
    const bool is_measure = value.is_object() && value.contains("unit");
    if (value.is_structured() && !is_measure) {
      read_amd_smi_members(value, object.is_array() ? heading : key, index, lines, gpus);
    } else if (index && object.is_object()) {
      read_amd_smi_value(gpus, *index, heading, key, base::json_text(value, is_measure ? "value" : ""),
                         lines.next(key));
    }
  }
}

void read_amd_smi_json(const Document& document, Findings& findings) {
  const Listing listing = whole_listing(document, findings);
  AmdGpus gpus(listing);
  JsonLines lines(document);
  read_amd_smi_members(base::parse_json(document.text, std::string(document.name), document.limits.nesting),
                       "", std::nullopt, lines, gpus);
  gpus.finish();
}

bool is_amd_smi_json(std::string_view /*name*/, std::string_view head) {
  return job::starts_like_json(head) && base::contains(head, "\"gpu\"") &&
         base::contains_any(head,
                            {"uncorrectable_count\"", "\"xgmi_err\"", "\"gfx_activity\"", "\"market_name\"",
                             "\"hotspot\"", "\"un_res\"", "\"page_address\"", "\"kfd_id\""});
}

}  // namespace

void add_amd_smi(Readers& readers) {
  readers.documents.push_back({is_amd_smi_json, read_amd_smi_json});
  readers.sections.push_back(
      {{"UNCORRECTABLE_COUNT:", "XGMI_ERR:", "GFX_ACTIVITY:", "MARKET_NAME:", "HOTSPOT:", "UN_RES:",
        "PAGE_ADDRESS:", "  BDF: ", "  GPU_TEMP  ", "  DOUBLE_ECC", "  GFX_CLK", "total_uncorrectable_count",
        "TOTAL_UNCORRECTABLE_COUNT", "XGMI LINK STATUS", "GPU LINK PORT STATUS"},
       32 * base::kib,
       each_listing<read_amd_smi>});
}

}  // namespace gpuforensics::extract::node
