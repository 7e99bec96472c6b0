#include "scan/log_formats.hpp"

#include <algorithm>
#include <set>

#include "base/collections.hpp"
#include "base/system/resources.hpp"

namespace gpuforensics::scan {
namespace {

void add_level_words(const base::Yaml* map, LevelWords& words) {
  if (map == nullptr) return;
  static const std::vector<std::string> names{"debug", "info", "warning", "error", "fatal"};
  map->allow_keys({"debug", "info", "warning", "error", "fatal"});
  for (const base::Yaml& level : map->members()) {
    const auto index = std::find(names.begin(), names.end(), level.key()) - names.begin();
    for (const std::string& word : level.texts()) {
      if (word.empty() || !std::all_of(word.begin(), word.end(), base::is_alpha))
        throw level.error("a level is written in letters alone", "Put anything else in the form.");
      words.emplace_back(word, static_cast<LogLevel>(index + 1));
    }
  }
}

void add_conditions(const base::Yaml* map, bool must_match, KnownPrefix& prefix) {
  if (map == nullptr) return;
  const std::vector<std::string>& names = field_names();
  for (const base::Yaml& test : map->members()) {
    const auto name = std::find(names.begin(), names.end(), test.key());
    if (name == names.end())
      throw test.error("there is no field '" + test.key() + "'",
                       "Name a field of the form, 'prefix' or 'message'.");
    prefix.conditions.push_back({static_cast<Field>(name - names.begin()), must_match,
                                 std::make_unique<base::Regex>(test.text(), test.place())});
  }
}

std::unique_ptr<KnownPrefix> parse_prefix(const base::Yaml& entry) {
  entry.allow_keys({"id", "layer", "form", "where", "unless", "levels", "recurring", "opens_line", "indented",
                    "weak", "last", "whole_seconds", "examples", "counterexamples"});
  using Layer = KnownPrefix::Layer;
  auto prefix = std::make_unique<KnownPrefix>();
  prefix->id = entry.at("id").text();
  prefix->layer =
      static_cast<Layer>(entry.at("layer").choice({"carrier", "launcher", "process", "logger", "kernel"}));
  const base::Yaml& forms = entry.at("form");
  for (const std::string& notation : forms.texts()) prefix->forms.emplace_back(notation, forms.place());
  if (prefix->forms.empty()) throw forms.error("the prefix has no form", "Give at least one.");
  add_conditions(entry.find("where"), true, *prefix);
  add_conditions(entry.find("unless"), false, *prefix);
  add_level_words(entry.find("levels"), prefix->levels);
  prefix->recurring = entry.boolean_or("recurring", false);
  prefix->weak = entry.boolean_or("weak", false);
  prefix->opens_line = entry.boolean_or(
      "opens_line", !prefix->weak && (prefix->layer == Layer::process || prefix->layer == Layer::kernel));
  prefix->indented = entry.boolean_or("indented", prefix->layer > Layer::launcher);
  prefix->last = entry.boolean_or("last", false);
  prefix->whole_seconds = entry.boolean_or("whole_seconds", false);
  prefix->source = entry;
  return prefix;
}

std::string letters_and_digits_of(std::string_view key) {
  std::string plain = base::lower(key);
  std::erase_if(plain, [](char c) { return !base::is_alnum(c); });
  return plain;
}

}  // namespace

void LogFormats::add(const base::Yaml& file) {
  if (const base::Yaml* entries = file.find("prefixes")) add_prefixes(*entries);
  if (const base::Yaml* section = file.find("log_formats")) add_vocabulary(*section);
}

void LogFormats::add_prefixes(const base::Yaml& entries) {
  const auto index = [this](const KnownPrefix& prefix) {
    for (const PrefixForm& form : prefix.forms) forms_.add(prefix, form);
  };
  std::set<std::string> ids;
  for (const base::Yaml& entry : entries.items()) {
    const std::string& id = entry.at("id").text();
    if (!ids.insert(id).second)
      throw entry.error("the id '" + id + "' is used twice in this file", "Rename one of them.");
    const std::size_t replaced = std::erase_if(prefixes_, [&](const auto& known) { return known->id == id; });
    if (replaced > 0) {
      forms_ = {};
      for (const auto& prefix : prefixes_) index(*prefix);
    }
    if (!entry.boolean_or("disabled", false)) {
      index(*prefixes_.emplace_back(parse_prefix(entry)));
    } else if (replaced == 0) {
      throw entry.error("there is no prefix '" + id + "' to disable", "See 'gpuforensics rules list'.");
    }
  }
}

void LogFormats::add_vocabulary(const base::Yaml& section) {
  section.allow_keys({"levels", "openings", "host_names", "keys"});
  add_level_words(section.find("levels"), levels_);
  for (const std::string& notation : section.texts_or_none("openings"))
    openings_.emplace_back(notation, section.at("openings").place());
  for (const std::string& expression : section.texts_or_none("host_names"))
    host_names_.emplace_back(expression, section.at("host_names").place());
  const base::Yaml* roles = section.find("keys");
  if (roles == nullptr) return;
  static const std::vector<std::string> names{"message", "detail", "counter", "time", "uptime",
                                              "host",    "pod",    "source",  "rank", "local_rank",
                                              "level",   "stream", "program"};
  for (const base::Yaml& role : roles->members()) {
    const auto name = std::find(names.begin(), names.end(), role.key());
    if (name == names.end())
      throw role.error("a key cannot mean '" + role.key() + "'",
                       "Use one of " + base::join(names, ", ") + ".");
    // A later file's keys come before an earlier one's, so that a site's win.
    const std::vector<std::string> keys = role.texts();
    int order = -static_cast<int>(keys_.size() + keys.size());
    for (const std::string& key : keys)
      keys_[letters_and_digits_of(key)] = {static_cast<KeyRole>(name - names.begin()), order++};
  }
}

LogLevel LogFormats::level_named(std::string_view word) const {
  const std::string wanted = base::lower(word);
  for (const auto& [spelling, level] : levels_) {
    if (spelling.size() == wanted.size() && base::lower(spelling) == wanted) return level;
  }
  return LogLevel::none;
}

bool LogFormats::has_opening(std::string_view text) const {
  StampCache stamps;
  FormMatch found;
  return !text.empty() && std::any_of(openings_.begin(), openings_.end(), [&](const PrefixForm& form) {
    return form.can_start_with(text.front()) && form.match(text, levels_, stamps, found);
  });
}

bool LogFormats::is_host_name(std::string_view name) const {
  return std::any_of(host_names_.begin(), host_names_.end(),
                     [&](const base::Regex& shape) { return shape.occurs_in(name); });
}

std::optional<KeyMeaning> LogFormats::meaning_of(std::string_view key) const {
  // "host.name" is a host, though "name" is not: the last two parts are tried before the last alone.
  const std::size_t last = key.find_last_of("./");
  if (last != std::string_view::npos && last > 0) {
    const std::string_view two_parts = key.substr(key.find_last_of("./", last - 1) + 1);
    if (const KeyMeaning* meaning = base::lookup(keys_, letters_and_digits_of(two_parts))) return *meaning;
  }
  const KeyMeaning* meaning = base::lookup(keys_, letters_and_digits_of(key.substr(last + 1)));
  return meaning != nullptr ? std::optional(*meaning) : std::nullopt;
}

const LogFormats& built_in_formats() {
  static const std::unique_ptr<const LogFormats> formats = [] {
    auto loaded = std::make_unique<LogFormats>();
    for (const std::string& name : base::resource_names("rulesets/")) {
      if (name.ends_with("prefixes.yaml")) loaded->add(base::resource_yaml(name));
    }
    return loaded;
  }();
  return *formats;
}

}  // namespace gpuforensics::scan
