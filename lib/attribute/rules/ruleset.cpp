#include "attribute/rules/ruleset.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <future>
#include <set>
#include <utility>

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

/// Moves each rule that has `after` to just behind the rule that it names, unless it already runs later.
void move_rules_after_others(std::vector<Rule>& rules) {
  std::vector<std::string> ids;
  for (const Rule& rule : rules) {
    if (rule.source.find("after") != nullptr) ids.push_back(rule.id);
  }
  const auto named = [&rules](const std::string& id) {
    return std::find_if(rules.begin(), rules.end(), [&](const Rule& rule) { return rule.id == id; });
  };
  for (const std::string& id : ids) {
    const auto rule = named(id);
    const auto other = named(rule->source.at("after").text());
    if (other != rules.end() && other > rule) std::rotate(rule, rule + 1, other + 1);
  }
}

/// A site's NAME replaces the built-in "amd.NAME", "slurm.NAME" and so on too, but not the site's own.
/// `sites_own` gathers the names that the site's files define.
template <typename ByName>
void drop_platform_versions(const std::vector<base::Yaml>& entries, std::set<std::string>& sites_own,
                            ByName& known) {
  for (const base::Yaml& entry : entries) {
    sites_own.insert(entry.key());
    std::erase_if(known, [&](const auto& other) {
      return other.first.ends_with("." + entry.key()) && !sites_own.contains(other.first);
    });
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
                     "propagation", "causes", "remedies", "snippets", "schedulers", "gpu_vendors"});
    ruleset->catalogue.add(file);
    for (const base::Yaml& macro : members_in(file, "macros")) macros[macro.key()] = macro;
  }
  // It needs only the catalogue, and takes as long as the rules do. Every command waits for both.
  auto extractor = std::async([&catalogue = std::as_const(ruleset->catalogue)] {
    return std::make_unique<extract::Extractor>(catalogue, incident::all_readers(), prepared_scanner());
  });
  const extract::Platforms& platforms = ruleset->catalogue.platforms();
  std::set<std::string> site_remedies;
  std::set<std::string> site_snippets;
  for (std::size_t i = 0; i < files.size(); ++i) {
    const base::Yaml& file = files[i];
    const bool is_sites = i >= names.size();
    // A site's rule then takes the place of a built-in one where that has come to stand.
    if (i == names.size()) move_rules_after_others(ruleset->rules);
    for (const base::Yaml& table : members_in(file, "tables"))
      parse_table(table, ruleset->tables[table.key()]);
    for (const base::Yaml& cause : members_in(file, "causes"))
      ruleset->causes[cause.key()] = parse_cause(cause, platforms);
    if (is_sites) {
      drop_platform_versions(members_in(file, "remedies"), site_remedies, ruleset->remedies);
      drop_platform_versions(members_in(file, "snippets"), site_snippets, ruleset->snippets);
    }
    for (const base::Yaml& remedy : members_in(file, "remedies"))
      ruleset->remedies[remedy.key()] = parse_remedy(remedy, platforms);
    for (const base::Yaml& snippet : members_in(file, "snippets"))
      ruleset->snippets[snippet.key()] = snippet.texts();
    add_rules(
        file.find("rules"), [&](const base::Yaml& entry) { return parse_rule(entry, macros); },
        ruleset->rules);
    add_rules(file.find("propagation"), parse_propagation, ruleset->rules);
  }
  move_rules_after_others(ruleset->rules);
  std::stable_sort(ruleset->rules.begin(), ruleset->rules.end(),
                   [](const Rule& a, const Rule& b) { return a.stage < b.stage; });
  // The built-in files alone are checked by 'rules test', not at every start.
  if (!folders.empty()) check_references(*ruleset);
  ruleset->extractor = extractor.get();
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

}  // namespace gpuforensics::attribute
