#include "fleet/watch/watch_state.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "attribute/verdict/verdict_json.hpp"
#include "base/error.hpp"
#include "base/json.hpp"
#include "base/system/file.hpp"
#include "base/system/output.hpp"
#include "base/text.hpp"
#include "fleet/stored.hpp"

namespace gpuforensics::fleet {
namespace {

constexpr std::string_view watch_schema = "gpuforensics.watch_state/1";

/// The note of a repair is a file of its own, because only the running monitor may write the state.
std::string repair_note_path(const std::string& state_path) { return state_path + ".repaired"; }

std::uint64_t count_at(const base::Json& value, std::string_view path) {
  const base::Json& number = base::json_at(value, path);
  return number.is_number_unsigned() ? number.get<std::uint64_t>() : 0;
}

}  // namespace

WatchState load_watch_state(const std::string& path) {
  std::error_code failure;
  if (!std::filesystem::exists(path, failure) && !failure) return {};
  const std::string text = base::decode_saved_text(base::read_file(path));
  if (base::trim(text).empty()) return {};
  const base::Json saved = base::try_parse_json(text).value_or(base::Json());
  require_schema(saved, watch_schema, "a monitor's state", path);
  WatchState state{.boot_id = base::json_text(saved, "boot_id"),
                   .kernel_log = base::json_text(saved, "log.path"),
                   .cursor = {count_at(saved, "log.sequence"), count_at(saved, "log.inode"),
                              count_at(saved, "log.offset"), base::json_text(saved, "log.hash")},
                   .notice = base::json_text(saved, "notice"),
                   .collected = time_at(saved, "collected")};
  for (const base::Json& port : base::json_items(saved, "ports")) {
    state.ports[base::json_text(port, "name")] = {
        base::json_text(port, "active") == "true", base::json_int(port, "rate").value_or(0),
        base::json_int(port, "link_downed"), base::json_text(port, "in_use") == "true"};
  }
  for (const base::Json& fault : base::json_items(saved, "faults")) {
    state.faults[base::json_text(fault, "cause")] = {time_at(fault, "time").value_or(base::Time()),
                                                     base::json_text(fault, "summary"),
                                                     base::json_text(fault, "passes") == "true"};
  }
  for (const base::Json& total : base::json_items(saved, "totals")) {
    state.totals[{base::json_text(total, "source"), base::json_text(total, "severity")}] =
        count_at(total, "count");
  }
  for (const base::Json& verdict : base::json_items(saved, "pending")) {
    state.pending.push_back(attribute::verdict_from_json(verdict, path));
  }
  return state;
}

std::string watch_state_text(const WatchState& state) {
  const LogCursor& cursor = state.cursor;
  base::Json out{{"schema", watch_schema},
                 {"boot_id", state.boot_id},
                 {"log",
                  {{"path", state.kernel_log},
                   {"sequence", cursor.sequence},
                   {"inode", cursor.inode},
                   {"offset", cursor.offset},
                   {"hash", cursor.hash}}},
                 {"notice", state.notice},
                 {"collected", time_json(state.collected)}};
  for (const auto& [name, port] : state.ports) {
    out["ports"].push_back({{"name", name},
                            {"active", port.active},
                            {"rate", port.rate},
                            {"link_downed", base::or_null(port.link_downed)},
                            {"in_use", port.in_use}});
  }
  for (const auto& [cause, fault] : state.faults) {
    out["faults"].push_back({{"cause", cause},
                             {"time", time_json(fault.time)},
                             {"summary", fault.summary},
                             {"passes", fault.passes}});
  }
  for (const auto& [key, count] : state.totals) {
    out["totals"].push_back({{"source", key.first}, {"severity", key.second}, {"count", count}});
  }
  for (const attribute::Verdict& verdict : state.pending)
    out["pending"].push_back(attribute::to_json(verdict));
  return base::dump_json(out);
}

void record_repair(const std::string& state_path) {
  if (std::error_code ignored; !std::filesystem::exists(state_path, ignored))
    throw base::Error(state_path, "there is no such state", "Give the --state of this node's monitor.");
  load_watch_state(state_path);
  base::write_output({.path = repair_note_path(state_path), .signature = R"(\d{4}-[-\d]+T\S+\n$)"},
                     base::format_time(base::now()) + "\n");
}

std::optional<base::Time> recorded_repair(const std::string& state_path) {
  const std::string path = repair_note_path(state_path);
  if (std::error_code ignored; !std::filesystem::exists(path, ignored)) return std::nullopt;
  return base::parse_time(base::trim(base::read_file(path)));
}

std::vector<std::string> current_problems(const WatchState& state) {
  std::vector<std::string> problems;
  problems.reserve(state.faults.size());
  for (const auto& fault : state.faults) problems.push_back(fault.second.summary);
  for (const auto& [name, port] : state.ports) {
    if (port.in_use && !port.active) problems.push_back(fmt::format("The port {} is down.", name));
  }
  return problems;
}

}  // namespace gpuforensics::fleet
