#include "extract/kubernetes/job_kinds.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/json.hpp"
#include "base/rank.hpp"
#include "base/system/resources.hpp"
#include "base/text.hpp"
#include "base/yaml.hpp"

namespace gpuforensics::extract::job {
namespace {

/// Kubernetes generates names without vowels, and without the digits that look like them.
std::string with_generated_characters(const std::string& pattern) {
  return base::replace_all(pattern, "{random}", "[b-df-hj-np-tv-xz24-9]{5}");
}

JobKind read_job_kind(const base::Yaml& row) {
  row.allow_keys({"name", "kind", "group", "labels", "label_suffix", "pod_names", "parts", "restarts",
                  "failures", "attempt_label", "phases", "outcome", "ended", "history", "serves"});
  JobKind kind{.name = row.at("name").text(),
               .kind = row.at("kind").text(),
               .group = row.at("group").text(),
               .labels = row.texts_or_none("labels"),

               .pod_names = with_generated_characters(row.text_or("pod_names")),
               .parts = row.text_or("parts"),
               .restarts = row.text_or("restarts"),
               .failures = row.text_or("failures"),
               .attempt_label = row.text_or("attempt_label"),
               .outcome = row.text_or("outcome"),
               .ended = row.text_or("ended"),
               .history = row.text_or("history"),
               .serves = row.boolean_or("serves", false)};
  if (const base::Yaml* suffix = row.find("label_suffix"))
    kind.label_suffix = base::Regex(with_generated_characters(suffix->text()) + "$");
  const std::map<std::string, TerminalState> states{{"failed", TerminalState::failed},
                                                    {"cancelled", TerminalState::cancelled},
                                                    {"completed", TerminalState::completed},
                                                    {"running", TerminalState::running}};
  if (const base::Yaml* phases = row.find("phases")) {
    for (const base::Yaml& field : phases->members()) {
      for (const base::Yaml& state : field.members())
        kind.phases.push_back({field.key(), state.texts(), states.at(state.key())});
    }
  }
  return kind;
}

}  // namespace

std::string JobKind::resource() const { return fmt::format("{}s.{}", base::lower(kind), group); }

const std::vector<JobKind>& job_kinds() {
  static const std::vector<JobKind> kinds = [] {
    const base::Yaml table = base::resource_yaml("matrices/kubernetes.yaml");
    std::vector<JobKind> all;
    for (const base::Yaml& row : table.at("kinds").items()) all.push_back(read_job_kind(row));
    return all;
  }();
  return kinds;
}

const JobKind* job_kind_of(const base::Json& object) {
  const std::string name = base::json_text(object, "kind");
  const std::string version = base::json_text(object, "apiVersion");
  const std::size_t slash = version.find('/');
  // Two rows are called Job. Where no group is stated it is the later, Kubernetes's own.
  const auto found = std::find_if(job_kinds().rbegin(), job_kinds().rend(), [&](const JobKind& kind) {
    return kind.kind == name && (slash == std::string::npos || kind.group == version.substr(0, slash));
  });
  return found == job_kinds().rend() ? nullptr : &*found;
}

LabelLookup labels_of(const base::Json& object) {
  // Their names hold dots, so they cannot be part of a path.
  return [labels = &base::json_at(object, "metadata.labels")](const std::string& name) {
    return labels->contains(name) ? base::json_text(labels->at(name)) : "";
  };
}

std::string job_from_labels(const LabelLookup& label) {
  for (const JobKind& kind : job_kinds()) {
    for (const std::string& name : kind.labels) {
      const std::string job = label(name);
      if (job.empty()) continue;
      const auto suffix = kind.label_suffix ? kind.label_suffix.value().find(job) : std::nullopt;
      return job.substr(0, job.size() - (suffix ? suffix->front().size() : 0));
    }
  }
  return {};
}

int restarts_from_labels(const LabelLookup& label) {
  int restarts = 0;
  for (const JobKind& kind : job_kinds()) {
    if (!kind.attempt_label.empty())
      restarts =
          std::max(restarts, base::numbered<int>(base::parse_int(label(kind.attempt_label))).value_or(0));
  }
  return restarts;
}

std::string pod_name_pattern(const base::Json& job) {
  const JobKind* kind = job_kind_of(job);
  if (kind == nullptr || kind->pod_names.empty()) return {};
  // A name's only special character is the dot.
  const auto literal = [](const std::string& name) { return base::replace_all(name, ".", "\\."); };
  std::vector<std::string> parts;
  for (const base::Json& part : base::json_items(job, kind->parts))
    parts.push_back(literal(base::json_text(part, "name") + base::json_text(part, "groupName")));
  // Without the object's spec, any one word will do. More would take in the pods of a job called NAME-2.
  if (parts.empty()) parts.emplace_back("[a-z][a-z0-9]*");
  const char* index = base::json_text(job, "spec.completionMode") == "Indexed" ? R"(-\d+)"
                      : job.contains("spec")                                   ? ""
                                                                               : R"((-\d+)?)";
  return literal(base::json_text(job, "metadata.name")) +
         base::replace_all(base::replace_all(kind->pod_names, "{parts}", "(" + base::join(parts, "|") + ")"),
                           "{index}", index);
}

const base::Json& owner_of(const base::Json& object) {
  static const base::Json none;
  const auto& owners = base::json_items(object, "metadata.ownerReferences");
  const auto controller = std::ranges::find_if(
      owners, [](const base::Json& owner) { return base::json_text(owner, "controller") == "true"; });
  if (controller != owners.end()) return *controller;
  return owners.empty() ? none : owners.front();
}

}  // namespace gpuforensics::extract::job
