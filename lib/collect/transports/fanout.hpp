#pragma once

#include <functional>
#include <string>
#include <vector>

#include "collect/context.hpp"
#include "collect/transports/files.hpp"
#include "collect/transports/login_gate.hpp"
#include "collect/transports/running_jobs.hpp"
#include "collect/transports/visit.hpp"
#include "collect/workload.hpp"

namespace gpuforensics::collect {

/// Visits a workload's nodes, a bounded number at a time. A node that fails is a gap and stops no other.
class Fanout {
 public:
  Fanout(const Workload& workload, const Context& context);

  /// Runs `phases` on those of `hosts` that are the workload's and have not been given up.
  void visit(const std::vector<std::string>& hosts, const std::vector<Phase>& phases);
  /// The same, but it only connects as for `phases`, and leaves the shell to `use`, on any thread.
  void for_each_shell(const std::vector<std::string>& hosts, const std::vector<Phase>& phases,
                      const std::function<void(Node&, Shell&)>& use);
  /// Takes over what `find_running_jobs` saw. `job` is the one to collect, or null.
  void take_over(const RunningJobs& running, const RunningJob* job);
  /// Reads the job's files from here, through a shell, so that a dead file server cannot block this process.
  void read_shared_files();

  const std::vector<Node>& nodes() const { return nodes_; }
  /// Whether a file that `pattern` matches was found, here or on a node.
  bool has_found(const FilePattern& pattern) const { return shared_.claims.is_claimed(found_key(pattern)); }

 private:
  void visit_one(Node& node, const std::vector<Phase>& phases, const std::function<void(Node&, Shell&)>& use);

  const Workload& workload_;
  const Context& context_;
  std::string preamble_;
  std::vector<Node> nodes_;
  LoginGate gate_;
  VisitShared shared_;
};

}  // namespace gpuforensics::collect
