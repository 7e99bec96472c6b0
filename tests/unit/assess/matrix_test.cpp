#include "assess/matrix.hpp"

#include <vector>

#include "assess/recipe_file.hpp"
#include "base/system/file.hpp"
#include "support/support.hpp"
#include "unit/assess/evidence.hpp"

namespace gpuforensics::test {
namespace {

assess::Matrix matrix_of(const Files& files, assess::MatrixOptions options = {},
                         const assess::CheckCatalogue& catalogue = built_in_catalogue()) {
  static const attribute::Analysis good = attribute::analyse_texts(complete_evidence());
  options.good = &good;
  return assess::evidence_matrix(attribute::analyse_texts(files), catalogue, options);
}

/// A line for each question that does not pass, with its mandatory gaps.
std::string open_rows(const assess::Matrix& matrix) {
  std::string text;
  for (const assess::MatrixQuestion& question : matrix.questions) {
    if (question.status == assess::Answer::pass) continue;
    text += question.id + " " + std::string(assess::name_of(question.status));
    for (const assess::Need& need : question.needs) {
      if (!need.mandatory || need.status == assess::Answer::pass) continue;
      text += " | " + need.id + ": " + need.coverage + " (" + need.reason + ") " + need.command;
      CHECK_LACKS(need.command, "{");
    }
    text += "\n";
  }
  return text;
}

}  // namespace

TEST_CASE("complete evidence of a failure that recurs passes every row, and escalates") {
  const assess::Matrix matrix = matrix_of(complete_evidence());
  CHECK(open_rows(matrix) == "");
  CHECK(matrix.questions.size() == 5);
  CHECK(matrix.decision == assess::Decision::escalate_now);
  CHECK_CONTAINS(matrix.questions.at(3).answer, "Nothing differs");
}

TEST_CASE("each row fails for want of its own evidence, and says what is missing") {
  const Files all = complete_evidence();
  const std::vector<std::pair<Files, std::string>> cases{
      {without(all, "logs/gpu02"), "progress partial | rank_logs: 2 of 3 ranks; missing 1"},
      {without(all, "gpu03/chrony"), "progress partial | clocks: 2 of 3 nodes; missing gpu03"},
      {without(all, "recipe"), "repeat partial | outcomes: 1 attempt with an outcome"},
      {changed(all, "logs/gpu03", "NET/IB : Using", "NET/IB : Trying"),
       "path partial | rank_devices: 2 of 3 ranks; missing 2"},
      {without(all, "gpu02/smi"), "changes partial | versions: 2 of 3 nodes; missing gpu02"},
      {without(all, "gpu02/kernel"),
       "hardware partial | kernel: 2 of 3 nodes; missing gpu02 (it was not collected) gpuforensics collect "
       "--nodes gpu02 --since 2026-03-0"},
      {changed(all, "gpu01/kernel", "03-01T00:00", "03-04T02:08"),
       "kernel: 2 of 3 nodes; missing gpu01 (it starts later than"},
      {changed(all, "gpu01/smi", "02:20:00", "01:00:00"),
       "gpus: 2 of 3 nodes; missing gpu01 (nothing shows that it was taken after"},
      {without(all, "switches"), "hardware partial | switches: none"},
      {{{"smi.txt", all.at("gpu01/smi.txt")}}, "progress missing | rank_logs: no ranks"},
  };
  for (const auto& [files, wanted] : cases) {
    const assess::Matrix matrix = matrix_of(files);
    CHECK_CONTAINS(open_rows(matrix), wanted);
    CHECK_FALSE(matrix.all_pass());
    CHECK(matrix.decision == assess::Decision::collect_once_more);
  }
  CHECK_CONTAINS(open_rows(assess::evidence_matrix(attribute::analyse_texts(all), built_in_catalogue())),
                 "changes partial | good_run: none");
  CHECK_CONTAINS(open_rows(matrix_of(all, {.time_bound = base::Duration(1)})), "first_failure");
}

TEST_CASE("the decision follows the risk of another run") {
  const Files partial = without(complete_evidence(), "switches");
  const std::vector<std::pair<Files, assess::Decision>> cases{
      {changed(partial, "gpu02/smi", "Pending : No", "Pending : Yes"), assess::Decision::stop_reproducing},
      {with(partial, "gpu02/kernel.log",
            "2026-03-04T02:00:01+0000 gpu02 kernel: NVRM: Xid (PCI:0000:19:00): 79, GPU has fallen off the "
            "bus.\n"),
       assess::Decision::escalate_now},
      {changed(complete_evidence(), "recipe", "failed}]", "completed}]"),
       assess::Decision::collect_once_more},
  };
  for (const auto& [files, decision] : cases)
    CHECK(assess::name_of(matrix_of(files).decision) == assess::name_of(decision));
}

TEST_CASE("an isolation ledger answers whether it can be repeated") {
  const std::string run =
      R"({"schema":"gpuforensics.ledger/1","entry":"attempt","nodes":["gpu01","gpu02"],"outcome":"fail"})"
      "\n";
  const assess::Matrix matrix =
      matrix_of(with(without(complete_evidence(), "recipe"), "ledger.jsonl", run + run + run.substr(0, 50)));
  CHECK(matrix.questions.at(1).answer == "3 of 3 attempts failed.");
  CHECK(matrix.all_pass());
}

TEST_CASE("the recipe holds what the evidence shows, without its secrets, and reads back") {
  const Files files = with(without(complete_evidence(), "recipe"), "job.sbatch",
                           "#!/bin/bash\nHF_TOKEN=hf_aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dE3f srun -N3 train.py "
                           "\\\n  --api-key 9f8e7d6c5b4a39281706f5e4 --note 'a: #b'\n");
  const assess::Recipe recipe = assess::build_recipe(attribute::analyse_texts(files));
  CHECK(recipe.launch_command ==
        "HF_TOKEN=${HF_TOKEN} srun -N3 train.py --api-key ${API_KEY} --note 'a: #b'");
  CHECK(recipe.nodes == "gpu[01-03]");
  CHECK(recipe.ranks_per_node == "1");
  CHECK(base::lower(recipe.collective) == "allreduce");
  CHECK(recipe.collective_size == "4096 elements");
  CHECK(recipe.last_good_step == "100");
  CHECK(recipe.variables.at("NCCL_DEBUG") == "INFO");
  const std::string text = assess::recipe_yaml(recipe);
  CHECK_CONTAINS(text, "image: null  # UNKNOWN");
  CHECK(assess::recipe_yaml(assess::parse_recipe(text, "recipe.yaml")) == text);
  // Adding it unchanged must not count its attempt twice.
  CHECK(assess::build_recipe(attribute::analyse_texts(with(files, "recipe.yaml", text))).outcomes() == 1);
}

TEST_CASE("a recipe of version 1 opens, and a mistake in one names its line") {
  const assess::Recipe recipe =
      assess::parse_recipe(base::read_file(source_path("tests/fixtures/assess/recipe-1.yaml")), "r");
  CHECK(recipe.failures() == 2);
  CHECK(recipe.unknown() == std::vector<std::string>{"application"});
  CHECK_CONTAINS(error_from([] { assess::parse_recipe("schema: gpuforensics.recipe/2\n", "r"); }),
                 "newer gpuforensics");
  CHECK_CONTAINS(error_from([] {
                   assess::parse_recipe("schema: gpuforensics.recipe/1\nattempts:\n- outcome: broke\n", "r");
                 }),
                 "r:3");
}

TEST_CASE("a site can change a need and add a decision") {
  const TempDir folder;
  const auto catalogue = assess::load_catalogue({folder.write("site.yaml", R"(questions:
  - id: hardware
    needs: [{id: switches, what: Switches, mandatory: false, measure: artifacts, any_of: [switch_counters], remedy: Ask.}]
decisions:
  - {id: ours, decision: stop_reproducing, when: {complete: "yes", failures: {at_least: 2}}, because: "{failures} are enough."}
)")});
  const assess::Matrix matrix = matrix_of(without(complete_evidence(), "switches"), {}, *catalogue);
  CHECK(matrix.all_pass());
  CHECK(matrix.decision_reason == "2 are enough.");
}

}  // namespace gpuforensics::test
