#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "attribute/analysis.hpp"
#include "base/json_fwd.hpp"

namespace gpuforensics::assess {

/// One run of the job or of a reproducer, and how it ended.
struct RecordedRun {
  std::string outcome;  // a verdict's terminal state, such as "failed" or "completed"
  std::string nodes;    // a hostlist
  std::string note;
};

/// How to make the failure happen again. What is unknown is empty, and secrets are placeholders: ${HF_TOKEN}.
struct Recipe {
  std::string image;
  std::string launch_command;
  std::string nodes;
  std::string ranks_per_node;
  std::string gpu_mapping;
  std::string collective;
  std::string collective_size;
  std::string application;  // its commit, or its packages
  std::string last_good_step;
  std::map<std::string, std::string> variables;
  std::vector<RecordedRun> attempts;

  /// Attempts that ended, and those of them that failed or hung.
  std::size_t outcomes() const;
  std::size_t failures() const;
  /// The names of the fields that are unknown.
  std::vector<std::string> unknown() const;
};

/// From the evidence, with its isolation ledgers, and under whatever recipe an operator has added to it.
/// Throws for a mistake in that recipe.
Recipe build_recipe(const attribute::Analysis& analysis);

/// For an operator to complete: each unknown field is marked, with a hint.
std::string recipe_yaml(const Recipe& recipe);
/// The gpuforensics.recipe/1 document.
base::Json to_json(const Recipe& recipe);

}  // namespace gpuforensics::assess
