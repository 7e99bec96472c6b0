#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/limits.hpp"
#include "base/system/threads.hpp"
#include "io/artifact.hpp"
#include "io/record.hpp"
#include "io/screen.hpp"

namespace gpuforensics::bundle {

/// How far one reading of an input has come.
struct ReadProgress {
  std::uint64_t bytes = 0;  // after decompression
  /// Of the input as it is stored. Empty if some of it is a pipe or a bundle's folder.
  std::optional<unsigned> percent;
};

/// Any mix of folders, files, compressed files, archives, bundles and "-".
struct Input {
  std::vector<std::string> paths;
  /// Artifacts that are passed over with a record, each with the job that it belongs to.
  std::map<std::string, std::string> other_jobs;
  base::Limits limits;
  /// Called from any thread.
  std::function<void(const ReadProgress&)> on_progress;
  /// Paths that are passed over in silence if they lie in a folder: the command's own output.
  std::vector<std::string> excluded;
  /// Without it, all text is taken.
  TextScreen text_screen;
  /// This process has just written and hashed the bundle, so its files are not hashed again.
  bool is_own_output = false;
};

struct InputReport {
  std::vector<BundleInfo> bundles;
  /// The records of every bundle read, and one for each file that was skipped, unreadable, damaged or
  /// renamed. A file that was simply stored has none. Sorted by name.
  std::vector<Record> records;
  /// Something was corrupt or truncated, or did not match its bundle's manifest.
  bool damaged = false;
};

/// False if any of it is a pipe.
bool can_be_read_again(const Input& input);

/// Streams every artifact to `consume`, and unpacks nothing to disk. One bad artifact is a record and
/// never stops the rest. Throws for a path that is missing or unreadable, and past a limit.
InputReport read_input(const Input& input, base::ThreadPool& pool, const Consumer& consume);

}  // namespace gpuforensics::bundle
