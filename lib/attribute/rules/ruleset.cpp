#include "attribute/rules/ruleset.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "attribute/analysis.hpp"
#include "attribute/rules/prepared_scanner.hpp"
#include "attribute/rules/rule_checks.hpp"
#include "attribute/rules/rule_parser.hpp"
#include "base/sha256.hpp"
#include "base/system/file.hpp"
#include "base/system/resources.hpp"
#include "base/text.hpp"
#include "incident/join/gatherer.hpp"

namespace gpuforensics::attribute {
namespace {

const std::vector<base::Yaml>& members_in(const base::Yaml& file, std::string_view key) {
  static const std::vector<base::Yaml> none;
  const base::Yaml* map = file.find(key);
  return map != nullptr ? map->members() : none;
}

template <typename Parse>
void add_rules(const base::Yaml* entries, Parse parse, std::vector<Rule>& rules) {
  if (entries == nullptr) return;
  std::set<std::string> ids;
  for (const base::Yaml& entry : entries->items()) {
    const std::string& id = entry.at("id").text();
    if (!ids.insert(id).second)
      throw entry.error(fmt::format("the id '{}' is used twice in this file", id), "Rename one of them.");
    const auto earlier =
        std::find_if(rules.begin(), rules.end(), [&](const Rule& rule) { return rule.id == id; });
    if (entry.boolean_or("disabled", false)) {
      if (earlier == rules.end())
        throw entry.error(fmt::format("there is no rule '{}' to disable", id),
                          "See 'gpuforensics rules list'.");
      rules.erase(earlier);
    } else if (earlier == rules.end()) {
      rules.push_back(parse(entry));
    } else {
      *earlier = parse(entry);
    }
  }
}

std::shared_ptr<const Ruleset> build_ruleset(const std::vector<std::string>& folders) {
  auto ruleset = std::make_shared<Ruleset>();
  std::vector<base::Yaml> files;
  base::Sha256 hash;
  // A source's rules decode its own messages, so they run before the model's.
  std::vector<std::string> names = base::resource_names("rulesets/");
  std::stable_partition(names.begin(), names.end(),
                        [](const std::string& name) { return name.starts_with("rulesets/sources/"); });
  for (const std::string& name : names) {
    hash.update(base::resource_text(name));
    files.push_back(base::resource_yaml(name));
  }
  for (const std::string& folder : folders) {
    for (const std::string& path : base::yaml_files_in(folder)) {
      const std::string text = base::decode_saved_text(base::read_file(path));
      hash.update(text);
      files.push_back(base::Yaml::parse(text, path));
    }
  }
  ruleset->sha256 = hash.finish();
  ruleset->version =
      base::resource_yaml("rulesets/ruleset.yaml").at("version").text() + (folders.empty() ? "" : "+site");

  // Macros first: a site that redefines one changes the built-in rules that use it.
  Condition::Macros macros;
  for (const base::Yaml& file : files) {
    file.allow_keys({"version", "artifact", "kinds", "prefixes", "log_formats", "macros", "tables", "rules",
                     "propagation", "causes", "remedies"});
    for (const base::Yaml& macro : members_in(file, "macros")) macros[macro.key()] = macro;
  }
  for (const base::Yaml& file : files) {
    ruleset->catalogue.add(file);
    for (const base::Yaml& table : members_in(file, "tables"))
      parse_table(table, ruleset->tables[table.key()]);
    for (const base::Yaml& cause : members_in(file, "causes"))
      ruleset->causes[cause.key()] = parse_cause(cause);
    for (const base::Yaml& remedy : members_in(file, "remedies"))
      ruleset->remedies[remedy.key()] = parse_remedy(remedy);
    add_rules(
        file.find("rules"), [&](const base::Yaml& entry) { return parse_rule(entry, macros); },
        ruleset->rules);
    add_rules(file.find("propagation"), parse_propagation, ruleset->rules);
  }
  std::stable_sort(ruleset->rules.begin(), ruleset->rules.end(),
                   [](const Rule& a, const Rule& b) { return a.stage < b.stage; });
  // The built-in files alone are checked by 'rules test', not at every start.
  if (!folders.empty()) check_references(*ruleset);
  ruleset->extractor =
      std::make_unique<extract::Extractor>(ruleset->catalogue, incident::all_readers(), prepared_scanner());
  return ruleset;
}

}  // namespace

std::string_view name_of(Stage stage) {
  return std::array{"early", "filter", "refine"}.at(static_cast<std::size_t>(stage));
}

std::shared_ptr<const Ruleset> load_ruleset(const std::vector<std::string>& folders) {
  if (!folders.empty()) return build_ruleset(folders);
  // It is never freed, which would only delay the exit.
  static const auto* const built_in = new std::shared_ptr<const Ruleset>(build_ruleset({}));
  return *built_in;
}

std::string ruleset_version(const Ruleset& ruleset) { return ruleset.version; }

}  // namespace gpuforensics::attribute
