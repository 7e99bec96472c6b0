#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/collections.hpp"
#include "extract/event.hpp"

namespace gpuforensics::extract {

enum class TerminalState {
  unknown,
  completed,
  failed,
  running,
  hung,
  cancelled,
  preempted,
  timeout,
  node_fail
};

/// A scheduler's account of one attempt at a job: a job row of sacct, scontrol's record, a Workload.
struct SchedulerRecord {
  Citation citation;
  std::string scheduler;  // "slurm", "kubernetes" or a site's own
  std::string job;
  std::string name;
  std::string cluster;
  TerminalState state = TerminalState::unknown;
  base::Stamp start;
  base::Stamp end;
  /// Earlier attempts, where the scheduler counts them.
  std::optional<int> restarts;
  std::vector<std::string> hosts;
  std::optional<int> tasks;
  std::optional<int> gpus;
  /// Such as command, work_dir, stdout, image, exit_code and state (as the scheduler spells it).
  Fields details;
  /// It describes one whole attempt of a job that goes by a number, as a batch system's records do. Otherwise
  /// the job goes by a name, and several records may describe parts of one attempt, as in Kubernetes.
  bool is_batch_job = false;
};

/// A name that the job's logs use for the machine that the node's evidence calls `host`: a pod's, say.
struct HostAlias {
  std::string alias;
  std::string host;
};

/// One message size of an nccl-tests run. Bandwidths are in GB/s.
struct BandwidthRow {
  Citation citation;
  std::int64_t bytes = 0;
  std::optional<double> bus_gbps;  // out of place
  std::optional<double> in_place_bus_gbps;
  /// Empty where values were not checked, and before nccl-tests counted them.
  std::optional<std::int64_t> wrong;
};

/// One run of an nccl-tests program.
struct BandwidthRun {
  Citation citation;
  int ranks = 0;
  std::vector<std::string> hosts;  // sorted
  std::vector<BandwidthRow> rows;
  /// Its closing lines. All three are empty if the run did not finish.
  Citation summary;
  std::optional<std::int64_t> out_of_bounds;
  std::optional<double> average_bus_gbps;
};

/// The best bus bandwidth at any size, in GB/s.
std::optional<double> peak_bus_gbps(const BandwidthRun& run);
/// Above zero if any check of the results failed.
std::int64_t wrong_values(const BandwidthRun& run);

/// A process group's members in the order of their group ranks. They are kept as arithmetic runs, since
/// every rank's dump lists the whole job.
class Members {
 public:
  void add(base::Rank rank);
  std::size_t size() const { return size_; }
  bool contains(base::Rank rank) const;
  std::optional<base::Rank> at(base::GroupRank index) const;
  std::vector<base::Rank> ranks() const;
  auto operator<=>(const Members&) const = default;

 private:
  struct Run {
    std::int64_t first = 0;
    std::int64_t stride = 0;
    std::int64_t count = 0;
    auto operator<=>(const Run&) const = default;
  };
  std::vector<Run> runs_;
  std::size_t size_ = 0;
};

/// A collective, send or receive in a Flight Recorder dump.
struct DumpedOperation {
  enum class Progress : char {
    scheduled,
    started,
    retired,  // it ended, and the dump does not say whether it succeeded
    completed,
  };

  std::string name;  // such as "all_reduce" or "send"
  std::string type;  // of its first input
  std::string site;  // "train.py:75", the innermost frame outside PyTorch
  std::int64_t sequence = 0;
  std::int64_t record = 0;  // orders the operations of one rank
  std::int64_t inputs = 0;  // elements
  std::int64_t outputs = 0;
  base::Time created;
  std::uint32_t line = 1;
  std::optional<base::GroupRank> peer;
  Progress progress = Progress::scheduled;

  bool unfinished() const { return progress < Progress::retired; }
};

/// Where one rank stands in one process group.
struct DumpedGroup {
  std::string name;
  std::string description;
  Members members;  // empty if the dump does not list them
  /// The sequence number of the last collective that it entered, if the dump shows it.
  std::optional<std::int64_t> reached;
  /// The last few that ended and the first few that did not, in order.
  std::vector<DumpedOperation> collectives;
  /// The first few sends and receives that did not end.
  std::vector<DumpedOperation> transfers;
};

/// What the detectors need of one rank's Flight Recorder dump. Its size does not grow with the dump's.
struct FlightDump {
  std::string file;
  std::optional<base::Rank> rank;
  std::vector<DumpedGroup> groups;
  std::optional<DumpedOperation> last;
};

/// A process that an NCCL RAS report names.
struct RasProcess {
  Citation citation;
  std::string address;
  std::int64_t pid = 0;
  std::optional<int> gpu;
  std::optional<int> cuda_device;
  /// Known where the report shows it in a communicator that spans the job.
  std::optional<base::Rank> rank;
};

/// A communicator whose ranks have launched different numbers of one operation.
struct RasLag {
  Citation citation;
  std::string communicator;
  std::string operation;  // empty before NCCL 2.26
  std::int64_t lowest = 0;
  std::int64_t highest = 0;
  std::int64_t ranks_ahead = 0;
  /// Those at the lowest count, and the others. A text report names only the outliers.
  std::vector<RasProcess> behind;
  std::vector<RasProcess> ahead;
};

struct RasReport {
  Citation citation;
  base::Stamp stamp;
  std::vector<RasProcess> dead;
  std::vector<RasProcess> unresponsive;
  std::vector<RasLag> lags;
};

/// A small file of this program's own that assess/ reads, such as an operator's recipe.
struct KeptDocument {
  std::string type;  // "recipe" or "isolation_ledger"
  std::string file;
  std::string text;
};

/// What documents reported about the job.
struct JobFacts {
  std::vector<SchedulerRecord> records;
  std::vector<HostAlias> aliases;
  std::vector<BandwidthRun> bandwidth_runs;
  std::vector<FlightDump> dumps;
  std::vector<RasReport> ras_reports;
  std::vector<KeptDocument> documents;

  void append(JobFacts other) {
    base::append(records, std::move(other.records));
    base::append(aliases, std::move(other.aliases));
    base::append(bandwidth_runs, std::move(other.bandwidth_runs));
    base::append(dumps, std::move(other.dumps));
    base::append(ras_reports, std::move(other.ras_reports));
    base::append(documents, std::move(other.documents));
  }
};

}  // namespace gpuforensics::extract
