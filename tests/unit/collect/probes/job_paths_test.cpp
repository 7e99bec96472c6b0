#include "collect/probes/job_paths.hpp"

#include "support/support.hpp"

namespace gpuforensics::collect {
namespace {

ScriptFacts facts_of(std::string_view script) {
  static const ProbeCatalogue catalogue = load_catalogue(default_config());
  return read_script(script, {{"PWD", "/w"}, {"SLURM_JOB_ID", "12"}, {"HOME", "/home/u"}}, {{'j', "12"}},
                     catalogue);
}

std::string globs_in(std::string_view script) {
  std::vector<std::string> globs;
  for (const FilePattern& pattern : facts_of(script).files) globs.push_back(pattern.glob);
  return base::join(globs, " ");
}

TEST_CASE("a batch script shows where the job writes") {
  const std::pair<const char*, const char*> cases[] = {
      {"export NCCL_DEBUG_FILE=/logs/nccl.%h.%p", "/logs/nccl.%h.*"},
      {"D=\"/logs/$SLURM_JOB_ID\"\nexport NCCL_DEBUG_FILE=\"${D}/n.log\" # here", "/logs/12/n.log"},
      {"D=${OUT:-~/out}; NCCL_TOPO_DUMP_FILE=$D/t.xml srun x", "/home/u/out/t.xml"},
      {"cd sub\nsrun torchrun --nnodes 2 \\\n  --log-dir logs train.py", "/w/sub/logs"},
      {"srun bash -c \"torchrun --log_dir=/l/$SLURM_JOB_ID t.py\"", "/l/12"},
      {"srun -l -o r/%j-%t.out python t.py -o model", "/w/r/12-*.out"},
      {"export TORCH_FR_DUMP_TEMP_FILE=/d/$(date +%F)/rank_", "/d/*/rank_*"},
      {"srun python t.py 2>&1 | tee 'a [1].log'", "/w/a [[]1].log"},
      {"# export NCCL_DEBUG_FILE=/old", ""},
      {"export NCCL_DEBUG_FILE=$UNKNOWN/n.log", ""},
      {"export NCCL_DEBUG_FILE=/$UNKNOWN", ""},
      {"export NCCL_DEBUG_FILE=/dev/stderr", ""},
      {"export NCCL_DEBUG_FILE=${A:-${B:-$(\"'", ""},
  };
  for (const auto& entry : cases) CHECK(globs_in(entry.first) == std::string(entry.second));
  CHECK_CONTAINS(globs_in("eval \"$(gpuforensics collect --print-env)\""),
                 "/w/gpuforensics-logs/12/nccl.%h.*.log");
}

TEST_CASE("a batch script's directives name its output") {
  const ScriptFacts facts =
      facts_of("#SBATCH -o out/%x-%j.log\n#SBATCH --error=e.log --open-mode append\n##SBATCH -o old");
  CHECK(facts.outputs == std::vector<std::string>{"out/%x-%j.log", "e.log"});
  CHECK(facts.appends);
  CHECK(slurm_glob("%x-%4j-%N-100%%", {{'j', "12"}, {'x', "a*b"}}) == "a[*]b-0012-*-100%");
}

}  // namespace
}  // namespace gpuforensics::collect
