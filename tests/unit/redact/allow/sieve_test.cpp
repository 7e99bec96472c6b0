#include "redact/allow/sieve.hpp"

#include "attribute/analysis.hpp"
#include "attribute/rules/ruleset.hpp"
#include "base/json.hpp"
#include "redact/allow/file_rules.hpp"
#include "unit/redact/fakes.hpp"

namespace gpuforensics::test {
namespace {

using redact::Treatment;

std::string sifted_under(std::string_view text, const redact::FilePlan& plan) {
  static const auto ruleset = attribute::load_ruleset();
  const redact::Policy& policy = builtin_finder().policy();
  redact::LearnedValues knowledge;
  for (const redact::Match& match : builtin_finder().find(text)) knowledge.learn(match, text);
  const redact::WordRules words(policy, knowledge, {});
  redact::SieveTally tally;
  return redact::Sieve(policy, words, ruleset->extractor->matcher(), fixed_map().key)
      .sift(text, 1, plan, tally);
}

/// With "PATH", "VALUE" and "(withheld)" for the aliases and markers, whose tags depend on the key.
std::string without_tags(std::string text) {
  static const base::Regex tag("(?:PATH|VALUE)(_[a-z]{7})|text withheld( [a-z]{7})");
  for (std::vector<std::string_view> found; tag.find(text, 0, found);) {
    const std::string_view letters = found[1].empty() ? found[2] : found[1];
    text.erase(static_cast<std::size_t>(letters.data() - text.data()), letters.size());
  }
  return base::replace_all(text, "text withheld", "withheld");
}

std::string sifted(std::string_view text, Treatment treatment = Treatment::job_output) {
  return without_tags(sifted_under(text, {.treatments = {{1, treatment}}}));
}

using Rewrites = std::vector<std::pair<std::string, std::string>>;

TEST_CASE("a job's output inside a scheduler's message is judged as output") {
  const std::string kept = sifted(
      R"(  "message": "last available logs:\nsample: the patient Cassowary was told of his biopsy\nRuntimeError: CUDA out of memory\n",)",
      Treatment::record);
  CHECK_LACKS(kept, "Cassowary");
  CHECK_CONTAINS(kept, "RuntimeError: CUDA out of memory");
}

}  // namespace

TEST_CASE("known lines of a job's output stay as they are") {
  for (const char* line : {
           "HOST_1:41:41 [0] NCCL INFO NET/Plugin: Using frobnicator plugin via P2P/direct pointer",
           ("[rank3]:[E314 02:14:37.118204551 ProcessGroupNCCL.cpp:616] WorkNCCL(SeqNum=8, "
            "OpType=_ALLGATHER_BASE)"),
           ("frame #3: c10d::Frobnicator::run() + 0x14d (0x7f3a1c2e94bd in "
            "/usr/lib/x86_64-linux-gnu/libc.so.6)"),
           "AttributeError: 'TriageConfig' object has no attribute 'frobnicate'",
           "2026-03-04 10:15:02 ERROR the frobnicator lost its sprocket",
           "srun: error: HOST_1: task 0: Exited with exit code 1",
           "Setting OMP_NUM_THREADS environment variable for each process to be 1 in default, to avoid",
           "Loading checkpoint shards:  50%|#####     | 2/4 [00:13<00:13,  6.87s/it]",
           "step 7/100 loss=2.1 frob=0.3 actor/pg_frob:0.5",
           "{'loss': 2.412, 'grad_norm': 0.8, 'epoch': 0.31}",
           "  tensor_model_parallel_size ...................... 4",
           "Namespace(tokenizer='meta-llama/Llama-3.1-8B', optim='adamw_torch', bf16=True)",
           "NCCL_SOCKET_IFNAME=frob0",
           "Successfully installed tiktoken-0.9.0 nvidia-cudnn-cu12-9.1.0.70",
           "|   0  NVIDIA H100 80GB HBM3          On  | 00000000:18:00.0 Off |                    0 |",
           "==========",
           "",
       }) {
    CHECK(sifted(line) == line);
  }
}

TEST_CASE("any other line becomes a marker behind its prefix") {
  for (const char* prefix : {"", "3: ", "[rank3]: ", "2026-03-04T02:14:34.118204551Z stderr F "}) {
    for (const char* line :
         {"Dear Osric Bellamy, your scan is clear.", "Welcome to Kittiwake", "it is 42", "- D = false",
          "   - False or True = True", "So if G is true then the result is false for each iteration of this",
          "Total: 42", "\xe4\xbd\xa0\xe5\xa5\xbd", "[Error] the goat cannot cross",
          " |_|\\_\\_|\\__|\\__|_| \\_/\\_/ \\__,_|", "1964, 2, 11, 43.5", "total_apples = oranges + 5",
          "Patient: Osric Bellamy"}) {
      CHECK(sifted(std::string(prefix) + line).ends_with("(withheld)"));
      CHECK(base::trim(base::replace_all(sifted(std::string(prefix) + line), "(withheld)", "")) ==
            base::trim(prefix));
    }
  }
  CHECK(sifted("(OxbarrowActor pid=41) a goat") == "(VALUE pid=41) (withheld)");
  CHECK(sifted("Step 1: count the goats of Osric") == "Step 1: (text removed)");
}

TEST_CASE("lines of one shape share a marker, which holds no number") {
  const std::string text = sifted_under("goat 1 of 9\ngoat 12 of 9\nsheep 1 of 9\n", {});
  const std::vector<std::string_view> lines = base::lines(text);
  CHECK(lines.at(0) == lines.at(1));
  CHECK(lines.at(0) != lines.at(2));
  CHECK(text.find_first_of("0123456789") == std::string::npos);
}

TEST_CASE("a line that the verdict quotes stays word for word") {
  const redact::FilePlan plan{.needed_lines = {{2, redact::LineUse::proof}}};
  CHECK(without_tags(sifted_under("sprocket 1 jammed\nsprocket 2 jammed in /srv/kestrel\n", plan)) ==
        "(withheld)\nsprocket 2 jammed in /srv/PATH\n");
}

TEST_CASE("a traceback's source lines lose their literals and comments, between other ranks' lines too") {
  CHECK(sifted("[rank1]:   File \"/srv/kestrel/fit.py\", line 9, in frob\n"
               "[rank2]:     a goat of Osric's\n"
               "[rank1]:     kestrel.connect(\"warehouse\", 'it\\'s', \"\")  # ask Osric\n"
               "[rank1]:     ^^^^^^^^\n"
               "[rank1]: ModuleNotFoundError: No module named 'kestrel'\n") ==
        "[rank1]:   File \"/srv/PATH/fit.py\", line 9, in frob\n"
        "[rank2]:     (withheld)\n"
        "[rank1]:     PATH.connect(\"...\", '...', \"\")  #...\n"
        "[rank1]:     ^^^^^^^^\n"
        "[rank1]: ModuleNotFoundError: No module named 'PATH'\n");
}

TEST_CASE("a path keeps only its public components") {
  for (const auto& [path, expected] : Rewrites{
           {"/n/faststore/okonkwe_lab/u40213/checkpoint-500/model.safetensors",
            "/n/PATH/PATH/PATH/checkpoint-500/model.safetensors"},
           {"/scratch/project_462000119/deep-search/run_squad.py", "/scratch/PATH/PATH/run_squad.py"},
           {"/opt/kestrel/lib/python3.11/site-packages/frob/nicate.py",
            "/opt/PATH/lib/python3.11/site-packages/frob/nicate.py"},
           {"~/kestrel/lib/libfrob.so.2.1", "~/PATH/lib/libfrob.so.2.1"},
           {"/work/Megatron-LM/megatron/core/pipeline_parallel/schedules.py", ""},
           {"/models/Qwen/Qwen2.5-7B-Instruct/config.json", ""},
           {"/hub/models--mistralai--Mistral-7B-v0.3/snapshots/83e9aa141f2e28c82232fea5325f54edf17c43de", ""},
           {"/models/llama-3-triage/kestrel_train.jsonl", "/models/PATH/PATH_train.jsonl"},
           {"C:\\Users\\tvarga\\fit.py", "C:\\Users\\PATH\\fit.py"},
           {"'lindqvane_report.csv'", "'PATH_report.csv'"},
           {"quillon-ai/triage-70b", "PATH/PATH"},
           {"git@github.com:tvarga88/triage.git", "git@github.com:PATH/PATH.git"},
           {"https://github.com/tvarga88/triage/issues/3", "https://github.com/PATH/PATH/issues/3"},
           {"https://github.com/pytorch/frob/issues/3", ""},
           {"https://pytorch.org/docs/stable/frob.html", ""},
           {"https://HOST_1.DOMAIN_1/api/kestrel?who=osric&page=2",
            "https://HOST_1.DOMAIN_1/api/PATH?who=PATH&page=2"},
           {"nvcr.io/nvidia/pytorch:24.07-py3", ""},
           {"ghcr.io/quillon/triage:wintergreen", "ghcr.io/PATH/PATH:VALUE"},
           {"and/or NET/IB samples/s 3/8", ""},
       }) {
    CHECK(sifted("see " + path, Treatment::free_text) == "see " + (expected.empty() ? path : expected));
  }
}

TEST_CASE("a setting's value stays only if it is a number, a boolean, public or diagnostic") {
  for (const auto& [line, expected] : Rewrites{
           {"tag=wintergreen,", "tag=VALUE,"},
           {"RAY_REDIS=Open-Table-42", "RAY_REDIS=VALUE"},
           {"+ python fit.py --tag wintergreen --lr=3e-4 osric",
            "+ python fit.py --tag VALUE --lr=3e-4 VALUE"},
           {"  save_tag ........ wintergreen", "  save_tag ........ VALUE"},
           {"{'tags': ['wintergreen', 'debug'], 'note': 'ask Osric first', 'n': 3}",
            "{'tags': ['VALUE', 'debug'], 'note': '(withheld)', 'n': 3}"},
           {"RuntimeError: lost pod=kestrel-0", "RuntimeError: lost pod=VALUE"},
           {"pod=kestrel-0 msg=\"[rank1]: a goat\" n=3", "pod=VALUE msg=\"[rank1]: (withheld)\" n=3"},
           {"KITTIWAKE_LEVEL=3", "(withheld)"},
       }) {
    CHECK(sifted(line) == expected);
  }
  CHECK(sifted("#SBATCH --comment=osric\n# ask Osric\nmodule load kittiwake/1.2 cuda  # as Osric said\n",
               Treatment::settings) ==
        "#SBATCH --comment=VALUE\n# (withheld)\nmodule load PATH/1.2 cuda  # (withheld)\n");
}

TEST_CASE("an export stays an export, and each of its messages is judged") {
  const std::string text = sifted(
      R"({"log":"[rank0]: Dear \"Osric\"\n","stream":"stdout","time":"2026-03-04T02:14:34.118Z"})"
      "\n"
      R"({"stream":{"team":"quillon"},"values":[["17","KeyError: 'lr' in \/srv\/kestrel\/x"],["18","a goat"]]})");
  const std::vector<std::string_view> lines = base::lines(text);
  CHECK(lines.at(0) ==
        R"({"log":"[rank0]: (withheld)\n","stream":"stdout","time":"2026-03-04T02:14:34.118Z"})");
  CHECK(
      base::parse_json(lines.at(1), "export") ==
      base::parse_json(
          R"x({"stream":{"team":"VALUE"},"values":[["17","KeyError: 'lr' in /srv/PATH/x"],["18","(withheld)"]]})x",
          "expected"));
}

TEST_CASE("a node's log keeps the kernel's words, and only the public ones of other services") {
  const std::string stamp = "Mar  3 02:14:07 HOST_1 ";
  for (const auto& [line, expected] : Rewrites{
           {"kernel: frob: sprocket 3 adrift in /srv/kestrel",
            "kernel: frob: sprocket 3 adrift in /srv/PATH"},
           {"nv-fabricmanager[9]: sprocket 3 adrift", "nv-fabricmanager[9]: sprocket 3 adrift"},
           {"systemd[1]: Failed to start the job kestrel", "systemd[1]: Failed to start the job VALUE"},
           {"applet[9]: joined Osric's wifi", "applet[9]: (withheld)"},
       }) {
    CHECK(sifted(stamp + line, Treatment::system_log) == stamp + expected);
  }
}

TEST_CASE("a table of log records keeps its cells") {
  const std::string table =
      "time,pod,message\n17,kestrel,\"a goat, \"\"Osric\"\"\nsaid\"\n18,kestrel,\"KeyError: \"\"lr\"\"\"\n";
  CHECK(without_tags(sifted_under(table, {.separator = redact::export_separator("time,pod,message")})) ==
        "time,pod,message\n17,VALUE,\"(withheld)\nsaid\"\n18,VALUE,\"KeyError: \"\"lr\"\"\"\n");
  CHECK_FALSE(redact::export_separator("Starting, see the log"));
}

TEST_CASE("garbled text keeps its lines under every treatment") {
  const std::vector<redact::Example>& examples = builtin_finder().policy().examples;
  for (unsigned seed = 0; seed < 32; ++seed) {
    Fakes fakes(seed);
    std::string text;
    for (int piece = 0; piece < 16; ++piece) {
      const std::string& example = examples[fakes.below(examples.size())].text;
      text += example.substr(fakes.below(example.size()), fakes.below(200));
      text += std::string("\n\n \r\\\"\0='[", 10).substr(fakes.below(10), fakes.below(3));
    }
    const std::string result = sifted(text, static_cast<Treatment>(seed % 8));
    INFO("seed ", seed, ": ", text, "\n-> ", result);
    CHECK(std::ranges::count(result, '\n') == std::ranges::count(text, '\n'));
  }
}

}  // namespace gpuforensics::test
