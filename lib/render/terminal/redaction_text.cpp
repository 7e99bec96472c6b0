#include "render/terminal/redaction_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/collections.hpp"
#include "base/text.hpp"

namespace gpuforensics::render {
namespace {

using redact::RedactionOutcome;
using RedactionRows = std::vector<std::vector<Terminal::Cell>>;

struct ClassNoun {
  std::string_view one;
  std::string_view many;
};

constexpr std::array<ClassNoun, redact::class_count> class_nouns{{
    {"secret"},
    {"host"},
    {"user"},
    {"domain"},
    {"bucket"},
    {"account or project", "accounts or projects"},
    {"dataset"},
    {"name of a job or partition", "names of jobs or partitions"},
    {"word of yours", "words of yours"},
    {"IP address", "IP addresses"},
    {"MAC address", "MAC addresses"},
    {"GUID"},
    {"UUID"},
    {"serial number"},
    {"part of a path", "parts of paths"},
    {"other value"},
    {"prompt or sample", "prompts or samples"},
    {"journal entry of another user", "journal entries of other users"},
    {"environment variable"},
    {"line of configuration", "lines of configuration"},
    {"piece of binary data", "pieces of binary data"},
    {"line"},
}};

std::string redaction_line(const Terminal& terminal, std::string_view label, const std::string& text,
                           Tone tone = Tone::plain) {
  return terminal.wrap(fmt::format("  {:<11}", label), text, tone);
}

std::string first_few(std::vector<std::string> names) {
  constexpr std::size_t most = 4;
  const std::string more = names.size() > most ? fmt::format(" and {} more", names.size() - most) : "";
  names.resize(std::min(names.size(), most));
  return base::join(names, ", ") + more;
}

std::string redaction_counts(const RedactionOutcome& outcome, const Terminal& terminal) {
  std::vector<std::string> replaced;
  std::vector<std::string> removed;
  std::uint64_t places = 0;
  for (std::size_t i = 0; i < redact::class_count; ++i) {
    const RedactionOutcome::Count& count = outcome.counts[i];
    if (count.places == 0 || i == index_of(redact::Class::text)) continue;
    const bool is_mask = redact::is_mask(static_cast<redact::Class>(i));
    (is_mask ? removed : replaced)
        .push_back(
            base::counted(is_mask ? count.places : count.values, class_nouns[i].one, class_nouns[i].many));
    if (!is_mask) places += count.places;
  }
  std::string text = redaction_line(terminal, "Replaced",
                                    replaced.empty() ? "Nothing."
                                                     : fmt::format("{}, in {}.", base::join(replaced, ", "),
                                                                   base::counted(places, "place")));
  if (!removed.empty()) text += redaction_line(terminal, "Removed", base::join(removed, ", ") + ".");
  if (const std::uint64_t lines = outcome.counts[index_of(redact::Class::text)].places; lines > 0) {
    const bool keeps_text = base::has(outcome.kept, "text");
    text += redaction_line(terminal, "Withheld",
                           fmt::format("{} not known to be safe.{}", base::counted(lines, "line"),
                                       keeps_text ? "" : " To send a job's free text too, add --keep text."));
  }
  if (!outcome.kept.empty()) {
    text += redaction_line(terminal, "Kept", "As you asked: " + first_few(outcome.kept) + ".", Tone::warning);
  }
  return text;
}

std::string redaction_omissions(const RedactionOutcome& outcome, const Terminal& terminal) {
  std::map<std::string, std::vector<std::string>> by_reason;
  std::vector<std::string> no_evidence;
  for (const RedactionOutcome::Omission& omission : outcome.left_out)
    (omission.can_be_included ? no_evidence : by_reason[omission.why]).push_back(omission.file);
  std::string text;
  if (!no_evidence.empty()) {
    text += redaction_line(terminal, "Left out",
                           fmt::format("{}: no evidence. To send one, add --include {}.",
                                       first_few(no_evidence), base::shell_quote(no_evidence.front())));
  }
  for (const auto& [why, files] : by_reason) {
    const std::string reason = files.size() > 1 && why.starts_with("it ") ? "each" + why.substr(2) : why;
    text += redaction_line(terminal, "Left out", fmt::format("{}: {}.", first_few(files), reason));
  }
  std::vector<std::string> files;
  std::uint64_t lines = 0;
  for (const RedactionOutcome::Cut& cut : outcome.cuts) {
    files.push_back(cut.file);
    for (const redact::LineRange& range : cut.lines) lines += range.last - range.first + 1;
  }
  if (!files.empty()) {
    text += redaction_line(
        terminal, "Cut",
        fmt::format("{} from {}, to fit the size limit. Each cut is marked with its line numbers, "
                    "and listed in the bundle's artifacts.jsonl.",
                    base::counted(lines, "line"), first_few(files)));
  }
  return text;
}

std::string redaction_checks(const RedactionOutcome& outcome, const Terminal& terminal) {
  const std::string clean = "None of the values that were found is left in the finished bundle. ";
  if (!outcome.no_verdict.empty()) {
    return redaction_line(terminal, "Checked",
                          clean + "There is no verdict to compare: " + outcome.no_verdict + ".");
  }
  if (!outcome.differences.empty()) {
    return redaction_line(terminal, "Checked", clean + "But its verdict is not the original's.",
                          Tone::warning) +
           redaction_line(terminal, "Verdict", outcome.verdict);
  }
  return redaction_line(terminal, "Checked", clean + "Its verdict is the original's.") +
         redaction_line(terminal, "Verdict", outcome.verdict);
}

/// So many of each that the review fits on about one screen.
constexpr std::size_t shown_last_words = 3;
constexpr std::size_t shown_lines = 4;
constexpr std::size_t shown_words = 6;
constexpr std::size_t shown_further_words = 40;

std::string place_of_unlisted(const RedactionOutcome::Unlisted& item) {
  return fmt::format("{}:{}", base::shorten(base::base_name(item.file), 28), item.line);
}

std::string review_of_lines(const std::vector<RedactionOutcome::Unlisted>& lines, std::size_t most,
                            const Terminal& terminal) {
  constexpr std::size_t margin = 12;
  std::string text;
  for (std::size_t i = 0; i < std::min(lines.size(), most); ++i) {
    const RedactionOutcome::Unlisted& line = lines[i];
    text += fmt::format(
        "  {:>6}x  {}\n", line.count,
        terminal.paint(Tone::plain, base::shorten(line.text, std::max(terminal.width, 5 * margin) - margin)));
    text += fmt::format(
        "{:11}{}  {}\n", "", terminal.paint(Tone::faint, place_of_unlisted(line)),
        terminal.paint(Tone::command,
                       line.hide_by.empty() ? "" : "--withhold=" + base::shell_quote(line.hide_by)));
  }
  return text;
}

std::string review_of_words(const RedactionOutcome& outcome, const Terminal& terminal) {
  // What looks generated may be a key, so it comes first however often it occurs.
  std::vector<RedactionOutcome::Unlisted> words = outcome.suspicious;
  words.resize(std::min(words.size(), shown_words / 2));
  for (const RedactionOutcome::Unlisted& word : outcome.unlisted_words) {
    if (words.size() == shown_words + shown_further_words) break;
    if (std::ranges::find(words, word.text, &RedactionOutcome::Unlisted::text) == words.end())
      words.push_back(word);
  }
  RedactionRows rows;
  std::vector<std::string> further;
  for (const RedactionOutcome::Unlisted& word : words) {
    if (rows.size() == shown_words) {
      further.push_back(base::shorten(word.text, 24));
      continue;
    }
    rows.push_back({{fmt::format("{:>6}x", word.count)},
                    {place_of_unlisted(word), Tone::faint},
                    {"--also " + base::shell_quote(word.hide_by), Tone::command}});
  }
  if (outcome.unlisted_word_count > words.size())
    further.push_back(
        fmt::format("and {} more, which --json lists", outcome.unlisted_word_count - words.size()));
  return terminal.table(rows, "  ") +
         (further.empty() ? "" : terminal.wrap("     Also  ", base::join(further, ", ") + "."));
}

std::string redaction_review(const RedactionOutcome& outcome, const Terminal& terminal) {
  const auto heading = [&](const std::string& text) { return "\n" + terminal.wrap("", text, Tone::strong); };
  std::string text;
  if (!outcome.last_words.empty()) {
    text += heading("The last words of what failed go out as they are:") +
            review_of_lines(outcome.last_words, shown_last_words, terminal);
  }
  if (outcome.unlisted_words.empty())
    return text + heading("Every word that would go out is known to be public.");
  text += heading(fmt::format(
              "{} would go out that no public list has. The rarest, with the flag that hides each:",
              base::counted(outcome.unlisted_word_count, "word"))) +
          review_of_words(outcome, terminal);
  if (outcome.unlisted_lines.empty()) return text;
  return text +
         heading(fmt::format("They are in {}. The rarest:",
                             base::counted(outcome.unlisted_line_count, "kind of line", "kinds of line"))) +
         review_of_lines(outcome.unlisted_lines, shown_lines, terminal);
}

std::string serial_advice(const RedactionOutcome& outcome, const Terminal& terminal) {
  if (outcome.hidden_serial.empty()) return {};
  return "\n" +
         terminal.wrap(
             "",
             "An RMA needs the suspect GPU's real serial number. To keep just that one, redact again with:") +
         "  " +
         terminal.paint(Tone::command, "--keep " + base::shell_quote("serial=" + outcome.hidden_serial)) +
         "\n";
}

}  // namespace

std::string redaction_text(const RedactionOutcome& outcome, const Terminal& terminal) {
  const std::string files = base::counted(outcome.files, "file");
  const std::string summary = redaction_counts(outcome, terminal) + redaction_omissions(outcome, terminal);
  if (outcome.dry_run) {
    return terminal.wrap("", "Nothing was written. A sanitized bundle would hold " + files + ".",
                         Tone::strong) +
           summary + redaction_review(outcome, terminal) + serial_advice(outcome, terminal);
  }
  return terminal.paint(Tone::good, fmt::format("Wrote {} ({}, {}).", outcome.path, files,
                                                base::format_size(outcome.size))) +
         "\n" + summary + redaction_checks(outcome, terminal) + serial_advice(outcome, terminal) + "\n" +
         terminal.wrap(
             "",
             "Errors go out in their own words, so read what --dry-run lists before you send it. Never send "
             "the alias map; it is for putting real names back into the reply:") +
         "  " +
         terminal.paint(Tone::command,
                        "gpuforensics reveal --map " + base::shell_quote(outcome.map_path) + " reply.txt") +
         "\n";
}

}  // namespace gpuforensics::render
