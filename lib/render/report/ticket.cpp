#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "assess/recipe_file.hpp"
#include "base/text.hpp"
#include "base/version.hpp"
#include "incident/join/timeline.hpp"
#include "incident/wording.hpp"
#include "render/export/markup.hpp"
#include "render/report/report.hpp"
#include "render/report/report_words.hpp"
#include "render/report/ticket_parts.hpp"

namespace gpuforensics::render {
namespace {

/// Enough for a driver's or a watchdog's whole message, while one huge line cannot fill the ticket.
constexpr std::size_t longest_ticket_line = 600;
constexpr std::size_t longest_ticket_cell = 400;
constexpr std::size_t most_ticket_rows = 12;
constexpr std::size_t most_ticket_proofs = 4;

std::string ticket_more(std::size_t count, std::string_view command) {
  return count == 0 ? "" : fmt::format("\n{} more: `gpuforensics {}` lists them.\n", count, command);
}

std::string ticket_quotes(const std::vector<extract::Citation>& lines) {
  std::string text;
  for (std::size_t i = 0; i < std::min(lines.size(), most_ticket_proofs); ++i) {
    text += base::printable(fmt::format("{}:{}: {}", lines[i].file, lines[i].line,
                                        base::shorten(lines[i].text, longest_ticket_line))) +
            '\n';
  }
  return text.empty() ? "" : '\n' + markdown_block(text);
}

std::string ticket_summary(const attribute::Verdict& verdict) {
  const attribute::Workload& job = verdict.workload;
  const attribute::Finding& cause = verdict.root_cause;
  TicketRows rows{
      {"Item", "Value"},
      {"Verdict", fmt::format("{}{}, {} confidence", verdict.domain,
                              verdict.sub_domain.empty() ? "" : " / " + verdict.sub_domain,
                              name_of(verdict.confidence))},
      {"Hardware implicated", !verdict.hardware_implicated   ? "cannot be told"
                              : *verdict.hardware_implicated ? "yes"
                                                             : "no"},
      {"Time (UTC)", cause.time.utc() ? ticket_time(cause.time) : ""},
      {"Host", cause.place.host},
      {"GPU index", incident::place_field(cause.place, "gpu").value_or("")},
      {"PCI address", cause.place.pci ? cause.place.pci->text() : ""},
      {"GPU UUID", cause.place.gpu_uuid},
      {"GPU serial",
       cause.gpu_serial + (verdict.sanitized && !cause.gpu_serial.empty() ? " (an alias)" : "")},
      {"NIC", cause.place.nic},
      {"Job", job.id},
      {"Nodes",
       job.hosts.empty() ? "" : fmt::format("{} ({})", job.hosts.size(), incident::name_hosts(job.hosts))},
      {"Ranks", job.ranks ? std::to_string(*job.ranks) : ""},
      {"Bundle id",
       verdict.bundle_id.empty() ? "none: the input was not one sealed bundle" : verdict.bundle_id}};
  std::erase_if(rows, [](const auto& row) { return row.back().empty(); });
  std::string out =
      markdown_text(verdict.summary) + "\n\n" + ticket_table(rows) + ticket_quotes(cause.evidence);
  for (const attribute::Finding& other : verdict.other_causes)
    out += "\nAlso: " + markdown_text(incident::as_sentence(other.summary)) + '\n';
  if (!verdict.candidates.empty()) out += "\nThe evidence fits each of these:\n\n";
  for (const attribute::Finding& candidate : verdict.candidates)
    out += "- " + markdown_text(incident::as_sentence(candidate.summary)) + '\n';
  return out;
}

std::string ticket_first_rank(const attribute::Analysis& analysis) {
  const incident::Attempt* attempt = analysis.attempt();
  if (attempt == nullptr) return "The evidence holds no job logs.\n";
  const extract::Place& blamed = analysis.verdict.root_cause.place;
  const std::vector<incident::FirstRow> rows = incident::first_abnormal(analysis.incident, *attempt);
  const auto own = std::find_if(rows.begin(), rows.end(), [&](const auto& row) {
    return blamed.rank && row.rank->place.rank == blamed.rank;
  });
  const auto row = own != rows.end() ? own : rows.begin();
  if (row == rows.end() || (row->event == nullptr && row != own))
    return "No rank logged anything abnormal.\n";
  const std::string who = incident::place_field(row->rank->place, "who").value_or("");
  if (row->event == nullptr) {
    const std::string text = markdown_text(incident::as_sentence(who + " logged nothing abnormal"));
    return row->rank->has_log ? text + " Its last line:\n" + ticket_quotes({row->rank->last_line})
                              : text + '\n';
  }
  return markdown_text(incident::as_sentence(row->summary) + " Time (UTC): " + ticket_time(row->event->time) +
                       '.') +
         (row == own ? "\n" : " It was the first to log a problem; the cause is not tied to a rank.\n") +
         ticket_quotes({row->event->citation});
}

/// A node's event that recurs, on one GPU or on several, stands once, where it first came.
std::vector<incident::TimelineEntry> fold_repeats(const std::vector<incident::TimelineEntry>& entries) {
  std::vector<incident::TimelineEntry> folded;
  std::map<std::string, std::size_t> places;
  std::map<std::size_t, std::uint64_t> repeats;
  for (const incident::TimelineEntry& entry : entries) {
    const incident::PlacedEvent& event = *entry.first;
    const auto [place, is_new] = places.try_emplace(
        fmt::format("{} {} {}", event.kind, event.place.host, event.fields.get("code")), folded.size());
    if (is_new || event.attempt) {
      folded.push_back(entry);
    } else {
      repeats[place->second] += entry.count;
    }
  }
  for (const auto& [place, count] : repeats)
    folded[place].summary += fmt::format(", and {} more like it", count);
  return folded;
}

std::string ticket_timeline(const attribute::Analysis& analysis) {
  const std::vector<incident::TimelineEntry> entries = fold_repeats(incident::timeline(analysis.incident));
  if (entries.empty()) return "No event was recognised.\n";
  const std::size_t total = entries.size();
  // Of a long timeline, the stretch that starts just before the cause.
  const auto at = analysis.verdict.root_cause.time.utc();
  const auto cause = std::find_if(entries.begin(), entries.end(),
                                  [&](const auto& entry) { return at && entry.first->time.utc() >= at; });
  const std::size_t before = cause == entries.end() ? 0 : static_cast<std::size_t>(cause - entries.begin());
  const std::size_t shown = std::min(total, most_ticket_rows);
  const std::size_t first = std::min(before - std::min<std::size_t>(before, 2), total - shown);
  TicketRows rows{{"Time (UTC)", "What happened", "Source"}};
  for (std::size_t i = first; i < first + shown; ++i) {
    const incident::PlacedEvent& event = *entries[i].first;
    rows.push_back({ticket_time(event.time), incident::as_sentence(entries[i].summary),
                    fmt::format("{}:{}", event.citation.file, event.citation.line)});
  }
  return ticket_table(rows) + ticket_more(total - shown, "timeline");
}

std::string ticket_versions(const ReportInput& dossier) {
  std::map<std::pair<std::string, std::string>, std::vector<std::string>> seen;
  for (const auto& [host, facts] : dossier.analysis.incident.nodes) {
    const auto note = [&seen, name = incident::is_named_host(host) ? host : ""](const std::string& what,
                                                                                const std::string& value) {
      if (value.empty() || what.starts_with("pip:")) return;
      std::vector<std::string>& hosts = seen[{what, value}];
      if (!name.empty() && (hosts.empty() || hosts.back() != name)) hosts.push_back(name);
    };
    for (const extract::Version& version : facts.versions) note(version.component, version.version);
    for (const extract::Gpu& gpu : facts.gpus) note("GPU model", gpu.model);
  }
  if (seen.empty()) return "The evidence states no versions.\n";
  TicketRows rows{{"Component", "Version", "On"}};
  for (const auto& [key, hosts] : seen)
    rows.push_back({key.first, key.second, hosts.empty() ? "" : incident::name_hosts(hosts)});
  return ticket_table(rows);
}

std::string ticket_attempts(const ReportInput& dossier) {
  const attribute::Verdict& verdict = dossier.analysis.verdict;
  const assess::Recipe& recipe = dossier.matrix.recipe;
  if (verdict.workload.attempt == 0 && recipe.attempts.empty()) return "No run of a job is recorded.\n";
  TicketRows rows{{"Run", "Outcome", "Nodes", "Note"}};
  const std::size_t shown = std::min(recipe.attempts.size(), most_ticket_rows);
  for (std::size_t i = 0; i < shown; ++i)
    rows.push_back({std::to_string(i + 1), recipe.attempts[i].outcome, recipe.attempts[i].nodes,
                    recipe.attempts[i].note});
  std::string out = verdict.workload.attempt == 0
                        ? ""
                        : fmt::format("This ticket is about attempt {} of {}. ", verdict.workload.attempt,
                                      verdict.workload.attempts);
  out +=
      fmt::format("Of {} that ended, {} failed.", base::counted(recipe.outcomes(), "run"), recipe.failures());
  if (verdict.latest_failure_differs) out += " **The latest failure has a different cause.**";
  return out + '\n' + (shown == 0 ? "" : '\n' + ticket_table(rows)) +
         ticket_more(recipe.attempts.size() - shown, "matrix --recipe");
}

std::string ticket_gaps(const ReportInput& dossier) {
  const attribute::Verdict& verdict = dossier.analysis.verdict;
  std::vector<std::string> gaps;
  for (const attribute::Gap& gap : verdict.gaps) gaps.push_back(gap.what + ": " + gap.why);
  for (const assess::MatrixQuestion& question : dossier.matrix.questions) {
    for (const assess::Need& need : question.needs) {
      if (need.mandatory && need.status != assess::Answer::pass)
        gaps.push_back(need.what + ": " + (need.reason.empty() ? need.coverage : need.reason));
    }
  }
  if (gaps.empty()) return "None.\n";
  const std::size_t shown = std::min(gaps.size(), most_ticket_rows);
  std::string out;
  for (std::size_t i = 0; i < shown; ++i) out += "- " + markdown_text(incident::as_sentence(gaps[i])) + '\n';
  return out + ticket_more(gaps.size() - shown + verdict.omitted.gaps, "matrix");
}

std::string ticket_recipe(const assess::Recipe& recipe) {
  TicketRows rows{{"Item", "Value"}};
  for (const assess::RecipeField& field : assess::recipe_fields) {
    const std::string& value = recipe.*field.member;
    if (field.member != &assess::Recipe::launch_command || value.empty())
      rows.push_back({base::replace_all(field.name, "_", " "), value.empty() ? "unknown" : value});
  }
  std::string launch;
  for (const auto& [name, value] : recipe.variables)
    launch += base::printable(fmt::format("{}={}", name, value)) + '\n';
  launch += recipe.launch_command;
  return ticket_table(rows) + (launch.empty() ? "" : '\n' + markdown_block(launch));
}

}  // namespace

std::string ticket_table(const TicketRows& rows) {
  std::string out;
  for (const std::vector<std::string>& row : rows) {
    const bool is_heading = out.empty();
    for (const std::string& cell : row)
      out += "| " + markdown_text(base::shorten(cell, longest_ticket_cell)) + ' ';
    out += "|\n";
    for (std::size_t i = 0; is_heading && i < row.size(); ++i) out += i + 1 < row.size() ? "|---" : "|---|\n";
  }
  return out;
}

std::string ticket_time(const incident::Moment& moment) {
  if (!moment.utc()) return "unknown";
  const auto uncertainty = moment.uncertainty();
  const std::string time = base::format_time(*moment.utc(), "%Y-%m-%d %H:%M:%S");
  if (!uncertainty) return "about " + time;
  return *uncertainty >= std::chrono::seconds(2) ? time + " ± " + base::format_duration(*uncertainty) : time;
}

std::string ticket_markdown(const ReportInput& dossier) {
  const attribute::Analysis& analysis = dossier.analysis;
  const attribute::Verdict& verdict = analysis.verdict;
  std::string out;
  if (!verdict.sanitized) {
    out +=
        "> **Not sanitized.** This ticket can hold real names, addresses and secrets. Before sending it "
        "outside, run "
        "`gpuforensics redact` and report on the result.\n\n";
  }
  if (verdict.partial)
    out += "> **Partial.** The input is damaged or incomplete, so this rests on a part of the evidence.\n\n";
  out += "# " + markdown_text(report_title(analysis)) + '\n';
  const std::pair<const char*, std::string> sections[] = {
      {"Request", ticket_request(dossier)},
      {"Summary", ticket_summary(verdict)},
      {"First failing rank", ticket_first_rank(analysis)},
      {"Timeline", ticket_timeline(analysis)},
      {"Versions", ticket_versions(dossier)},
      {"Recipe", ticket_recipe(dossier.matrix.recipe)},
      {"Attempts", ticket_attempts(dossier)},
      {"Gaps", ticket_gaps(dossier)},
      {"Next step", markdown_text(falsifying_test(verdict)) + '\n'}};
  for (const auto& [title, body] : sections)
    out += body.empty() ? "" : fmt::format("\n## {}\n\n{}", title, body);
  return out + fmt::format("\n---\nWritten by gpuforensics {} with ruleset {}.{}\n", base::version(),
                           markdown_text(verdict.ruleset_version),
                           verdict.sanitized ? " The evidence is sanitized, so names are aliases." : "");
}

}  // namespace gpuforensics::render
