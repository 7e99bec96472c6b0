#pragma once

#include <deque>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/regex.hpp"
#include "base/yaml.hpp"
#include "extract/kind.hpp"

namespace gpuforensics::scan {
class LogFormats;
}

namespace gpuforensics::extract {

class Platforms;

using base::Capture;
using base::Captured;

/// A kind of event, and how to find it in a log. gpuforensics-rules(5) describes each key.
struct Pattern {
  /// Whose line it is. A launcher's or scheduler's line is about its captures, not about its writer.
  enum class Speaker { process, launcher, scheduler };
  /// What it says of the job's life.
  enum class Mark { none, launch, start, progress, end, restart, closing };

  Kind kind;
  /// The type of artifact that it shows a file to be.
  std::string artifact;
  std::deque<base::Regex> expressions;  // empty for a kind that a reader or detector makes
  std::deque<base::Regex> followed_by;
  std::uint64_t within_lines = 0;
  std::string required_field;
  std::vector<std::string> varying_fields;
  Speaker speaker = Speaker::process;
  Mark mark = Mark::none;
  /// Of the patterns that match a line, the lowest `fallback` wins, then the strongest. Facts all apply.
  int fallback = 0;
  bool per_host = false;
  bool routine = false;
  bool whole_line = false;
  bool introduces_traceback = false;
  base::Yaml source;
};

/// Every kind of event.
class Catalogue {
 public:
  Catalogue();

  /// Adds the `kinds` of a rule file. One whose id is taken replaces the earlier one.
  void add(const base::Yaml& file);

  const Pattern* find(std::string_view id) const;
  /// In order of definition.
  const std::vector<std::unique_ptr<Pattern>>& patterns() const { return patterns_; }
  /// The prefixes and exports that the same files describe.
  const scan::LogFormats& formats() const { return *formats_; }
  /// Likewise the schedulers and GPU vendors.
  const Platforms& platforms() const { return *platforms_; }

 private:
  std::shared_ptr<scan::LogFormats> formats_;
  std::shared_ptr<Platforms> platforms_;
  std::vector<std::unique_ptr<Pattern>> patterns_;
  std::map<std::string, std::size_t, std::less<>> index_;
};

std::string_view name_of(Role role);
/// Throws at `yaml` unless it names a role.
Role parse_role(const base::Yaml& yaml);
/// Throws at `where`, with the choices, if `field` has a closed vocabulary and `value` is not in it.
void require_choice(std::string_view field, std::string_view value, const base::Yaml& where);

}  // namespace gpuforensics::extract
