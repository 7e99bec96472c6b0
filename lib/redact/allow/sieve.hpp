#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "redact/allow/judged_lines.hpp"
#include "redact/allow/line_rules.hpp"
#include "redact/allow/tags.hpp"

namespace gpuforensics::redact {

/// What sifting did.
struct SieveTally {
  struct Aliased {
    std::string alias;
    std::uint64_t places = 0;
  };

  using Entry = std::pair<const std::pair<Class, std::string>, Aliased>;

  /// By class, which is `path` or `value`, and by the text that was replaced.
  std::map<std::pair<Class, std::string>, Aliased> aliased;
  /// Markers, each for a line or the end of one.
  std::uint64_t withheld = 0;

  void merge(const SieveTally& other);
};

/// Lets through only what is known to be safe. It comes after the Rewriter, so no secret that was found can
/// become the value of an alias here. It never adds or removes a line, and is safe from several threads at
/// once.
class Sieve {
 public:
  /// All must outlive it.
  Sieve(const Policy& policy, const WordRules& words, const extract::Matcher& matcher, const std::string& key)
      : policy_(policy), words_(words), rules_(policy, words, matcher), tags_(key) {}

  /// `text` starts at line `first_line` of the file that `plan` is for.
  std::string sift(std::string_view text, std::uint64_t first_line, const FilePlan& plan,
                   SieveTally& tally) const;
  /// The same for one of a file's many stretches. A line is not judged if `earlier` has its like, and
  /// `learned` gains those that are. The output can depend on `earlier`, so that must not depend on timing.
  std::string sift(std::string_view text, std::uint64_t first_line, const FilePlan& plan,
                   const JudgedLines& earlier, JudgedLines& learned, SieveTally& tally) const;
  /// For a string that is no part of a file's lines.
  std::string sift(std::string_view text, Treatment treatment, SieveTally& tally) const;
  /// For the name of a file in the bundle.
  std::string sift_name(std::string_view name, SieveTally& tally) const;

 private:
  class Pass;

  /// It is added, with its alias, if it is new.
  SieveTally::Entry& entry_for(Class what, std::string_view text, SieveTally& tally) const;

  const Policy& policy_;
  const WordRules& words_;
  LineRules rules_;
  Tags tags_;
};

}  // namespace gpuforensics::redact
