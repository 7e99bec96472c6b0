#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "assess/compatibility/judgement.hpp"
#include "assess/compatibility/version_order.hpp"
#include "base/regex.hpp"

namespace gpuforensics::assess {
namespace {

/// What a version of PyTorch says about how it was built.
struct TorchWheel {
  /// One of PyTorch's own releases. A nightly, NVIDIA's images and a site's builds choose their own
  /// architectures.
  bool is_release = false;
  std::string cuda;  // empty if not known
};

TorchWheel wheel_of(const InstalledStack& stack, const std::string& version) {
  static const base::Regex release(R"(^\d+\.\d+\.\d+(?:\+cu(\d+)(\d))?$)");
  const auto found = release.find(version);
  if (!found) return {};
  if (!(*found)[1].empty()) return {true, fmt::format("{}.{}", (*found)[1], (*found)[2])};
  // A wheel from PyPI has no suffix, and installs its runtime as a package beside it.
  std::vector<std::string> runtimes;
  for (const auto& [component, versions] : stack.versions) {
    if (component != "cuda_runtime" && !component.starts_with("pip:nvidia-cuda-runtime")) continue;
    for (const CitedValue& runtime : versions) runtimes.push_back(minor_release_of(runtime.text));
  }
  base::sort_unique(runtimes);
  return {true, runtimes.size() == 1 ? runtimes.front() : ""};
}

/// Machine code runs on GPUs of its own major capability, from its minor one up.
bool has_code_for(const TorchBuildEntry& build, const GpuEntry& gpu) {
  return std::any_of(build.code.begin(), build.code.end(), [&](const std::string& code) {
    return major_of(code) == major_of(gpu.capability) && !is_older(gpu.capability, code);
  });
}

ConstraintJudgement judge_wheel_on(const JudgedNode& node, const CitedValue& torch, const GpuEntry& gpu) {
  const TorchWheel wheel = wheel_of(node.stack, torch.text);
  const std::string called =
      "PyTorch " + torch.text +
      (wheel.cuda.empty() || base::contains(torch.text, "+") ? "" : " for CUDA " + wheel.cuda);
  const std::string lacks =
      fmt::format("{} has no code for the {} (compute capability {})", called, gpu.model, gpu.capability);
  std::vector<const TorchBuildEntry*> builds;  // those that it can be
  References references;
  for (const TorchBuildEntry& build : node.data.torch_builds) {
    if (!wheel.is_release || !base::has(build.torch, minor_release_of(torch.text))) continue;
    if (!wheel.cuda.empty() && !base::has(build.cuda, wheel.cuda)) continue;
    builds.push_back(&build);
    base::append(references, build.references);
  }
  const auto fitting = static_cast<std::size_t>(std::count_if(
      builds.begin(), builds.end(), [&](const auto* build) { return has_code_for(*build, gpu); }));
  if (fitting > 0 && fitting == builds.size())
    return {Health::pass, fmt::format("{} has code for the {}", called, gpu.model), torch.source, references};

  const bool predates_gpu = !wheel.cuda.empty() && is_older(wheel.cuda, gpu.first_cuda);
  if (fitting > 0 || (builds.empty() && !predates_gpu))
    return {Health::unknown,
            "the data does not say which GPUs " + called + " is built for",
            torch.source,
            {},
            true};
  if (builds.empty()) references = gpu.references;
  if (wheel.cuda.empty() && !node.error_fits)
    return {Health::warn, lacks + ", if it is one of PyTorch's own wheels", torch.source, references};
  return breach(node, node.stack.job_ran,
                {.summary = lacks, .source = torch.source, .references = references});
}

ConstraintJudgement judge_torch_version(const JudgedNode& node, const CitedValue& torch) {
  if (base::contains_any(torch.text, {"+rocm", "+xpu"})) return {};
  if (torch.text.ends_with("+cpu") && !node.error_fits && node.stack.gpus.empty()) return {};
  if (torch.text.ends_with("+cpu"))
    return {node.error_fits ? Health::fail : Health::warn,
            "PyTorch " + torch.text + " has no code for any GPU", torch.source};
  if (auto unknown = newer_than_data(node.data, "torch", "PyTorch", torch)) return std::move(*unknown);
  if (node.stack.gpus.empty()) return {Health::unknown, "the GPU's model was not collected"};
  ConstraintJudgement gravest;
  for (const CitedValue& name : node.stack.gpus) {
    const GpuEntry* gpu = node.data.gpu_called(name.text);
    ConstraintJudgement found =
        gpu != nullptr
            ? judge_wheel_on(node, torch, *gpu)
            : ConstraintJudgement{
                  Health::unknown, "the data does not have the " + name.text, name.source, {}, true};
    if (found.status > gravest.status) gravest = std::move(found);
  }
  return gravest;
}

}  // namespace

ConstraintJudgement judge_torch_build(const JudgedNode& node) {
  const CitedValue& unbuilt = node.stack.unbuilt_architecture;
  if (!unbuilt.text.empty()) {
    return breach(node, node.stack.job_ran,
                  {.summary = "PyTorch says that it has no code for the GPU's architecture, " + unbuilt.text,
                   .source = unbuilt.source});
  }
  const std::vector<CitedValue>& versions = node.stack.all("torch");
  std::optional<ConstraintJudgement> chosen;
  for (const CitedValue& torch : versions) {
    const auto is_fuller = [&](const CitedValue& other) { return other.text.starts_with(torch.text + "+"); };
    if (std::any_of(versions.begin(), versions.end(), is_fuller)) continue;
    // Of several environments the job may have used any, so a bad one counts only if the job's error points
    // to it.
    ConstraintJudgement found = judge_torch_version(node, torch);
    if (!chosen || (node.error_fits ? found.status > chosen->status : found.status < chosen->status))
      chosen = std::move(found);
  }
  return chosen.value_or(ConstraintJudgement{Health::unknown, "PyTorch's version was not collected"});
}

}  // namespace gpuforensics::assess
