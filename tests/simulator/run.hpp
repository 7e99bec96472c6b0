#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.hpp"
#include "simulator/output.hpp"

namespace gpuforensics::simulator {

using base::Duration;
using base::Time;
using std::chrono::hours;
using std::chrono::milliseconds;
using std::chrono::minutes;
using std::chrono::seconds;

constexpr int job_id = 8812;
constexpr milliseconds watchdog_timeout{600'000};
constexpr std::string_view driver_version = "550.90.07";

/// How the culprit's node looks to its tools after the fault.
enum class NodeState {
  healthy,
  gpu_gone,
  remap_pending,
  hot,
  power_brake,
  port_down,
  port_flapped,
  no_fabric,
  driver_mismatch,
  lost
};

/// One attempt at the job: its machines, their clocks, and the logs that they write.
class Run {
 public:
  Run(const Scenario& wanted, Output& files, int number);

  const Scenario& scenario;
  Output& output;
  const int attempt;  // from 0
  const int culprit;
  Time start;
  Time now;  // when the last step ended, or the fault strikes
  Time end;
  std::int64_t step = 0;
  std::string slurm_state = "FAILED";
  NodeState culprit_state = NodeState::healthy;

  int nodes() const { return node_of(scenario.ranks - 1) + 1; }
  int node_of(int rank) const { return rank / scenario.gpus_per_node; }
  int local_rank(int rank) const { return rank % scenario.gpus_per_node; }
  std::vector<int> ranks_on(int node) const;
  int culprit_node() const { return node_of(culprit); }
  bool shares_group_with_culprit(int rank) const;
  /// The number of the collective that follows the last step.
  std::int64_t next_sequence() const { return step * 4 + 1; }

  /// A retry runs on a spare in place of the culprit's node.
  std::string host(int node) const;
  std::string address(int node) const;
  int pid(int rank) const;
  /// "0000:5d:00", without the function.
  std::string pci(int rank) const;
  std::string uuid(int rank) const;
  std::string nic(int rank) const;
  /// A number below `bound` that the seed fixes.
  std::int64_t pick(std::string_view purpose, std::int64_t index, std::int64_t bound) const;

  /// strftime, by the node's own clock in the site's zone. "%f" is milliseconds. Node -1 is the controller.
  std::string clock(int node, Time time, const std::string& format) const;
  Duration skew(int node) const;
  std::string nccl_prefix(int rank) const;
  /// "[rank3]:[E304 10:15:02.408271257 ProcessGroupNCCL.cpp:629] ".
  std::string torch_prefix(int rank, Time time, char level, std::string_view source) const;

  /// Writes lines at once, in the order of the calls.
  void print(int rank, std::string_view lines);
  // These hold lines back until `flush`, which writes them in order of time.
  void rank_says(int rank, Time time, std::string lines);
  void launcher_says(int node, Time time, std::string lines);
  void slurm_says(Time time, std::string lines);
  /// `program` is as the journal names it, such as "kernel".
  void journal(int node, Time time, std::string_view lines, std::string_view program = "kernel");
  void flush();

 private:
  struct Pending {
    Time time;
    std::string file;
    std::string label;
    std::string lines;
  };

  int machine(int node) const;
  std::string log_of(int node, int rank) const;
  std::string label_of(int node, int rank) const;
  void write(const std::string& file, std::string_view label, std::string_view lines);

  std::vector<Pending> pending_;
};

}  // namespace gpuforensics::simulator
