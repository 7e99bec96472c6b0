#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "attribute/analysis.hpp"
#include "redact/alias/learned_values.hpp"
#include "redact/allow/file_rules.hpp"
#include "redact/find/finder.hpp"
#include "redact/find/windows.hpp"
#include "redact/rewrite/content.hpp"
#include "redact/rewrite/kept_matches.hpp"
#include "redact/rewrite/request.hpp"

namespace gpuforensics::redact {

struct SurveyedFile {
  struct Part {
    /// Shows that the second pass reads what the first did.
    std::size_t hash = 0;
    /// Empty once too much has been kept. The second pass then searches again.
    std::optional<KeptMatches> matches;
    std::uint64_t first_line = 1;
  };

  bundle::Artifact artifact;
  Content::Kind kind = Content::Kind::text;
  const FileType* type = nullptr;
  FileTraits traits;
  std::string left_out;  // why, as a clause; empty if it goes in
  /// It is left out only for being no evidence.
  bool can_be_included = false;
  std::string sha256;
  std::uint64_t size = 0;  // a log that is still growing is taken as far as this
  /// JSON, XML or a table, which would not survive a cut.
  bool is_document = false;
  std::string first_line;  // as far as a table's heading can go
  std::vector<Part> windows;

  std::vector<Match> find(const Finder& finder, const TextWindow& window) const {
    return finder.find(window.text, *type,
                       window.offset > 0 ? std::string_view(first_line) : std::string_view());
  }
};

/// What the first pass over the input learned.
struct Survey {
  std::map<std::string, SurveyedFile> files;
  LearnedValues knowledge;
  bundle::InputReport report;
  /// The flags, over those that the input's bundles keep.
  bundle::Overrides overrides;
  /// Empty if the input has no verdict, and then `no_verdict` says why.
  std::optional<attribute::Analysis> analysis;
  std::string no_verdict;
};

/// Reads the input once: to learn its sensitive values, to decide which files can go in, and to attribute it.
Survey survey_input(const RedactionRequest& request, const Finder& finder, base::ThreadPool& pool);

/// False for the record of a file that is left out, or that collection skipped: its name must not go out
/// either.
bool goes_out(const Survey& survey, const bundle::Record& record);

std::size_t hash_of(std::string_view bytes);

}  // namespace gpuforensics::redact
