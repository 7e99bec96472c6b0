#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/json_fwd.hpp"
#include "collect/evidence.hpp"
#include "collect/processes/running_job.hpp"
#include "collect/workload.hpp"

namespace gpuforensics::collect {

/// Nodes that gave nothing, or not all, for one reason.
struct Silence {
  std::vector<std::string> hosts;
  std::string reason;
};

/// How a collection went, for the operator.
struct Summary {
  Workload workload;
  std::vector<std::string> reached;
  std::vector<Silence> silences;
  /// Where the job was still running: those whose live state was taken, and those whose was not.
  std::vector<std::string> sampled;
  std::vector<std::string> not_sampled;
  /// The job is a Python program, and some of its stacks could not be taken.
  bool lacks_stacks = false;
  /// With no scheduler: the job that was collected, and those that also run there.
  std::optional<RunningJob> running_job;
  std::vector<RunningJob> other_jobs;
  /// What a login was not allowed to see, and on which hosts.
  std::vector<std::string> withheld;
  std::vector<std::string> withheld_on;
  /// Root was not tried there, and might see it.
  bool sudo_may_help = false;
  /// A signal or the deadline cut it short.
  bool partial = false;

  /// Cancelling the job now would destroy nothing that could still be had.
  bool is_safe_to_cancel() const { return !sampled.empty() && !partial && !has_unasked_nodes(); }
  /// Some of the job's ranks were not found, though every node that was named answered.
  bool has_unasked_nodes() const {
    return running_job && running_job->ranks_elsewhere() > 0 && silences.empty();
  }
};

/// What a tenant can send to a provider to get what was withheld. Empty if nothing was.
std::string provider_request(const Summary& summary);

/// The command that collects `job`.
std::string collect_command_for(const RunningJob& job);
/// The commands that end it, one for each node.
std::vector<std::string> kill_commands_for(const RunningJob& job);

base::Json to_json(const Summary& summary);

/// Why a collection that stored nothing did so.
base::Error nothing_collected(const Evidence& evidence);

}  // namespace gpuforensics::collect
