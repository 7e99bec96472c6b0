#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "redact/alias/learned_values.hpp"
#include "redact/allow/parts.hpp"
#include "redact/policy/policy.hpp"

namespace gpuforensics::redact {

/// How much of a line that stays is trusted, from most to least.
enum class Trust : std::uint8_t {
  all_but_paths,  // only absolute paths and URLs are looked at
  free_text,      // relative paths, and the values of sure settings, are too
  message,        // and the names of private folders, where they name a module or the like
  error,          // and what looks like a person's or a place's name
  public_words,   // nothing stays that is not public, or a key
};

/// A stretch of text that is not known to be safe, and gets an alias of class `path` or `value`.
struct PrivatePart {
  std::string_view text;
  Class what = Class::value;
};

/// What the words of one message add up to.
struct WordCounts {
  int words = 0;
  /// Those that are not public, and neither a setting's value nor part of a path.
  int unknown = 0;
  /// Keys that no sentence would have: "num_workers: 4" or "lr=3", but not "Total: 4" or "x = 4".
  int settings = 0;
  int keys = 0;
  int single_letters = 0;
  int paths = 0;
  int sentence_words = 0;
  int job_words = 0;

  bool is_prose() const { return sentence_words >= 2; }
  bool has_few_unknown() const { return 4 * unknown <= words; }
  bool is_formula() const { return single_letters >= 2 && job_words == 0; }
};

/// Says which parts of a message are known to be safe. Safe from several threads at once.
class WordRules {
 public:
  /// `policy` must outlive it. `allowed` are further values that may go out: those that the operator keeps,
  /// and aliases that look like real values.
  WordRules(const Policy& policy, const LearnedValues& knowledge, const std::vector<std::string>& allowed);

  /// Keys need not be public where `is_progress` says that the line is no sample, as a progress line is none.
  WordCounts count(const std::vector<MessagePart>& parts, bool is_progress) const;
  /// Adds what is private among `parts`, except in those that are text.
  void find_private(const std::vector<MessagePart>& parts, Trust trust, bool is_progress,
                    std::vector<PrivatePart>& found) const;
  /// Adds each name in `code` that is also a private folder's.
  void find_folder_names(std::string_view code, std::vector<PrivatePart>& found) const;

  /// A public word, a number, or the name of a script, a library, an exception or a public model.
  bool is_known(std::string_view word) const;
  /// Whether the variable's value stays, whatever it is.
  bool is_diagnostic(std::string_view key) const;

  const Vocabulary& vocabulary() const { return vocabulary_; }

 private:
  bool is_known_name(std::string_view word) const;
  bool is_known_key(const std::vector<MessagePart>& parts, std::size_t index, bool is_progress) const;
  bool is_known_digest(const std::vector<MessagePart>& parts, std::size_t index) const;
  bool is_known_value(const MessagePart& part) const;
  bool is_path(const MessagePart& part, Trust trust) const;
  bool is_suspect(const MessagePart& part, Trust trust) const;
  void add_word(std::string_view word, std::vector<PrivatePart>& found) const;
  void add_folder_names(std::string_view word, bool is_code, std::vector<PrivatePart>& found) const;

  const Policy& policy_;
  Vocabulary vocabulary_;
  WordSet private_folders_;
};

}  // namespace gpuforensics::redact
