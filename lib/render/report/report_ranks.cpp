#include <algorithm>
#include <map>
#include <utility>

#include "base/collections.hpp"
#include "base/json.hpp"
#include "incident/join/timeline.hpp"
#include "incident/wording.hpp"
#include "render/report/report_parts.hpp"
#include "render/terminal/lines_views.hpp"

namespace gpuforensics::render {
namespace {

/// Past these, a rank's cell has its file and line but not the line's text.
constexpr std::size_t most_quoted_ranks = 512;
constexpr std::size_t most_quoted_in_group = 8;

/// Ranks that ended the same way.
struct RankGroup {
  std::string role;
  const incident::PlacedEvent* first = nullptr;
  std::vector<base::Rank> ranks;
};

/// The rank that the verdict names, or that ran on the GPU that it names.
bool is_suspect_rank(const extract::Place& rank, const extract::Place& cause) {
  if (cause.rank) return cause.rank == rank.rank;
  if (cause.host.empty() || cause.host != rank.host) return false;
  return cause.pci && rank.pci ? cause.pci == rank.pci : cause.gpu && cause.gpu == rank.gpu;
}

std::string rank_role(const incident::FirstRow& row, const attribute::Verdict& verdict) {
  if (is_suspect_rank(row.rank->place, verdict.root_cause.place)) return "cause";
  if (row.event == nullptr) {
    if (!row.rank->has_log) return "missing";
    return verdict.terminal_state == extract::TerminalState::completed ||
                   verdict.terminal_state == extract::TerminalState::running
               ? "well"
               : "silent";
  }
  const bool is_symptom =
      std::any_of(verdict.symptoms.begin(), verdict.symptoms.end(),
                  [&](const attribute::Finding& finding) { return finding.kind == row.event->kind; });
  const extract::Role role = row.event->meaning != nullptr ? row.event->meaning->role : extract::Role::notice;
  if (is_symptom || role == extract::Role::symptom) return "symptom";
  return role == extract::Role::fault ? "fault" : "notice";
}

std::string rank_group_summary(const RankGroup& group) {
  const std::string who = incident::name_group(group.ranks, {});
  if (group.first == nullptr || group.first->meaning == nullptr) {
    return who + (group.role == "missing" ? " left no log" : " logged nothing abnormal");
  }
  const auto field = [&](std::string_view name) { return incident::event_field(*group.first, name); };
  return incident::describe(group.first->meaning->says, field, group.ranks);
}

/// Numbers each distinct text once, since thousands of ranks share a few.
class TextNumbers {
 public:
  std::size_t index_of(const std::string& text) {
    const auto [entry, is_new] = indexes_.try_emplace(text, texts_.size());
    if (is_new) texts_.push_back(text);
    return entry->second;
  }
  const std::vector<std::string>& texts() const { return texts_; }

 private:
  std::map<std::string, std::size_t> indexes_;
  std::vector<std::string> texts_;
};

}  // namespace

std::vector<base::Rank> ranks_to_quote(const attribute::Analysis& analysis) {
  const incident::Attempt* attempt = analysis.attempt();
  if (attempt == nullptr) return {};
  std::vector<base::Rank> ranks;
  for (const auto& [rank, info] : attempt->ranks) {
    if (attempt->ranks.size() <= most_quoted_ranks ||
        is_suspect_rank(info.place, analysis.verdict.root_cause.place))
      ranks.push_back(rank);
  }
  for (const attribute::EndingGroup& group : analysis.verdict.endings)
    std::copy_n(group.ranks.begin(), std::min(group.ranks.size(), most_quoted_in_group),
                std::back_inserter(ranks));
  base::sort_unique(ranks);
  return ranks;
}

base::Json ranks_part(const ReportInput& dossier) {
  const attribute::Analysis& analysis = dossier.analysis;
  const incident::Attempt* attempt = analysis.attempt();
  if (attempt == nullptr || attempt->ranks.empty()) return {};
  const std::vector<incident::FirstRow> rows = incident::first_abnormal(analysis.incident, *attempt);
  TextNumbers group_keys;
  TextNumbers names;
  std::vector<RankGroup> groups;
  base::Json cells = base::Json::array();
  for (const incident::FirstRow& row : rows) {
    const extract::Place& place = row.rank->place;
    if (!place.rank) continue;
    const std::string role = rank_role(row, analysis.verdict);
    const std::size_t index = group_keys.index_of(role + ' ' + (row.event != nullptr ? row.event->kind : ""));
    if (index == groups.size()) groups.push_back({role, row.event});
    groups[index].ranks.push_back(*place.rank);
    const extract::Citation& line = row.event != nullptr ? row.event->citation : row.rank->last_line;
    const bool is_quoted =
        rows.size() <= most_quoted_ranks || groups[index].ranks.size() <= most_quoted_in_group;
    cells.push_back(base::Json::array({*place.rank, index, names.index_of(place.host),
                                       base::or_null(place.gpu), names.index_of(line.file), line.line,
                                       is_quoted ? page_citation(line)["text"] : base::Json("")}));
  }
  base::Json legend = base::Json::array();
  for (RankGroup& group : groups) {
    base::sort_unique(group.ranks);
    legend.push_back({{"role", group.role},
                      {"count", group.ranks.size()},
                      {"abnormal", group.first != nullptr},
                      {"summary", incident::as_sentence(rank_group_summary(group))}});
  }
  base::Json lines = base::Json::object();
  for (const auto& [rank, own] : dossier.rank_lines) {
    lines[std::to_string(base::number(rank))] = {
        {"last", base::array_of(own.last, page_citation)},
        {"odd", base::array_of(own.odd, [](const incident::OddLine& odd) {
           return base::Json{{"why", oddity_sentence(odd)}, {"source", page_citation(odd.line.citation)}};
         })}};
  }
  return {{"groups", legend}, {"names", names.texts()}, {"cells", cells}, {"lines", lines}};
}

}  // namespace gpuforensics::render
