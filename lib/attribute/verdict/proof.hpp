#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "attribute/graph/judged_event.hpp"
#include "attribute/verdict/verdict.hpp"

namespace gpuforensics::attribute {

/// Which of an incident's files a node or a scheduler wrote, rather than a job.
class ProofSources {
 public:
  /// `incident` must outlive it.
  explicit ProofSources(const incident::Incident& incident);

  /// `none` for text that a job can have written.
  Proof standing_of_text(const extract::Citation& citation) const;
  /// Null if there is none that a job cannot have written.
  const std::vector<const incident::File*>* kernel_logs_of(const std::string& host) const;

 private:
  const incident::Incident& incident_;
  /// The names, without folders, of the files that the scheduler says the job's output went to.
  std::set<std::string> output_names_;
  std::map<std::string, std::vector<const incident::File*>> kernel_logs_;  // by host
};

/// Says whether a fault may take its node out of service. Whoever runs a job can write anything into its
/// logs, under any file name, so a line there is not enough: the node's own evidence must show the fault, or
/// the error must have ended a process on that node while the node's kernel log does not contradict it.
class ProofFinder {
 public:
  /// `items` have been judged. Everything given must outlive this object.
  ProofFinder(const ProofSources& sources, const std::vector<JudgedEvent>& items, const Ruleset& ruleset,
              TerminalState end);

  Proof proof_of(const JudgedEvent& fault) const;

 private:
  bool ended_a_process(const JudgedEvent& error) const;
  bool is_denied_by_kernel(const JudgedEvent& fault) const;

  const ProofSources& sources_;
  const Ruleset& ruleset_;
  bool job_failed_;
  /// Each host and cause that the host's own evidence has a line about, whatever the rules made of it.
  std::set<std::pair<std::string, std::string>> seen_on_nodes_;
  /// The line of each file's and rank's last ordinary exception.
  std::map<std::pair<std::string, std::optional<base::Rank>>, std::uint64_t> last_exceptions_;
  /// For a node's fault, the errors of a device or a transfer that follow from it on that node.
  std::map<const JudgedEvent*, std::vector<const JudgedEvent*>> device_errors_;
};

}  // namespace gpuforensics::attribute
