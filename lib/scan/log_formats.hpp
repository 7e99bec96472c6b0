#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/regex.hpp"
#include "base/yaml.hpp"
#include "scan/prefixes/form_index.hpp"

namespace gpuforensics::scan {

/// A prefix that a rule file describes. gpuforensics-rules(5) describes each key.
struct KnownPrefix {
  /// Who adds it, from the outside in.
  enum class Layer : char { carrier, launcher, process, logger, kernel };
  struct Condition {
    Field field = Field::prefix;
    bool must_match = true;
    std::unique_ptr<base::Regex> expression;
  };

  std::string id;
  Layer layer = Layer::logger;
  std::vector<PrefixForm> forms;
  std::vector<Condition> conditions;
  LevelWords levels;  // empty if it uses the common ones
  bool recurring = false;
  bool opens_line = false;
  bool indented = false;
  bool weak = false;
  bool last = false;
  bool whole_seconds = false;
  base::Yaml source;
};

/// What a key means in a log service's record, or among the labels in a prefix.
enum class KeyRole : char {
  message,
  detail,
  counter,
  time,
  uptime,
  host,
  pod,
  source,
  rank,
  local_rank,
  level,
  stream,
  program,
};

struct KeyMeaning {
  KeyRole role = KeyRole::message;
  /// Of several keys with one role, the lowest is used.
  int order = 0;
};

/// All that the rule files say about how logs are laid out.
class LogFormats {
 public:
  /// Adds a rule file's `prefixes` and `log_formats`. A prefix whose id is taken replaces the earlier one.
  void add(const base::Yaml& file);

  /// In order of definition.
  const std::vector<std::unique_ptr<KnownPrefix>>& prefixes() const { return prefixes_; }
  const FormIndex& forms() const { return forms_; }
  const LevelWords& levels_of(const KnownPrefix& prefix) const {
    return prefix.levels.empty() ? levels_ : prefix.levels;
  }
  /// In any case.
  LogLevel level_named(std::string_view word) const;

  /// Whether `text` starts with words that are only ever printed at the start of a line.
  bool has_opening(std::string_view text) const;
  /// Whether a name is so like a host's that it needs no other proof.
  bool is_host_name(std::string_view name) const;
  /// `key` may be a path, such as "kubernetes.pod_name". Case and punctuation do not count.
  std::optional<KeyMeaning> meaning_of(std::string_view key) const;

 private:
  void add_prefixes(const base::Yaml& entries);
  void add_vocabulary(const base::Yaml& section);

  std::vector<std::unique_ptr<KnownPrefix>> prefixes_;
  FormIndex forms_;
  LevelWords levels_;
  std::vector<PrefixForm> openings_;
  std::deque<base::Regex> host_names_;
  std::map<std::string, KeyMeaning, std::less<>> keys_;
};

/// Those of the built-in rule files alone.
const LogFormats& built_in_formats();

}  // namespace gpuforensics::scan
