#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/regex.hpp"
#include "base/yaml.hpp"

// What a job can run on: the `schedulers` and `gpu_vendors` of the rule files. They decide whose commands a
// verdict prints. gpuforensics-rules(5) describes each key.
namespace gpuforensics::extract {

/// What shows that a job ran on a platform. Any one sign is enough.
struct PlatformSigns {
  /// Ids of kinds of event. A final * matches any ending.
  std::vector<std::string> kinds;
  /// Formats that a reader found, such as "sacct".
  std::vector<std::string> artifacts;
  /// Searched for in the first line of each kind of event, with its prefixes.
  base::Regex lines;
  base::Regex file_names;
  /// The platforms whose signs a job on this one shows too, as one under Flux may show Slurm's.
  std::vector<std::string> outranks;

  bool has_kind(std::string_view kind) const;
};

struct SchedulerTraits {
  PlatformSigns signs;
  /// Its commands take "gpu[01-04]". Otherwise each node is a word of its own.
  bool takes_hostlists = false;
  /// A job's processes print their container's name where others print the node's.
  bool hosts_may_be_pods = false;
  /// The program that submits a batch script, and the flags with which its line cannot simply be repeated.
  std::string submit_program;
  base::Regex unrepeatable_flags;
  /// Names that only its batch scripts have.
  base::Regex script_names;
};

struct GpuVendorTraits {
  PlatformSigns signs;
  /// The format that shows each GPU's state, and what people call it.
  std::string state_artifact;
  std::string state_name;
};

class Platforms {
 public:
  /// Adds those of a rule file. One whose name is taken replaces the earlier one.
  void add(const base::Yaml& file);

  const std::map<std::string, SchedulerTraits, std::less<>>& schedulers() const { return schedulers_; }
  const std::map<std::string, GpuVendorTraits, std::less<>>& gpu_vendors() const { return gpu_vendors_; }

 private:
  std::map<std::string, SchedulerTraits, std::less<>> schedulers_;
  std::map<std::string, GpuVendorTraits, std::less<>> gpu_vendors_;
};

}  // namespace gpuforensics::extract
