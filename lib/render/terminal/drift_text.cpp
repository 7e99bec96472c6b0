#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <vector>

#include "base/hostlist.hpp"
#include "render/terminal/assessment_text.hpp"

namespace gpuforensics::render {
namespace {

constexpr std::size_t most_differences_shown = 15;  // in a section
constexpr std::size_t most_names_shown = 6;

std::string drift_headline(const assess::Drift& drift) {
  constexpr const char* baselines[] = {"between the nodes", "from the good run", "from the lock file"};
  const std::string baseline = baselines[static_cast<std::size_t>(drift.baseline)];
  if (!drift.differences.empty())
    return base::counted(drift.differences.size(), "difference") + " " + baseline + ".";
  if (drift.inconclusive.empty()) return "No difference " + baseline + ".";
  return "Drift cannot be ruled out, since " + drift.inconclusive + ".";
}

std::string section_title(assess::Section section) {
  std::string title(assess::name_of(section));
  title.front() = static_cast<char>(title.front() - 'a' + 'A');
  return title;
}

std::string differences_text(const assess::Drift& drift, assess::Section section, const Terminal& terminal) {
  std::string out;
  std::size_t count = 0;
  for (const assess::Difference& difference : drift.differences) {
    if (difference.section != section || ++count > most_differences_shown) continue;
    out +=
        terminal.wrap("  ", assess::describe(difference) + (difference.even_split ? " (an even split)" : ""));
    const extract::Citation& source = difference.source;
    if (!source.file.empty())
      out += "    " + terminal.paint(Tone::faint, fmt::format("{}:{}", source.file, source.line)) + "\n";
  }
  if (count > most_differences_shown)
    out += fmt::format("  and {} more, which --json lists\n", count - most_differences_shown);
  return out.empty() ? out : "\n" + terminal.paint(Tone::bad, section_title(section)) + "\n" + out;
}

std::string gap_line(const assess::NotCollected& gap) {
  std::vector<std::string> names(
      gap.names.begin(),
      gap.names.begin() + std::min<std::ptrdiff_t>(std::ssize(gap.names), most_names_shown));
  if (names.size() < gap.names.size())
    names.push_back(fmt::format("and {} more", gap.names.size() - names.size()));
  const std::string where = gap.in_baseline     ? " of the good run"
                            : gap.hosts.empty() ? ""
                                                : " of " + base::format_hostlist(gap.hosts);
  return section_title(gap.section) + where + ": " + (names.empty() ? "all" : base::join(names, ", "));
}

std::string unchanged_line(const assess::Drift& drift) {
  std::vector<std::string> parts;
  for (const assess::Section section : assess::all_sections) {
    const auto count = std::count_if(drift.unchanged.begin(), drift.unchanged.end(),
                                     [&](const assess::Unchanged& same) { return same.section == section; });
    if (count > 0)
      parts.push_back(fmt::format("{} ({})", assess::name_of(section), base::counted(count, "value")));
  }
  return base::join(parts, ", ");
}

std::string messages_text(const assess::Drift& drift, const Terminal& terminal) {
  if (drift.new_messages.empty()) return "";
  std::string out = "\n" + terminal.paint(Tone::strong, "Messages that only the bad run printed") + "\n";
  for (const assess::NewMessage& message : drift.new_messages) {
    const std::string times = message.count > 1 ? fmt::format(" ({} times)", message.count) : "";
    out +=
        "  " + terminal.paint(Tone::plain, base::shorten(message.first.text, 2 * terminal.width)) + "\n    " +
        terminal.paint(Tone::faint, fmt::format("{}:{}{}", message.first.file, message.first.line, times)) +
        "\n";
  }
  return drift.omitted_messages == 0 ? out : out + fmt::format("  and {} more\n", drift.omitted_messages);
}

}  // namespace

std::string drift_text(const assess::Drift& drift, const Terminal& terminal) {
  std::string out = terminal.wrap("", drift_headline(drift), drift.passes() ? Tone::good : Tone::strong);
  for (const assess::Section section : assess::all_sections)
    out += differences_text(drift, section, terminal);
  out += messages_text(drift, terminal);
  std::string gaps;
  for (const assess::NotCollected& gap : drift.not_collected) gaps += terminal.wrap("  ", gap_line(gap));
  if (drift.baseline == assess::Drift::Baseline::run && !drift.messages_compared)
    gaps += "  Log messages: the runs have no kind of log in common\n";
  if (!gaps.empty())
    out += "\n" + terminal.paint(Tone::warning, "Not collected, so not known to be unchanged") + "\n" + gaps;
  return drift.unchanged.empty() ? out
                                 : out + "\n" + terminal.wrap("Unchanged: ", unchanged_line(drift) + ".");
}

}  // namespace gpuforensics::render
