#pragma once

#include <optional>
#include <string>
#include <vector>

#include "assess/catalogue_entries.hpp"
#include "assess/survey.hpp"

namespace gpuforensics::assess {

/// What every measure looks at.
struct Inquiry {
  const Survey& survey;
  const Catalogue& catalogue;
  const MatrixOptions& options;
  const Recipe& recipe;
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
Measurement measure(const Inquiry& inquiry, const NeedEntry& need);

bool ran_on_one_node(const Survey& survey);
/// When the job first showed a failure: the earliest of its cause and its symptoms. Null if it showed none.
const attribute::Finding* first_failure(const Survey& survey);
/// "3 of 4 nodes; missing gpu03", and the status that goes with it.
Measurement node_coverage(const Survey& survey, std::vector<std::string> missing, std::string reason);

// Of the job's own evidence.
Measurement measure_rank_logs(const Inquiry& inquiry, const NeedEntry& need);
Measurement measure_first_failure(const Inquiry& inquiry, const NeedEntry& need);
Measurement measure_clocks(const Inquiry& inquiry, const NeedEntry& need);
Measurement measure_rank_devices(const Inquiry& inquiry, const NeedEntry& need);
Measurement measure_launch(const Inquiry& inquiry, const NeedEntry& need);
Measurement measure_recipe(const Inquiry& inquiry, const NeedEntry& need);
Measurement measure_outcomes(const Inquiry& inquiry, const NeedEntry& need);

// Of the nodes'.
Measurement measure_artifacts(const Inquiry& inquiry, const NeedEntry& need);
Measurement measure_log_window(const Inquiry& inquiry, const NeedEntry& need);
Measurement measure_state_after(const Inquiry& inquiry, const NeedEntry& need);
Measurement measure_versions(const Inquiry& inquiry, const NeedEntry& need);
Measurement measure_good_run(const Inquiry& inquiry, const NeedEntry& need);

}  // namespace gpuforensics::assess
