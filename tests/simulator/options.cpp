#include "simulator/options.hpp"

#include <fmt/core.h>

#include "base/collections.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace gpuforensics::simulator {
namespace {

const std::map<std::string_view, int Scenario::*> number_options = {
    {"ranks", &Scenario::ranks},
    {"gpus_per_node", &Scenario::gpus_per_node},
    {"group_size", &Scenario::group_size},
    {"retries", &Scenario::retries},
    {"skew_ms", &Scenario::skew_ms},
    {"zone_minutes", &Scenario::zone_minutes},
    {"lost_percent", &Scenario::lost_percent},
    {"cut_percent", &Scenario::cut_percent}};
const std::map<std::string_view, bool Scenario::*> switch_options = {
    {"chatty", &Scenario::chatty},
    {"traces", &Scenario::traces},
    {"dumps", &Scenario::dumps},
    {"noise", &Scenario::noise},
    {"clutter", &Scenario::clutter},
    {"node_evidence", &Scenario::node_evidence},
    {"scheduler_records", &Scenario::scheduler_records}};
const std::map<std::string_view, Layout> layout_names = {{"merged", Layout::merged},
                                                         {"bare", Layout::bare},
                                                         {"per_node", Layout::per_node},
                                                         {"per_rank", Layout::per_rank}};

bool set_number(Scenario& scenario, std::string_view name, std::optional<std::int64_t> value) {
  if (!value || *value < -1'000'000'000 || *value > 1'000'000'000) return false;
  if (const auto* number = base::lookup(number_options, name)) {
    scenario.** number = static_cast<int>(*value);
  } else if (const auto* flag = base::lookup(switch_options, name)) {
    scenario.** flag = *value != 0;
  } else if (name == "seed") {
    scenario.seed = static_cast<std::uint64_t>(*value);
  } else if (name == "steps") {
    scenario.steps = *value;
  } else if (name == "culprit") {
    scenario.culprit = static_cast<int>(*value);
  } else {
    return false;
  }
  return true;
}

}  // namespace

Scenario parse_scenario(std::string_view words) {
  Scenario scenario;
  std::optional<std::uint64_t> size;
  for (const std::string_view word : base::words(words)) {
    const std::string_view name = word.substr(0, word.find('='));
    const std::string_view value = word.substr(word.find('=') + 1);
    if (name == "fault") {
      scenario.fault = value;
    } else if (name == "layout" && layout_names.contains(value)) {
      scenario.layout = layout_names.at(value);
    } else if (name == "size" && base::parse_size(value)) {
      size = base::parse_size(value);
    } else if (!set_number(scenario, name, base::parse_int(value))) {
      throw base::Error("", fmt::format("'{}' is not an option", word),
                        "The options are:\n" + scenario_usage());
    }
  }
  if (size) scenario.steps = steps_for_size(scenario, *size);
  return scenario;
}

std::string scenario_usage() {
  const Scenario defaults;
  std::string text = fmt::format(
      "  fault={}, or one of: {}\n  layout=merged, or bare, per_node or per_rank\n  seed={}\n  "
      "culprit=RANK\n  steps={}, or size=1G\n",
      defaults.fault, base::join(fault_names(), " "), defaults.seed, defaults.steps);
  for (const auto& [name, member] : number_options) text += fmt::format("  {}={}\n", name, defaults.*member);
  for (const auto& [name, member] : switch_options)
    text += fmt::format("  {}={:d}\n", name, defaults.*member);
  return text;
}

}  // namespace gpuforensics::simulator
