#include "redact/rewrite/excerpt.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/collections.hpp"
#include "scan/blocks.hpp"
#include "scan/line.hpp"

namespace gpuforensics::redact {
namespace {

/// How many lines stay.
struct Allowance {
  std::uint64_t at_file_ends;
  std::uint64_t at_rank_ends;
  std::uint64_t around_cited;
  bool keeps_events;               // the lines of everything that the analysis noticed
  bool keeps_suspects_whole;       // the node evidence of the hosts that are blamed
  std::uint64_t largest_document;  // of the others, in bytes
};

constexpr std::uint64_t most_at_rank_ends = 16;
constexpr std::array<Allowance, ExcerptPlanner::levels> allowances{{
    {20000, 16, 2000, true, true, UINT64_MAX},
    {2000, 16, 500, true, true, UINT64_MAX},
    {200, 16, 100, true, true, 16 * base::mib},
    {30, 8, 20, true, true, base::mib},
    {5, 3, 5, true, true, 16 * base::kib},
    {5, 3, 5, true, false, 16 * base::kib},
    {1, 1, 2, false, false, 0},
}};
/// A shorter cut saves less than its marker costs.
constexpr std::uint64_t shortest_cut = 3;

struct RankEnds {
  std::vector<std::uint64_t> start;
  std::vector<std::uint64_t> end;  // between one and two allowances of them

  void note(std::uint64_t line) {
    if (start.size() < most_at_rank_ends) start.push_back(line);
    if (end.size() == 2 * most_at_rank_ends) end.erase(end.begin(), end.begin() + most_at_rank_ends);
    end.push_back(line);
  }
};

std::string writer_of(std::string_view text) {
  const scan::Line line = scan::unwrap(text.substr(0, 256));
  if (line.from_kernel) return {};
  if (line.rank) return fmt::format("rank {}", base::number(*line.rank));
  if (line.cuda_device && line.pid) return fmt::format("{} {}", line.host, *line.pid);
  if (!line.task && !line.local_rank) return {};
  return fmt::format("task {} {}", line.task ? base::number(*line.task) : -1,
                     line.local_rank ? base::number(*line.local_rank) : -1);
}

/// The lines from 1 to `lines` that are in none of `kept`.
std::vector<LineRange> gaps_between(std::vector<LineRange> kept, std::uint64_t lines) {
  kept.push_back({lines + 1, lines + 1});
  std::sort(kept.begin(), kept.end());
  std::vector<LineRange> gaps;
  std::uint64_t next = 1;
  for (const LineRange& range : kept) {
    if (range.first >= next + shortest_cut && range.first <= lines + 1)
      gaps.push_back({next, range.first - 1});
    next = std::max(next, range.last + 1);
  }
  return gaps;
}

}  // namespace

ExcerptPlanner::ExcerptPlanner(const RedactionRequest& request, const Survey& survey, base::ThreadPool& pool)
    : survey_(survey) {
  for (const auto& [name, file] : survey.files) {
    if (file.left_out.empty()) outlines_[name];
  }
  const auto outline = [&](const bundle::Artifact& artifact, bundle::ByteSource& source) {
    Outline* found = base::lookup(outlines_, artifact.name);
    if (found == nullptr || survey.files.at(artifact.name).is_document) return;
    TeeSource surveyed(
        source, [](std::string_view) {}, survey.files.at(artifact.name).size);
    Content content(surveyed);
    std::map<std::string, RankEnds> writers;
    scan::BlockReader reader(content.source(), request.input.limits.line_bytes);
    bool starts_line = true;
    while (const std::optional<scan::Block> block = reader.next()) {
      for (std::string_view rest = block->text(); !rest.empty();) {
        const std::string_view line = rest.substr(0, std::min(rest.find('\n'), rest.size() - 1) + 1);
        if (std::exchange(starts_line, line.ends_with('\n'))) {
          ++found->lines;
          const std::string writer = writer_of(line);
          if (!writer.empty() && writers.size() <= request.input.limits.ranks)
            writers[writer].note(found->lines);
        }
        rest.remove_prefix(line.size());
      }
    }
    for (auto& [writer, ends] : writers) {
      found->starts.push_back(std::move(ends.start));
      found->ends.push_back(std::move(ends.end));
    }
  };
  bundle::read_input(request.input_for("Choosing what to keep"), pool, outline);
  if (survey.analysis) note_evidence(*survey.analysis);
}

void ExcerptPlanner::note_evidence(const attribute::Analysis& analysis) {
  const auto note = [&](const extract::Citation& citation, std::vector<std::uint64_t> Outline::*list) {
    if (Outline* outline = base::lookup(outlines_, citation.file)) (outline->*list).push_back(citation.line);
  };
  const attribute::Verdict& verdict = analysis.verdict;
  std::vector<std::string> suspects = verdict.exclude_hosts;
  const std::vector<attribute::Finding> root{verdict.root_cause};
  for (const auto* findings :
       {&root, &verdict.other_causes, &verdict.candidates, &verdict.symptoms, &verdict.interesting}) {
    for (const attribute::Finding& finding : *findings) {
      for (const extract::Citation& citation : finding.evidence) note(citation, &Outline::cited);
      if (findings != &verdict.symptoms && findings != &verdict.interesting)
        suspects.push_back(finding.place.host);
    }
  }
  for (const incident::PlacedEvent& event : analysis.incident.events) {
    note(event.citation, &Outline::eventful);
    note({event.citation.file, std::max(event.last_line, event.citation.line)}, &Outline::eventful);
    for (const extract::Citation& citation : event.support) note(citation, &Outline::eventful);
  }
  for (const incident::Attempt& attempt : analysis.incident.attempts) {
    note(attempt.last_step, &Outline::eventful);
    for (const auto& [rank, info] : attempt.ranks) note(info.last_line, &Outline::eventful);
  }
  for (const incident::File& file : analysis.incident.files) {
    Outline* outline = base::lookup(outlines_, file.name);
    if (outline == nullptr) continue;
    const bool is_cited =
        !verdict.root_cause.evidence.empty() && verdict.root_cause.evidence.front().file == file.name;
    outline->is_of_suspect =
        !file.types.contains("job_log") &&
        (file.hosts.empty() ? is_cited : file.hosts.size() == 1 && base::has(suspects, file.hosts.front()));
  }
}

ExcerptsByFile ExcerptPlanner::plan(int level) const {
  const Allowance& allowance = allowances.at(level);
  ExcerptsByFile excerpts;
  for (const auto& [name, outline] : outlines_) {
    if (outline.is_of_suspect && allowance.keeps_suspects_whole) continue;
    if (const SurveyedFile& file = survey_.files.at(name); file.is_document) {
      const bool matters =
          !outline.cited.empty() ||
          (allowance.keeps_events && (!outline.eventful.empty() || file.kind == Content::Kind::dump));
      if (!matters && file.size > allowance.largest_document) excerpts[name].is_dropped = true;
      continue;
    }
    std::vector<LineRange> kept;
    const auto keep = [&](std::uint64_t line, std::uint64_t around) {
      kept.push_back({line - std::min(line, around), line + around});
    };
    keep(1, allowance.at_file_ends - 1);
    keep(outline.lines, allowance.at_file_ends - 1);
    for (const std::uint64_t line : outline.cited) keep(line, allowance.around_cited);
    for (std::size_t i = 0; allowance.keeps_events && i < outline.eventful.size(); ++i) {
      keep(outline.eventful[i], allowance.around_cited / 4);
    }
    for (std::size_t rank = 0; rank < outline.starts.size(); ++rank) {
      for (std::size_t i = 0; i < std::min<std::size_t>(allowance.at_rank_ends, outline.starts[rank].size());
           ++i) {
        keep(outline.starts[rank][i], 0);
        keep(outline.ends[rank][outline.ends[rank].size() - 1 - i], 0);
      }
    }
    if (std::vector<LineRange> cuts = gaps_between(std::move(kept), outline.lines); !cuts.empty()) {
      excerpts[name].cuts = std::move(cuts);
    }
  }
  return excerpts;
}

void Cutter::push(std::string_view text) {
  while (!text.empty() && next_ < cuts_.size()) {
    const LineRange& cut = cuts_[next_];
    const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
    if (line_ < cut.first) {
      sink_(line);
    } else if (!std::exchange(is_marked_, true)) {
      sink_(fmt::format("[gpuforensics cut lines {}-{} of the original here]\n", cut.first, cut.last));
    }
    text.remove_prefix(line.size());
    if (line.ends_with('\n') && line_++ == cut.last) {
      ++next_;
      is_marked_ = false;
    }
  }
  if (!text.empty()) sink_(text);
}

}  // namespace gpuforensics::redact
