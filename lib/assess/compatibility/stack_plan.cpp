#include "assess/compatibility/stack_plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "assess/catalogue_entries.hpp"
#include "assess/compatibility/stack_check.hpp"
#include "assess/compatibility/version_order.hpp"

namespace gpuforensics::assess {
namespace {

const InstallStep* step_for(const std::vector<InstallStep>& steps, const std::string& component) {
  const auto found = std::find_if(steps.begin(), steps.end(), [&](const InstallStep& step) {
    return step.entry->component == component;
  });
  return found != steps.end() ? &*found : nullptr;
}

/// In the order of the data. A later entry for a component takes the place of an earlier one.
std::vector<InstallStep> steps_chosen(const StackData& data, const StackChoice& choice) {
  std::vector<InstallStep> steps;
  for (const ComponentEntry& entry : data.components) {
    if (!holds_for_choice(entry.when, data, choice)) continue;
    const InstallStep* earlier = step_for(steps, entry.component);
    (earlier != nullptr ? steps[static_cast<std::size_t>(earlier - steps.data())] : steps.emplace_back()) = {
        &entry, entry.version, entry.after};
  }
  for (InstallStep& step : steps) {
    if (!step.entry->same_as.empty() && !base::has(step.after, step.entry->same_as))
      step.after.push_back(step.entry->same_as);
    std::erase_if(step.after, [&](const std::string& name) { return step_for(steps, name) == nullptr; });
  }
  return steps;
}

/// Orders the steps so that each comes after those that it needs. A step that must have another's version
/// gets it here.
std::vector<InstallStep> in_install_order(std::vector<InstallStep> waiting) {
  std::vector<InstallStep> ordered;
  while (!waiting.empty()) {
    const auto ready = std::find_if(waiting.begin(), waiting.end(), [&](const InstallStep& step) {
      return std::all_of(step.after.begin(), step.after.end(),
                         [&](const std::string& name) { return step_for(ordered, name) != nullptr; });
    });
    if (ready == waiting.end()) {
      throw base::Error(
          waiting.front().entry->place,
          "'" + waiting.front().entry->component + "' waits for components that wait for each other",
          "Remove one of them from an 'after'.");
    }
    if (const InstallStep* model = step_for(ordered, ready->entry->same_as)) ready->version = model->version;
    ordered.push_back(std::move(*ready));
    waiting.erase(ready);
  }
  return ordered;
}

Lock lock_of_plan(const StackData& data, const StackPlan& plan) {
  Lock lock;
  const auto pin = [&](const StackKey& key, std::vector<std::string> allowed, bool if_collected) {
    lock.pins[key] = std::move(allowed);
    if (if_collected) lock.if_collected.insert(key);
  };
  pin({Section::topology, "GPU model"}, {entry_called(data.gpus, plan.choice.gpu)->model + "*"}, false);
  pin({Section::versions, "os"}, {entry_called(data.systems, plan.choice.os)->name + "*"}, true);
  for (const InstallStep& step : plan.steps) {
    const ComponentEntry& entry = *step.entry;
    if (step.version.empty()) continue;
    for (const std::string& name : entry.pins) {
      pin({Section::versions, name}, entry.accepts.empty() ? std::vector{step.version} : entry.accepts,
          entry.if_collected && holds_for_choice(*entry.if_collected, data, plan.choice));
    }
  }
  return lock;
}

/// The first constraint that the plan breaks, as a clause. Empty if it is sound.
std::string breach_in_plan(const StackData& data, const StackPlan& plan) {
  for (const InstallStep& step : plan.steps) {
    for (const auto& [component, oldest] : step.entry->needs) {
      const InstallStep* other = step_for(plan.steps, component);
      if (other != nullptr && !other->version.empty() && is_older(other->version, oldest))
        return fmt::format("{} needs {} {} or later, not {}", step.entry->component, component, oldest,
                           other->version);
    }
  }
  const GpuEntry& gpu = *entry_called(data.gpus, plan.choice.gpu);
  const InstallStep* cuda = step_for(plan.steps, "cuda");
  if (cuda != nullptr && !cuda->version.empty() && is_older(cuda->version, gpu.first_cuda))
    return fmt::format("the {} needs CUDA {} or later, not {}", gpu.model, gpu.first_cuda, cuda->version);
  for (const ConstraintResult& result : check_stacks(data, {installed_as_pinned(plan.lock)}).constraints) {
    if (result.status == Health::fail) return result.findings.front().judgement.summary;
  }
  return {};
}

}  // namespace

StackPlan plan_stack(const StackData& data, const StackChoice& choice) {
  StackPlan plan{choice, in_install_order(steps_chosen(data, choice))};
  plan.lock = lock_of_plan(data, plan);
  if (const std::string broken = breach_in_plan(data, plan); !broken.empty()) {
    throw base::Error("--checks", "the recipe would break a constraint: " + broken,
                      "Give versions that work together.");
  }
  plan.hardware_references = entry_called(data.gpus, choice.gpu)->references;
  base::append(plan.hardware_references, entry_called(data.systems, choice.os)->references);
  References used = plan.hardware_references;
  for (const InstallStep& step : plan.steps) base::append(used, step.entry->references);
  plan.days_read = days_read(used);
  return plan;
}

}  // namespace gpuforensics::assess
