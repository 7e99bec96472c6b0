#include "collect/probes/probes.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "base/collections.hpp"
#include "base/system/resources.hpp"
#include "base/text.hpp"
#include "base/yaml_values.hpp"
#include "collect/artifact_names.hpp"

namespace gpuforensics::collect {
namespace {

Phase phase_of(const base::Yaml& entry) {
  const std::string name = entry.text_or("phase", "node");
  if (name == "node") return Phase::node;
  if (name == "live") return Phase::live;
  if (name == "trigger_dump") return Phase::trigger_dump;
  if (name == "hardware") return Phase::hardware;
  if (name == "vendor") return Phase::vendor;
  throw entry.at("phase").error(fmt::format("'{}' is not a phase", name),
                                "Use live, trigger_dump, node, hardware or vendor.");
}

Probe read_probe(const base::Yaml& entry) {
  entry.allow_keys({"id", "what", "file", "phase", "needs", "optional", "gpu", "root", "twice", "one_file",
                    "timeout", "run"});
  Probe probe;
  probe.id = entry.at("id").text();
  probe.what = entry.text_or("what", "the output of " + probe.id);
  probe.file = entry.text_or("file", base::replace_all(probe.id, "_", "-") + ".txt");
  if (safe_name(probe.file) != probe.file) {
    throw entry.error(fmt::format("'{}' is not a plain file name", probe.file),
                      "Use letters, digits, dots, dashes and underscores in a probe's id and file.");
  }
  probe.phase = phase_of(entry);
  probe.needs = entry.texts_or_none("needs");
  if (const base::Yaml* gpu = entry.find("gpu")) {
    const std::vector<std::string> vendors{"nvidia", "amd"};
    probe.gpu = vendors.at(gpu->choice(vendors));
  }
  probe.optional = entry.boolean_or("optional", false);
  probe.root = entry.boolean_or("root", false);
  probe.one_file = entry.boolean_or("one_file", false);
  if (const base::Yaml* twice = entry.find("twice")) probe.twice = base::positive_duration(*twice);
  if (const base::Yaml* timeout = entry.find("timeout")) probe.timeout = base::positive_duration(*timeout);
  probe.run = base::trim(entry.at("run").text());
  return probe;
}

void add_default_files(const base::Yaml& files, ProbeCatalogue& catalogue) {
  if (files.is_scalar()) return catalogue.files.push_back({files.text(), ""});
  for (const base::Yaml& file : files.items()) {
    if (file.is_map()) file.allow_keys({"path", "unless"});
    catalogue.files.push_back(file.is_map() ? DefaultFile{file.at("path").text(), file.text_or("unless")}
                                            : DefaultFile{file.text(), ""});
  }
}

void add_probe_file(const base::Yaml& file, ProbeCatalogue& catalogue) {
  base::require_version(file);
  file.allow_keys({"version", "helpers", "variables", "files", "file_variables", "probes"});
  catalogue.helpers += file.text_or("helpers") + "\n";
  if (const base::Yaml* variables = file.find("variables")) {
    variables->allow_keys({"allowed", "denied"});
    for (const base::Yaml& pattern : variables->members()) {
      if (!RE2(pattern.text(), RE2::Quiet).ok()) {
        throw pattern.error("this is not a regular expression", "Write it like MYSITE_[A-Z_]*|OTHER.");
      }
      std::string& all =
          pattern.key() == "allowed" ? catalogue.allowed_variables : catalogue.denied_variables;
      all += (all.empty() ? "" : "|") + pattern.text();
    }
  }
  if (const base::Yaml* files = file.find("files")) add_default_files(*files, catalogue);
  if (const base::Yaml* variables = file.find("file_variables")) {
    for (const base::Yaml& entry : variables->members()) catalogue.file_variables[entry.key()] = entry.text();
  }
  if (file.find("probes") == nullptr) return;
  for (const base::Yaml& entry : file.at("probes").items()) {
    Probe probe = read_probe(entry);
    const auto same = std::find_if(catalogue.probes.begin(), catalogue.probes.end(),
                                   [&](const Probe& other) { return other.id == probe.id; });
    (same == catalogue.probes.end() ? catalogue.probes.emplace_back() : *same) = std::move(probe);
  }
}

void require_known_probes(const std::vector<std::string>& wanted, const ProbeCatalogue& catalogue) {
  std::vector<std::string> ids;
  ids.reserve(catalogue.probes.size());
  for (const Probe& probe : catalogue.probes) ids.push_back(probe.id);
  for (const std::string& id : wanted) {
    if (base::has(ids, id)) continue;
    const auto near = base::closest(id, ids);
    throw base::Error("", fmt::format("there is no probe '{}'", id),
                      near ? fmt::format("Did you mean {}?", *near)
                           : fmt::format("The probes are: {}.", base::join(ids, ", ")));
  }
}

}  // namespace

bool ProbeCatalogue::allows_variable(std::string_view name) const {
  const re2::StringPiece text(name.data(), name.size());
  return RE2::FullMatch(text, allowed_variables) && !RE2::PartialMatch(text, denied_variables);
}

ProbeCatalogue load_catalogue(const Config& config) {
  ProbeCatalogue catalogue;
  catalogue.helpers = base::resource_text("matrices/collect/helpers.sh");
  add_probe_file(base::resource_yaml("matrices/collect/probes.yaml"), catalogue);
  for (const std::string& path : config.probe_files) {
    for (const std::string& file : base::yaml_files_in(path))
      add_probe_file(base::load_yaml(file), catalogue);
  }
  require_known_probes(config.only_probes, catalogue);
  require_known_probes(config.skip_probes, catalogue);
  std::erase_if(catalogue.probes, [&](const Probe& probe) {
    const bool has_own_flag = probe.phase == Phase::trigger_dump || probe.phase == Phase::vendor;
    return base::has(config.skip_probes, probe.id) ||
           (!config.only_probes.empty() && !has_own_flag && !base::has(config.only_probes, probe.id));
  });
  return catalogue;
}

std::string_view recommended_environment() { return base::resource_text("matrices/collect/environment.sh"); }

}  // namespace gpuforensics::collect
