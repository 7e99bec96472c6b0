#include "assess/matrix.hpp"

#include <algorithm>
#include <utility>

#include "assess/measures.hpp"
#include "attribute/advice/check_command.hpp"
#include "incident/wording.hpp"

namespace gpuforensics::assess {
namespace {

Need assess_need(const MeasureInput& measuring, const NeedEntry& entry, const Measurement& measured) {
  Need need{entry.id, entry.what, entry.mandatory, measured.status, measured.coverage};
  if (measured.status == Answer::pass) return need;
  need.reason = measured.reason;
  need.remedy = entry.remedy;
  need.command = attribute::fill_check_command(entry.command, measuring.analysis, measured.hosts);
  need.needs_new_run = entry.needs_new_run;
  return need;
}

MatrixQuestion assess_question(const MeasureInput& measuring, const QuestionEntry& entry) {
  MatrixQuestion question{entry.id, entry.question, entry.passes_when};
  std::vector<std::string> answers;
  bool all_pass = true;
  bool has_some = false;
  for (const NeedEntry& need : entry.needs) {
    if (need.multi_node && ran_on_one_node(measuring.evidence)) continue;
    if (!need.gpu_vendor.empty() && need.gpu_vendor != measuring.analysis.verdict.workload.gpu_vendor)
      continue;
    const Measurement measured = measure(measuring, need);
    question.needs.push_back(assess_need(measuring, need, measured));
    if (!measured.answer.empty() && !base::has(answers, measured.answer)) answers.push_back(measured.answer);
    all_pass &= !need.mandatory || measured.status == Answer::pass;
    has_some |= need.mandatory && measured.status != Answer::missing;
  }
  question.status = all_pass ? Answer::pass : has_some ? Answer::partial : Answer::missing;
  question.answer = base::join(answers, " ");
  return question;
}

/// "a, b and c".
std::string in_a_list(std::vector<std::string> items) {
  if (items.size() < 2) return base::join(items, "");
  const std::string last = std::move(items.back());
  items.pop_back();
  return base::join(items, ", ") + " and " + last;
}

/// What the decisions can test and say, apart from a cause.
extract::Fields decision_fields(const attribute::Verdict& verdict, const Matrix& matrix) {
  std::vector<std::string> open;
  for (const MatrixQuestion& question : matrix.questions) {
    if (question.status != Answer::pass) open.push_back("'" + question.question + "'");
  }
  const auto yes_or_no = [](bool value) { return value ? "yes" : "no"; };
  return {{"complete", yes_or_no(open.empty())},
          {"open_questions", in_a_list(open)},
          {"open_count", open.empty() ? "" : std::to_string(open.size())},
          {"reproducible", yes_or_no(matrix.recipe.failures() >= 2)},
          {"failures", std::to_string(matrix.recipe.failures())},
          {"attempts", std::to_string(matrix.recipe.outcomes())},
          {"domain", verdict.domain},
          {"confidence", std::string(attribute::name_of(verdict.confidence))},
          {"hardware_implicated", verdict.hardware_implicated ? yes_or_no(*verdict.hardware_implicated) : ""},
          {"terminal_state", std::string(attribute::name_of(verdict.terminal_state))}};
}

/// The first decision that holds for any of the verdict's causes.
void decide(const attribute::Verdict& verdict, const CheckCatalogue& catalogue, Matrix& matrix) {
  std::vector<const attribute::Finding*> causes{&verdict.root_cause};
  for (const attribute::Finding& other : verdict.other_causes) causes.push_back(&other);
  extract::Fields fields = decision_fields(verdict, matrix);
  const auto read = [&](std::string_view name) { return std::string(fields.get(name)); };
  for (const DecisionEntry& entry : catalogue.decisions) {
    for (const attribute::Finding* cause : causes) {
      fields.set("cause", cause->sub_domain);
      fields.set("kind", cause->kind);
      fields.set("host", cause->place.host);
      if (!entry.when.holds(read)) continue;
      matrix.decision = entry.decision;
      matrix.decision_reason = incident::fill_template(entry.because, read);
      return;
    }
  }
}

}  // namespace

bool Matrix::all_pass() const {
  return std::all_of(questions.begin(), questions.end(),
                     [](const MatrixQuestion& question) { return question.status == Answer::pass; });
}

Matrix evidence_matrix(const attribute::Analysis& analysis, const CheckCatalogue& catalogue,
                       const MatrixOptions& options) {
  const NodeEvidence evidence = node_evidence(analysis);
  Matrix matrix;
  matrix.recipe = build_recipe(analysis);
  const MeasureInput measuring{evidence, catalogue, options, matrix.recipe, analysis};
  for (const QuestionEntry& entry : catalogue.questions)
    matrix.questions.push_back(assess_question(measuring, entry));
  decide(analysis.verdict, catalogue, matrix);
  return matrix;
}

}  // namespace gpuforensics::assess
