#include "redact/policy/policy.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <array>

#include "base/collections.hpp"
#include "base/cursor.hpp"
#include "base/hostlist.hpp"
#include "base/system/resources.hpp"
#include "base/text.hpp"
#include "redact/policy/address.hpp"
#include "redact/policy/anchors.hpp"
#include "redact/policy/spelling.hpp"
#include "scan/digitless.hpp"

namespace gpuforensics::redact {
namespace {

using base::Yaml;

constexpr std::int64_t policy_format = 1;

Class parse_class(std::string_view name, const std::string& place) {
  if (const auto what = class_named(name)) return *what;
  const auto guess = base::closest(name, class_names());
  throw base::Error(
      place, "'" + base::printable(name) + "' is not a class of values",
      guess ? "Did you mean '" + *guess + "'?" : "The classes are " + base::join(class_names(), ", ") + ".");
}

/// The enumerator at the position of the node's text among `names`.
template <typename Enum>
Enum parse_choice(const Yaml* node, const std::vector<std::string>& names) {
  if (node == nullptr) return Enum{};
  const auto found = std::find(names.begin(), names.end(), node->text());
  if (found == names.end()) {
    throw node->error("'" + node->text() + "' is not a choice here",
                      "Use one of " + base::join(names, ", ") + ".");
  }
  return static_cast<Enum>(found - names.begin());
}

ValueCheck parse_check(const Yaml& rule) {
  return parse_choice<ValueCheck>(rule.find("check"), {"any", "text", "random", "numbered"});
}

/// A list stands for any of its items.
base::Regex parse_regex(const Yaml& node, const std::string& before = {}, const std::string& after = {}) {
  return base::Regex(before + "(?:" + base::join(node.texts(), "|") + ")" + after, node.place()).checked();
}

std::vector<std::string> parse_anchors(const Yaml& node) {
  std::vector<std::string> all;
  for (const std::string& anchor : node.texts()) {
    auto literals = expand_anchor(anchor);
    if (!literals) {
      throw node.error(
          "'" + anchor + "' is not an anchor",
          "Write plain text, with (one|other), [a-c] and ? for choices, and a backslash before other marks.");
    }
    base::append(all, std::move(*literals));
  }
  return all;
}

ValuePattern parse_pattern(const Yaml& node) {
  node.allow_keys({"id", "anchors", "match", "any_case", "check", "starts_word", "guess"});
  ValuePattern pattern{.id = node.at("id").text(),
                       .anchors = parse_anchors(node.at("anchors")),
                       .any_case = node.boolean_or("any_case", false),
                       .check = parse_check(node),
                       .starts_word = node.boolean_or("starts_word", false),
                       .is_guess = node.boolean_or("guess", false)};
  pattern.regex = parse_regex(node.at("match"), pattern.any_case ? "(?i)" : "");
  if (std::string loose = scan::with_any_digits(pattern.regex.text()); loose != pattern.regex.text())
    pattern.with_any_digits.emplace(std::move(loose), pattern.regex.place());
  const std::vector<std::string> names = pattern.regex.group_names();
  pattern.group_count = names.size();
  for (std::size_t number = 1; number < names.size(); ++number) {
    const std::string name = names[number].substr(0, names[number].find_first_of("0123456789"));
    if (name.empty()) continue;
    const bool is_owner = name == "owner";
    pattern.groups.push_back({number, is_owner ? Class::user : parse_class(name, node.place()), is_owner});
  }
  if (pattern.groups.empty() || pattern.anchors.empty()) {
    throw node.error("this pattern can find nothing",
                     "Give it an anchor, and name a group after a class, as in (?P<secret>...).");
  }
  return pattern;
}

KeyRule parse_key_rule(const Yaml& node) {
  node.allow_keys({"key", "anchors", "class", "check", "owner"});
  KeyRule rule{.key = parse_regex(node.at("key")),
               .check = parse_check(node),
               .is_owner = node.boolean_or("owner", false)};
  const Yaml& what = node.at("class");
  if (what.text() != "harmless") rule.what = parse_class(what.text(), what.place());
  return rule;
}

FileType parse_file_type(const Yaml& node) {
  node.allow_keys({"id", "names", "handling", "keys", "why"});
  FileType type{.id = node.at("id").text(),
                .name = parse_regex(node.at("names"), "(?is)(?:.*/)?"),
                .handling = parse_choice<FileType::Handling>(
                    node.find("handling"), {"text", "environment", "configuration", "leave_out"}),
                .why = node.text_or("why", "the policy leaves out files of this name")};
  if (const Yaml* keys = node.find("keys")) type.keys = parse_regex(*keys, "(?i)^\\s*");
  return type;
}

Example parse_example(const Yaml& node) {
  if (node.is_scalar()) return {node.text(), {}};
  node.allow_keys({"text", "hides"});
  return {node.at("text").text(), node.texts_or_none("hides")};
}

/// A later file's rules come first, so that a site's own win.
template <typename Rule>
void put_first(std::vector<Rule>& rules, const Yaml& list, Rule (*parse)(const Yaml&)) {
  std::vector<Rule> parsed;
  for (const Yaml& item : list.items()) parsed.push_back(parse(item));
  rules.insert(rules.begin(), parsed.begin(), parsed.end());
}

WordSet* word_list(Policy& policy, std::string_view key) {
  if (key == "anonymous") return &policy.anonymous;
  if (key == "common") return &policy.common;
  if (key == "public_domains") return &policy.public_domains;
  if (key == "hosting_domains") return &policy.hosting_domains;
  if (key == "shared_domains") return &policy.shared_domains;
  if (key == "domain_suffixes") return &policy.domain_suffixes;
  return key == "weak_domain_suffixes" ? &policy.weak_domain_suffixes : nullptr;
}

/// In the order of WordList.
constexpr std::array<std::string_view, 8> vocabulary_sections{
    "public_words",    "job_words",     "sentence_words", "public_folders",
    "public_packages", "public_owners", "model_families", "model_variants"};

void add_words(Vocabulary& vocabulary, WordList list, const Yaml& section) {
  for (const std::string& text : section.texts()) {
    for (const std::string_view word : base::words(text)) vocabulary.add(list, word);
  }
}

void add_lines(KnownLines& lines, const Yaml& section) {
  section.allow_keys({"messages", "writers", "errors", "templates", "forms", "services"});
  for (auto [key, list] : {std::pair{"messages", &lines.messages},
                           {"writers", &lines.writers},
                           {"errors", &lines.errors},
                           {"templates", &lines.templates},
                           {"forms", &lines.forms},
                           {"services", &lines.services}}) {
    const Yaml* expressions = section.find(key);
    if (expressions == nullptr) continue;
    // Each in a group of its own, which ends any flag that it sets.
    list->emplace_back("(?:" + base::join(expressions->texts(), ")|(?:") + ")", expressions->place())
        .checked();
  }
}

void apply_flags(Policy& policy, const Yaml& section) {
  for (const std::string& text : section.texts()) {
    try {
      if (section.key() == "keep") policy.keep(text);
      if (section.key() == "also") policy.add_word(text);
      if (section.key() == "withhold") policy.add_withheld(text);
      if (section.key() == "include") policy.include.push_back(text);
    } catch (const base::Error& error) {
      throw section.error(error.cause(), error.remedy());
    }
  }
}

void apply_section(Policy& policy, const Yaml& section) {
  const std::string& key = section.key();
  if (key == "anonymous") add_words(policy.vocabulary, WordList::folder, section);
  if (const auto* listed = std::ranges::find(vocabulary_sections, key); listed != vocabulary_sections.end()) {
    add_words(policy.vocabulary, static_cast<WordList>(listed - vocabulary_sections.begin()), section);
  } else if (WordSet* list = word_list(policy, key)) {
    for (const std::string& text : section.texts()) {
      for (const std::string_view word : base::words(text)) list->insert(base::lower(word));
    }
  } else if (key == "keys") {
    put_first(policy.keys, section, parse_key_rule);
    for (const Yaml& rule : section.items()) {
      if (const Yaml* anchors = rule.find("anchors"))
        base::append(policy.key_anchors, parse_anchors(*anchors));
    }
  } else if (key == "patterns") {
    put_first(policy.patterns, section, parse_pattern);
  } else if (key == "file_types") {
    put_first(policy.file_types, section, parse_file_type);
  } else if (key == "examples") {
    put_first(policy.examples, section, parse_example);
  } else if (key == "variables") {
    policy.variables.push_back(parse_regex(section));
  } else if (key == "listed_variables") {
    policy.listed_variables.push_back(parse_regex(section));
  } else if (key == "public_trees") {
    policy.public_trees.push_back(parse_regex(section, "^"));
  } else if (key == "lines") {
    add_lines(policy.lines, section);
  } else if (key == "versions") {
    section.allow_keys({"not_after", "after", "likely_after"});
    policy.before_address = parse_regex(section.at("not_after"), "(?i)", "$");
    policy.before_version = parse_regex(section.at("after"), "(?i)", "$");
    policy.before_likely_version = parse_regex(section.at("likely_after"), "(?i)", "$");
  } else if (key == "keep" || key == "also" || key == "withhold" || key == "include") {
    apply_flags(policy, section);
  }
}

void apply_document(Policy& policy, const Yaml& document) {
  if (const Yaml* format = document.find("format"); format != nullptr && format->integer() > policy_format) {
    throw format->error("this policy is for a newer gpuforensics", "Upgrade gpuforensics.");
  }
  document.allow_keys({"format",
                       "keep",
                       "also",
                       "patterns",
                       "keys",
                       "file_types",
                       "examples",
                       "variables",
                       "versions",
                       "anonymous",
                       "common",
                       "public_domains",
                       "shared_domains",
                       "domain_suffixes",
                       "weak_domain_suffixes",
                       "include",
                       "withhold",
                       "listed_variables",
                       "lines",
                       "hosting_domains",
                       "public_trees",
                       "public_words",
                       "job_words",
                       "sentence_words",
                       "public_folders",
                       "public_packages",
                       "public_owners",
                       "model_families",
                       "model_variants"});
  for (const Yaml& section : document.members()) {
    if (!section.is_null()) apply_section(policy, section);
  }
}

}  // namespace

void Policy::keep(const std::string& what) {
  const std::size_t equals = what.find('=');
  std::string name = base::lower(base::trim(std::string_view(what).substr(0, equals)));
  if (name == "ip" || name == "ips" || name == "addresses") name = "address";
  if (name.ends_with('s') && !class_named(name)) name.pop_back();
  const Class kept = parse_class(name == "token" ? "secret" : name, "");
  if (kept == Class::secret || kept == Class::binary) {
    throw base::Error(
        "", "a sanitized bundle cannot keep secrets, or data that cannot be scanned",
        "If a key is wrongly taken for a secret's, give it 'class: harmless' in a --policy file.");
  }
  if (equals == std::string::npos) {
    kept_classes.set(index_of(kept));
    return;
  }
  std::string value = base::lower(base::trim(std::string_view(what).substr(equals + 1)));
  if (value.empty() || is_mask(kept)) {
    throw base::Error("", "'" + base::printable(what) + "' names no value that can be kept",
                      "Write a class, or a class and a value such as serial=1650123456789.");
  }
  if (kept == Class::host) {
    for (const std::string& host : base::expand_hostlist(value)) kept_values.insert(base::short_host(host));
  } else if (kept == Class::mac || kept == Class::guid || kept == Class::uuid) {
    kept_values.insert(hex_digits(value.starts_with("0x") ? value.substr(2) : value));
  } else {
    const auto address = Address::parse(value);
    kept_values.insert(address ? address->text() : value);
  }
}

void Policy::add_word(const std::string& word) {
  const std::string_view text = base::trim(word);
  if (text.size() < 2 || text.size() > 255 || std::any_of(text.begin(), text.end(), is_line_break)) {
    throw base::Error("", "a word to replace must be one line of 2 to 255 characters",
                      "Give each word with an --also of its own.");
  }
  also.push_back(base::lower(text));
}

void Policy::add_withheld(const std::string& text) {
  if (base::trim(text).empty() || std::any_of(text.begin(), text.end(), is_line_break)) {
    throw base::Error("", "the text by which to withhold a line must be a part of one line",
                      "Give each text with a --withhold of its own.");
  }
  withhold.push_back(text);
}

bool Policy::keeps(Class what, std::string_view value) const {
  if (what == Class::secret || what == Class::word) return false;
  return kept_classes[index_of(what)] || (!kept_values.empty() && kept_values.contains(base::lower(value)));
}

bool Policy::is_diagnostic(std::string_view variable) const {
  return std::ranges::any_of(variables, [&](const base::Regex& list) { return list.matches(variable); });
}

bool Policy::stays_in_dump(std::string_view variable) const {
  return is_diagnostic(variable) || std::ranges::any_of(listed_variables, [&](const base::Regex& list) {
           return list.matches(variable);
         });
}

bool Policy::includes(const std::string& file_name) const {
  return std::ranges::any_of(include, [&](std::string_view glob) {
    base::take(glob, "./");
    while (glob.ends_with('/')) glob.remove_suffix(1);
    const auto fits = [&](const std::string& whole) {
      return ::fnmatch(whole.c_str(), file_name.c_str(), FNM_LEADING_DIR) == 0;
    };
    return fits(std::string(glob)) || fits("*/" + std::string(glob));
  });
}

const FileType& Policy::type_of(std::string_view file_name) const {
  static const FileType unlisted;
  const auto found = std::find_if(file_types.begin(), file_types.end(),
                                  [&](const FileType& type) { return type.name.matches(file_name); });
  return found == file_types.end() ? unlisted : *found;
}

Policy load_policy(const std::vector<std::string>& files) {
  Policy policy;
  for (const std::string& name : base::resource_names("redaction/")) {
    apply_document(policy, base::resource_yaml(name));
  }
  apply_document(policy, base::resource_yaml("matrices/sanitized_types.yaml"));
  const std::size_t built_in_types = policy.file_types.size();
  for (const std::string& file : files) {
    const Yaml document = base::load_yaml(file);
    // Whoever names a policy expects more to be hidden, so one that was lost must not pass in silence.
    if (document.is_null())
      throw base::Error(file, "this policy is empty", "Check that it is the right file.");
    apply_document(policy, document);
  }
  for (std::size_t i = 0; i + built_in_types < policy.file_types.size(); ++i)
    policy.file_types[i].is_sites_own = true;
  return policy;
}

}  // namespace gpuforensics::redact
