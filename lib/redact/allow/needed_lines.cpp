#include "redact/allow/needed_lines.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

#include "attribute/analysis.hpp"
#include "attribute/rules/ruleset.hpp"
#include "extract/vocabulary.hpp"

namespace gpuforensics::redact {
namespace {

using CitedLines = std::set<std::pair<std::string_view, std::uint64_t>>;

void need_line(NeededLines& needed, const extract::Citation& citation, LineUse use) {
  if (citation.file.empty() || citation.line == 0) return;
  LineUse& known = needed.lines[citation.file].try_emplace(citation.line, use).first->second;
  known = std::max(known, use);
}

/// A log that just stops behind a complaint may well be that of a process that died.
bool ends_open_log(const attribute::Analysis& analysis, const incident::PlacedEvent& event) {
  if (analysis.verdict.terminal_state != extract::TerminalState::unknown) return false;
  const extract::Pattern* pattern = analysis.ruleset->catalogue.find(event.kind);
  return pattern != nullptr && pattern->mark == extract::Pattern::Mark::closing &&
         pattern->kind.role != extract::Role::fact;
}

/// What a process printed just before it exited is all that says why, where no line was taken for an error.
void need_words_before_exit(NeededLines& needed, const attribute::Analysis& analysis,
                            const CitedLines& quoted) {
  const incident::Attempt* attempt = analysis.attempt();
  if (attempt == nullptr || analysis.verdict.domain != "ambiguous") return;
  std::set<std::string_view> ended_files;
  for (const incident::PlacedEvent& event : analysis.incident.events) {
    const extract::Citation& cited = event.citation;
    if (event.meaning == nullptr || !quoted.contains({cited.file, cited.line}) ||
        !ended_files.insert(cited.file).second)
      continue;
    const extract::Citation& progress = attempt->ending.last_progress;
    const bool follows_progress = progress.file == cited.file && progress.line + 1 >= cited.line;
    if (extract::declared_mechanism(*event.meaning) == extract::Mechanism::exit && !follows_progress)
      need_line(needed, {cited.file, cited.line - 1}, LineUse::last_words);
  }
}

}  // namespace

NeededLines needed_lines(const attribute::Analysis& analysis) {
  NeededLines needed;
  CitedLines quoted;
  const attribute::Verdict& verdict = analysis.verdict;
  const std::vector<attribute::Finding> root{verdict.root_cause};
  for (const auto* findings : {&root, &verdict.other_causes, &verdict.candidates, &verdict.symptoms}) {
    for (const attribute::Finding& finding : *findings) {
      for (const extract::Citation& citation : finding.evidence) {
        quoted.emplace(citation.file, citation.line);
        need_line(needed, citation, LineUse::fact);
      }
    }
  }
  // A detector may cite any line, such as the last that a silent rank printed. Only an error stays word for
  // word.
  for (const incident::PlacedEvent& event : analysis.incident.events) {
    if (event.meaning == nullptr) continue;
    const bool is_quoted =
        quoted.contains({event.citation.file, event.citation.line}) || ends_open_log(analysis, event);
    // A sample can sound like an error too. Such a line matters only if it was a process's last.
    const bool is_in_unknown_words =
        extract::declared_mechanism(*event.meaning) == extract::Mechanism::last_words;
    if (is_in_unknown_words && !is_quoted) continue;
    const LineUse use =
        is_quoted && event.meaning->role != extract::Role::fact ? LineUse::proof : LineUse::fact;
    const bool is_cause = is_quoted && (is_in_unknown_words || event.meaning->role == extract::Role::fault);
    need_line(needed, event.citation, is_cause && !event.meaning->on_node ? LineUse::last_words : use);
    for (const extract::Citation& citation : event.support) need_line(needed, citation, use);
  }
  need_words_before_exit(needed, analysis, quoted);
  for (const incident::Attempt& attempt : analysis.incident.attempts) {
    for (const extract::Citation* line :
         {&attempt.last_step, &attempt.ending.last_step, &attempt.ending.last_progress}) {
      need_line(needed, *line, LineUse::fact);
      if (!line->file.empty()) needed.progress.insert(line->text);
    }
  }
  return needed;
}

}  // namespace gpuforensics::redact
