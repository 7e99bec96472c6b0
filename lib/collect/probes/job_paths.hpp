#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "collect/probes/probes.hpp"
#include "collect/workload.hpp"

// Finds where a job writes, from text that is read and never run.
namespace gpuforensics::collect {

/// Values are shell patterns: what is not known is "*".
using Variables = std::map<std::string, std::string>;

/// A pattern that matches only `text`.
std::string literal_glob(std::string_view text);

/// Slurm's file name pattern as a shell pattern. `known` has the values of its letters, such as 'j'.
std::string slurm_glob(std::string_view pattern, const std::map<char, std::string>& known);

/// What the catalogue's file variables point to. A relative path lies in PWD.
std::vector<FilePattern> files_from_variables(const Variables& variables, const ProbeCatalogue& catalogue);

struct ScriptFacts {
  /// As Slurm's patterns: the job's own --output and --error.
  std::vector<std::string> outputs;
  bool appends = false;
  /// Debug files, the launcher's log folder and the output files of steps.
  std::vector<FilePattern> files;
};

/// Follows a batch script's assignments, starting from `variables`. `letters` is for `slurm_glob`.
ScriptFacts read_script(std::string_view script, Variables variables,
                        const std::map<char, std::string>& letters, const ProbeCatalogue& catalogue);

}  // namespace gpuforensics::collect
