#pragma once

#include <optional>
#include <string>
#include <vector>

#include "assess/catalogue_entries.hpp"
#include "assess/node_evidence.hpp"

namespace gpuforensics::assess {

/// What every measure looks at.
struct MeasureInput {
  const NodeEvidence& evidence;
  const CheckCatalogue& catalogue;
  const MatrixOptions& options;
  const Recipe& recipe;
  const attribute::Analysis& analysis;
};

/// How far the evidence meets one need.
struct Measurement {
  Answer status = Answer::missing;
  std::string coverage;
  std::string reason;  // for a gap, as a clause
  /// The nodes that the remedy is for, if not all.
  std::vector<std::string> hosts;
  /// What this evidence says to the question, as a sentence.
  std::string answer;
};

/// The values of a need's `measure`.
std::vector<std::string> measure_names();
Measurement measure(const MeasureInput& measuring, const NeedEntry& need);

bool ran_on_one_node(const NodeEvidence& evidence);
/// When the job first showed a failure: the earliest of its cause and its symptoms. Null if it showed none.
const attribute::Finding* first_failure(const NodeEvidence& evidence);
/// "3 of 4 nodes; missing gpu03", and the status that goes with it.
Measurement node_coverage(const NodeEvidence& evidence, std::vector<std::string> missing, std::string reason);

// The measures of the job's own evidence.
Measurement measure_rank_logs(const MeasureInput& measuring, const NeedEntry& need);
Measurement measure_first_failure(const MeasureInput& measuring, const NeedEntry& need);
Measurement measure_clocks(const MeasureInput& measuring, const NeedEntry& need);
Measurement measure_rank_devices(const MeasureInput& measuring, const NeedEntry& need);
Measurement measure_launch(const MeasureInput& measuring, const NeedEntry& need);
Measurement measure_recipe(const MeasureInput& measuring, const NeedEntry& need);
Measurement measure_outcomes(const MeasureInput& measuring, const NeedEntry& need);

// The measures of the nodes' evidence.
Measurement measure_artifacts(const MeasureInput& measuring, const NeedEntry& need);
Measurement measure_log_window(const MeasureInput& measuring, const NeedEntry& need);
Measurement measure_state_after(const MeasureInput& measuring, const NeedEntry& need);
Measurement measure_versions(const MeasureInput& measuring, const NeedEntry& need);
Measurement measure_good_run(const MeasureInput& measuring, const NeedEntry& need);

}  // namespace gpuforensics::assess
