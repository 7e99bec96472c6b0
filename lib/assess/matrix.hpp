#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "assess/catalogue.hpp"
#include "assess/drift.hpp"
#include "assess/recipe.hpp"
#include "attribute/analysis.hpp"
#include "base/json_fwd.hpp"

namespace gpuforensics::assess {

enum class Answer { missing, partial, pass };
enum class Decision { escalate_now, collect_once_more, stop_reproducing };

/// One kind of evidence that a question needs.
struct Need {
  std::string id;
  std::string what;
  /// If not, it is a useful extra, and does not change the question's status.
  bool mandatory = true;
  Answer status = Answer::missing;
  std::string coverage;  // "30 of 32 ranks; missing 19,23"
  /// For a gap: why there is one, what to do, and the command or settings that do it.
  std::string reason;
  std::string remedy;
  std::string command;
  /// The remedy takes effect only when the job runs again.
  bool needs_new_run = false;
};

struct MatrixQuestion {
  std::string id;  // progress, repeat, path, changes or hardware, and then a site's own
  std::string question;
  std::string passes_when;
  Answer status = Answer::missing;
  /// What the evidence answers so far. May be empty.
  std::string answer;
  std::vector<Need> needs;
};

struct Matrix {
  std::vector<MatrixQuestion> questions;
  Decision decision = Decision::collect_once_more;
  std::string decision_reason;  // sentences
  Recipe recipe;

  /// What --strict tests.
  bool all_pass() const;
};

struct MatrixOptions {
  /// A run of the same job that worked.
  const attribute::Analysis* good = nullptr;
  /// How closely the first failure's time must be known, if not as the catalogue says.
  std::optional<base::Duration> time_bound;
};

Matrix evidence_matrix(const attribute::Analysis& analysis, const CheckCatalogue& catalogue,
                       const MatrixOptions& options = {});

std::string_view name_of(Answer answer);
std::string_view name_of(Decision decision);
/// The gpuforensics.matrix/1 document.
base::Json to_json(const Matrix& matrix);

}  // namespace gpuforensics::assess
