#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "base/json_fwd.hpp"
#include "redact/policy/match.hpp"

namespace gpuforensics::redact {

/// Lines `first` to `last`, counted from 1.
struct LineRange {
  std::uint64_t first = 0;
  std::uint64_t last = 0;

  auto operator<=>(const LineRange&) const = default;
};

/// What a redaction did, or would do. It holds no secret. Files have their original names.
struct RedactionOutcome {
  struct Count {
    std::uint64_t values = 0;  // distinct ones; 0 for removed text
    std::uint64_t places = 0;
  };
  struct Replacement {
    Class what = Class::secret;
    std::string value;  // a secret's is masked
    std::string alias;
    std::uint64_t places = 0;
    std::string first_file;
  };
  struct Omission {
    std::string file;
    std::string why;
    /// It is no evidence, so --include would add it.
    bool can_be_included = false;
  };
  struct Cut {
    std::string file;
    std::vector<LineRange> lines;
  };
  /// A word, or the first line of a shape, that would go out and is not known to be public.
  struct Unlisted {
    std::string text;
    std::string file;
    std::uint64_t line = 0;
    std::uint64_t count = 0;
    std::string hide_by;  // what to give --also for a word, and --withhold for a line
  };

  bool dry_run = false;
  std::string path;
  std::string id;
  std::vector<std::string> parents;
  std::string map_path;
  std::uint64_t size = 0;
  std::uint64_t files = 0;

  std::array<Count, class_count> counts{};
  std::vector<Omission> left_out;
  std::vector<Cut> cuts;
  std::vector<std::string> kept;  // the classes and values that the operator kept
  bool input_damaged = false;

  // Only in a dry run.
  std::vector<Replacement> replacements;
  /// Each rarest first. The counts are of all that there are, and the lists may be shorter.
  std::vector<Unlisted> last_words;
  std::vector<Unlisted> unlisted_lines;
  std::vector<Unlisted> unlisted_words;
  std::uint64_t unlisted_line_count = 0;
  std::uint64_t unlisted_word_count = 0;
  /// Those of the words that look generated.
  std::vector<Unlisted> suspicious;
  bool more_suspicious = false;

  /// Why the input has no verdict to compare with, if it has none.
  std::string no_verdict;
  /// The sanitized bundle's own, in aliases.
  std::string verdict;
  /// How it differs from the original's, as clauses.
  std::vector<std::string> differences;
  /// On a hardware verdict, the serial number of the suspect GPU if the bundle hides it.
  std::string hidden_serial;
};

/// The gpuforensics.redact/1 document.
base::Json to_json(const RedactionOutcome& outcome);

}  // namespace gpuforensics::redact
