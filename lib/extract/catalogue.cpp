#include "extract/catalogue.hpp"

#include <fmt/core.h>

#include <array>

#include "base/collections.hpp"
#include "base/text.hpp"
#include "extract/platforms.hpp"
#include "extract/vocabulary.hpp"
#include "scan/log_formats.hpp"

namespace gpuforensics::extract {
namespace {

Kind parse_kind(const base::Yaml& entry) {
  Kind kind{.id = entry.at("id").text(), .role = parse_role(entry.at("role")), .place = entry.place()};
  if (const base::Yaml* on = entry.find("on")) kind.on_node = on->choice({"job", "node"}) == 1;
  kind.says = kind.role == Role::fact ? entry.text_or("says") : entry.at("says").text();
  const auto set_default = [&](const base::Yaml& field) {
    const std::string value = base::join(field.texts(), " ");
    require_choice(field.key(), value, field);
    kind.defaults.set(field.key(), value);
  };
  for (const char* key : {"cause", "weight", "mechanism", "blames", "confidence", "remedy", "fatal",
                          "persists", "state", "class", "suspects"}) {
    if (const base::Yaml* value = entry.find(key)) set_default(*value);
  }
  if (const base::Yaml* state = entry.find("state")) {
    state->choice({"completed", "failed", "running", "hung", "cancelled", "preempted", "timeout", "node_fail",
                   "unknown"});
  }
  if (const base::Yaml* fields = entry.find("fields")) {
    for (const base::Yaml& field : fields->members()) set_default(field);
  }
  return kind;
}

void parse_expressions(const base::Yaml* yaml, std::deque<base::Regex>& expressions) {
  if (yaml == nullptr) return;
  if (yaml->is_scalar()) {
    expressions.emplace_back(yaml->text(), yaml->place());
    return;
  }
  for (const base::Yaml& item : yaml->items()) expressions.emplace_back(item.text(), item.place());
}

std::unique_ptr<Pattern> parse_pattern(const base::Yaml& entry, const std::string& file_artifact) {
  entry.allow_keys({"id",
                    "role",
                    "on",
                    "says",
                    "cause",
                    "weight",
                    "confidence",
                    "remedy",
                    "fatal",
                    "persists",
                    "state",
                    "class",
                    "suspects",
                    "fields",
                    "artifact",
                    "match",
                    "fallback",
                    "followed_by",
                    "within_lines",
                    "requires",
                    "varies",
                    "speaker",
                    "marks",
                    "per_host",
                    "routine",
                    "whole_line",
                    "introduces_traceback",
                    "examples",
                    "counterexamples",
                    "mechanism",
                    "blames"});
  auto pattern = std::make_unique<Pattern>();
  pattern->kind = parse_kind(entry);
  pattern->artifact =
      entry.text_or("artifact", file_artifact.empty() && !pattern->kind.on_node ? "job_log" : file_artifact);
  if (pattern->artifact.empty()) pattern->artifact = "node_log";
  parse_expressions(entry.find("match"), pattern->expressions);
  parse_expressions(entry.find("followed_by"), pattern->followed_by);
  const base::Yaml* within = entry.find("within_lines");
  pattern->within_lines =
      within != nullptr ? static_cast<std::uint64_t>(std::clamp<std::int64_t>(within->integer(), 0, 100)) : 3;
  pattern->required_field = entry.text_or("requires");
  if (const base::Yaml* varies = entry.find("varies")) pattern->varying_fields = varies->texts();
  if (const base::Yaml* speaker = entry.find("speaker")) {
    pattern->speaker = static_cast<Pattern::Speaker>(speaker->choice({"process", "launcher", "scheduler"}));
  }
  if (const base::Yaml* marks = entry.find("marks")) {
    pattern->mark = static_cast<Pattern::Mark>(
        marks->choice({"nothing", "launch", "start", "progress", "end", "restart", "closing"}));
  }
  if (const base::Yaml* fallback = entry.find("fallback"))
    pattern->fallback = static_cast<int>(fallback->integer());
  pattern->per_host = entry.boolean_or("per_host", false);
  pattern->routine = entry.boolean_or("routine", false) || pattern->mark == Pattern::Mark::progress ||
                     pattern->mark == Pattern::Mark::closing;
  pattern->whole_line = entry.boolean_or("whole_line", false);
  pattern->introduces_traceback = entry.boolean_or("introduces_traceback", false);
  pattern->source = entry;
  return pattern;
}

}  // namespace

std::string_view name_of(Role role) {
  return std::array{"fact", "notice", "symptom", "fault"}.at(static_cast<std::size_t>(role));
}

Role parse_role(const base::Yaml& yaml) {
  return static_cast<Role>(yaml.choice({"fact", "notice", "symptom", "fault"}));
}

void require_choice(std::string_view field, std::string_view value, const base::Yaml& where) {
  const std::span<const std::string_view> choices = choices_of(field);
  const bool is_template = base::contains(value, "{") || value.ends_with('*');
  if (choices.empty() || value.empty() || is_template || base::has(choices, value)) return;
  if (field == "weight" && level_named(value)) return;
  throw where.error(fmt::format("'{}' cannot be '{}'", field, value),
                    "Use " + base::join({choices.begin(), choices.end()}, ", ") + ".");
}

Catalogue::Catalogue()
    : formats_(std::make_shared<scan::LogFormats>()), platforms_(std::make_shared<Platforms>()) {}

void Catalogue::add(const base::Yaml& file) {
  formats_->add(file);
  platforms_->add(file);
  const base::Yaml* kinds = file.find("kinds");
  if (kinds == nullptr) return;
  const std::size_t first_new = patterns_.size();
  for (const base::Yaml& entry : kinds->items()) {
    std::unique_ptr<Pattern> pattern = parse_pattern(entry, file.text_or("artifact"));
    const auto [slot, is_new] = index_.try_emplace(pattern->kind.id, patterns_.size());
    if (is_new) {
      patterns_.push_back(std::move(pattern));
    } else if (slot->second >= first_new) {
      throw entry.error(fmt::format("the id '{}' is used twice in this file", slot->first),
                        "Rename one of them.");
    } else {
      const Kind& replaced = patterns_[slot->second]->kind;
      Kind& kind = pattern->kind;
      const bool means_the_same =
          kind.role == replaced.role && kind.defaults.get("cause") == replaced.defaults.get("cause");
      if (means_the_same && !kind.defaults.has("mechanism"))
        kind.defaults.set("mechanism", replaced.defaults.get("mechanism"));
      patterns_[slot->second] = std::move(pattern);
    }
  }
}

const Pattern* Catalogue::find(std::string_view id) const {
  const std::size_t* index = base::lookup(index_, id);
  return index != nullptr ? patterns_[*index].get() : nullptr;
}

}  // namespace gpuforensics::extract
