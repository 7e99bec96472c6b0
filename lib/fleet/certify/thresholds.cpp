#include "fleet/certify/thresholds.hpp"

#include <fmt/core.h>

#include "base/json.hpp"
#include "base/system/file.hpp"
#include "base/system/resources.hpp"
#include "base/text.hpp"
#include "base/yaml_values.hpp"
#include "fleet/config_values.hpp"

namespace gpuforensics::fleet {
namespace {

double positive_limit(const base::Yaml& value) {
  if (value.number() > 0) return value.number();
  throw value.error(fmt::format("'{}' is not above zero", value.text()),
                    "Give a limit, or leave the check out.");
}

std::string suite_command(const base::Yaml& section) {
  return std::string(base::trim(section.text_or("run")));
}

bool allows_warnings(const base::Yaml& section) { return section.boolean_or("allow_warnings", true); }

Thresholds::Triage parse_triage_section(const base::Yaml& yaml) {
  yaml.allow_keys({"questions", "skip", "allow_warnings"});
  Thresholds::Triage triage{.allow_warnings = allows_warnings(yaml)};
  if (const auto* questions = yaml.find("questions")) triage.questions = questions->texts();
  if (const auto* skip = yaml.find("skip")) triage.skip = skip->texts();
  return triage;
}

Thresholds::Bandwidth parse_bandwidth_section(const base::Yaml& yaml) {
  yaml.allow_keys({"run", "min_bus_gbps", "peak"});
  Thresholds::Bandwidth bandwidth{suite_command(yaml)};
  if (const auto* peak = yaml.find("peak")) bandwidth.peak = peak->boolean();
  const base::Yaml* least = yaml.find("min_bus_gbps");
  if (least == nullptr) return bandwidth;
  if (!least->is_map()) {
    bandwidth.least[0] = positive_limit(*least);
    return bandwidth;
  }
  for (const base::Yaml& size : least->members()) {
    const std::int64_t nodes = base::parse_int(size.key()).value_or(0);
    if (nodes < 1 && size.key() != "other") {
      throw size.error(fmt::format("'{}' is not a number of nodes", size.key()),
                       "Write it like {1: 430, other: 170}.");
    }
    bandwidth.least[static_cast<std::size_t>(nodes)] = positive_limit(size);
  }
  return bandwidth;
}

Thresholds::Training parse_training_section(const base::Yaml& yaml) {
  yaml.allow_keys({"run", "max_step_seconds", "min_goodput"});
  Thresholds::Training training{suite_command(yaml)};
  if (const auto* step = yaml.find("max_step_seconds")) training.max_step_seconds = positive_limit(*step);
  if (const auto* goodput = yaml.find("min_goodput")) training.min_goodput = share_of(*goodput);
  return training;
}

/// JSON is YAML, and quotes any text safely.
std::string yaml_entry(std::string_view key, const base::Json& value) {
  return fmt::format("  {}: {}", key, base::dump_json_line(value));
}

std::string section_head(std::string_view name, const std::string& run) {
  return fmt::format("\n{}:\n{}", name, run.empty() ? "" : yaml_entry("run", run));
}

}  // namespace

Thresholds load_thresholds(const std::string& path) {
  const base::Yaml root = base::load_yaml(path);
  base::require_version(root);
  root.allow_keys({"version", "timeout", "triage", "drift", "dcgm_diag", "nccl_tests", "training"});
  Thresholds out{path};
  if (const auto* timeout = root.find("timeout")) out.timeout = base::positive_duration(*timeout);
  if (const auto* triage = root.find("triage")) out.triage = parse_triage_section(*triage);
  if (const auto* drift = root.find("drift")) {
    drift->allow_keys({"lock"});
    out.lock = beside(path, drift->at("lock").text());
  }
  if (const auto* diagnostic = root.find("dcgm_diag")) {
    diagnostic->allow_keys({"run", "allow_warnings"});
    out.dcgm_diag = {suite_command(*diagnostic), allows_warnings(*diagnostic)};
  }
  if (const auto* bandwidth = root.find("nccl_tests")) out.nccl_tests = parse_bandwidth_section(*bandwidth);
  if (const auto* training = root.find("training")) out.training = parse_training_section(*training);
  return out;
}

void prepare_to_judge(Thresholds& t) {
  const auto refuse = [&](const char* cause) {
    return base::Error(t.file, cause, "Set your own, or derive them from good nodes with --write-baseline.");
  };
  if (!t.triage && t.lock.empty() && !t.dcgm_diag && !t.nccl_tests && !t.training)
    throw refuse("it has no checks");
  if (t.nccl_tests && t.nccl_tests->least.empty()) throw refuse("nccl_tests has no min_bus_gbps");
  if (t.training && !t.training->max_step_seconds && !t.training->min_goodput) {
    throw refuse("training has neither max_step_seconds nor min_goodput");
  }
  if (!t.lock.empty()) t.pins = assess::parse_lock(base::read_file(t.lock), t.lock);
}

std::string thresholds_yaml(const Thresholds& t) {
  std::string out = fmt::format("version: 1\ntimeout: {}s\n", base::to_seconds(t.timeout));
  if (t.triage) {
    out += section_head("triage", "") + yaml_entry("questions", t.triage->questions) +
           yaml_entry("allow_warnings", t.triage->allow_warnings);
    if (!t.triage->skip.empty()) out += "  # These are not checked.\n" + yaml_entry("skip", t.triage->skip);
  }
  if (!t.lock.empty()) out += section_head("drift", "") + yaml_entry("lock", t.lock);
  if (t.dcgm_diag) {
    out += section_head("dcgm_diag", t.dcgm_diag->run) +
           yaml_entry("allow_warnings", t.dcgm_diag->allow_warnings);
  }
  if (t.nccl_tests) {
    out += section_head("nccl_tests", t.nccl_tests->run) + yaml_entry("peak", t.nccl_tests->peak) +
           "  min_bus_gbps:  # by the number of nodes in the run\n";
    for (const auto& [nodes, least] : t.nccl_tests->least) {
      out += "  " + yaml_entry(nodes == 0 ? "other" : std::to_string(nodes), least);
    }
  }
  if (t.training) {
    out += section_head("training", t.training->run);
    if (t.training->max_step_seconds) out += yaml_entry("max_step_seconds", *t.training->max_step_seconds);
    if (t.training->min_goodput) out += yaml_entry("min_goodput", *t.training->min_goodput);
  }
  return out;
}

}  // namespace gpuforensics::fleet
