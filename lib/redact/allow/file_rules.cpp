#include "redact/allow/file_rules.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "extract/classify/file_names.hpp"

namespace gpuforensics::redact {
namespace {

using extract::TextType;

bool is_asked_for(const Policy& policy, const std::string& name) {
  return policy.includes(name) || policy.type_of(name).is_sites_own;
}

/// As `treatment_of`, for what a tool printed.
Treatment treatment_of_tool_output(const bundle::Artifact& artifact, const FileTraits& traits) {
  // Whoever set up the job chose the names and values in these.
  const bool is_of_job = std::ranges::all_of(traits.formats, [](const std::string& format) {
    return format == "environment" || format == "launch_command" || format == "packages" ||
           format == "versions";
  });
  if (!is_of_job || traits.text.type == TextType::transcript) return Treatment::tool;
  // A sos report has the output of hundreds of tools that no reader knows.
  return traits.formats.empty() || artifact.origin == bundle::Origin::probe ? Treatment::record
                                                                            : Treatment::settings;
}

Treatment treatment_of(TextType type, const bundle::Artifact& artifact, const FileTraits& traits) {
  switch (type) {
    case TextType::unknown:
      return artifact.origin == bundle::Origin::file ? Treatment::job_output : Treatment::record;
    case TextType::job_output:
    case TextType::transcript:
      // A dump is one document, and has nothing but settings and the frames of stacks.
      return traits.formats.contains("flight_recorder") ? Treatment::free_text : Treatment::job_output;
    case TextType::node_log:
      return traits.formats.contains("job_log") ? Treatment::job_output : Treatment::system_log;
    case TextType::node_report:
    case TextType::tool_output:
      return treatment_of_tool_output(artifact, traits);
    case TextType::scheduler_record:
      return Treatment::record;
    case TextType::launch_script:
    case TextType::configuration:
      return Treatment::settings;
    default:
      return Treatment::withheld;
  }
}

/// Under --keep text. Settings are no free text, so files of nothing else are treated as before.
Treatment with_free_text(Treatment treatment) {
  if (treatment == Treatment::job_output || treatment == Treatment::withheld) return Treatment::free_text;
  return treatment == Treatment::tool || treatment == Treatment::system_log ? Treatment::node : treatment;
}

}  // namespace

bool mentions_job(const Policy& policy, std::string_view head) {
  constexpr std::size_t fewest_job_words = 2;
  std::set<std::string> found;
  for (const std::string_view run : runs_in(head)) {
    if (policy.vocabulary.has_job_word(run)) found.insert(base::lower(run));
    if (found.size() >= fewest_job_words) return true;
  }
  return false;
}

std::optional<char> export_separator(std::string_view first_line) {
  static const base::Regex heading(
      R"re((?i)(?:"?[@\w][\w. -]*"?[,;\t])*"?[@\w. ]*(?:message|msg|log|line|payload|_raw|content|body)"?(?:[,;\t]"?[@\w][\w. -]*"?)*)re");
  const std::size_t separator = first_line.find_first_of(",;\t");
  const bool is_sentence = base::contains(first_line, ", ");
  return separator != std::string_view::npos && !is_sentence && heading.matches(first_line)
             ? std::optional(first_line[separator])
             : std::nullopt;
}

std::string reason_to_withhold(const Policy& policy, const bundle::Artifact& artifact,
                               const FileTraits& traits) {
  static const base::Regex jobs_own(
      R"((?i)(?:^|[/_.-])(?:configs?|args|h?params|settings|recipe)(?:[_.-][^/]*)?$)");
  const TextType type = traits.text.type;
  if (is_asked_for(policy, artifact.name) || !traits.formats.empty()) return {};
  if (!extract::is_evidence(type)) return "it is " + std::string(extract::in_words(type));
  // A tool's output can be cut or empty, so that no reader knows it. Its lines are then judged like a job's.
  static const base::Regex of_a_tool(
      R"((?i)(?:^|[/_.-])(?:sacct|scontrol|squeue|sinfo|qstat|bjobs|nvidia-smi|dcgm\w*|ibstat|lspci|dmesg|syslog)[^/]*$)");
  if (of_a_tool.occurs_in(artifact.name)) return {};
  if (artifact.origin != bundle::Origin::file || !policy.type_of(artifact.name).id.empty()) return {};
  if (type == TextType::unknown && !extract::is_named_as_log(artifact.name))
    return "it is " + std::string(extract::in_words(type));
  const bool is_written = type == TextType::launch_script || type == TextType::configuration;
  static const base::Regex of_project(
      R"((?:^|/)(?:\.github/.*|\.[^/]*|setup\.cfg|pyproject\.toml|tox\.ini|package(?:-lock)?\.json)$)");
  if (is_written && of_project.occurs_in(artifact.name)) return "it configures a project's tools";
  if (is_written && !traits.mentions_job && !jobs_own.occurs_in(artifact.name))
    return "it is a script or configuration that says nothing of a job";
  return {};
}

FilePlan plan_for(const Policy& policy, const bundle::Artifact& artifact, const FileTraits& traits) {
  const bool keeps_text = policy.keeps(Class::text, {});
  const bool is_added = is_asked_for(policy, artifact.name);
  const bool keeps_configuration =
      policy.keeps(Class::configuration, {}) &&
      policy.type_of(artifact.name).handling == FileType::Handling::configuration;
  FilePlan plan;
  const auto begin = [&](std::uint64_t line, TextType type) {
    Treatment treatment = treatment_of(type, artifact, traits);
    // What is no evidence was added to be read, whereas a log that a glob happens to fit is still a log.
    const bool is_to_be_read = treatment == Treatment::withheld ||
                               (type == TextType::unknown && !extract::is_named_as_log(artifact.name));
    if (is_added && is_to_be_read && traits.text.sections.empty()) treatment = Treatment::free_text;
    if (keeps_text) treatment = with_free_text(treatment);
    if (keeps_configuration || (treatment == Treatment::system_log && policy.keeps(Class::journal, {})))
      treatment = Treatment::node;
    plan.treatments[line] = treatment;
  };
  begin(1, traits.text.type);
  if (plan.treatments.at(1) == Treatment::job_output) plan.separator = traits.export_separator;
  for (const extract::TextSection& section : traits.text.sections) begin(section.first_line, section.type);
  return plan;
}

}  // namespace gpuforensics::redact
