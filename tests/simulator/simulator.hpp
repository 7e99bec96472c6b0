#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Writes the evidence of a synthetic training job with one known fault. The same scenario always gives the
// same bytes, and a change to one of its options leaves the rest of the incident as it was.
namespace gpuforensics::simulator {

enum class Layout {
  merged,    // one file, labelled by `srun -l` and torchrun's --tee
  bare,      // one file with no labels
  per_node,  // a file a node, labelled by --tee
  per_rank,  // a file a rank, and one for each node's launcher
};

struct Scenario {
  std::string fault = "none";  // one of fault_names()
  std::uint64_t seed = 1;
  int ranks = 32;
  int gpus_per_node = 8;
  std::optional<int> culprit;  // a rank; the seed picks one otherwise
  int group_size = 0;          // of tensor-parallel groups; 0 for none
  Layout layout = Layout::merged;
  std::int64_t steps = 12;  // that are logged before the fault
  int retries = 0;          // runs after the fault, of which the last completes

  bool chatty = false;  // every rank logs its progress, not only the last
  bool traces = false;  // NCCL logs each collective
  bool dumps = false;   // a watchdog timeout leaves Flight Recorder dumps
  bool node_evidence = true;
  bool scheduler_records = true;
  bool noise = false;    // alarming lines that mean nothing
  bool clutter = false;  // progress bars, colours, model output and repeated complaints on every step

  int skew_ms = 0;       // each node's clock is wrong by up to this
  int zone_minutes = 0;  // east of UTC
  int lost_percent = 0;  // of files
  int cut_percent = 0;
};

/// What was injected.
struct Truth {
  std::string terminal_state;
  std::string domain;
  std::string sub_domain;
  /// Empty where the fault has no such place.
  std::string host;
  std::optional<int> rank;
  std::string pci;
};

/// Contents by relative path.
using Files = std::map<std::string, std::string>;

struct Incident {
  Files files;
  Truth truth;
};

std::vector<std::string> fault_names();

/// Each throws base::Error for a scenario that makes no sense.
Incident simulate(const Scenario& scenario);
/// Streams the files into `folder`, so that memory does not grow with their length.
Truth simulate_into(const Scenario& scenario, const std::string& folder);

/// The value of `steps` at which the scenario's files add up to about `bytes`.
std::int64_t steps_for_size(Scenario scenario, std::uint64_t bytes);

/// In the form of a case's expected.json.
std::string expected_json(const Truth& truth);

/// A number that depends on nothing but its arguments.
std::uint64_t draw(std::uint64_t seed, std::string_view purpose, std::uint64_t index = 0);

}  // namespace gpuforensics::simulator
