#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <vector>

#include "collect/context.hpp"
#include "collect/processes/job_part.hpp"
#include "collect/transports/files.hpp"
#include "collect/transports/shell.hpp"
#include "collect/workload.hpp"

namespace gpuforensics::collect {

/// What is known of one node, and is kept from one visit to the next.
struct Node {
  std::string name;
  bool reached = false;
  /// Why it is not visited again: it did not answer, or stopped answering.
  std::string given_up;
  /// The job's processes there. With a scheduler they are looked for when the node is sampled.
  std::optional<std::vector<JobPart>> job;
  /// The probes of a running job were all tried there.
  bool sampled = false;
  /// The job is a Python program, and its stacks could not be taken.
  bool lacks_stacks = false;
  std::uint64_t bytes_sent = 0;
  /// Named by the job's processes' variables. They are looked for on this node only: its word is not trusted.
  std::vector<FilePattern> files;
  /// The places where the job's files would lie if its variables did not say otherwise.
  std::vector<std::string> overridden_globs;
  std::vector<std::string> hung_programs;
  /// What the login was not allowed to see.
  std::vector<std::string> withheld;
  bool sudo_may_help = false;
};

/// A job that has only just fallen silent may be hung or merely slow. The nodes keep sampling it until one of
/// them sees it move, or until it has been still for long enough to tell.
struct StillnessWatch {
  Clock::time_point until;
  std::atomic<bool> has_moved = false;
  /// The job prints only to files that can be seen, so their times show when it last printed.
  bool sees_all_output = false;
};

/// What the visits to all nodes share.
struct VisitShared {
  FileClaims claims;
  StillnessWatch watch;
};

/// The shell text that precedes every probe.
std::string probe_preamble(const Workload& workload, const ProbeCatalogue& catalogue);

/// Runs the probes of `phases` over `shell`. Phase::node also fetches the job's files.
void visit_node(Node& node, Shell& shell, const std::vector<Phase>& phases, const Workload& workload,
                VisitShared& shared, const Context& context);

}  // namespace gpuforensics::collect
