#include "extract/vocabulary.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.hpp"

namespace gpuforensics::extract {
namespace {

constexpr auto level_names =
    std::to_array<std::string_view>({"slow", "vague", "inferred", "weak", "error", "suspect", "specific",
                                     "scheduler", "node", "failing", "broken", "lost"});
constexpr std::array<Level, level_names.size()> named_levels{
    Level::slow,     Level::vague,     Level::inferred, Level::weak,    Level::error,  Level::suspect,
    Level::specific, Level::scheduler, Level::node,     Level::failing, Level::broken, Level::lost};

constexpr auto mechanism_names = std::to_array<std::string_view>({"device_fault",  "device_aftermath",
                                                                  "driver_report", "link_fault",
                                                                  "node_loss",     "node_fault",
                                                                  "slowdown",      "lag",
                                                                  "scheduler_act", "cancel",
                                                                  "signal",        "memory_kill",
                                                                  "kill",          "crash",
                                                                  "device_error",  "job_error",
                                                                  "exception",     "last_words",
                                                                  "passed_on",     "transfer_error",
                                                                  "absence",       "wait",
                                                                  "stall",         "lost_peer",
                                                                  "consequence",   "abort",
                                                                  "shutdown",      "exit",
                                                                  "teardown"});
static_assert(mechanism_names.size() == static_cast<std::size_t>(Mechanism::teardown));

constexpr auto blame_names = std::to_array<std::string_view>({"place", "host", "host_port", "nobody"});

std::optional<std::size_t> position_among(std::span<const std::string_view> names, std::string_view name) {
  const auto found = std::find(names.begin(), names.end(), name);
  return found != names.end() ? std::optional<std::size_t>(found - names.begin()) : std::nullopt;
}

}  // namespace

std::string_view name_of(Mechanism mechanism) {
  return mechanism == Mechanism::none ? "" : mechanism_names.at(static_cast<std::size_t>(mechanism) - 1);
}

std::optional<Level> level_named(std::string_view text) {
  if (const auto position = position_among(level_names, text)) return named_levels.at(*position);
  const std::optional<double> number = base::parse_double(text);
  if (!number) return std::nullopt;
  return *std::min_element(named_levels.begin(), named_levels.end(), [&](Level a, Level b) {
    return std::abs(static_cast<int>(a) - *number) < std::abs(static_cast<int>(b) - *number);
  });
}

Mechanism mechanism_named(std::string_view name) {
  const auto position = name.empty() ? std::nullopt : position_among(mechanism_names, name);
  return position ? static_cast<Mechanism>(*position + 1) : Mechanism::none;
}

Blame blame_named(std::string_view name) {
  return static_cast<Blame>(position_among(blame_names, name).value_or(0));
}

std::span<const std::string_view> choices_of(std::string_view field) {
  static constexpr auto roles = std::to_array<std::string_view>({"fact", "notice", "symptom", "fault"});
  static constexpr auto confidences = std::to_array<std::string_view>({"low", "medium", "high"});
  static constexpr auto sharers = std::to_array<std::string_view>({"nothing", "host", "cluster"});
  static constexpr auto booleans = std::to_array<std::string_view>({"true", "false"});
  if (field == "role") return roles;
  if (field == "weight") return level_names;
  if (field == "mechanism") return mechanism_names;
  if (field == "blames") return blame_names;
  if (field == "confidence") return confidences;
  if (field == "shared") return sharers;
  if (field == "fatal" || field == "persists") return booleans;
  return {};
}

}  // namespace gpuforensics::extract
