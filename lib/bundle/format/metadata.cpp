#include "bundle/format/metadata.hpp"

#include <fmt/core.h>

#include <array>
#include <utility>

#include "base/cursor.hpp"
#include "base/error.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "base/version.hpp"

namespace gpuforensics::bundle {
namespace {

constexpr std::string_view header_schema = "gpuforensics.bundle/";
constexpr std::string_view partial_line = "Gpuforensics-Partial: true\n";

constexpr std::array<std::pair<const char*, std::string Overrides::*>, 6> override_fields = {{
    {"job", &Overrides::job},
    {"attempt", &Overrides::attempt},
    {"since", &Overrides::since},
    {"until", &Overrides::until},
    {"nodes", &Overrides::nodes},
    {"tz", &Overrides::tz},
}};

constexpr std::array<std::pair<const char*, std::string Record::*>, 6> record_texts = {{
    {"original_name", &Record::original_name},
    {"type", &Record::type},
    {"host", &Record::host},
    {"command", &Record::command},
    {"reason", &Record::reason},
    {"remedy", &Record::remedy},
}};

/// A status from a later release is some kind of gap.
Record::Status status_named(std::string_view name) {
  using Status = Record::Status;
  for (const Status status : {Status::stored, Status::skipped, Status::damaged, Status::failed,
                              Status::timed_out, Status::unreachable}) {
    if (status_name(status) == name) return status;
  }
  return Status::unreadable;
}

Overrides overrides_from(const base::Json& json) {
  Overrides overrides;
  for (const auto& [key, field] : override_fields) overrides.*field = base::json_text(json, key);
  const base::Json& offsets = base::json_at(json, "clock_offsets");
  if (!offsets.is_object()) return overrides;
  for (const auto& entry : offsets.items()) {
    if (const auto seconds = base::json_double(entry.value()))
      overrides.clock_offsets[entry.key()] = *seconds;
  }
  return overrides;
}

Record record_from(const base::Json& json) {
  Record record{.name = base::json_text(json, "name"),
                .status = status_named(base::json_text(json, "status"))};
  for (const auto& [key, field] : record_texts) record.*field = base::json_text(json, key);
  if (const auto status = base::json_int(json, "exit_status")) record.exit_status = static_cast<int>(*status);
  if (const auto seconds = base::json_double(json, "duration_s"))
    record.duration = base::from_seconds(*seconds);
  if (const auto size = base::json_int(json, "size"); size >= 0)
    record.size = static_cast<std::uint64_t>(size.value());
  return record;
}

}  // namespace

std::string format_declaration() { return "BagIt-Version: 1.0\nTag-File-Character-Encoding: UTF-8\n"; }

std::string format_header(const BundleInfo& info) {
  base::Json overrides = base::Json::object();
  for (const auto& [key, field] : override_fields) {
    if (!(info.overrides.*field).empty()) overrides[key] = info.overrides.*field;
  }
  if (!info.overrides.clock_offsets.empty()) overrides["clock_offsets"] = info.overrides.clock_offsets;

  base::Json header;
  header["schema"] = fmt::format("{}{}", header_schema, format_version);
  header["format_version"] = format_version;
  header["kind"] = info.sanitized ? "sanitized" : "raw";
  header["created"] = base::time_or_null(info.created);
  header["software"] = fmt::format("gpuforensics {}", base::version());
  header["parent"] = base::or_null(info.parent);
  if (!info.other_parents.empty()) header["other_parents"] = info.other_parents;
  header["overrides"] = std::move(overrides);
  return base::dump_json(header);
}

std::optional<BundleInfo> parse_header(std::string_view text, const std::string& place) {
  const auto header = base::try_parse_json(base::decode_saved_text(text));
  if (!header || !base::json_text(*header, "schema").starts_with(header_schema)) return std::nullopt;
  const auto version =
      std::max(base::json_int(*header, "format_version"),
               base::parse_int(base::json_text(*header, "schema").substr(header_schema.size())));
  if (version > format_version) {
    throw base::Error(place,
                      fmt::format("it is a bundle of format {}, and gpuforensics {} reads up to format {}",
                                  version.value(), base::version(), format_version),
                      "Read it with a newer gpuforensics.");
  }
  BundleInfo info;
  info.sanitized = base::json_text(*header, "kind") == "sanitized";
  info.created = base::parse_time(base::json_text(*header, "created"));
  info.parent = base::json_text(*header, "parent");
  for (const base::Json& id : base::json_items(*header, "other_parents")) {
    info.other_parents.push_back(base::json_text(id));
  }
  info.overrides = overrides_from(base::json_at(*header, "overrides"));
  return info;
}

base::Json to_json(const Record& record) {
  base::Json json;
  json["name"] = record.name;
  json["status"] = status_name(record.status);
  if (record.size) json["size"] = *record.size;
  for (const auto& [key, field] : record_texts) {
    if (!(record.*field).empty()) json[key] = record.*field;
  }
  if (record.exit_status) json["exit_status"] = *record.exit_status;
  if (record.duration) json["duration_s"] = base::to_seconds(*record.duration);
  return json;
}

std::string format_records(const std::vector<Record>& records) {
  std::string text;
  for (const Record& record : records) text += base::dump_json_line(to_json(record));
  return text;
}

std::vector<Record> parse_records(std::string_view text) {
  std::vector<Record> records;
  for (const std::string_view line : base::lines(text)) {
    const auto json = base::try_parse_json(line);
    if (json && json->is_object()) records.push_back(record_from(*json));
  }
  return records;
}

std::string format_bag_info(const BundleInfo& info, std::uint64_t files, std::uint64_t bytes) {
  return fmt::format("Bag-Software-Agent: gpuforensics {}\nBagging-Date: {}\nPayload-Oxum: {}.{}\n{}",
                     base::version(), base::format_time(info.created.value_or(base::Time()), "%Y-%m-%d"),
                     bytes, files, info.partial ? partial_line : "");
}

bool says_partial(std::string_view bag_info) { return base::contains(bag_info, partial_line); }

std::string format_manifest(const Manifest& manifest) {
  std::string text;
  for (const auto& [path, digest] : manifest) text += fmt::format("{}  {}\n", digest, path);
  return text;
}

Manifest parse_manifest(std::string_view text) {
  constexpr std::size_t digest_digits = 64;
  Manifest manifest;
  for (std::string_view line : base::lines(text)) {
    const std::string_view digest = base::take_while(line, base::is_hex);
    if (digest.size() != digest_digits || base::take_spaces(line) == 0) continue;
    base::take(line, "*");
    manifest.emplace(line, base::lower(digest));
  }
  return manifest;
}

}  // namespace gpuforensics::bundle
