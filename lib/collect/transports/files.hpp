#pragma once

#include <cstdint>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "collect/context.hpp"
#include "collect/processes/job_part.hpp"
#include "collect/transports/shell.hpp"
#include "collect/workload.hpp"

namespace gpuforensics::collect {

/// What has been read already, so that a file on shared storage is read once and not once a node.
class FileClaims {
 public:
  /// True for the first to ask.
  bool claim(const std::string& key);
  void release(const std::string& key);
  bool is_claimed(const std::string& key) const;

 private:
  mutable std::mutex mutex_;
  std::set<std::string> keys_;
};

/// Claimed once anything has matched `pattern`.
inline std::string found_key(const FilePattern& pattern) { return "found " + pattern.glob; }

/// The machine that files are read on.
struct FileSite {
  Shell& shell;
  /// Empty for the collector's own view of shared storage.
  std::string host;
  /// What to add to its clock.
  base::Duration clock_offset{};
  /// What it may still send.
  std::uint64_t& budget;
};

/// Stores the files that match `patterns` and that nobody has claimed. One past a node's size cap keeps its
/// start, where the ranks introduce themselves, and its end.
void fetch_files(const std::vector<FilePattern>& patterns, const FileSite& site, const Workload& workload,
                 FileClaims& claims, const Context& context);

/// The same for the files that a running job prints to, which are read through its descriptors.
void fetch_outputs(const std::vector<OutputFile>& outputs, const FileSite& site, bool as_root,
                   FileClaims& claims, const Context& context);

}  // namespace gpuforensics::collect
