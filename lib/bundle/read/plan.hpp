#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "bundle/read/input.hpp"

namespace gpuforensics::bundle {

struct PlannedItem {
  enum class Kind { file, stream, bundle_archive, bundle_folder };

  Kind kind = Kind::file;
  std::string path;
  /// What it is to be called, which may be neither safe nor unique.
  std::string name;
  std::uint64_t size = 0;
  /// Given on the command line, so that failing to open it is an error and not a gap.
  bool named = false;
  /// For a bundle, as Artifact::job.
  std::optional<std::string> job;
};

/// As Artifact::job. `redact` takes one job at a time, and its aliases may hide what tied the files together.
inline std::optional<std::string> only_job_in(const BundleInfo& bundle) {
  if (bundle.sanitized) return "";
  return bundle.overrides.job.empty() ? std::nullopt : std::optional(bundle.overrides.job);
}

/// What an input consists of, found before anything is read in earnest.
struct InputPlan {
  /// Bundles and streams, which are read one after the other, in the order given.
  std::vector<PlannedItem> serial;
  std::vector<PlannedItem> files;
  /// For what was passed over.
  std::vector<Record> records;
};

/// Throws for a path that is missing or cannot be listed, and past the limit on files.
InputPlan plan_input(const Input& input);

}  // namespace gpuforensics::bundle
