#include "extract/platforms.hpp"

#include <algorithm>

namespace gpuforensics::extract {
namespace {

base::Regex regex_under(const base::Yaml& entry, std::string_view key) {
  const base::Yaml* text = entry.find(key);
  return text != nullptr ? base::Regex(text->text(), text->place()) : base::Regex();
}

PlatformSigns parse_platform_signs(const base::Yaml& entry) {
  const base::Yaml& shown_by = entry.at("shown_by");
  shown_by.allow_keys({"kinds", "artifacts", "lines", "file_names"});
  return {.kinds = shown_by.texts_or_none("kinds"),
          .artifacts = shown_by.texts_or_none("artifacts"),
          .lines = regex_under(shown_by, "lines"),
          .file_names = regex_under(shown_by, "file_names"),
          .outranks = entry.texts_or_none("outranks")};
}

SchedulerTraits parse_scheduler_traits(const base::Yaml& entry) {
  entry.allow_keys({"shown_by", "outranks", "takes_hostlists", "hosts_may_be_pods", "submit_program",
                    "unrepeatable_flags", "script_names"});
  return {.signs = parse_platform_signs(entry),
          .takes_hostlists = entry.boolean_or("takes_hostlists", false),
          .hosts_may_be_pods = entry.boolean_or("hosts_may_be_pods", false),
          .submit_program = entry.text_or("submit_program"),
          .unrepeatable_flags = regex_under(entry, "unrepeatable_flags"),
          .script_names = regex_under(entry, "script_names")};
}

GpuVendorTraits parse_vendor_traits(const base::Yaml& entry) {
  entry.allow_keys({"shown_by", "outranks", "state_artifact", "state_name"});
  return {.signs = parse_platform_signs(entry),
          .state_artifact = entry.text_or("state_artifact"),
          .state_name = entry.text_or("state_name")};
}

}  // namespace

bool PlatformSigns::has_kind(std::string_view kind) const {
  return std::any_of(kinds.begin(), kinds.end(), [kind](std::string_view wanted) {
    return wanted.ends_with('*') ? kind.starts_with(wanted.substr(0, wanted.size() - 1)) : kind == wanted;
  });
}

void Platforms::add(const base::Yaml& file) {
  if (const base::Yaml* entries = file.find("schedulers")) {
    for (const base::Yaml& entry : entries->members())
      schedulers_[entry.key()] = parse_scheduler_traits(entry);
  }
  if (const base::Yaml* entries = file.find("gpu_vendors")) {
    for (const base::Yaml& entry : entries->members()) gpu_vendors_[entry.key()] = parse_vendor_traits(entry);
  }
}

}  // namespace gpuforensics::extract
