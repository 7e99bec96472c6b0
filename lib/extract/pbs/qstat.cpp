#include <re2/re2.h>

#include "base/json.hpp"
#include "base/text.hpp"
#include "extract/pbs/pbs.hpp"
#include "extract/toolkit/source_text.hpp"

namespace gpuforensics::extract::job {
namespace {

/// With `-F dsv` the attributes follow on the same line.
const RE2& qstat_heading() {
  static const RE2 heading(R"(\s*Job Id: *(\d+(?:\[\d*\])?(?:\.[\w.-]+)?)(\|.*)?\s*)");
  return heading;
}

const RE2& qstat_attribute() {
  static const RE2 attribute(R"(\s*([A-Za-z_][\w.-]*) =(?: (.*))?)", RE2::Latin1);
  return attribute;
}

void set_qstat_attribute(PbsRun& run, std::string_view name, std::string_view value,
                         const Citation& citation) {
  const std::string key = base::lower(name);
  run.attributes[key] = base::trim(value);
  if (key == "exit_status" || (key == "job_state" && run["exit_status"].empty())) run.citation = citation;
}

void read_qstat_text(const Document& document, Findings& findings) {
  for (const PbsRun& run : read_qstat_jobs(document)) report_pbs_run(run, findings);
}

bool is_qstat_text(std::string_view /*name*/, std::string_view head) {
  return base::contains(head, "Job Id: ") && base::contains(head, "job_state") &&
         is_only_tool_output(
             head, join_wrapped_qstat,
             [](std::string_view line) {
               return RE2::FullMatch(line, qstat_heading()) || RE2::FullMatch(line, qstat_attribute()) ||
                      line.starts_with("qstat: ");
             },
             "Job Id: ");
}

void read_qstat_json(const Document& document, Findings& findings) {
  const base::Json root =
      base::parse_json(document.text, std::string(document.name), document.limits.nesting);
  const SourceText text(document);
  findings.types.insert("pbs");
  std::size_t offset = 0;
  for (const auto& job : base::json_at(root, "Jobs").items()) {
    if (!job.value().is_object()) continue;
    PbsRun run{.id = job.key()};
    for (const auto& attribute : job.value().items()) {
      const std::string name = base::lower(attribute.key());
      run.attributes[name] = base::json_text(attribute.value());
      if (!attribute.value().is_object()) continue;
      for (const auto& part : attribute.value().items())
        run.attributes[name + "." + base::lower(part.key())] = base::json_text(part.value());
    }
    run.attributes["variable_list"] = "PBS_O_WORKDIR=" + run["variable_list.pbs_o_workdir"];
    offset = text.find('"' + run.id + '"', offset);
    run.citation =
        text.cite_offset(text.find(run["exit_status"].empty() ? "\"job_state\"" : "\"Exit_status\"", offset));
    report_pbs_run(run, findings);
  }
}

bool is_qstat_json(std::string_view /*name*/, std::string_view head) {
  return starts_like_json(head) && base::contains(head, "\"Jobs\"") &&
         base::contains_any(head, {"\"pbs_version\"", "\"job_state\""});
}

}  // namespace

std::string join_wrapped_qstat(std::string_view text) {
  LineJoiner joiner;
  bool is_in_job = false;
  std::optional<std::size_t> attribute_indent;
  bool is_in_variables = false;
  bool follows_blank = false;
  // A web page or a mail keeps an indent by no-break spaces.
  const std::string spaced = base::replace_all(text, "\u00a0", " ");
  for (const std::string_view line : base::lines(spaced)) {
    const bool is_heading = base::contains(line, "Job Id:") && RE2::FullMatch(line, qstat_heading());
    const bool is_deeper = attribute_indent && indent_of(line) > *attribute_indent;
    const bool is_attribute = is_in_job && !is_deeper && RE2::FullMatch(line, qstat_attribute());
    // A variable's own line breaks, as in an exported shell function, are printed as they are.
    const bool is_variables_own =
        is_in_variables && !is_heading && !is_attribute && !(follows_blank && !is_deeper);
    follows_blank = line.empty();
    if (is_deeper || is_variables_own) {
      // The wrap is one tab, which a terminal turns into spaces. What follows it may be a space of the value.
      const std::size_t spaces = std::min(line.find_first_not_of(' '), line.size());
      const std::size_t wrap =
          line.starts_with('\t') ? 1 : std::min(spaces, attribute_indent.value_or(0) + 4);
      joiner.extend(is_deeper ? line.substr(wrap) : line.empty() ? "" : " " + std::string(line));
      continue;
    }
    joiner.start(line);
    is_in_job = is_heading || is_attribute || (is_in_job && line.empty());
    attribute_indent = is_attribute ? std::optional(indent_of(line)) : std::nullopt;
    is_in_variables = is_attribute && base::trim(line).starts_with("Variable_List ");
  }
  return joiner.finish(text);
}

std::vector<PbsRun> read_qstat_jobs(const Document& document) {
  const SourceText text(document);
  const std::string joined = join_wrapped_qstat(document.text);
  const std::vector<std::string_view> lines = base::lines(joined);
  std::vector<PbsRun> runs;
  bool is_in_job = false;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    std::string name;
    std::string value;
    if (RE2::FullMatch(lines[i], qstat_heading(), &name, &value)) {
      PbsRun& run = runs.emplace_back(PbsRun{.id = name, .citation = text.cite(i)});
      is_in_job = true;
      for (const std::string_view pair : base::split(value, '|')) {
        const std::size_t equals = pair.find('=');
        if (equals != std::string_view::npos)
          set_qstat_attribute(run, pair.substr(0, equals), pair.substr(equals + 1), text.cite(i));
      }
    } else if (is_in_job && RE2::FullMatch(lines[i], qstat_attribute(), &name, &value)) {
      set_qstat_attribute(runs.back(), name, value, text.cite(i));
    } else if (!base::trim(lines[i]).empty()) {
      is_in_job = false;
    }
  }
  std::erase_if(runs, [](const PbsRun& run) { return run["job_state"].empty(); });
  return runs;
}

void add_qstat_readers(Readers& readers) {
  readers.documents.push_back({is_qstat_json, read_qstat_json});
  readers.documents.push_back({is_qstat_text, read_qstat_text});
  readers.sections.push_back({{"job_state = "}, 256 * base::kib, read_qstat_text});
}

}  // namespace gpuforensics::extract::job
