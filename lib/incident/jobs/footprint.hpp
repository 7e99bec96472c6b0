#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/hash_map.hpp"
#include "extract/catalogue.hpp"
#include "incident/evidence.hpp"
#include "incident/jobs/file_names.hpp"

namespace gpuforensics::incident {

/// From a log's first stamp to its last, as its clock read. No zone is known yet when jobs are told apart.
struct LogSpan {
  base::Duration first{};
  base::Duration last{};
  /// Whether any of the stamps state their zone, and whether any do not.
  bool has_utc = false;
  bool has_local = false;
  /// `first` is when the run came to life, and not some later moment of it.
  bool shows_start = false;
  /// `last` is when the run ended, and not some earlier moment of it.
  bool shows_end = false;
};

/// The hosts of a long list. Every rank's file may print the job's list, so their footprints share one copy.
using ListedHosts = std::shared_ptr<const base::HashSet<std::string>>;
/// By the list's text.
using ListedHostsByText = std::map<std::string, ListedHosts, std::less<>>;

/// What some files show of the run that wrote them: enough to tell it from another run.
struct Footprint {
  /// Indexes into the evidence.
  std::vector<std::size_t> files;
  /// The scheduler's id, where the text or the name leaves no doubt, and the folder within which it is
  /// unique.
  std::string id;
  std::string id_scope;
  /// FileName::shape of one of the files.
  std::string name_shape;
  /// By key.
  std::map<std::string, RunLabel> labels;
  std::optional<LogSpan> span;

  /// Without those that only `listed_hosts` has.
  base::HashSet<std::string> hosts;
  std::set<ListedHosts> listed_hosts;
  /// Hashes of a host and a pid.
  base::HashSet<std::size_t> processes;
  /// The ranks that wrote in the files, each with its pid if that is known.
  base::HashMap<base::Rank, std::optional<std::int64_t>> ranks;
  /// Hashes of a rank and the shape of the name of a file that it wrote in.
  base::HashSet<std::size_t> rank_files;
  /// Hashes of the ids of NCCL's communicators, and of each id with a rank in it.
  std::vector<std::size_t> communicators;
  base::HashSet<std::size_t> communicator_seats;
  /// Hashes of a host and a GPU on which a process joined a communicator.
  base::HashSet<std::size_t> gpus;
  std::optional<std::int64_t> world_size;
  /// Every communicator in the files has all of its members there, so the job has no further node.
  bool is_whole = false;

  /// It shows a start or progress.
  bool has_life = false;
  /// It shows a start, progress or a process's own failure. A dump or a scheduler's line alone does not.
  bool is_run = false;
  bool has_trouble = false;
  bool has_restarts = false;
  /// It holds nothing but pieces of a job's output, so its job probably has other files too.
  bool is_piece = true;
  /// It holds nothing but results of nccl-tests, which people run beside a job to check its nodes.
  bool is_check = true;

  void absorb(const Footprint& other);
  std::set<std::string, std::less<>> all_hosts() const;
};

/// `year_hint` is a dated reading from a file near this one, for stamps that have no year.
Footprint footprint_of(const Evidence& evidence, const FileName& name, const extract::Catalogue& catalogue,
                       std::optional<base::Duration> year_hint, ListedHostsByText& known_lists);
Footprint footprint_of(const extract::SchedulerRecord& record);

/// The last stamp of a log that has a year.
std::optional<base::Duration> dated_reading_in(const Evidence& evidence);

}  // namespace gpuforensics::incident
