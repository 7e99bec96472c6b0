#include "assess/compatibility/stack_data.hpp"

#include <algorithm>
#include <utility>

#include "assess/catalogue_entries.hpp"
#include "assess/compatibility/version_order.hpp"
#include "base/time.hpp"

namespace gpuforensics::assess {
namespace {

using attribute::Condition;
using base::Yaml;

const std::vector<std::string> nvlink_designs{"none", "nvswitch", "nvswitch_with_nvlsm", "multi_node"};

/// A condition on a field that does not exist would never hold, and silently change a recipe.
Condition condition_on(const Yaml& yaml, const std::vector<std::string>& fields) {
  Condition condition = Condition::parse(yaml);
  condition.for_each_test([&](const std::string& field, const auto& /*values*/, const std::string& place) {
    if (!base::has(fields, field))
      throw base::Error(place, "there is no field '" + field + "' here",
                        "Use one of: " + base::join(fields, ", ") + ".");
  });
  return condition;
}

Condition condition_on_choice(const Yaml& yaml) {
  return condition_on(yaml, {"gpu", "os", "intent", "platform", "fabric", "nvlink"});
}

/// Empty if the key is absent.
std::string version_at(const Yaml& entry, std::string_view key) {
  const Yaml* version = entry.find(key);
  if (version == nullptr) return {};
  if (major_of(version->text()).empty() || base::contains_any(version->text(), {"*", " "}))
    throw version->error("'" + version->text() + "' is not a version", "Write it like 580.173.02.");
  return version->text();
}

std::string required_version_at(const Yaml& entry, std::string_view key) {
  return version_at(entry, entry.at(key).key());
}

References references_of(const Yaml& entry, const StackData& data) {
  const Yaml* cited = entry.find("cite");
  if (cited == nullptr || cited->members().empty()) {
    throw entry.error("'" + entry.at("id").text() + "' does not say where its figures come from",
                      "Add a document under 'sources', and name it here as 'cite: {ITS_ID: where in it}'.");
  }
  References references;
  for (const Yaml& place : cited->members()) {
    const SourceDocument* document = entry_called(data.sources, place.key());
    if (document == nullptr)
      throw place.error("there is no source '" + place.key() + "'", "Add it under 'sources'.");
    references.push_back({*document, place.text()});
  }
  return references;
}

SourceDocument parse_source_document(const Yaml& entry) {
  entry.allow_keys({"id", "title", "url", "read"});
  const Yaml& read = entry.at("read");
  const auto day = base::parse_time(read.text());
  if (!day || base::format_time(*day, "%Y-%m-%d") != read.text())
    throw read.error("'" + read.text() + "' is not a date", "Write it like 2026-12-30.");
  return {entry.at("id").text(), entry.at("title").text(), entry.text_or("url"), read.text()};
}

GpuEntry parse_gpu_entry(const Yaml& entry, const StackData& data) {
  entry.allow_keys({"id", "model", "recognised_by", "capability", "first_cuda", "oldest_driver",
                    "named_since_driver", "nvlink", "without_nvswitch", "cite"});
  GpuEntry gpu{.id = entry.at("id").text(),
               .model = entry.at("model").text(),
               .recognised_by = condition_on(entry.at("recognised_by"), {"name"}),
               .capability = required_version_at(entry, "capability"),
               .first_cuda = version_at(entry, "first_cuda"),
               .oldest_driver = version_at(entry, "oldest_driver"),
               .named_since_driver = version_at(entry, "named_since_driver"),
               .references = references_of(entry, data)};
  if (const Yaml* nvlink = entry.find("nvlink")) gpu.nvlink = nvlink_designs[nvlink->choice(nvlink_designs)];
  if (const Yaml* cards = entry.find("without_nvswitch"))
    gpu.without_nvswitch = condition_on(*cards, {"name"});
  return gpu;
}

/// Sets a component's version, and drops what the data said of the old one, so that no source is cited for a
/// figure that it does not give.
void set_component_version(const Yaml& entry, const StackData& data, ComponentEntry& component) {
  component.version = version_at(entry, "version");
  component.same_as = entry.text_or("same_as");
  component.open = entry.text_or("open");
  if (!component.version.empty() + !component.same_as.empty() + !component.open.empty() != 1)
    throw entry.error("a component needs one of 'version', 'same_as' and 'open'",
                      "Give exactly one of them.");
  component.accepts.clear();
  component.note.clear();
  component.needs.clear();
  component.references = references_of(entry, data);
}

/// An entry that exists already needs only what differs.
ComponentEntry parse_component_entry(const Yaml& entry, const StackData& data) {
  entry.allow_keys({"id", "component", "title", "when", "version", "same_as", "open", "pins", "accepts",
                    "if_collected", "after", "needs", "why", "note", "cite"});
  const std::string& id = entry.at("id").text();
  const ComponentEntry* known = entry_called(data.components, id);
  const std::string name = entry.text_or("component", known != nullptr ? known->component : id);
  ComponentEntry component =
      known != nullptr
          ? *known
          : ComponentEntry{
                .id = id, .title = entry.at("title").text(), .pins = {name}, .why = entry.at("why").text()};
  if (known == nullptr || entry.find("version") != nullptr || entry.find("same_as") != nullptr ||
      entry.find("open") != nullptr) {
    set_component_version(entry, data, component);
  } else if (entry.find("cite") != nullptr) {
    base::append(component.references, references_of(entry, data));
  }
  component.component = name;
  component.title = entry.text_or("title", component.title);
  component.why = entry.text_or("why", component.why);
  component.note = entry.text_or("note", component.note);
  component.place = entry.place();
  if (const Yaml* when = entry.find("when")) component.when = condition_on_choice(*when);
  if (const Yaml* pins = entry.find("pins")) component.pins = pins->texts();
  if (const Yaml* accepts = entry.find("accepts")) component.accepts = accepts->texts();
  if (const Yaml* after = entry.find("after")) component.after = after->texts();
  if (const Yaml* needs = entry.find("needs")) {
    for (const Yaml& need : needs->members()) component.needs[need.key()] = version_at(*needs, need.key());
  }
  if (const Yaml* where = entry.find("if_collected")) {
    component.if_collected = where->is_map()    ? std::optional(condition_on_choice(*where))
                             : where->boolean() ? std::optional(Condition())
                                                : std::nullopt;
  }
  return component;
}

void require_known_components(const StackData& data) {
  std::vector<std::string> known;
  known.reserve(data.components.size());
  for (const ComponentEntry& entry : data.components) known.push_back(entry.component);
  base::sort_unique(known);
  for (const ComponentEntry& entry : data.components) {
    std::vector<std::string> named = entry.after;
    for (const auto& need : entry.needs) named.push_back(need.first);
    if (!entry.same_as.empty()) named.push_back(entry.same_as);
    for (const std::string& name : named) {
      if (!base::has(known, name))
        throw base::Error(entry.place, "there is no component '" + name + "'",
                          "Use one of: " + base::join(known, ", ") + ".");
    }
  }
}

const std::vector<Yaml>& stack_entries(const Yaml& stack, std::string_view key) {
  static const std::vector<Yaml> none;
  return stack.find(key) != nullptr ? stack.at(key).items() : none;
}

void add_stack_constraints(const Yaml& stack, StackData& data) {
  for (const Yaml& entry : stack_entries(stack, "constraints")) {
    entry.allow_keys({"id", "title", "explains", "advice", "cite"});
    const std::vector<std::string> ids{"fabric_manager", "gpu_driver", "cuda_runtime", "torch_build"};
    put_entry(data.constraints, {ids[entry.at("id").choice(ids)], entry.at("title").text(),
                                 condition_on(entry.at("explains"), {"error"}), entry.at("advice").text(),
                                 references_of(entry, data)});
  }
  for (const Yaml& entry : stack_entries(stack, "newest")) {
    entry.allow_keys({"id", "version", "cite"});
    const std::vector<std::string> ids{"driver", "cuda", "torch"};
    put_entry(data.newest, {ids[entry.at("id").choice(ids)], required_version_at(entry, "version"),
                            references_of(entry, data)});
  }
  for (const Yaml& entry : stack_entries(stack, "cuda_majors")) {
    entry.allow_keys({"id", "oldest_driver", "cite"});
    put_entry(data.cuda_majors, {required_version_at(entry, "id"),
                                 required_version_at(entry, "oldest_driver"), references_of(entry, data)});
  }
  for (const Yaml& entry : stack_entries(stack, "torch_builds")) {
    entry.allow_keys({"id", "torch", "cuda", "code", "cite"});
    put_entry(data.torch_builds, {entry.at("id").text(), entry.at("torch").texts(), entry.at("cuda").texts(),
                                  entry.at("code").texts(), references_of(entry, data)});
  }
}

}  // namespace

void add_stack_data(const Yaml& stack, StackData& data) {
  stack.allow_keys({"sources", "gpus", "systems", "unsupported", "components", "constraints", "newest",
                    "cuda_majors", "torch_builds"});
  for (const Yaml& entry : stack_entries(stack, "sources"))
    put_entry(data.sources, parse_source_document(entry));
  for (const Yaml& entry : stack_entries(stack, "gpus")) put_entry(data.gpus, parse_gpu_entry(entry, data));
  for (const Yaml& entry : stack_entries(stack, "systems")) {
    entry.allow_keys({"id", "name", "recognised_by", "cite"});
    put_entry(data.systems,
              {entry.at("id").text(), entry.at("name").text(),
               condition_on(entry.at("recognised_by"), {"os", "kernel"}), references_of(entry, data)});
  }
  for (const Yaml& entry : stack_entries(stack, "unsupported")) {
    entry.allow_keys({"id", "when", "because", "cite", "disabled"});
    const std::string& id = entry.at("id").text();
    if (entry.boolean_or("disabled", false)) {
      std::erase_if(data.unsupported, [&](const UnsupportedEntry& known) { return known.id == id; });
      continue;
    }
    put_entry(data.unsupported, {id, condition_on_choice(entry.at("when")), entry.at("because").text(),
                                 references_of(entry, data)});
  }
  for (const Yaml& entry : stack_entries(stack, "components"))
    put_entry(data.components, parse_component_entry(entry, data));
  require_known_components(data);
  add_stack_constraints(stack, data);
}

const GpuEntry* StackData::gpu_called(const std::string& name) const {
  // From the end, so that a site's narrower entry wins.
  const auto found = std::find_if(gpus.rbegin(), gpus.rend(), [&](const GpuEntry& gpu) {
    return gpu.recognised_by.holds([&](std::string_view) { return name; });
  });
  return found != gpus.rend() ? &*found : nullptr;
}

std::string days_read(const References& references) {
  std::vector<std::string> days;
  days.reserve(references.size());
  for (const Reference& reference : references) days.push_back(reference.document.read);
  base::sort_unique(days);
  return days.size() > 1 ? days.front() + " to " + days.back() : base::join(days, "");
}

std::string days_read(const StackData& data) {
  References all;
  all.reserve(data.sources.size());
  for (const SourceDocument& document : data.sources) all.push_back({document});
  return days_read(all);
}

}  // namespace gpuforensics::assess
