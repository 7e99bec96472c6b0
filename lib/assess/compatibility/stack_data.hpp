#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "attribute/rules/condition.hpp"
#include "base/yaml.hpp"

// The entries of matrices/stack/, which gpuforensics-checks(5) describes key by key.
namespace gpuforensics::assess {

struct SourceDocument {
  std::string id;
  std::string title;
  std::string url;
  std::string read;  // "2026-12-30"
};

/// Where a figure comes from.
struct Reference {
  SourceDocument document;
  std::string at;  // "line 98"
};
using References = std::vector<Reference>;

struct GpuEntry {
  std::string id;
  std::string model;
  attribute::Condition recognised_by;
  std::string capability;
  // Each of these is empty where no source gives it.
  /// The first CUDA release that can build code which this GPU runs.
  std::string first_cuda;
  std::string oldest_driver;
  std::string named_since_driver;
  /// How its GPUs are joined. Empty for a GPU that has no recipe.
  std::string nvlink;
  std::optional<attribute::Condition> without_nvswitch;
  References references;

  bool has_nvswitch() const { return nvlink.starts_with("nvswitch"); }
  /// Whether the variant that a tool calls `name` is one for a board with NVSwitches.
  bool is_on_nvswitch(const std::string& name) const {
    return has_nvswitch() &&
           !(without_nvswitch && without_nvswitch->holds([&](std::string_view) { return name; }));
  }
};

struct SystemEntry {
  std::string id;
  std::string name;
  attribute::Condition recognised_by;
  References references;
};

/// Choices for which a vendor rules a recipe out.
struct UnsupportedEntry {
  std::string id;
  attribute::Condition when;
  std::string because;
  References references;
};

struct ComponentEntry {
  std::string id;
  std::string component;
  std::string title;
  attribute::Condition when;
  // Exactly one of these three is set.
  std::string version;
  std::string same_as;  // another component
  std::string open;     // why no version is known
  /// The names under which `diff` sees it, and the values that they may have if not just the version.
  std::vector<std::string> pins;
  std::vector<std::string> accepts;
  /// Where this holds, evidence that does not show the component is no gap.
  std::optional<attribute::Condition> if_collected;
  std::vector<std::string> after;
  /// The oldest version of other components that it works with.
  std::map<std::string, std::string> needs;
  std::string why;
  std::string note;  // about this version alone
  References references;
  std::string place;
};

struct ConstraintEntry {
  std::string id;
  std::string title;
  attribute::Condition explains;
  std::string advice;
  References references;
};

/// A version with its source: the newest that is known of something, or the oldest driver for a CUDA.
struct VersionEntry {
  std::string id;
  std::string version;
  References references;
};

struct TorchBuildEntry {
  std::string id;
  std::vector<std::string> torch;
  std::vector<std::string> cuda;
  std::vector<std::string> code;  // compute capabilities
  References references;
};

struct StackData {
  std::vector<SourceDocument> sources;
  std::vector<GpuEntry> gpus;
  std::vector<SystemEntry> systems;
  std::vector<UnsupportedEntry> unsupported;
  std::vector<ComponentEntry> components;
  std::vector<ConstraintEntry> constraints;
  std::vector<VersionEntry> newest;
  std::vector<VersionEntry> cuda_majors;
  std::vector<TorchBuildEntry> torch_builds;

  /// The GPU that nvidia-smi or lspci calls `name`, or null.
  const GpuEntry* gpu_called(const std::string& name) const;
};

// The values of the choices that are not data. The first of each is the default.
inline const std::vector<std::string> stack_intents{"training", "inference"};
inline const std::vector<std::string> stack_platforms{"slurm", "kubernetes"};
inline const std::vector<std::string> stack_fabrics{"infiniband", "roce", "efa", "none"};

/// Lays a file's `stack` map over `data`. Throws with the file and line of a mistake.
void add_stack_data(const base::Yaml& stack, StackData& data);

/// "2026-12-30", or the first and last day where they differ.
std::string days_read(const References& references);
/// Likewise for all of the sources.
std::string days_read(const StackData& data);

}  // namespace gpuforensics::assess
