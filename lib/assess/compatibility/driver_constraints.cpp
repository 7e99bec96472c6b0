#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "assess/catalogue_entries.hpp"
#include "assess/compatibility/judgement.hpp"
#include "assess/compatibility/version_order.hpp"
#include "incident/nodes/versions.hpp"

namespace gpuforensics::assess {
namespace {

/// Whether a GPU of the node is on an NVSwitch. Empty if that is not known of every one.
std::optional<bool> needs_fabric_manager(const JudgedNode& node) {
  bool is_known = !node.stack.gpus.empty();
  for (const CitedValue& name : node.stack.gpus) {
    const GpuEntry* gpu = node.data.gpu_called(name.text);
    if (gpu != nullptr && gpu->is_on_nvswitch(name.text)) return true;
    is_known &= gpu != nullptr && !gpu->nvlink.empty();
  }
  return is_known ? std::optional(false) : std::nullopt;
}

ConstraintJudgement judge_driver_for(const JudgedNode& node, const CitedValue& driver,
                                     const CitedValue& name) {
  const GpuEntry* gpu = node.data.gpu_called(name.text);
  if (gpu == nullptr || gpu->oldest_driver.empty())
    return {Health::unknown, "the data has no oldest driver for the " + name.text, name.source};
  if (is_older(driver.text, gpu->oldest_driver)) {
    return breach(node, node.stack.job_ran,
                  {.summary = fmt::format("the driver {} is too old for the {}, which needs R{} or later",
                                          driver.text, gpu->model, gpu->oldest_driver),
                   .source = driver.source,
                   .references = gpu->references});
  }
  if (is_older(driver.text, gpu->named_since_driver) && !node.stack.job_ran) {
    return {node.error_fits ? Health::fail : Health::warn,
            fmt::format("the driver {} is older than R{}, the first to name the {}", driver.text,
                        gpu->named_since_driver, gpu->model),
            driver.source, gpu->references};
  }
  return {Health::pass, fmt::format("the driver {} supports the {}", driver.text, gpu->model), driver.source,
          gpu->references};
}

/// The newest CUDA that the node says it runs: nvidia-smi's figure, or that of the library that NCCL loaded.
/// With the forward compatibility package, this is newer than the driver's own.
CitedValue cuda_offered(const InstalledStack& stack) {
  CitedValue newest;
  for (const char* component : {"cuda_driver", "cuda_compat", "libcuda"}) {
    for (CitedValue offered : stack.all(component)) {
      // The library writes 12.4 as 12040.
      if (const auto number = base::parse_int(offered.text))
        offered.text = fmt::format("{}.{}", *number / 1000, *number % 1000 / 10);
      if (is_older(newest.text, offered.text)) newest = std::move(offered);
    }
  }
  return newest;
}

/// The newest major version of CUDA that the data says `driver` runs, or empty.
std::string cuda_major_run_by(const StackData& data, const std::string& driver) {
  std::string newest;
  for (const VersionEntry& major : data.cuda_majors) {
    if (!is_older(driver, major.version) && is_older(newest, major.id)) newest = major.id;
  }
  return newest;
}

/// For a runtime whose major version is newer than the driver's own.
ConstraintJudgement judge_forward_compatibility(const JudgedNode& node, const CitedValue& runtime,
                                                const std::string& driver, const CitedValue& offered,
                                                const VersionEntry& major) {
  const InstalledStack& stack = node.stack;
  const bool is_loaded = !is_older(major_of(offered.text), major.id);
  const bool is_at_hand = stack.has_compat_path && stack.all("libcuda").empty();
  if ((is_loaded || is_at_hand) && !node.error_fits) {
    return {
        Health::pass,
        fmt::format("CUDA {} runs on {} through the forward compatibility libraries", runtime.text, driver),
        is_loaded ? offered.source : runtime.source, major.references};
  }
  if (stack.job_may_bring_runtime && !node.error_fits) {
    return {Health::warn,
            fmt::format(
                "the node's CUDA toolkit, {}, needs R{} or later and not {}, but the job may bring its own",
                runtime.text, major.version, driver),
            runtime.source, major.references};
  }
  return breach(node, stack.job_ran || stack.cuda_started,
                {.summary = fmt::format("CUDA {} cannot run on {}: it needs R{} or later, {}", runtime.text,
                                        driver, major.version,
                                        is_loaded || is_at_hand ? "and forward compatibility did not work"
                                                                : "and nothing shows forward compatibility"),
                 .source = runtime.source,
                 .references = major.references});
}

}  // namespace

ConstraintJudgement judge_fabric_manager(const JudgedNode& node) {
  const auto& drivers = node.stack.all("driver");
  const auto& managers = node.stack.all("fabric_manager");
  const std::optional<bool> is_needed = needs_fabric_manager(node);
  if (is_needed == false) return {};
  if (drivers.empty() || managers.empty()) {
    return {Health::unknown, managers.empty() ? "Fabric Manager's version was not collected"
                                              : "the driver's version was not collected"};
  }
  const auto same = std::find_first_of(
      managers.begin(), managers.end(), drivers.begin(), drivers.end(),
      [](const CitedValue& a, const CitedValue& b) { return incident::is_same_version(a.text, b.text); });
  if (same != managers.end()) return {Health::pass, "both are " + same->text, same->source};
  const std::string differs =
      fmt::format("Fabric Manager is {}, but the driver is {}", managers.back().text, drivers.back().text);
  if (node.stack.fabric_is_up)
    return {Health::warn, differs + "; the fabric is up, but will not survive a restart",
            managers.back().source};
  // Cloud images install it whatever the GPUs are.
  if (!is_needed.has_value() && !node.stack.gpus.empty() && !node.error_fits)
    return {Health::warn, differs + ", which matters if the node has NVSwitches", managers.back().source};
  return {Health::fail, differs, managers.back().source};
}

ConstraintJudgement judge_gpu_driver(const JudgedNode& node) {
  const InstalledStack& stack = node.stack;
  const auto& drivers = stack.all("driver");
  // A log can go back to before the driver was upgraded.
  if (!stack.refused_gpu.text.empty() &&
      (drivers.empty() || !is_older(stack.refused_gpu.text, drivers.back().text))) {
    return breach(node, stack.job_ran,
                  {.summary = "the driver " + stack.refused_gpu.text + " says that it does not support a GPU",
                   .source = stack.refused_gpu.source});
  }
  if (drivers.empty()) return {Health::unknown, "the driver's version was not collected"};
  if (stack.gpus.empty()) return {Health::unknown, "the GPU's model was not collected"};
  if (auto unknown = newer_than_data(node.data, "driver", "the driver", drivers.back()))
    return std::move(*unknown);
  ConstraintJudgement gravest;
  for (const CitedValue& name : stack.gpus) {
    ConstraintJudgement found = judge_driver_for(node, drivers.back(), name);
    if (found.status > gravest.status) gravest = std::move(found);
  }
  return gravest;
}

ConstraintJudgement judge_cuda_runtime(const JudgedNode& node) {
  const InstalledStack& stack = node.stack;
  if (stack.cuda_runtimes.empty()) return {Health::unknown, "the CUDA runtime's version was not collected"};
  // Of several runtimes the job may have used any, so the newest counts only if the job's error points to it.
  const CitedValue& runtime = node.error_fits ? stack.cuda_runtimes.back() : stack.cuda_runtimes.front();
  const CitedValue driver = stack.all("driver").empty() ? CitedValue{} : stack.all("driver").back();
  const CitedValue offered = cuda_offered(stack);
  if (driver.text.empty() && offered.text.empty())
    return {Health::unknown, "the driver's version was not collected"};
  if (auto unknown = newer_than_data(node.data, "cuda", "CUDA", runtime)) return std::move(*unknown);
  if (auto unknown = newer_than_data(node.data, "driver", "the driver", driver);
      unknown && offered.text.empty())
    return std::move(*unknown);

  const std::string called =
      driver.text.empty() ? "a driver for CUDA " + offered.text : "the driver " + driver.text;
  const std::string own_major =
      driver.text.empty() ? major_of(offered.text) : cuda_major_run_by(node.data, driver.text);
  const VersionEntry* major = entry_called(node.data.cuda_majors, major_of(runtime.text));
  const References references = major != nullptr ? major->references : References{};
  if (major != nullptr && is_older(own_major, major->id))
    return judge_forward_compatibility(node, runtime, called, offered, *major);
  if (!offered.text.empty() ? !is_older(offered.text, runtime.text)
                            : is_older(major_of(runtime.text), own_major))
    return {Health::pass, fmt::format("CUDA {} runs on {}", runtime.text, called), runtime.source,
            references};
  if (major == nullptr)
    return {
        Health::unknown, "the data has no oldest driver for CUDA " + runtime.text, runtime.source, {}, true};
  if (node.error_fits && !offered.text.empty()) {
    return {Health::fail,
            fmt::format("CUDA {} is newer than the {} of {}, and the job needed more than minor version "
                        "compatibility gives",
                        runtime.text, offered.text, driver.text.empty() ? "the driver" : called),
            runtime.source, references};
  }
  return {Health::pass,
          fmt::format("CUDA {} runs on {}{}", runtime.text, called,
                      offered.text.empty() ? "" : " through minor version compatibility"),
          runtime.source, references};
}

}  // namespace gpuforensics::assess
