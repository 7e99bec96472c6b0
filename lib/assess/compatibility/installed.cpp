#include "assess/compatibility/installed.hpp"

#include <algorithm>
#include <utility>

#include "assess/compatibility/version_order.hpp"
#include "assess/secrets.hpp"
#include "base/regex.hpp"
#include "incident/nodes/versions.hpp"

namespace gpuforensics::assess {
namespace {

/// Enough of the lines that ended a job to hold each distinct error, however many ranks printed it.
constexpr std::size_t most_errors_kept = 64;

void add_shown(std::vector<CitedValue>& values, CitedValue value) {
  const auto place =
      std::lower_bound(values.begin(), values.end(), value,
                       [](const CitedValue& a, const CitedValue& b) { return is_older(a.text, b.text); });
  if (!value.text.empty() && (place == values.end() || place->text != value.text))
    values.insert(place, std::move(value));
}

void add_installed_facts(const NodeEvidence& evidence, const incident::NodeView& node,
                         InstalledStack& stack) {
  for (const auto& [component, versions] : incident::versions_of(evidence.incident, evidence.attempt, node)) {
    for (const extract::Version* version : versions)
      add_shown(stack.versions[component], {version->version, version->source.citation});
  }
  bool names_a_model = false;
  for (const auto& gpu : node.gpus) {
    stack.fabric_is_up |= gpu.history.text("fabric_state") == "completed";
    // A driver calls a GPU that is newer than itself "NVIDIA Graphics Device".
    if (gpu.model.empty() || base::contains(gpu.model, "Graphics Device")) continue;
    add_shown(stack.gpus, {gpu.model, gpu.source.citation});
    names_a_model = true;
  }
  for (const extract::PciDevice& device : node.facts->pci_devices) {
    if (device.kind == "gpu" && !names_a_model)
      add_shown(stack.gpus, {device.description, device.source.citation});
  }
  for (const extract::Setting* setting : settings_of(node))
    stack.has_compat_path |= setting->name == "LD_LIBRARY_PATH" && base::contains(setting->value, "/compat");
}

std::vector<CitedValue> cuda_runtimes_of(const InstalledStack& stack) {
  // "2.4.1+cu124", and "NCCL version 2.21.5+cuda12.4". NCCL carries its own copy of the runtime.
  static const base::Regex wheel(R"(\+cu(\d+)(\d)\b)");
  static const base::Regex nccl(R"(NCCL version [\d.]+\+cuda(\d\d\.\d))");
  std::vector<CitedValue> runtimes;
  for (const CitedValue& runtime : stack.all("cuda_runtime"))
    add_shown(runtimes, {minor_release_of(runtime.text), runtime.source});
  for (const CitedValue& torch : stack.all("torch")) {
    if (const auto found = wheel.find(torch.text))
      add_shown(runtimes, {std::string((*found)[1]) + "." + std::string((*found)[2]), torch.source});
  }
  for (const CitedValue& library : stack.all("nccl")) {
    if (const auto found = nccl.find(library.source.text))
      add_shown(runtimes, {std::string((*found)[1]), library.source});
  }
  for (const char* installed : {"pip:nvidia-cuda-runtime", "cuda_toolkit"}) {
    if (!runtimes.empty()) break;
    for (const auto& [component, versions] : stack.versions) {
      if (!component.starts_with(installed)) continue;
      for (const CitedValue& version : versions)
        add_shown(runtimes, {minor_release_of(version.text), version.source});
    }
  }
  return runtimes;
}

/// The job's own software is the same on all of its nodes, unless a node shows its own.
void add_software_of_job(const InstalledStack& unplaced, InstalledStack& stack) {
  for (const auto& [component, versions] : unplaced.versions) {
    if (base::starts_with_any(component,
                              {"torch", "nccl", "cuda_runtime", "cuda_compat", "pip:nvidia-cuda-runtime"}))
      stack.versions.try_emplace(component, versions);
  }
}

/// The errors in the verdict, which leaves out those that the job survived. Those of no known host are under
/// "".
std::map<std::string, std::vector<extract::Citation>> errors_by_host(const attribute::Verdict& verdict) {
  std::map<std::string, std::vector<extract::Citation>> errors;
  const auto add = [&](const attribute::Finding& finding) {
    for (const std::string& host : finding.hosts.empty() ? std::vector{finding.place.host} : finding.hosts) {
      std::vector<extract::Citation>& lines = errors[host];
      for (const extract::Citation& line : finding.evidence) {
        if (lines.size() < most_errors_kept) lines.push_back(source_without_secrets({line}).citation);
      }
    }
  };
  add(verdict.root_cause);
  for (const auto* findings : {&verdict.other_causes, &verdict.candidates, &verdict.symptoms})
    std::for_each(findings->begin(), findings->end(), add);
  return errors;
}

void add_job_outcome(const NodeEvidence& evidence, std::map<std::string, InstalledStack>& stacks) {
  if (evidence.attempt == nullptr) return;
  const attribute::Verdict& verdict = evidence.analysis.verdict;
  const auto& ranks = evidence.attempt->ranks;
  const bool ran =
      verdict.terminal_state == extract::TerminalState::completed || !evidence.attempt->steps.empty();
  const bool started = std::any_of(ranks.begin(), ranks.end(),
                                   [](const auto& rank) { return !rank.second.transport.empty(); });
  const auto errors = errors_by_host(verdict);
  for (auto& [host, stack] : stacks) {
    stack.job_ran = ran;
    stack.cuda_started = started;
    if (const auto* own = base::lookup(errors, host)) stack.errors = *own;
    // One node may go by no name in its own evidence, and by a name in the job's.
    for (const auto& [other, lines] : errors) {
      if (stacks.size() > 1 && !other.empty()) break;
      if (other != host) base::append(stack.errors, lines);
    }
  }
}

}  // namespace

const std::vector<CitedValue>& InstalledStack::all(const std::string& component) const {
  static const std::vector<CitedValue> none;
  const std::vector<CitedValue>* found = base::lookup(versions, component);
  return found != nullptr ? *found : none;
}

std::map<std::string, std::vector<extract::Version>> versions_in_refusals(const NodeEvidence& evidence) {
  std::map<std::string, std::vector<extract::Version>> versions;
  for (const incident::PlacedEvent& event : evidence.incident.events) {
    if (event.kind != "fabric_manager.wrong_driver" || !evidence.wants(event.place.host)) continue;
    versions[evidence.hosts.size() == 1 ? evidence.hosts.front() : event.place.host] = {
        {{event.citation}, "fabric_manager", std::string(event.fields.get("manager"))},
        {{event.citation}, "driver", std::string(event.fields.get("driver"))}};
  }
  return versions;
}

std::vector<InstalledStack> installed_stacks(const NodeEvidence& evidence) {
  std::map<std::string, InstalledStack> stacks;
  for (const std::string& host : evidence.hosts) stacks[host];
  const auto stack_on = [&](const std::string& host) -> InstalledStack& {
    return stacks[evidence.hosts.size() == 1 ? evidence.hosts.front() : host];
  };
  for (const auto& node : evidence.nodes) add_installed_facts(evidence, node, stack_on(node.host));
  for (const auto& [host, versions] : versions_in_refusals(evidence)) {
    for (const extract::Version& version : versions)
      add_shown(stack_on(host).versions[version.component], {version.version, version.source.citation});
  }
  for (const incident::PlacedEvent& event : evidence.incident.events) {
    const bool is_other_attempts =
        event.attempt && evidence.attempt != nullptr && *event.attempt != evidence.attempt->number;
    if (event.kind == "kernel.gpu_unsupported" && evidence.wants(event.place.host))
      stack_on(event.place.host).refused_gpu = {std::string(event.fields.get("driver")), event.citation};
    if (event.kind == "torch.gpu_not_built" && !is_other_attempts)
      stack_on(event.place.host).unbuilt_architecture = {std::string(event.fields.get("architecture")),
                                                         event.citation};
  }
  if (const auto unplaced = stacks.find(""); unplaced != stacks.end() && stacks.size() > 1) {
    for (auto& [host, stack] : stacks) {
      if (!host.empty()) add_software_of_job(unplaced->second, stack);
    }
    const InstalledStack& own = unplaced->second;
    if (own.all("driver").empty() && own.gpus.empty() && own.unbuilt_architecture.text.empty())
      stacks.erase(unplaced);
  }
  add_job_outcome(evidence, stacks);
  std::vector<InstalledStack> all;
  for (auto& [host, stack] : stacks) {
    stack.host = shown_host(host);
    stack.cuda_runtimes = cuda_runtimes_of(stack);
    for (const CitedValue& toolkit : stack.all("cuda_toolkit")) {
      stack.job_may_bring_runtime |= evidence.attempt != nullptr && !stack.cuda_runtimes.empty() &&
                                     toolkit.source == stack.cuda_runtimes.front().source;
    }
    all.push_back(std::move(stack));
  }
  return all;
}

InstalledStack installed_as_pinned(const Lock& lock) {
  InstalledStack stack;
  for (const auto& [key, allowed] : lock.pins) {
    for (const std::string& value : allowed) {
      // "550.*" is known only as far as "550".
      std::string text = value.substr(0, value.find('*'));
      if (text.ends_with('.')) text.pop_back();
      if (key.first == Section::versions) add_shown(stack.versions[key.second], {text});
      if (key == StackKey(Section::topology, "GPU model")) add_shown(stack.gpus, {text});
    }
  }
  stack.cuda_runtimes = cuda_runtimes_of(stack);
  return stack;
}

}  // namespace gpuforensics::assess
