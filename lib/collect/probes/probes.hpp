#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "collect/config.hpp"

namespace gpuforensics::collect {

enum class Phase {
  live,          // evidence that dies with the job
  trigger_dump,  // asks the job to write something
  node,
  hardware,  // what a claim for a broken part needs; only on nodes whose hardware the verdict blames
  vendor,    // may change a device's state
};

/// One entry of matrices/collect/probes.yaml.
struct Probe {
  std::string id;
  std::string what;  // completes "Please send …"
  std::string file;
  Phase phase = Phase::node;
  /// Programs, of which it needs one. Having none is a gap unless the probe is optional.
  std::vector<std::string> needs;
  bool optional = false;
  /// "nvidia" or "amd", if it is only for nodes with such GPUs.
  std::string gpu;
  /// It sees more as root.
  bool root = false;
  /// The least time between two samples, if it takes two; and whether one file holds both.
  std::optional<base::Duration> twice;
  bool one_file = false;
  std::optional<base::Duration> timeout;
  std::string run;
};

/// How a probe's exit status and last line report a restricted view, output that was cut, or that there is
/// nothing to take. See matrices/collect/helpers.sh.
constexpr int exit_restricted = 77;
constexpr int exit_incomplete = 78;
constexpr int exit_nothing = 79;
constexpr std::string_view gap_mark = "\ngpuforensics-gap: ";

/// Where some of a job's files lie by default.
struct DefaultFile {
  std::string glob;
  /// If the job's processes have this variable, such files are other jobs'.
  std::string unless;
};

struct ProbeCatalogue {
  std::string helpers;
  std::string allowed_variables;
  std::string denied_variables;
  std::vector<DefaultFile> files;
  std::map<std::string, std::string> file_variables;
  std::vector<Probe> probes;

  bool allows_variable(std::string_view name) const;
};

/// The built-in probes and the site's own, less those that `config` leaves out.
ProbeCatalogue load_catalogue(const Config& config);

/// The shell lines that `collect --print-env` prints.
std::string_view recommended_environment();

}  // namespace gpuforensics::collect
