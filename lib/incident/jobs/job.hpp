#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/time.hpp"

namespace gpuforensics::incident {

/// One of the jobs in an input.
struct Job {
  /// What --job takes: its id, or else its run folder or its first log.
  std::string name;
  /// Empty if neither the text nor a name gives one.
  std::string id;
  /// False where the id is only a number in a name, as in "run_8811.log".
  bool is_id_certain = false;
  /// Another job in the input has the same id, so a listing is this one's only if it lies in its folder.
  bool shares_its_id = false;
  /// Every id that it goes by, such as the plain id of an array's task.
  std::set<std::string> ids;

  /// Its output and dumps, with the main log first. This list and the next two hold indexes into the
  /// evidence.
  std::vector<std::size_t> logs;
  /// Its other files, such as those in its run folder.
  std::vector<std::size_t> belongings;
  /// Files that other jobs may need too, such as a kernel log or a listing of sacct.
  std::vector<std::size_t> shared;
  /// Indexes into the input's records.
  std::vector<std::size_t> records;

  /// As far as they are known before its files are joined.
  std::set<std::string, std::less<>> hosts;
  /// Its first stamp, read as UTC, or else when its main log was last changed.
  std::optional<base::Time> rough_time;
  bool has_stamps = false;
};

}  // namespace gpuforensics::incident
