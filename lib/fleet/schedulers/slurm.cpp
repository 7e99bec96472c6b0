// Slurm's nodes, through sinfo, squeue and scontrol.
#include <re2/re2.h>

#include <cstdlib>

#include "base/text.hpp"
#include "fleet/schedulers/scheduler.hpp"

namespace gpuforensics::fleet {
namespace {

/// Slurm adds to a drained node's reason when it reboots the node or loses sight of it, as during a power
/// cycle. Any other addition is somebody's note, and stays.
void drop_slurms_additions(std::string& reason) {
  static const RE2 additions(
      "(?i)(?: : (?:not responding|reboot (?:asap|requested|issued|complete|timed out)|"
      "node unexpectedly rebooted|ResumeTimeout reached)(?: \\[\\w+@[^\\]]*\\])?)+$");
  RE2::Replace(&reason, additions, "");
}

class SlurmScheduler : public Scheduler {
 public:
  std::string cluster() override {
    const std::string config = run_client({"scontrol", "show", "config"});
    for (const std::string_view line : base::lines(config)) {
      const auto words = base::words(line);
      if (words.size() == 3 && words[0] == "ClusterName") return std::string(words[2]);
    }
    return {};
  }

  ClusterNodes nodes() override {
    const std::string table = run_client({"sinfo", "--all", "--Node", "--noheader", "--format=%N|%T|%E"});
    ClusterNodes nodes;
    for (const std::string_view line : base::lines(table)) {
      const auto cells = base::split(line, '|');
      if (cells.size() < 3) continue;
      const std::string_view state = cells[1];
      NodeStatus& node = nodes[std::string(cells[0])];
      node.reason = line.substr(cells[0].size() + state.size() + 2);
      if (node.reason == "none") node.reason.clear();
      // A reservation or a pending reboot hides the drain flag from this column, but not its reason.
      node.out = state.starts_with("drain") || state.starts_with("down") || state.starts_with("fail") ||
                 !node.reason.empty();
      node.held = node.out && !(state.starts_with("down") && node.reason == "Not responding");
      drop_slurms_additions(node.reason);
    }
    return nodes;
  }

  bool is_busy(const std::string& node) override {
    return !base::trim(run_client({"squeue", "--all", "--noheader", "--nodelist=" + node, "--format=%i"}))
                .empty();
  }

  std::vector<std::string> other_jobs(const std::vector<std::string>& nodes,
                                      const Cancelled& cancelled) override {
    const std::string listed = answer_or_nothing(
        {"squeue", "--all", "--noheader", "--nodelist=" + base::join(nodes, ","), "--format=%A"}, cancelled);
    const char* own = std::getenv("SLURM_JOB_ID");
    std::vector<std::string> jobs;
    for (const std::string_view job : base::words(listed)) {
      if (own == nullptr || job != own) jobs.emplace_back(job);
    }
    return jobs;
  }

  void drain(const std::string& node, const std::string& reason) override {
    run_client({"scontrol", "update", "NodeName=" + node, "State=DRAIN", "Reason=" + reason});
  }

  void resume(const std::string& node) override {
    run_client({"scontrol", "update", "NodeName=" + node, "State=RESUME"});
  }

  void forget(const std::string&) override {}  // Slurm clears the reason itself
};

}  // namespace

std::unique_ptr<Scheduler> make_slurm_scheduler() { return std::make_unique<SlurmScheduler>(); }

}  // namespace gpuforensics::fleet
