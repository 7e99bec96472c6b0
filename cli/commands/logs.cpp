#include <fmt/core.h>
#include <re2/re2.h>

#include <memory>

#include "attribute/rules/ruleset.hpp"
#include "base/collections.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "cli/commands/commands.hpp"
#include "cli/framework/console.hpp"
#include "cli/framework/pager.hpp"
#include "cli/framework/values.hpp"
#include "cli/shared/analysis.hpp"
#include "cli/shared/writers.hpp"
#include "incident/join/join.hpp"
#include "render/terminal/lines_views.hpp"

namespace gpuforensics::cli {
namespace {

constexpr std::uint64_t cited_line_context = 5;
constexpr std::uint64_t odd_lines_shown = 20;

struct LogsFlags {
  InputFlags input;
  WriterFlags writers;
  std::vector<std::string> types;
  std::string grep;
  std::string at;
  std::string good;
  std::optional<std::uint64_t> head;
  std::optional<std::uint64_t> tail;
  std::optional<std::uint64_t> context;
  bool merge = false;
  bool odd = false;
  bool json = false;

  bool selects_lines() const {
    const bundle::Overrides& typed = input.typed;
    return !writers.ranks.empty() || !writers.hosts.empty() || !types.empty() || !grep.empty() || head ||
           tail || merge || !typed.attempt.empty() || !typed.since.empty() || !typed.until.empty();
  }
};

/// Prints entries one by one: as text, or as the members of one list in a JSON document.
class EntryPrinter {
 public:
  EntryPrinter(bool json, std::string_view list) : out_(!json), json_(json), list_(list) {}

  template <typename Text, typename Json>
  void add(Text text, Json json) {
    if (!json_) {
      out_.write(text());
    } else {
      out_.write((count_ == 0 ? opening() : ",") + "\n" +
                 std::string(base::trim(base::dump_json_line(json()))));
    }
    ++count_;
  }

  void finish(std::string_view if_none) {
    if (json_) out_.write((count_ == 0 ? opening() : "") + "\n]}\n");
    out_.flush();
    if (count_ == 0 && !json_) note(if_none);
  }

 private:
  std::string opening() const { return fmt::format(R"({{"schema": "gpuforensics.logs/1", "{}": [)", list_); }

  PagedOutput out_;
  bool json_;
  std::string_view list_;
  std::uint64_t count_ = 0;
};

std::vector<std::string> text_type_names() {
  std::vector<std::string> names;
  for (int type = 0; type < static_cast<int>(extract::TextType::binary); ++type)
    names.emplace_back(extract::name_of(static_cast<extract::TextType>(type)));
  return names;
}

/// The choice of lines that the flags make, apart from the parts that need an analysis first.
incident::LineSelection typed_selection(const LogsFlags& flags) {
  incident::LineSelection selection{.ranks = flags.writers.chosen_ranks(flags.input.limits),
                                    .hosts = flags.writers.chosen_hosts(flags.input.limits),
                                    .context = flags.context.value_or(0),
                                    .head = flags.head,
                                    .tail = flags.tail,
                                    .merge = flags.merge};
  const std::vector<std::string> names = text_type_names();
  for (const std::string& type : flags.types)
    selection.types.push_back(
        static_cast<extract::TextType>(std::find(names.begin(), names.end(), type) - names.begin()));
  if (flags.grep.empty()) return selection;
  const auto expression = std::make_shared<const RE2>(flags.grep, RE2::Quiet);
  if (!expression->ok())
    throw base::Error("--grep", "not a regular expression: " + expression->error(),
                      "Use RE2's syntax, or put \\Q before plain text.");
  selection.matches = [expression](std::string_view text) {
    return RE2::PartialMatch({text.data(), text.size()}, *expression);
  };
  return selection;
}

void check_logs_flags(const LogsFlags& flags) {
  if (!flags.at.empty() && (flags.selects_lines() || flags.odd))
    throw base::Error("--at", "it names one line, so nothing else can choose lines", "Give only -C with it.");
  if (!flags.good.empty() && !flags.odd) throw base::Error("--good", "it needs --odd", "Add --odd.");
  if (flags.odd && (flags.merge || flags.tail || flags.context))
    throw base::Error("--odd", "it cannot be combined with --merge, --tail or -C",
                      "Use --head N for more lines, and --at to read around one.");
  if (flags.context && flags.at.empty() && flags.grep.empty())
    throw base::Error("-C", "it needs --grep or --at", "Add one of them.");
  if (flags.at.empty() && (flags.odd || flags.selects_lines()) &&
      !bundle::can_be_read_again(flags.input.input()))
    throw base::Error("", "placing lines takes two readings, and a pipe allows one",
                      "Save the input to a file first.");
}

void list_files(const incident::Incident& incident, bool json) {
  std::vector<const incident::File*> files;
  for (const incident::File& file : incident.files) files.push_back(&file);
  if (json) {
    return print_json(
        {{"schema", "gpuforensics.logs/1"}, {"files", base::array_of(files, [](const incident::File* file) {
                                               return render::log_file_json(*file);
                                             })}});
  }
  PagedOutput out(true);
  out.write(render::log_files_text(files, stdout_terminal()));
  out.flush();
}

void print_odd_lines(const LogsFlags& flags, const incident::PlacedLineReader& reader,
                     const incident::LineSelection& selection) {
  ProgressLine progress;
  incident::LineShapes usual;
  if (!flags.good.empty()) {
    const bundle::Input good{.paths = {flags.good},
                             .limits = flags.input.limits,
                             .on_progress = progress.reading("Reading the good run")};
    usual = incident::shapes_in({good, reader.matcher, {}});
  }
  bundle::Input input = reader.input;
  input.on_progress = progress.reading("Comparing the writers");
  std::vector<incident::OddLine> lines =
      incident::find_odd_lines({input, reader.matcher, reader.incident}, selection, usual);
  progress.clear();
  const std::size_t found = lines.size();
  lines.resize(std::min<std::uint64_t>(found, flags.head.value_or(odd_lines_shown)));
  const render::Terminal terminal = stdout_terminal();
  EntryPrinter printer(flags.json, "odd");
  for (const incident::OddLine& odd : lines)
    printer.add([&] { return render::odd_line_text(odd, terminal); },
                [&] { return render::odd_line_json(odd); });
  printer.finish("No line sets a rank or a host apart.");
  if (found > lines.size() && !flags.head && !flags.json)
    note(fmt::format("{} more: --head N shows them.", found - lines.size()));
}

void print_lines(const LogsFlags& flags, const std::function<void(const incident::ShowLine&)>& find) {
  const render::Terminal terminal = stdout_terminal();
  EntryPrinter printer(flags.json, "lines");
  find([&](const incident::ShownLine& line) {
    printer.add([&] { return render::shown_line_text(line, flags.merge, terminal); },
                [&] { return render::shown_line_json(line); });
  });
  printer.finish(flags.writers.ranks.empty()
                     ? "No line fits."
                     : "No line fits. A line that carries no rank belongs to none: try --host, or --odd.");
}

void show_logs(const LogsFlags& flags) {
  const bundle::Input input = flags.input.input();
  if (!flags.at.empty()) {
    return print_lines(flags, [&](const incident::ShowLine& show) {
      incident::show_cited_line(input, flags.at, flags.context.value_or(cited_line_context), show);
    });
  }
  incident::LineSelection selection = typed_selection(flags);
  const attribute::Analysis& analysis = keep_until_exit(analyse(flags.input));
  const incident::Incident& incident = analysis.incident;
  if (!flags.odd && !flags.selects_lines()) return list_files(incident, flags.json);
  if (flags.odd || !flags.input.typed.attempt.empty()) selection.attempt = analysis.verdict.workload.attempt;
  // Only a --since or --until that was typed narrows the lines, and not one that the bundle keeps from its
  // collection.
  if (!flags.input.typed.since.empty())
    selection.since = incident::typed_time(incident, incident.overrides.since);
  if (!flags.input.typed.until.empty())
    selection.until = incident::typed_time(incident, incident.overrides.until);
  const incident::PlacedLineReader reader{input, analysis.ruleset->extractor->matcher(), incident};
  if (flags.odd) return print_odd_lines(flags, reader, selection);
  print_lines(flags,
              [&](const incident::ShowLine& show) { incident::select_lines(reader, selection, show); });
}

Exit run_logs(const LogsFlags& flags) {
  check_logs_flags(flags);
  try {
    show_logs(flags);
  } catch (const PagedOutput::Closed&) {
    return Exit::ok;
  }
  return Exit::ok;
}

Option::Setter count_into(std::optional<std::uint64_t>& target) {
  return [&target](const std::string& text) {
    const auto count = base::parse_int(text);
    if (!count || *count < 0)
      throw base::Error("", fmt::format("'{}' is not a number of lines", text), "Give 0 or more.");
    target = static_cast<std::uint64_t>(*count);
  };
}

}  // namespace

Command logs_command() {
  auto flags = std::make_shared<LogsFlags>();
  Command command{
      .name = "logs",
      .group = "Diagnose",
      .options = {{"--type", "TYPE", "Only files of this type; may be repeated", &flags->types, false,
                   text_type_names()},
                  {"--grep", "REGEX", "Only lines that match this RE2 expression", &flags->grep},
                  {"--head", "N", "Only the first N lines of each file", count_into(flags->head)},
                  {"--tail", "N", "Only the last N lines of each file", count_into(flags->tail)},
                  {"-C,--context", "N", "Also N lines on each side of those of --grep or --at",
                   count_into(flags->context)},
                  {"--at", "FILE:LINE", "The line of a citation, with 5 lines on each side", &flags->at},
                  {"--merge", "", "Put the lines of all files in order of time", &flags->merge},
                  {"--odd", "", "The lines that set one rank or host apart", &flags->odd},
                  {"--good", "INPUT", "With --odd: a run that worked, whose lines are not odd", &flags->good},
                  json_option(flags->json)},
      .run = [flags] { return run_logs(*flags); }};
  flags->writers.add_to(command.options);
  flags->input.add_all(command.options);
  return command;
}

}  // namespace gpuforensics::cli
