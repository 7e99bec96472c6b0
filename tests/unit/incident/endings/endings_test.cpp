#include "attribute/verdict/enum_names.hpp"
#include "base/hostlist.hpp"
#include "unit/attribute/texts.hpp"

namespace gpuforensics::attribute {
namespace {

/// `pattern` with each number from `first` to `last` in place of {0}, a line each.
std::string counting(std::string_view pattern, int first, int last) {
  std::string text;
  for (int number = first; number <= last; ++number)
    text += fmt::format(fmt::runtime(pattern), number) + "\n";
  return text;
}

std::string traceback_from(std::string_view function, std::string_view exception) {
  return fmt::format("Traceback (most recent call last):\n  File \"fit.py\", line 9, in {}\n    go()\n{}\n",
                     function, exception);
}

/// "terminal_state sub_domain", with the domain where there is no sub-domain.
std::string outcome_of(const Files& files) {
  const Verdict verdict = analyse_texts(files).verdict;
  return fmt::format("{} {}", name_of(verdict.terminal_state),
                     verdict.sub_domain.empty() ? verdict.domain : verdict.sub_domain);
}

std::string outcome_of_log(const std::string& log) { return outcome_of(Files{{"train.log", log}}); }

constexpr std::string_view gpu_is_full =
    "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB.";

}  // namespace

TEST_CASE("progress is a recurring line with a rising counter, in any spelling") {
  for (const char* pattern :
       {"[train] batch {0} done, acc 0.5", "Epoch: 3 Iteration: {0}  train.loss : 5.1",
        " {0}/937 [==>.......] - ETA: 41s - loss: 0.9120", "Iter(train) [ {0}/1251]  lr: 1e-4",
        "Epoch[0] Batch [{0}] Speed: 2015.42 samples/sec", "  {0}0   300.76787  -113.28045",
        "Schritt {0} von vielen, Verlust 0.5", "wrote picture {0}", "global_step={0},000 lr 0.1"}) {
    CAPTURE(pattern);
    CHECK(outcome_of_log(counting(pattern, 1, 30)) == "running none");
  }
}

TEST_CASE("stack frames, lists, retries and polling are no progress") {
  for (const char* pattern :
       {"frame #{0}: c10::Error + 0x57 (0x7f3a in /x/libc10.so)", "Retrying the upload, attempt {0}/50",
        "Waiting for the server ({0}/60)", "ada {0}  0.5  0.1 pts/0 /usr/bin/python fit.py",
        "  ({0}): Linear(in_features=8, bias=0.5)", "{0}. Size: 126.00M", "rank {0} is ready in 0.5 s",
        "model.layers.{0}.weight 0.25"}) {
    CAPTURE(pattern);
    CHECK(outcome_of_log(traceback_from("probe", gpu_is_full) + counting(pattern, 10, 30)) ==
          "failed cuda_oom");
  }
}

TEST_CASE("running needs progress at the very end, and completed a sign of completion") {
  const std::string steps = counting("step {0}/100 loss=0.5", 1, 40);
  CHECK(outcome_of_log(steps) == "running none");
  CHECK(outcome_of_log(counting("{0}/85 [===>..] - ETA: 3s - loss: 1.03", 1, 70) +
                       "85/85 [======] - 0s 3ms/step - loss: 1.02\n") == "unknown none");
  CHECK(outcome_of_log(steps + "final score: 0.31\n") == "unknown none");
  CHECK(outcome_of_log(steps + "final score: 0.31\nDONE!\n") == "completed none");
  CHECK(outcome_of_log(counting("step {0}/40 loss=0.5", 1, 40)) == "completed none");
  CHECK(outcome_of_log(counting("step {0}/40 loss=0.5", 0, 39)) == "unknown none");
  SUBCASE("an inner loop that reaches its total is not the job's end") {
    CHECK(outcome_of_log(steps + counting("eval {0}/8", 1, 8)) == "unknown none");
    CHECK(outcome_of_log(counting("Epoch 1: {0}/8", 1, 8)) == "unknown none");
    CHECK(outcome_of_log(counting("Epoch 2/2: {0}/8", 1, 8)) == "completed none");
  }
  SUBCASE("what the job prints between its steps does not end it") {
    CHECK(outcome_of_log(counting("step {0}/100 loss=0.5\nEvaluation finished.", 1, 9)) == "running none");
  }
  SUBCASE("a phase may complete and the next go on") {
    CHECK(outcome_of_log("training complete\n" + steps) == "running none");
  }
}

TEST_CASE("an error that its process outlived is no cause") {
  const std::string probe = traceback_from("find_batch_size", gpu_is_full);
  const std::string work = counting("batch {0} done", 1, 20);
  CHECK(outcome_of_log(probe + work) == "running none");
  CHECK(outcome_of_log(probe + work + traceback_from("<module>", "KeyError: 'label'")) == "failed exception");
  CHECK(outcome_of_log(probe + counting("2026-03-04 10:{0}:00 a request was served", 10, 30)) ==
        "unknown none");
  SUBCASE("also when the job handles it again and again") {
    const std::string limit =
        "slurmstepd: error: *** JOB 5 ON gpu01 CANCELLED AT 2026-03-04T10:16:09 DUE TO TIME LIMIT ***\n";
    CHECK(outcome_of_log(counting("step {0}/100\nCUDA out of memory. Skipping the batch.", 1, 9) + limit) ==
          "timeout time_limit");
  }
  SUBCASE("also when only the other stream shows it") {
    CHECK(outcome_of({{"a.err", probe + "one\ntwo\nthree\n" + counting("going on with part {0}x", 1, 9)},
                      {"a.out", work + "training complete\n"}}) == "completed none");
  }
  SUBCASE("also far from the end of a long log") {
    const std::string padding =
        counting("a sample's text, number {0}x, which is of no interest to anybody", 1, 3000);
    CHECK(outcome_of_log(padding + probe + work + padding + "Done.\n") == "completed none");
  }
}

TEST_CASE("output that a dying process flushes does not clear its error") {
  const std::string flushed = counting("step {0}/100 loss=0.5", 1, 40);
  const Verdict verdict =
      analyse_texts({{"a.log", traceback_from("<module>", gpu_is_full) + flushed}}).verdict;
  CHECK(verdict.sub_domain == "cuda_oom");
  CHECK(verdict.workload.attempts == 1);
  CHECK(outcome_of_log("cudaMalloc failed: out of memory\n" + flushed +
                       "srun: error: gpu01: task 0: Exited with exit code 1\n") == "failed cuda_oom");
}

TEST_CASE("a failure after a completion is a failure, and a later good run erases no bad one") {
  const std::string good = counting("step {0}/20 loss=0.5", 1, 20) + "training complete\n";
  const std::string bad = traceback_from("<module>", "KeyError: 'lr'");
  CHECK(outcome_of_log(good + bad) == "failed exception");
  CHECK(outcome_of_log(bad + "Job finished at 10:15\n") == "failed exception");
  const Verdict verdict = analyse_texts({{"a.log", bad + good}}).verdict;
  CHECK(verdict.sub_domain == "exception");
  CHECK(verdict.workload.attempts == 2);
  CHECK(verdict.final_state == TerminalState::completed);
}

TEST_CASE("last abnormal words are a fault, and earlier ones are not") {
  const std::string steps = counting("[rank2]: step {0}/100", 1, 9);
  const Verdict verdict = analyse_texts({{"a.log", steps + "[rank2]: FATAL shardfs: lease revoked\n" +
                                                       timeout_line(0) + timeout_line(1)}})
                              .verdict;
  CHECK(verdict.domain == "ambiguous");
  CHECK(verdict.root_cause.place.rank == base::Rank{2});
  CHECK_CONTAINS(verdict.summary, "lease revoked");
  CHECK(outcome_of_log("ERROR no telemetry\n" + steps) == "running none");
  CHECK(outcome_of({{"a.err", "ERROR: no modulefile for 'tools'\n"}, {"a.out", steps}}) == "running none");
  CHECK(outcome_of_log(counting("Error while reading a sample\nskipped it\nnext one, {0}x", 1, 9) +
                       "Done.\n") == "completed none");
}

TEST_CASE("a log with neither a known line, progress nor an ending is refused") {
  CHECK_THROWS(analyse_texts({{"notes.log", "Remember the milk.\nAnd the eggs.\n"}}));
  CHECK(outcome_of_log("Reading the mesh\nSolving\nFinished in 20 s\n") == "completed none");
}

TEST_CASE("each rank and launcher gets an ending") {
  const std::string log = "[rank3]: step 5/100\n[rank1]: KeyError: 'lr'\n" + timeout_line(0) +
                          timeout_line(2) +
                          "E0304 10:15:09.608000 4100 api.py:1002] failed (exitcode: 1) local_rank: 1 (pid: "
                          "4121) of binary: python\n";
  const Verdict verdict = analyse_texts({{"a.log", log}}).verdict;
  std::string endings;
  for (const EndingGroup& group : verdict.endings)
    endings += fmt::format("{} {} {}; ", group.who, base::format_ranks(group.ranks), name_of(group.ending));
  CHECK(endings == "rank 1 raised; rank 0,2 waiting; rank 3 cut_off; launcher  exited; ");
  CHECK(verdict.ending == Ending::raised);
}

}  // namespace gpuforensics::attribute
