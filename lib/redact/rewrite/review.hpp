#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "redact/allow/file_plan.hpp"
#include "redact/allow/word_rules.hpp"
#include "redact/rewrite/outcome.hpp"

namespace gpuforensics::redact {

/// Collects, from the text that would go out, what is not known to be public, for a person to look through.
/// Safe from several threads at once, and the same in whatever order the text arrives.
class Review {
 public:
  /// `words` must outlive it.
  explicit Review(const WordRules& words) : words_(words) {}

  /// `text` starts at line `first_line` of `file`. `needed` says which of its lines are last words.
  void scan(const std::string& file, std::uint64_t first_line, std::string_view text,
            const std::map<std::uint64_t, LineUse>& needed);
  void report(RedactionOutcome& outcome) const;

 private:
  /// By the word, or by the line's shape.
  using Items = std::map<std::string, RedactionOutcome::Unlisted>;

  const WordRules& words_;
  std::mutex mutex_;
  Items last_words_;
  Items shapes_;
  Items unknown_words_;
};

}  // namespace gpuforensics::redact
