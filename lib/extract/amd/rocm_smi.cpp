#include <optional>
#include <string>

#include "base/json.hpp"
#include "base/regex.hpp"
#include "extract/amd/amd_gpus.hpp"
#include "extract/toolkit/formats.hpp"
#include "extract/toolkit/json_lines.hpp"
#include "extract/toolkit/source_text.hpp"

namespace gpuforensics::extract::node {
namespace {

/// In lower case, since versions differ in it.
constexpr Spelling rocm_smi_keys[] = {
    {"pci bus", "pci"},
    {"card series", "model"},
    {"serial number", "serial"},
    {"vbios version", "vbios"},
    {"temperature (sensor junction) (c)", "temperature"},
    {"temperature (sensor memory) (c)", "memory_temperature"},
    {"gpu use (%)", "utilization"},
    {"average graphics package power (w)", "power"},
    {"current socket graphics package power (w)", "power"},
    {"max graphics package power (w)", "power_limit"},
    {"pcie replay count", "pcie_replays"},
    {"xgmi error count", "xgmi_errors"},
};

/// A row of the table that rocm-smi prints without options.
void read_concise_row(const ListingLine& line, AmdGpus& gpus) {
  static const base::Regex row(
      R"(^(\d+) .*?(\d+\.\d)(?:°C|c) +(?:([\d.]+)W|N/A) .*?(\d+)Mhz +\d+Mhz .* ([\d.]+)W +\S+ +(\d+)%$)");
  const auto cells = row.find(line.text);
  const auto index = cells ? small_number((*cells)[1]) : std::nullopt;
  if (!index) return;
  std::size_t cell = 2;
  for (const char* name : {"temperature", "power", "sm_clock", "power_limit", "utilization"})
    gpus.set(*index, name, (*cells)[cell++], line);
}

/// "GPU[0] : key: value", and the tables of --showrasinfo and --showpagesinfo under such a line.
void read_rocm_smi(const Listing& listing) {
  static const base::Regex entry(R"(^GPU\[(\d+)\]\s*:\s*(.*))");
  static const base::Regex block(R"(^([A-Z_0-9]+) +(?:ENABLED|[A-Z]+_[A-Z]+|POISON|PARITY) +\d+ +(\d+)$)");
  static const base::Regex page(R"(^0x[0-9a-f]+ +0x[0-9a-f]+ +(reserved|pending|unreservable)$)");
  AmdGpus gpus(listing);
  std::optional<int> index;
  for (const ListingLine& line : listing.lines) {
    if (const auto found = entry.find(line.text)) {
      index = small_number((*found)[1]);
      const auto pair = key_value((*found)[2]);
      if (index && pair)
        gpus.set(*index, translate(rocm_smi_keys, base::lower(pair->key)), pair->value, line);
    } else if (const auto errors = index ? block.find(line.text) : std::nullopt) {
      gpus.add_block_errors(*index, (*errors)[1], (*errors)[2], line);
    } else if (const auto bad = index ? page.find(line.text) : std::nullopt) {
      gpus.add_bad_page(*index, (*bad)[1], line);
    } else {
      read_concise_row(line, gpus);
    }
  }
  gpus.finish();
}

/// {"card0": {key: value}}
void read_rocm_smi_json(const Document& document, Findings& findings) {
  const base::Json cards =
      base::parse_json(document.text, std::string(document.name), document.limits.nesting);
  const Listing listing = whole_listing(document, findings);
  AmdGpus gpus(listing);
  JsonLines lines(document);
  for (const auto& [card, values] : cards.items()) {
    const auto index = card.starts_with("card") ? small_number(card.substr(4)) : std::nullopt;
    if (!index || !values.is_object()) continue;
    for (const auto& [key, value] : values.items()) {
      gpus.set(*index, translate(rocm_smi_keys, base::lower(key)), base::trim(base::json_text(value)),
               lines.next(key));
    }
  }
  gpus.finish();
}

bool is_rocm_smi_json(std::string_view /*name*/, std::string_view head) {
  static const base::Regex start(R"(^\s*\{\s*"card\d+"\s*:\s*\{)");
  return job::starts_like_json(head) && start.find(head);
}

}  // namespace

void add_rocm_smi(Readers& readers) {
  readers.documents.push_back({is_rocm_smi_json, read_rocm_smi_json});
  readers.sections.push_back({{"ROCm System Management Interface", "= Concise Info =", "RAS INFO",
                               "PAGES INFO", "XGMI Error count", "Temperature (Sensor ", ": PCI Bus: "},
                              32 * base::kib,
                              each_listing<read_rocm_smi>});
}

}  // namespace gpuforensics::extract::node
