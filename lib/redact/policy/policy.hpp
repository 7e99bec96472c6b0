#pragma once

#include <bitset>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/regex.hpp"
#include "redact/policy/match.hpp"
#include "redact/policy/vocabulary.hpp"

namespace gpuforensics::redact {

/// What a value must look like before a rule believes that it is one.
enum class ValueCheck {
  any,
  text,     // not a number
  random,   // as a generated token
  numbered  // a name with a digit or a dot, which prose is not
};

struct Example {
  std::string text;
  /// What `text` must no longer hold after redaction, besides any random parts. With neither, it must come
  /// through unchanged.
  std::vector<std::string> hides;
};

/// Finds values by their shape or their surroundings, within one line.
struct ValuePattern {
  struct Group {
    std::size_t number = 0;
    Class what = Class::secret;
    bool is_owner = false;
  };

  std::string id;
  /// It is tried only on lines that hold one of these.
  std::vector<std::string> anchors;
  bool any_case = false;
  base::Regex regex;
  /// Set if the expression tells one digit from another. See scan::with_any_digits.
  std::optional<base::Regex> with_any_digits;
  /// The whole match counts as one.
  std::size_t group_count = 1;
  std::vector<Group> groups;
  ValueCheck check = ValueCheck::any;
  bool starts_word = false;
  /// What it finds is replaced where it stands, and not elsewhere.
  bool is_guess = false;
};

/// Finds values by the key or flag that they are given to.
struct KeyRule {
  /// For the whole key in lower_snake_case, without its dashes.
  base::Regex key;
  /// Empty for keys that only sound sensitive.
  std::optional<Class> what;
  ValueCheck check = ValueCheck::any;
  bool is_owner = false;
};

/// A kind of file, known by its name.
struct FileType {
  enum class Handling { text, environment, configuration, leave_out };

  std::string id;
  base::Regex name;
  Handling handling = Handling::text;
  base::Regex keys;  // of a configuration file: the lines that stay
  std::string why;   // it is left out
  /// A site's own policy names it, so it goes in even if it is no evidence.
  bool is_sites_own = false;
};

using WordSet = tsl::robin_set<std::string, base::Hash, std::equal_to<>>;

/// The kinds of line that stay in a job's output. redaction/lines.yaml describes each list.
struct KnownLines {
  std::vector<base::Regex> messages;
  std::vector<base::Regex> writers;
  std::vector<base::Regex> errors;
  std::vector<base::Regex> templates;
  std::vector<base::Regex> forms;
  std::vector<base::Regex> services;
};

/// What to replace and what to leave: redaction/*.yaml, a site's own files, and the operator's flags.
struct Policy {
  std::vector<ValuePattern> patterns;
  std::vector<std::string> key_anchors;
  std::vector<KeyRule> keys;         // the first that fits decides
  std::vector<FileType> file_types;  // likewise
  std::vector<Example> examples;

  WordSet anonymous;  // never replaced, as they identify nobody
  WordSet common;     // replaced only where the context says what they are
  WordSet public_domains;
  WordSet shared_domains;  // public, but their first label names a customer
  WordSet domain_suffixes;
  WordSet weak_domain_suffixes;        // also found at the end of module and attribute names
  std::vector<base::Regex> variables;  // diagnostic: their values stay
  std::vector<base::Regex>
      listed_variables;  // they stay in a dump, and their values are judged like any setting's

  Vocabulary vocabulary;
  WordSet hosting_domains;  // public, but their paths are their customers'
  std::vector<base::Regex> public_trees;
  KnownLines lines;

  /// Each is tried on the text just before four dotted numbers.
  base::Regex before_address;
  base::Regex before_version;
  base::Regex before_likely_version;

  std::bitset<class_count> kept_classes;
  std::set<std::string, std::less<>> kept_values;
  std::vector<std::string> also;
  std::vector<std::string> include;   // globs
  std::vector<std::string> withhold;  // a line that holds one of these becomes a marker

  /// Applies --keep: "CLASS", or "CLASS=VALUE" for one value.
  void keep(const std::string& what);
  /// Applies --also.
  void add_word(const std::string& word);
  /// Applies --withhold.
  void add_withheld(const std::string& text);

  bool keeps(Class what, std::string_view value) const;
  bool is_diagnostic(std::string_view variable) const;
  bool stays_in_dump(std::string_view variable) const;
  /// Whether --include names the file, by its whole name, its last component or a folder that it is in.
  bool includes(const std::string& file_name) const;
  /// One with an empty id if none fits.
  const FileType& type_of(std::string_view file_name) const;
};

/// The built-in policy, with each of `files` laid over it.
Policy load_policy(const std::vector<std::string>& files = {});

}  // namespace gpuforensics::redact
