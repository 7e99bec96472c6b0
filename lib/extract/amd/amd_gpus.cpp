#include "extract/amd/amd_gpus.hpp"

#include <fmt/core.h>

#include <utility>

#include "extract/nvidia/gpu_values.hpp"

namespace gpuforensics::extract::node {

AmdGpus::Sample& AmdGpus::sample_of(int index, const ListingLine& line) {
  const auto [entry, is_new] = open_.try_emplace(index);
  if (is_new)
    entry->second.gpu = {listing_.source(line),
                         numbers_ == Numbers::are_indexes ? std::optional(index) : std::nullopt};
  return entry->second;
}

void AmdGpus::set(int index, std::string_view name, std::string_view value, const ListingLine& line) {
  if (name.empty() || value.empty() || value == "N/A") return;
  if (name == "vbios" || name == "amdgpu") {
    // The kernel's own driver has no version, and the tools then print the kernel's banner.
    if (base::is_digit(value.front())) listing_.add_version("amd_smi", line, name, value);
    return;
  }
  if (sample_of(index, line).gpu.readings.find(name) != nullptr) keep(open_.extract(index).mapped());
  Gpu& gpu = sample_of(index, line).gpu;
  const Source source = listing_.source(line);
  if (name == "uuid") {
    gpu.uuid = value;
  } else if (name == "xgmi_errors") {
    const bool is_sound = base::contains(value, "NO_ERRORS") || leading_number(value) == "0";
    gpu.readings.set(name, is_sound ? "no" : "yes", source);
  } else {
    set_gpu_value(gpu, name, value, source);
  }
}

void AmdGpus::add_block_errors(int index, std::string_view block, std::string_view count,
                               const ListingLine& line) {
  const auto errors = base::parse_int(count);
  if (!errors) return;
  Sample& sample = sample_of(index, line);
  if (!sample.block_errors) sample.block_errors = {"0", listing_.source(line)};
  const bool is_link = base::lower(block).starts_with("xgmi");
  if (is_link) sample.gpu.readings.set("xgmi_uncorrectable", std::to_string(*errors), listing_.source(line));
  if (*errors <= 0) return;
  if (is_link) {
    sample.gpu.readings.set("xgmi_errors", "yes", listing_.source(line));
  } else {
    const double before = base::parse_double(sample.block_errors->value).value_or(0);
    sample.block_errors = {fmt::format("{:.0f}", before + static_cast<double>(*errors)),
                           listing_.source(line)};
  }
}

void AmdGpus::add_bad_page(int index, std::string_view status, const ListingLine& line) {
  static constexpr Spelling statuses[] = {{"pending", "retirement_pending"},
                                          {"unreservable", "unrepairable"}};
  Gpu& gpu = sample_of(index, line).gpu;
  const std::string word = base::lower(status);
  if (word == "reserved") set_gpu_value(gpu, "retired_pages", "1", listing_.source(line));
  set_gpu_value(gpu, translate(statuses, word), "yes", listing_.source(line));
}

void AmdGpus::keep(Sample sample) {
  Readings& readings = sample.gpu.readings;
  // The total also counts the errors of the XGMI links.
  if (sample.block_errors)
    readings.set("ecc_uncorrectable", sample.block_errors->value, sample.block_errors->source);
  readings.set("vendor", "amd", sample.gpu.source);
  listing_.facts("amd_smi").gpus.push_back(std::move(sample.gpu));
}

void AmdGpus::finish() {
  for (auto& entry : std::exchange(open_, {})) keep(std::move(entry.second));
}

}  // namespace gpuforensics::extract::node
