#pragma once

#include <string>
#include <vector>

#include "assess/drift.hpp"
#include "assess/matrix.hpp"
#include "assess/triage.hpp"
#include "attribute/analysis.hpp"
#include "incident/join/excerpts.hpp"
#include "incident/lines/rank_lines.hpp"

namespace gpuforensics::render {

/// All that is known of an incident.
struct ReportInput {
  const attribute::Analysis& analysis;
  assess::Matrix matrix;
  assess::Triage triage;
  assess::Drift drift;
  /// Of the blamed part, as clauses. Empty if no history was looked in.
  std::optional<std::vector<std::string>> earlier_failures;
  /// For the page, of those in `ranks_to_quote`.
  std::map<base::Rank, incident::RankLines> rank_lines;
};

/// The ranks whose last lines the page has room for: the suspect, and some of each way of ending. Sorted.
std::vector<base::Rank> ranks_to_quote(const attribute::Analysis& analysis);

/// The lines that the page shows in their context, the most important first.
std::vector<extract::Citation> cited_lines(const ReportInput& dossier);

/// One self-contained page, which loads nothing and may run no script but its own.
std::string report_html(const ReportInput& dossier, const incident::Excerpts& excerpts);

/// A vendor ticket, in Markdown.
std::string ticket_markdown(const ReportInput& dossier);

// How every page and every ticket starts, as regular expressions.
constexpr const char* page_signature = R"(<!doctype html>(?s:.*)</head>\n<body>\n<p class="privacy )";
constexpr const char* ticket_signature =
    R"((?:> .*\n\n)*# .*\n\n## (?:Request|Summary)\n(?s:.*)\n## First failing rank\n)";

}  // namespace gpuforensics::render
