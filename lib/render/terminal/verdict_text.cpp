#include "render/terminal/verdict_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <utility>

#include "base/collections.hpp"
#include "base/text.hpp"
#include "incident/wording.hpp"
#include "scan/line.hpp"

namespace gpuforensics::render {
namespace {

using attribute::Finding;
using attribute::TerminalState;
using attribute::Verdict;

/// A time that is known this closely is printed as exact.
constexpr std::chrono::seconds exact_within{5};
constexpr std::size_t proof_lines = 2;
constexpr std::size_t listed_symptoms = 3;
constexpr std::size_t listed_others = 2;

std::string_view told_state(TerminalState state) {
  switch (state) {
    case TerminalState::completed:
      return "completed";
    case TerminalState::failed:
      return "failed";
    case TerminalState::running:
      return "was still running";
    case TerminalState::hung:
      return "is hung";
    case TerminalState::cancelled:
      return "was cancelled";
    case TerminalState::preempted:
      return "was preempted";
    case TerminalState::timeout:
      return "reached its time limit";
    case TerminalState::node_fail:
      return "lost a node";
    case TerminalState::unknown:
      break;
  }
  return "shows no end";
}

std::string when_it_happened(const incident::Moment& time) {
  if (!time.utc()) return {};
  const bool is_exact = time.uncertainty() && time.uncertainty() <= exact_within;
  return (is_exact ? " at " : " at about ") + base::format_time(*time.utc(), "%Y-%m-%d %H:%M:%S UTC");
}

std::string headline(const Verdict& verdict) {
  const attribute::Workload& job = verdict.workload;
  if (job.attempt == 0)
    return "Node evidence only" + (job.hosts.empty() ? "" : ", from " + incident::name_hosts(job.hosts)) +
           ".";
  std::string line =
      fmt::format("{} {}", job.id.empty() ? "The job" : "Job " + job.id, told_state(verdict.terminal_state));
  if (job.attempts > 1) line += fmt::format(" in attempt {} of {}", job.attempt, job.attempts);
  std::vector<std::string> size;
  if (job.ranks) size.push_back(base::counted(static_cast<std::uint64_t>(*job.ranks), "rank"));
  if (!job.hosts.empty()) size.push_back((job.ranks ? "on " : "") + incident::name_hosts(job.hosts));
  line += size.empty() ? "." : " (" + base::join(size, " ") + ").";
  const std::string when = when_it_happened(verdict.root_cause.time);
  return when.empty() || verdict.terminal_state == TerminalState::running ? line
                                                                          : line + " It began" + when + ".";
}

std::string classification(const Verdict& verdict) {
  if (verdict.domain == "none") return {};
  std::string line = verdict.domain == "ambiguous"
                         ? "Ambiguous: no component is blamed."
                         : fmt::format("{} / {}, {} confidence.", verdict.domain, verdict.sub_domain,
                                       name_of(verdict.confidence));
  if (verdict.hardware_implicated)
    line += *verdict.hardware_implicated ? " Hardware is implicated." : " Hardware is not implicated.";
  return line;
}

class Page {
 public:
  explicit Page(const Terminal& terminal) : terminal_(terminal) {}

  /// The label is printed once, beside the first line that follows.
  void section(std::string_view label) { lead_ = fmt::format("{:<{}}", label, indent); }
  void say(std::string_view text, Tone tone = Tone::plain) {
    if (!text.empty()) out_ += terminal_.wrap(take_lead(), text, tone);
  }
  void step(std::string_view number, std::string_view text) {
    out_ += terminal_.wrap(take_lead().append(number), text);
  }
  /// One line, cut to the terminal's width.
  void cut(std::string_view text, Tone tone = Tone::plain) {
    verbatim(base::shorten(text, terminal_.width - indent), tone);
  }
  /// Never wrapped, so that it can be copied.
  void verbatim(std::string_view text, Tone tone) {
    out_ += terminal_.paint(Tone::strong, take_lead()) + terminal_.paint(tone, text) + '\n';
  }
  void more(std::uint64_t count) {
    if (count > 0) out_.insert(out_.size() - 1, terminal_.paint(Tone::faint, fmt::format(" (+{})", count)));
    has_cut_ |= count > 0;
  }
  void blank() { out_ += '\n'; }

  std::size_t room() const { return terminal_.width - indent; }
  bool has_cut() const { return has_cut_; }
  std::string take() { return std::move(out_); }

 private:
  static constexpr std::size_t indent = 10;

  std::string take_lead() { return std::exchange(lead_, std::string(indent, ' ')); }

  const Terminal& terminal_;
  std::string out_;
  std::string lead_;
  bool has_cut_ = false;
};

void add_proof(const Finding& cause, Page& page) {
  page.section("Proof");
  for (std::size_t i = 0; i < std::min(cause.evidence.size(), proof_lines); ++i) {
    const extract::Citation& line = cause.evidence[i];
    page.verbatim(fmt::format("{}:{}", line.file, line.line), Tone::faint);
    // Prefixes repeat what is said above, and would push the error itself off the screen.
    const std::string_view message = base::trim(scan::unwrap(line.text).message);
    page.say(base::shorten(message.empty() || message.starts_with(',') ? line.text : message,
                           i == 0 ? 2 * page.room() - 10 : page.room()));
  }
}

void add_findings(std::string_view label, std::vector<Finding> findings, std::size_t most,
                  std::uint64_t omitted, Page& page) {
  page.section(label);
  std::set<std::string> said;
  std::erase_if(findings, [&](const Finding& finding) { return !said.insert(finding.summary).second; });
  const std::size_t listed = std::min(findings.size(), most);
  for (std::size_t i = 0; i < listed; ++i)
    page.cut(base::shorten(incident::as_sentence(std::move(findings[i].summary)), page.room() - 6));
  if (listed > 0) page.more(findings.size() - listed + omitted);
}

/// Errors that ranks printed say more than the launcher's clean-up, and those of many ranks most.
std::vector<Finding> telling_symptoms(const Verdict& verdict) {
  std::vector<Finding> symptoms = verdict.symptoms;
  const auto key = [](const Finding& finding) {
    return std::pair(finding.is_aftermath, -static_cast<std::int64_t>(finding.ranks.size()));
  };
  std::stable_sort(symptoms.begin(), symptoms.end(),
                   [&](const Finding& a, const Finding& b) { return key(a) < key(b); });
  return symptoms;
}

void add_endings(const Verdict& verdict, Page& page) {
  std::vector<std::string> clauses;
  for (const attribute::EndingGroup& group : verdict.endings) {
    if (group.who == "rank") clauses.push_back(ending_clause(group));
  }
  // Where all ranks ended alike and well, the headline has said it.
  const bool went_well = verdict.domain == "none" || verdict.terminal_state == TerminalState::running;
  if (clauses.empty() || (clauses.size() == 1 && went_well)) return;
  page.section("Endings");
  page.say(base::shorten(incident::as_sentence(base::join(clauses, "; ")), 2 * page.room() - 12));
}

void add_attempts(const Verdict& verdict, Page& page) {
  page.section("Attempts");
  if (verdict.latest_failure_differs)
    page.say("The latest failure has a different cause: see it with --attempt last.", Tone::bad);
  for (std::size_t i = 0; i < std::min(verdict.other_attempts.size(), listed_others); ++i) {
    const attribute::AttemptGroup& group = verdict.other_attempts[i];
    std::vector<base::Rank> numbers;
    numbers.reserve(group.attempts.size());
    for (const int attempt : group.attempts) numbers.push_back(base::Rank{attempt});
    page.cut(fmt::format("{} {} {}{}", numbers.size() > 1 ? "Attempts" : "Attempt",
                         base::format_ranks(numbers, 4), told_state(group.state),
                         group.domain == "none" ? "." : ": " + group.summary));
  }
  page.more(verdict.other_attempts.size() - std::min(verdict.other_attempts.size(), listed_others));
}

void add_gaps(const Verdict& verdict, Page& page) {
  page.section("Missing");
  const std::size_t listed = std::min(verdict.gaps.size(), listed_others);
  const bool next_step_collects =
      std::any_of(verdict.actions.begin(), verdict.actions.end(), [](const attribute::Action& action) {
        return action.kind == "investigate" && action.command.starts_with("gpuforensics collect");
      });
  for (std::size_t i = 0; i < listed; ++i) {
    const attribute::Gap& gap = verdict.gaps[i];
    page.cut(base::shorten(incident::as_sentence(gap.what + ": " + gap.why), page.room() - 6));
    if (i + 1 == listed) page.more(verdict.gaps.size() - listed + verdict.omitted.gaps);
    if (i > 0) continue;
    page.say(gap.remedy);
    if (!next_step_collects && !gap.command.empty()) page.verbatim("   " + gap.command, Tone::command);
  }
}

void add_actions(const Verdict& verdict, Page& page) {
  if (verdict.actions.empty()) return;
  page.blank();
  page.section("Next");
  int number = 0;
  for (const attribute::Action& action : verdict.actions) {
    page.step(verdict.actions.size() > 1 ? fmt::format("{}. ", ++number) : "", action.summary);
    if (!action.command.empty()) page.verbatim("   " + action.command, Tone::command);
  }
}

/// Each link stands under the one that explains it, with the reason.
std::string chain_text(const std::vector<attribute::Link>& chain, const Terminal& terminal) {
  if (chain.empty()) return {};
  std::string out = '\n' + terminal.paint(Tone::strong, "What explains what") + '\n';
  std::vector<std::size_t> depths;
  for (const attribute::Link& link : chain) {
    const Finding& finding = link.finding;
    const std::size_t depth = depths.emplace_back(link.follows ? depths.at(*link.follows) + 1 : 0);
    const std::string margin(3 * depth, ' ');
    out += terminal.wrap(
        depth > 0 ? margin.substr(3) + "-> " : "",
        fmt::format("{} [{}]", incident::as_sentence(finding.summary), name_of(link.mechanism)));
    std::vector<std::string> basis;
    if (!finding.evidence.empty())
      basis.push_back(fmt::format("{}:{}", finding.evidence.front().file, finding.evidence.front().line));
    if (link.follows) basis.push_back(finding.rule);
    if (!basis.empty()) out += terminal.wrap(margin, base::join(basis, ", by "), Tone::faint);
  }
  return out;
}

constexpr std::size_t most_named_files = 20;

std::string_view consequence_of(extract::TextType type) {
  if (!is_evidence(type)) return " It testifies to nothing.";
  return may_show_events(type) ? "" : " It gives settings, and no event.";
}

}  // namespace

std::string ending_clause(const attribute::EndingGroup& group) {
  constexpr std::array told{"left no ending", "kept going",           "completed",
                            "got stopped",    "exited with an error", "got killed",
                            "crashed",        "waited in vain",       "raised an error"};
  const std::string place = group.hosts.empty() ? "" : " on " + incident::name_hosts(group.hosts);
  const std::string who = group.who == "rank" ? incident::name_group(group.ranks, {})
                          : group.who == "process"
                              ? "a process" + place
                              : (group.hosts.size() > 1 ? "the launchers" : "the launcher") + place;
  return who + " " + told.at(static_cast<std::size_t>(group.ending));
}

std::string verdict_text(const Verdict& verdict, const Terminal& terminal) {
  std::string top;
  if (verdict.partial)
    top = terminal.wrap("PARTIAL   ",
                        "The input is damaged or incomplete, so this rests on a part of the evidence.",
                        Tone::bad);
  top += terminal.wrap("", headline(verdict), Tone::strong) + '\n';

  Page page(terminal);
  page.section(verdict.sub_domain.empty() ? "Verdict" : "Cause");
  page.say(verdict.summary, verdict.domain == "none"        ? Tone::good
                            : verdict.domain == "ambiguous" ? Tone::warning
                                                            : Tone::bad);
  page.say(classification(verdict));
  if (!verdict.candidates.empty()) {
    std::vector<std::string> names;
    names.reserve(verdict.candidates.size());
    for (const Finding& candidate : verdict.candidates) names.push_back(candidate.summary);
    page.section("Could be");
    page.say(incident::as_sentence(base::join(names, "; or ")));
  }
  add_proof(verdict.root_cause.evidence.empty() && !verdict.candidates.empty() ? verdict.candidates.front()
                                                                               : verdict.root_cause,
            page);
  add_endings(verdict, page);
  add_findings("Also", verdict.other_causes, listed_others, verdict.omitted.other_causes, page);
  add_findings("Symptoms", telling_symptoms(verdict), listed_symptoms + 1, verdict.omitted.symptoms, page);
  add_findings("Set aside", verdict.interesting, verdict.domain == "none" ? listed_symptoms : 1,
               verdict.omitted.interesting, page);
  add_attempts(verdict, page);
  add_gaps(verdict, page);
  add_actions(verdict, page);
  const bool has_cut = page.has_cut();
  return top + page.take() +
         (has_cut ? terminal.paint(Tone::faint,
                                   "(+N) marks more entries: 'gpuforensics attribute --json' lists them.") +
                        '\n'
                  : "");
}

std::string explanation_text(const Verdict& verdict, const Terminal& terminal) {
  std::string out = chain_text(verdict.chain, terminal) + '\n' +
                    terminal.paint(Tone::strong, verdict.explanation.empty() ? "No rule fired."
                                                                             : "Rules that fired, in order") +
                    '\n';
  for (const attribute::Firing& firing : verdict.explanation) {
    out += fmt::format("{:<7} {} ({})\n", firing.stage, terminal.paint(Tone::strong, firing.rule),
                       base::counted(firing.count, "line"));
    out += terminal.wrap("        ", firing.why);
    out += terminal.wrap("        ",
                         fmt::format("{}:{}: {}.", firing.first.file, firing.first.line, firing.change),
                         Tone::faint);
  }
  return out;
}

std::string file_types_text(const attribute::Verdict& verdict, const Terminal& terminal) {
  // A file with several formats is in several entries of the coverage.
  std::map<std::pair<extract::TextType, std::string>, std::vector<std::string>> groups;
  for (const attribute::Coverage& coverage : verdict.coverage) {
    for (const attribute::TakenFor& group : coverage.taken_for)
      base::append(groups[{group.type, group.reason}], group.names);
  }
  std::string out = '\n' + terminal.paint(Tone::strong, "What each file was taken for") + '\n';
  for (auto& [key, names] : groups) {
    const auto& [type, reason] = key;
    base::sort_unique(names);
    const std::size_t files = names.size();
    names.resize(std::min(files, most_named_files));
    const std::string more =
        files > names.size() ? fmt::format(" and {} more, which --json lists", files - names.size()) : "";
    out += terminal.wrap(fmt::format("{}: ", in_words(type)),
                         fmt::format("{}.{}", reason, consequence_of(type)));
    out += terminal.wrap("        ", base::printable(base::join(names, ", ")) + more, Tone::faint);
  }
  return out;
}

}  // namespace gpuforensics::render
